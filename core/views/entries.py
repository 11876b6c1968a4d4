"""Entries of hot memory: the facts that the block and the archives show. Change them inside `sync.updating`."""

import math
from datetime import date
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from core.errors import UserError
from core.facts import editing
from core.facts.finding import facts_in_block, facts_worded
from core.facts.records import Fact, Section, fact_id, facts_with_ids, get_fact, insert_fact, update_fact
from core.facts.revisions import revise
from core.journal import gaps
from core.library import Library
from core.scopes import OWNER, View
from core.store.files import read_text
from core.text.restating import wording_digest
from core.text.secrets import may_hold_secret
from core.text.strings import line_key
from core.views import ledger
from core.views.layouts import layout_of
from core.views.lines import Line, content_in, hot_line, one_line
from core.views.workspace import archive_files, archive_name


def describe_entry(library: Library, fact: Fact) -> dict[str, Any]:
    return _described(hot_line(library, fact), fact)


def add_entry(
    library: Library, section: Section, day: date, text: str, importance: float, *, by_agent: bool = False
) -> tuple[Fact, bool]:
    """Return the entry, and whether the block lacked it. One that is in that day's archive comes back from there."""
    text, held = _words(text), None
    saying = _saying(library, text)
    for known in (each for each in saying if each.holds and each.sure):
        is_shown = known.hot == "block" and known.section in (section, "profile")
        if is_shown and (known.day == day or section != "daily"):
            return known, False
        if known.hot == "archive" and known.day == day:
            held = library.clock.today()
    entry = written_entry(library, section, day, text, importance, held)
    if by_agent and all(each.id != entry.id for each in saying):
        entry = update_fact(library, entry, extra={"added_by": "agent"})
    return entry, True


def written_entry(
    library: Library, section: Section, day: date, text: str, importance: float, held: date | None
) -> Fact:
    """Put a line in the block. Where a fact already says it, that fact is shown, so that one record owns both."""
    placed: dict[str, Any] = {"hot": "block", "section": section, "day": day, "held": held}
    for known in _saying(library, text):
        if known.is_entry and known.day == day and known.truth == "current":
            known = editing.restore(library, known) if known.deleted else known
            return update_fact(library, known, "added", origin="entry", importance=importance, **placed)
        if not known.is_entry and known.holds and (known.day == day or known.hot != "block"):
            return update_fact(library, revise(library, known, "restored", sure=True), **placed)
    now, id = library.clock.now(), fact_id(line_key(text, day))
    if get_fact(library, id) or gaps.is_forgotten(library, math.inf, id):
        id = fact_id()
    time = now if day == library.clock.today() else library.clock.start_of(day)
    entry = Fact(id=id, scope=OWNER, content=text, origin="entry", time=time, created=now, compared=True, **placed)
    return insert_fact(library, replace(entry, importance=importance))


def update_entry(
    library: Library, fact: Fact, section: Section | None, text: str | None, importance: float | None
) -> Fact:
    """New text corrects the fact that the entry shows."""
    values: dict[str, Any] = {} if importance is None else {"importance": importance}
    if text is not None and _words(text) != hot_line(library, fact).text:
        values["content"] = content_in(library, fact, _words(text))
        fact = update_fact(library, fact, held=library.clock.today())
    return update_fact(library, editing.edit(library, View(), fact, values), section=section or fact.section)


def remove_entry(library: Library, fact: Fact) -> Fact:
    """Take an entry out of hot memory. One that is in no message or note goes to the trash."""
    removed = update_fact(library, fact, hot="removed")
    if fact.origin == "entry":
        editing.trash(library, removed)
    return removed


def removed_entries(library: Library, id: str) -> list[Fact]:
    """The facts that the entry with this id showed, if they are out of hot memory and it could come back."""
    facts = facts_with_ids(library, (row.fact for row in ledger.rows_with_keys(library, OWNER, [id])))
    return [fact for fact in facts if fact.hot == "removed" and _can_come_back(library, fact, id)]


def _can_come_back(library: Library, fact: Fact, key: str) -> bool:
    was_only_removed = fact.deleted and fact.origin == "entry" and fact.truth == "current"
    return hot_line(library, fact).key == key and fact.sure and (fact.holds or was_only_removed)


