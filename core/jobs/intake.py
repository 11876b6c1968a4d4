"""What is new for hot memory: the owner's saves, and what hosts and people wrote in the daily notes."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from core.documents.listing import note_owner
from core.documents.passages import passages
from core.documents.records import Document, Passage
from core.documents.weighing import is_lesson, is_major
from core.errors import UserError
from core.facts.finding import facts_for_hot_memory, facts_from_notes, facts_worded
from core.facts.marks import Excerpt, annotate
from core.facts.records import Fact, Section, delete_facts, fact_id, get_fact, insert_fact, update_fact
from core.facts.spans import FactSpan, add_spans, delete_spans
from core.journal import gaps
from core.library import Library
from core.models.model import Model
from core.models.statements import read_message
from core.models.verdicts import Turn
from core.scopes import OWNER
from core.store.stamps import file_stamp
from core.text.dates.stamps import day_in
from core.text.strings import line_key
from core.text.tokens import count_tokens
from core.views.lines import one_line
from core.views.workspace import IMPORTED, File, note_files

_MAJOR_IMPORTANCE = 0.75
_NOTE_IMPORTANCE: dict[Section, float] = {"major": 0.7, "learning": 0.6, "daily": 0.4}
# Anything longer or shorter is no line for a summary. It stays in its note, where search finds it.
_ENTRY_TOKENS = range(3, 200)
_TOPIC_TOKENS = 12
_LEADING_TIME = re.compile(r"[\W\d_]*+")
_NO_TOPIC = re.compile(r"(?i)\d{4}|\b(?:notes?|summary|today|log|misc|memtray)\b|笔记|日志|记录|今[天日]|其他")


class Lifted(NamedTuple):
    """A line for hot memory, and the passage of a note that it is taken from."""

    fact: Fact
    passage: Passage


class NoteDay(NamedTuple):
    """All that a day's notes hold now. `stamp` changes when any of them does."""

    day: date
    stamp: str
    lifted: list[Lifted]


def take_saves(library: Library) -> list[Fact]:
    return [update_fact(library, fact, hot="block", section=_section(fact)) for fact in facts_for_hot_memory(library)]


def _section(fact: Fact) -> Section:
    if fact.category == "lesson":
        return "learning"
    is_major = fact.category == "decision" or fact.layer == "deep" or fact.importance >= _MAJOR_IMPORTANCE
    return "major" if is_major else "daily"


def changed_days(library: Library) -> list[NoteDay]:
    """Read the notes of each day, up to today, on which one was written, edited or deleted since last time."""
    known = {date.fromisoformat(day): stamp for day, stamp in library.db.rows("SELECT day, stamp FROM hot_days")}
    by_day, today = defaultdict[date, list[File]](list, {day: [] for day in known}), library.clock.today()
    imported = f"{library.workspace / IMPORTED}{os.sep}"
    for file in note_files(library.workspace):
        if (day := day_in(file.name)) and day <= today and not file.path.startswith(imported):
            by_day[day].append(file)
    changed = []
    for day, files in sorted(by_day.items()):
        try:
            if (stamp := " ".join(map(file_stamp, files))) != known.get(day):
                lifted = [each for file in files for each in _lifted(library, Path(file), day)]
                changed.append(NoteDay(day, stamp, lifted))
        except (OSError, UserError):
            # One note that cannot be read must not hold up the other days.
            continue
    return changed


def take_notes(library: Library, days: list[NoteDay]) -> list[Fact]:
    added = list[Fact]()
    for day, stamp, lifted in days:
        texts, taken = {each.fact.content for each in lifted}, facts_from_notes(library, day)
        gone = [fact for fact in taken if fact.content not in texts and fact.holds]
        if len(gone) < len(taken):
            delete_facts(library, [fact.id for fact in gone], "withdrawn")
            delete_spans(library, facts=[fact.id for fact in gone])
        else:
            # The note was overwritten or deleted, so these may be the only copies.
            for fact in (fact for fact in gone if fact.hot != "removed"):
                update_fact(library, fact, "added", origin="entry", hot="archive")
        added += filter(None, (_take(library, each) for each in lifted))
        library.db.run("REPLACE INTO hot_days VALUES (?, ?)", (str(day), stamp))
    return added


def _take(library: Library, lifted: Lifted) -> Fact | None:
    """Add the line, unless it has been here before, says what no longer holds, or is in the block already."""
    fact, passage = lifted
    source = gaps.passage_key(OWNER, passage.text)
    excerpt = Excerpt(source, OWNER, fact.time, "note", passage.text, 0, len(passage.text))
    barred = gaps.barred_among(library, [fact.id, line_key(fact.content, fact.day)])
    if barred or annotate(library, [excerpt])[0].marks:
        return None
    worded = (each for each in facts_worded(library, OWNER, [fact.wording]) if each.holds and each.hot)
    known = get_fact(library, fact.id) or next(
        (each for each in worded if each.day == fact.day or (each.hot == "block" and each.section != "daily")), None
    )
    add_spans(library, [FactSpan(source, 0, len(passage.text), (known or fact).id, "said", fact.wording)])
    return None if known else insert_fact(library, fact)


def _lifted(library: Library, path: Path, day: date) -> Iterator[Lifted]:
    if note_owner(library, path) != OWNER:
        return
    for passage in passages(library, Document(path, OWNER, "note")):
        label = f"{passage.heading}\n{passage.text}"
        section: Section = "learning" if is_lesson(label) else "major" if is_major(label) else "daily"
        for text in map(one_line, _statements(library, passage)):
            if count_tokens(text) in _ENTRY_TOKENS:
                fact = Fact(
                    id=fact_id(line_key(text, day)),
                    scope=OWNER,
                    content=text,
                    origin="note",
                    time=passage.time or library.clock.start_of(day),
                    created=library.clock.now(),
                    compared=True,
                    importance=_NOTE_IMPORTANCE[section],
                    day=day,
                    hot="block",
                    section=section,
                )
                yield Lifted(fact, passage)


def _statements(library: Library, passage: Passage) -> list[str]:
    """A note's line with its topic or, of a conversation that the host wrote down, what a save would keep."""
    if passage.speaker == "user":
        reading = read_message(library.part(Model).judge, Turn("user", passage.text), [])
        return [statement.text for statement in reading.statements if statement.sure]
    if passage.speaker or passage.is_code:
        return []
    topic = _LEADING_TIME.sub("", passage.heading, count=1)
    is_label = not topic or _NO_TOPIC.search(passage.heading) or is_lesson(topic) or is_major(topic)
    adds_little = is_label or count_tokens(topic) > _TOPIC_TOKENS or topic.casefold() in passage.text.casefold()
    return [passage.text if adds_little else f"{topic}: {passage.text}"]
