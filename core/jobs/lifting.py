"""Which lines of a daily note come into hot memory, and as what. A line is judged by its own words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from core.documents.records import Passage
from core.facts.records import Section
from core.models.statements import Statement, read_message
from core.models.verdicts import Turn
from core.text.dates.stamps import without_stamp
from core.text.tokens import count_tokens
from core.views.lines import one_line

if TYPE_CHECKING:
    from core.models.judge import Judge

# Anything longer or shorter is no line for a summary. It stays in its note, where search finds it.
_ENTRY_TOKENS = range(3, 200)
_TOPIC_TOKENS = 12
_DAILY_LINES_OF_A_TOPIC = 5
_LONG_LIST = 10
# A note's terse lines are harder to judge than talk.
_LIKELY, _SURE = 0.5, 0.9
_IMPORTANCE: dict[Section, float] = {"major": 0.7, "learning": 0.6, "daily": 0.4}
_CORE_IMPORTANCE, _PASSING_IMPORTANCE = 0.8, 0.3
_LEADING_TIME = re.compile(r"[\W\d_]*+")
_NO_TOPIC = re.compile(r"(?i)\d{4}|\b(?:notes?|summary|today|log|misc|memtray)\b|笔记|日志|记录|今[天日]|其他")
# What people write as a whole heading, or before a colon, to say what kind of line follows.
_LABELS: dict[Section, str] = {
    "learning": r"(?:key )?(?:lessons?(?: learn(?:ed|t))?|learn(?:ed|t|ings?)|takeaways?|gotchas?|pitfalls?|rule)"
    r"|(?:今日|重要)?(?:经验教训|教训|经验|踩坑|学到的?|心得|反思)",
    "major": r"(?:(?:key|major|important) )?(?:decisions?|milestones?)|important|(?:major|key|important) events?"
    r"|(?:今日|重[要大])?(?:决定|决策|里程碑)|重[要大](?:事件|事项)?|大事",
}
_AS_HEADING = {kind: re.compile(rf"(?i)\W*+(?:{label})\W*+") for kind, label in _LABELS.items()}
_AS_PREFIX = {kind: re.compile(rf"(?i)\W*+(?:{label})[*_\]】]*+ ?[:：\]】]") for kind, label in _LABELS.items()}
_BOLD_LINE = re.compile(r"\*\*[^*]{1,40}\*\*[:：]?")
_NEWS = re.compile(
    r"(?i)(?:(?:we|i|user) )?(?:decided|signed(?! (?:in|up|out|off)\b)|launched|resigned|got married)\b"
    r"|(?:今天|我们?|用户)*(?:决定|签约|签了|入职|离职|结婚)"
)


class Line(NamedTuple):
    text: str
    section: Section
    importance: float
    passage: Passage


def lift(judge: "Judge | None", passages: Sequence[Passage]) -> Iterator[Line]:
    """A topic's section counts once as a major event and once as a lesson, besides the lines that are labelled so."""
    counts, sizes = Counter[tuple[str, Section]](), Counter(passage.heading for passage in passages)
    for passage in passages:
        if passage.speaker == "user":
            yield from _from_talk(judge, passage)
        elif not (passage.speaker or passage.is_code or _BOLD_LINE.fullmatch(passage.text)):
            in_list = bool(_topic(passage)) and sizes[passage.heading] > _LONG_LIST
            line = _from_note(judge, passage, counts, in_list)
            counts[passage.heading, line.section] += 1
            is_spare = line.section == "daily" and counts[passage.heading, "daily"] > _DAILY_LINES_OF_A_TOPIC
            if count_tokens(line.text) in _ENTRY_TOKENS and not (is_spare and _topic(passage)):
                yield line


def _from_talk(judge: "Judge | None", passage: Passage) -> Iterator[Line]:
    """Of a conversation that the host wrote down, what a save would keep."""
    for statement in read_message(judge, Turn("user", passage.text), []).statements:
        if statement.sure and count_tokens(text := one_line(statement.text)) in _ENTRY_TOKENS:
            section = _section([statement])
            yield Line(text, section, _importance(section, [statement]), passage)


def _from_note(judge: "Judge | None", passage: Passage, counts: Counter[tuple[str, Section]], in_list: bool) -> Line:
    said, topic = without_stamp(passage.text), _topic(passage)
    is_read = judge and count_tokens(said) in _ENTRY_TOKENS
    statements = read_message(judge, Turn("user", said), [], in_project=True).statements if is_read else []
    # Among a long list of details, one will always read like a decision or a lesson.
    section = _section(
        [each for each in statements if each.confidence >= _SURE and (not in_list or each.core >= _LIKELY)]
    )
    if section == "daily" and _NEWS.match(said) and (statements or not judge):
        section = "major"
    heading = _LEADING_TIME.sub("", passage.heading, count=1)
    if label := next((kind for kind, pattern in _AS_HEADING.items() if pattern.fullmatch(heading)), None):
        section = section if counts[passage.heading, label] else label
    elif topic and counts[passage.heading, section]:
        section = "daily"
    labelled = (kind for kind, pattern in _AS_PREFIX.items() if pattern.match(said))
    section = next(labelled, "major" if said.startswith("⭐") else section)
    adds_little = label or count_tokens(topic) > _TOPIC_TOKENS or topic.casefold() in passage.text.casefold()
    importance = _PASSING_IMPORTANCE if judge and section == "daily" and not statements else None
    text = one_line(passage.text if adds_little else f"{topic}: {passage.text}")
    return Line(text, section, importance or _importance(section, statements), passage)


def _topic(passage: Passage) -> str:
    """The heading, unless it only dates the note or calls it one."""
    return "" if _NO_TOPIC.search(passage.heading) else _LEADING_TIME.sub("", passage.heading, count=1)


def _section(statements: Sequence[Statement]) -> Section:
    """A choice within one piece of work is no major event in the owner's life."""
    if any(each.kind == "lesson" for each in statements):
        return "learning"
    is_major = any(x.core >= _LIKELY or (x.kind == "decision" and x.applies != "project") for x in statements)
    return "major" if is_major else "daily"


def _importance(section: Section, statements: Sequence[Statement]) -> float:
    is_core = section == "major" and any(each.sure and each.core >= _LIKELY for each in statements)
    return _CORE_IMPORTANCE if is_core else _IMPORTANCE[section]
