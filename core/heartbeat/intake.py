"""What is new for hot memory: the owner's saves, and what hosts and people wrote in the daily notes."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from core.distil.distiller import distil
from core.documents.dating import day_in
from core.documents.listing import IMPORTED, File, note_files, note_owner
from core.documents.passages import passages
from core.documents.records import Document, Passage
from core.documents.weighing import is_lesson, is_major
from core.errors import UserError
from core.fragments.records import select_fragments
from core.heartbeat.entries import Entry, Kind, new_entry, select_entries
from core.heartbeat.following import entry_for
from core.heartbeat.hot import Hot
from core.journal.messages import Message
from core.library import Library
from core.scopes import OWNER
from core.store.stamps import file_stamp
from core.store.state import get_state, set_state
from core.text.tokens import count_tokens

FRAGMENTS_TAKEN = "hot_fragments_taken"
_NOTE_IMPORTANCE: dict[Kind, float] = {"major": 0.7, "learning": 0.6, "daily": 0.4}
# Anything longer or shorter is no line for a summary. It stays in its note, where search finds it.
_ENTRY_TOKENS = range(3, 200)
_TOPIC_TOKENS = 12
_LEADING_TIME = re.compile(r"[\W\d_]*+")
_NO_TOPIC = re.compile(r"(?i)\d{4}|\b(?:notes?|summary|today|log|misc|memtray)\b|笔记|日志|记录|今[天日]|其他")


class NoteDay(NamedTuple):
    """All that a day's notes hold now. `stamp` changes when any of them does."""

    day: date
    stamp: str
    entries: list[Entry]


def take_saves(hot: Hot) -> list[Entry]:
    """Take in the owner's fragments that were saved since last time, but no imported history."""
    library = hot.library
    fresh = select_fragments(
        library,
        """NOT INDEXED WHERE seq > ? AND scope = ? AND state = 'active' AND message IS NOT NULL AND NOT imported
           AND NOT EXISTS (SELECT 1 FROM hot_entries WHERE fragment = fragments.id) ORDER BY seq""",
        (get_state(library.db, FRAGMENTS_TAKEN, 0), OWNER),
    )
    set_state(library.db, FRAGMENTS_TAKEN, library.db.value("SELECT max(seq) FROM fragments"))
    return [entry for entry in (entry_for(library, fragment) for fragment in fresh) if hot.offer(entry)]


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
                entries = [entry for file in files for entry in _entries(library, Path(file), day)]
                changed.append(NoteDay(day, stamp, entries))
        except (OSError, UserError):
            # One note that cannot be read must not hold up the other days.
            continue
    return changed


def take_notes(hot: Hot, days: list[NoteDay]) -> list[Entry]:
    added = []
    for day, stamp, entries in days:
        ids = {entry.id for entry in entries}
        taken = select_entries(
            hot.library, "WHERE day = ? AND from_note AND place IN ('block', 'archive')", (str(day),)
        )
        was_edited = any(entry.id in ids for entry in taken)
        for entry in (entry for entry in taken if entry.id not in ids):
            if was_edited:
                hot.put(entry, "withdrawn")
            else:
                # The note was overwritten or deleted, so this may be the only copy.
                hot.set_free(entry, "archive")
        added += [entry for entry in entries if hot.offer(entry)]
        hot.library.db.run("REPLACE INTO hot_days VALUES (?, ?)", (str(day), stamp))
    return added


def _entries(library: Library, path: Path, day: date) -> Iterator[Entry]:
    if note_owner(library, path) != OWNER:
        return
    for passage in passages(library, Document(path, OWNER, "note")):
        label = f"{passage.heading}\n{passage.text}"
        kind: Kind = "learning" if is_lesson(label) else "major" if is_major(label) else "daily"
        for text in _statements(library, passage):
            if count_tokens(text) in _ENTRY_TOKENS:
                yield new_entry(kind, day, text, importance=_NOTE_IMPORTANCE[kind], from_note=True)


def _statements(library: Library, passage: Passage) -> list[str]:
    """A note's line with its topic or, of a conversation that the host wrote down, what a save would keep."""
    if passage.speaker == "user":
        said = Message(0, passage.id, OWNER, "", None, "user", None, passage.time, passage.text, "note", None)
        return [item.text for item in distil(library, [said])]
    if passage.speaker or passage.is_code:
        return []
    topic = _LEADING_TIME.sub("", passage.heading, count=1)
    is_label = not topic or _NO_TOPIC.search(passage.heading) or is_lesson(topic) or is_major(topic)
    adds_little = is_label or count_tokens(topic) > _TOPIC_TOKENS or topic.casefold() in passage.text.casefold()
    return [passage.text if adds_little else f"{topic}: {passage.text}"]
