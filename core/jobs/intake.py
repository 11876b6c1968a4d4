"""What is new for hot memory: the owner's saves, and what hosts and people wrote in the daily notes."""

import os
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from core.documents.listing import note_owner
from core.documents.passages import passages
from core.documents.records import Document, Passage
from core.errors import UserError
from core.facts.finding import facts_for_hot_memory, facts_from_notes, facts_in_block, facts_worded
from core.facts.marks import Excerpt, is_marked
from core.facts.records import Fact, Section, delete_facts, fact_id, get_fact, insert_fact, update_fact
from core.facts.spans import FactSpan, add_spans, delete_spans
from core.jobs.lifting import lift
from core.journal import gaps
from core.library import Library
from core.models.model import Model
from core.person.profile import TOKENS, profile_facts
from core.scopes import OWNER
from core.store.stamps import file_stamp
from core.text.dates.stamps import day_in
from core.text.strings import line_key
from core.views.workspace import IMPORTED, File, note_files

if TYPE_CHECKING:
    from core.models.judge import Judge

_MAJOR_IMPORTANCE = 0.75
# The judge reads this many passages in one night, the newest first. Older ones are sorted by their labels alone.
_MOST_JUDGED = 2000
# The profile takes at most about a third of the block.
_BLOCK_BYTES_PER_TOKEN = 13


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
    """A project's own facts stay out, since a private thread would read one as a general rule."""
    added = lead_with_profile(library)
    for fact in facts_for_hot_memory(library):
        if fact.applies == "project":
            update_fact(library, fact, hot="removed")
        else:
            added.append(update_fact(library, fact, hot="block", section=_section(fact)))
    return added


def lead_with_profile(library: Library) -> list[Fact]:
    """Make the block's first section show the profile, and return the facts that are new to hot memory.

    A line that someone has moved, archived or removed stays where they put it.
    """
    tokens = min(TOKENS, library.settings.heartbeat.block_bytes // _BLOCK_BYTES_PER_TOKEN)
    wanted = {fact.id: fact for fact in profile_facts(library, tokens) if not fact.imported}
    for fact in facts_in_block(library):
        if fact.section == "profile" and fact.id not in wanted:
            update_fact(library, fact, section="major" if fact.is_entry else _section(fact), held=None)
    coming = [fact for fact in wanted.values() if fact.held is None and fact.hot != "removed"]
    placed = [update_fact(library, x, hot="block", section="profile", held=library.clock.today()) for x in coming]
    return [fact for fact, before in zip(placed, coming, strict=True) if before.hot is None]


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
    changed, judged = [], 0
    for day, files in sorted(by_day.items(), reverse=True):
        try:
            if (stamp := " ".join(map(file_stamp, files))) != known.get(day):
                own = [path for path in map(Path, files) if note_owner(library, path) == OWNER]
                notes = [passages(library, Document(path, OWNER, "note")) for path in own]
                judge = library.part(Model).judge if any(notes) and judged < _MOST_JUDGED else None
                judged += sum(map(len, notes))
                lifted = [each for note in notes for each in _lifted(library, judge, note, day)]
                changed.append(NoteDay(day, stamp, lifted))
        except (OSError, UserError):
            # One note that cannot be read must not hold up the other days.
            continue
    return changed[::-1]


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
    if barred or is_marked(library, excerpt):
        return None
    worded = (each for each in facts_worded(library, OWNER, [fact.wording]) if each.holds and each.hot)
    known = get_fact(library, fact.id) or next(
        (each for each in worded if each.day == fact.day or (each.hot == "block" and each.section != "daily")), None
    )
    add_spans(library, [FactSpan(source, 0, len(passage.text), (known or fact).id, "said", fact.wording)])
    return None if known else insert_fact(library, fact)


def _lifted(library: Library, judge: "Judge | None", found: list[Passage], day: date) -> Iterator[Lifted]:
    for line in lift(judge, found):
        fact = Fact(
            id=fact_id(line_key(line.text, day)),
            scope=OWNER,
            content=line.text,
            origin="note",
            time=line.passage.time or library.clock.start_of(day),
            created=library.clock.now(),
            compared=True,
            importance=line.importance,
            day=day,
            hot="block",
            section=line.section,
        )
        yield Lifted(fact, line.passage)
