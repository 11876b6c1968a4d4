"""What the index holds about a passage of a message, a fragment or a file."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from core.clock import Clock
from core.documents.records import Document, Passage
from core.facts.records import Fact
from core.facts.spans import FactSpan
from core.journal.messages import Message
from core.recall import topics
from core.recall.splitting import split
from core.text import words
from core.text.dates import Mention, find_dates
from core.text.dates.pinning import without_dates
from core.text.restating import overlap
from core.text.sentences import Span
from core.text.tokens import count_tokens

KINDS = ("message", "fragment", "memory", "note", "archive", "chat")
# Most of a long reply is general explanation, and encoding it all would take most of a save. The rest is found by its
# words, and by the meaning of its opening and of the message that it answers.
_ENCODED_REPLY_PASSAGES = 1
_ROLE_NAMES = {"you": "user", "你": "user", "用户": "user", "助手": "assistant", "助理": "assistant"}
_LONGEST_MENTION_DAYS = 31
_FAMILY_LETTERS = 5
_DAY_IN_NAME = re.compile(r"\d{4}-\d\d-\d\d")


class Trait(IntEnum):
    """Bits that describe an entry. ECHO is a fact that says only what its message says, and IDLE mere small talk."""

    ALIVE = 1 << 0
    SHARED = 1 << 1
    ECHO = 1 << 2
    DEEP = 1 << 3
    ASSISTANT = 1 << 4
    ASKS = 1 << 5
    ENDS_ASKING = 1 << 6
    FIRST_PERSON = 1 << 7
    SECOND_PERSON = 1 << 8
    TIME = 1 << 9
    NUMBER = 1 << 10
    NAME = 1 << 11
    PAST = 1 << 12
    POINTS_BACK = 1 << 13
    IN_PROJECT = 1 << 14
    # Where a fact applies, if not to one project.
    FOR_WORK = 1 << 15
    FOR_LIFE = 1 << 16
    IDLE = 1 << 17


class Stated(IntEnum):
    """Bits that describe the facts which an entry states."""

    SURE = 1 << 0
    CORE = 1 << 1
    WISH = 1 << 2
    TASK = 1 << 3


class Verdicts(NamedTuple):
    """What the judge made of an entry. `stating` and `foreign` have a bit for each sentence."""

    stating: int = 0
    foreign: int = 0
    stated: int = 0


_TRAIT_WORDS = {
    Trait.FIRST_PERSON: "i my me we our 我 咱",
    Trait.SECOND_PERSON: "you your u 你 您",
    Trait.TIME: """yesterday today tonight tomorrow ago last next recently week weekend month year since monday tuesday
        wednesday thursday friday saturday sunday january february march april june july august september october
        november december 昨 今天 今晚 今年 明天 明晚 明年 前天 后天 去年 前年 周 星期 礼拜 月 号 最近""",
    Trait.NUMBER: "two three four five six seven eight nine ten twice hundred 两 二 三 四 五 六 七 八 九 十 百 千 万",
}
_TRAIT_TERMS = {trait: frozenset(map(words.stem, listed.split())) for trait, listed in _TRAIT_WORDS.items()}
_STOP_TERMS = frozenset(map(words.stem, words.STOP_WORDS))
_IDLE_TERMS = frozenset(words.terms(" ".join(words.SMALL_TALK | words.STOP_WORDS)))
_TRAIT_PATTERNS = {
    Trait.ASKS: re.compile(r"[?？]|[吗呢](?!\w)"),
    Trait.ENDS_ASKING: re.compile(r"[?？吗呢]\W{0,4}\Z"),
    Trait.NUMBER: re.compile(r"\d"),
    Trait.NAME: re.compile(r"[a-z] [A-Z][a-z]|[\"“《「]"),
    Trait.PAST: re.compile(
        r"\b(?:I|[Ww]e)(?:'ve| just| recently| finally)? (?:[a-z]{2,12}ed|went|got|took|made|had)\b|了"
    ),
    Trait.POINTS_BACK: re.compile(r"(?i)\A(?:yes|yeah|yep|yup|no|nope|it|they|he|she)\b|\A[对是嗯它他她]"),
}


class Entry(Struct, kw_only=True):
    """A passage from `start` to `stop` of its item's text, and the `part`th of that item's `parts`.

    `sentences` are those to encode, and `asking` has a bit for each that is a question.
    `thread` is set where neighbours matter.
    """

    item: str
    kind: str
    scope: str
    time: float
    start: int
    stop: int
    part: int
    parts: int
    sentences: list[Span]
    terms: set[str]
    length: int
    traits: int
    asking: int
    verdicts: Verdicts = Verdicts()
    voice: str = ""
    thread: str | None = None


def facet(name: str, value: object) -> str:
    """A term that says something about an entry, and that no text can produce."""
    return f"{name}:{value}"


def family(term: str) -> str | None:
    """What related words such as photo, photographer and photography share."""
    return facet("family", term[:_FAMILY_LETTERS]) if len(term) >= _FAMILY_LETTERS and term.isalpha() else None


def phrases(terms: list[str]) -> list[str]:
    """A term for each two telling words that follow one another. Chinese has its pairs of characters instead."""
    telling = [term for term in terms if term.isascii() and term not in _STOP_TERMS]
    return [facet("phrase", f"{first} {second}") for first, second in pairwise(telling)]


def days(mention: Mention) -> list[str]:
    """A term for each day meant, so that "yesterday" is found by its date. None for more than a month."""
    count = (mention.last - mention.first).days + 1
    return [
        facet("day", mention.first + timedelta(days=day)) for day in range(count * (count <= _LONGEST_MENTION_DAYS))
    ]


def speaker_facet(speaker: str) -> str:
    name = speaker.casefold().strip()
    return facet("speaker", _ROLE_NAMES.get(name, name))


def message_entries(clock: Clock, message: Message) -> Iterator[Entry]:
    about = _facets(message.speaker, message.role, message.project, message.thread)
    traits = Trait.ASSISTANT * (message.role == "assistant") | Trait.IN_PROJECT * bool(message.project)
    for entry in _entries(clock, message.id, "message", message.scope, message.time, message.text, about, traits):
        entry.thread, entry.voice = message.thread, f"{message.role} {message.speaker}"
        yield entry


def verdicts_on(sentences: Sequence[Span], spans: Sequence[FactSpan], facts: dict[str, Fact]) -> Verdicts:
    """A sentence is foreign if any of it is, and it states no fact."""
    stating = foreign = stated = 0
    for place, (start, stop) in enumerate(sentences):
        inside = [span for span in spans if overlap(span.extent, (start, stop))]
        said = [facts[span.fact] for span in inside if span.kind == "said" and span.fact in facts]
        for fact in said:
            stating, stated = stating | 1 << place, stated | _stated(fact)
        foreign |= (not said and any(span.kind in ("handed", "played") for span in inside)) << place
    return Verdicts(stating, foreign, stated)


def _stated(fact: Fact) -> int:
    return (
        Stated.SURE * fact.sure
        | Stated.CORE * (fact.layer == "deep")
        | Stated.WISH * (fact.category == "preference")
        | Stated.TASK * (fact.category == "task")
    )


def is_searched(fact: Fact, *, archived_too: bool = False) -> bool:
    """A line that was lifted from a note is found in that note."""
    return not fact.deleted and (archived_too or not fact.archived) and fact.origin != "note"


def kind_of(fact: Fact) -> str:
    """An entry of hot memory goes by the file that shows it."""
    return "fragment" if not fact.is_entry else "archive" if fact.hot == "archive" else "memory"


def fact_entries(clock: Clock, fact: Fact, source: Message | None) -> Iterator[Entry]:
    associated = set(words.terms(" ".join(fact.associations)))
    about = associated | _facets(fact.speaker, fact.role, fact.project, source.thread if source else None)
    traits = Trait.SHARED * fact.shared | Trait.DEEP * (fact.layer == "deep")
    traits |= Trait.ASSISTANT * (fact.role == "assistant") | Trait.IN_PROJECT * bool(fact.project)
    traits |= Trait.FOR_WORK * (fact.applies == "work") | Trait.FOR_LIFE * (fact.applies == "life")
    traits |= Trait.ECHO * (source is not None and source.scope == fact.scope and _adds_nothing(fact, source))
    for entry in _entries(clock, fact.id, kind_of(fact), fact.scope, fact.time, fact.content, about, traits):
        entry.verdicts = Verdicts(_all_of(entry), 0, _stated(fact))
        yield entry


def _all_of(entry: Entry) -> int:
    return (1 << len(entry.sentences)) - 1


def _adds_nothing(fact: Fact, source: Message) -> bool:
    """Whether the fact was never reworded, and adds nothing to its source but pinned dates."""
    added = (word.casefold() for word in fact.associations if not word.isdigit())
    said = source.text.casefold()
    unchanged = fact.asserted == fact.time or fact.revision == 1
    return unchanged and all(part in said for part in (without_dates(fact.content).casefold(), *added))


def passage_entries(clock: Clock, document: Document, passage: Passage) -> Iterator[Entry]:
    name = _DAY_IN_NAME.sub(" ", document.path.stem) if document.kind == "note" else ""
    about = set(words.terms(f"{passage.heading} {name}")) | _facets(None, passage.speaker, None, None)
    traits = Trait.ASSISTANT * (passage.speaker == "assistant")
    time = passage.time or 0
    for entry in _entries(clock, passage.id, document.kind, document.scope, time, passage.text, about, traits):
        # What someone wrote down was worth keeping, unlike every turn of a transcript.
        if not passage.speaker and not passage.is_code:
            entry.verdicts = Verdicts(_all_of(entry), 0, Stated.SURE)
        yield entry


def _facets(speaker: str | None, role: str | None, project: str | None, thread: str | None) -> set[str]:
    found = {facet(name, value) for name, value in (("project", project), ("thread", thread)) if value}
    if role and (role == "assistant" or not speaker):
        found.add(speaker_facet(role))
    if speaker:
        # A Chinese given name follows a surname of one character.
        given = [speaker[1:]] if len(speaker) == 3 and not speaker.isascii() else []
        found.update([speaker_facet(speaker), *(facet("speaker", x) for x in (*speaker.casefold().split(), *given))])
    if speaker and speaker.casefold() not in ("user", "assistant"):
        found.update(facet("name", term) for term in words.terms(speaker) if len(term) > 1)
    return found


def _entries(
    clock: Clock, item: str, kind: str, scope: str, time: float, text: str, about: set[str], shared_traits: int
) -> Iterator[Entry]:
    is_reply = bool(shared_traits & Trait.ASSISTANT)
    stretches = split(text, by_sentence=not is_reply)
    for part, (start, stop, sentences) in enumerate(stretches):
        passage = text[start:stop]
        terms = set(in_order := words.terms(passage))
        traits = _traits(passage, terms) | shared_traits
        terms.update(
            [*filter(None, map(family, terms))], topics.told(terms), about, () if is_reply else phrases(in_order)
        )
        if traits & Trait.TIME or (traits & Trait.NUMBER and re.search(r"\d[-/]\d|May", passage)):
            mentions = find_dates(passage, clock.day(time) if time else clock.today(), "nearest")
            terms.update(*(days(each) for each in mentions if time or not each.relative))
        yield Entry(
            item=item,
            kind=kind,
            scope=scope,
            time=time,
            start=start,
            stop=stop,
            part=part,
            parts=len(stretches),
            sentences=[] if is_reply and part >= _ENCODED_REPLY_PASSAGES else sentences,
            terms=terms,
            length=count_tokens(passage),
            traits=traits,
            asking=sum(is_question(text[first:last]) << place for place, (first, last) in enumerate(sentences)),
        )


def is_question(sentence: str) -> bool:
    return bool(_TRAIT_PATTERNS[Trait.ENDS_ASKING].search(sentence[-5:]))


def _traits(text: str, terms: set[str]) -> int:
    traits: int = Trait.ALIVE | Trait.IDLE * (terms <= _IDLE_TERMS)
    for trait, listed in _TRAIT_TERMS.items():
        if not listed.isdisjoint(terms):
            traits |= trait
    for trait, pattern in _TRAIT_PATTERNS.items():
        if pattern.search(text):
            traits |= trait
    return traits