def undo_removal(library: Library, id: str) -> Fact:
    """Put back an entry that was removed, unless its fact has since been changed or forgotten."""
    for fact in facts_with_ids(library, (row.fact for row in ledger.rows_with_keys(library, OWNER, [id]))):
        line = hot_line(library, fact)
        if line.key == id and (restored := bring_back(library, line)):
            return restored
    raise UserError("That entry has since been changed or forgotten.", "Add it anew if it holds.")


def entry_in_block(library: Library, id: str, version: str | None) -> Fact:
    found = next((fact for fact in facts_in_block(library) if hot_line(library, fact).key == id), None)
    if found is None or version not in (None, _version(found)):
        raise UserError("That entry has changed meanwhile, or has left hot memory.", "Look at it again, then retry.")
    return found


def restore_entry(library: Library, id: str) -> Fact:
    """Move an entry from its archive back to the block, where it ages from today."""
    for section, path in archive_files(library.workspace):
        for line in _archive_lines(library, section, path) if path.stem in id else ():
            if line.key == id:
                if (fact := bring_back(library, line)) is None:
                    raise UserError("That entry has since been replaced by a newer fact.", "Add it anew if it holds.")
                # The line may be another program's. It leaves the archive all the same.
                ledger.store_rows(library, [ledger.Row(OWNER, archive_name(section, path.stem), id, fact.id, None, 0)])
                return fact
    raise UserError("No archive has an entry {id}.", "`memtray archive --show KIND MONTH` lists them.", id=id[:80])


def bring_back(library: Library, line: Line) -> Fact | None:
    """Put an old line in the block, unless its fact has since been corrected, replaced, deleted or forgotten."""
    rows, today = ledger.rows_with_keys(library, OWNER, [line.key]), library.clock.today()
    if not rows and not gaps.barred_among(library, [line.key]):
        return written_entry(library, line.section or "major", line.day or today, line.text, 0.5, today)
    for fact in facts_with_ids(library, (row.fact for row in rows)):
        if _can_come_back(library, fact, line.key):
            fact = editing.restore(library, fact) if fact.deleted else fact
            return update_fact(library, fact, hot="block", section=line.section or fact.section, held=today)
    return None


def describe_archives(library: Library) -> list[dict[str, Any]]:
    return [
        {"kind": section, "month": path.stem, "file": archive_name(section, path.stem), "bytes": path.stat().st_size}
        | {"entries": sum(raw.startswith(f"- {path.stem[:2]}") for raw in read_text(path).split("\n"))}
        for section, path in archive_files(library.workspace)
    ]


def describe_archive(library: Library, section: Section, month: str, page: slice) -> tuple[list[dict[str, Any]], int]:
    """A page of the entries that the file holds now, whoever wrote them, and how many there are."""
    lines = _archive_lines(library, section, library.workspace / archive_name(section, month))
    rows = ledger.rows_with_keys(library, OWNER, [line.key for line in lines[page]])
    owners = {row.key: row.fact for row in rows if row.is_shown}
    return [_described(line, get_fact(library, owners.get(line.key))) for line in lines[page]], len(lines)


def _archive_lines(library: Library, section: Section, path: Path) -> list[Line]:
    return layout_of(library, OWNER, archive_name(section, path.stem)).read(read_text(path)).lines


def _described(line: Line, fact: Fact | None) -> dict[str, Any]:
    importance = fact.importance if fact else 0.5
    described = {
        "id": line.key,
        "kind": line.section,
        "text": line.text,
        "date": str(line.day),
        "importance": importance,
        "pinned": bool(fact and fact.pinned),
    }
    return described | {"fragment": fact.id if fact and not fact.is_entry else None, "version": fact and _version(fact)}


def _version(fact: Fact) -> str:
    """With the entry's id, this covers all that can be edited."""
    return f"{fact.section}:{fact.importance}"


def _saying(library: Library, text: str) -> list[Fact]:
    """The owner's facts whose line has this text."""
    worded = facts_worded(library, OWNER, {wording_digest(text), wording_digest(text.partition(": ")[2])})
    return [fact for fact in worded if hot_line(library, fact).text == text]


def _words(text: str) -> str:
    if not (line := one_line(text)):
        raise UserError("An entry needs some text.", "Say what happened, or what was learnt.")
    if may_hold_secret(line):
        raise UserError(
            "That may hold a secret, and every agent reads MEMORY.md, so it was not written there.",
            "Reword it, or keep it as a fragment instead.",
        )
    return line
