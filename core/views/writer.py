"""The one writer: work out from the change log which lines each file should have, and draw them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Set
from pathlib import Path

from core.changes import changes_after
from core.chats.profiles import start_chat
from core.facts.records import PLACED, Fact, facts_with_ids
from core.library import Library
from core.scopes import OWNER
from core.store.files import edit_text
from core.store.stamps import file_stamp
from core.store.state import get_state, set_state
from core.views import ledger
from core.views.committing import note_change
from core.views.layouts import Layout, Redrawing, layout_of, path_of
from core.views.ledger import Row, Sheet, Work
from core.views.lines import Line, lines_of, may_be_drawn
from core.views.reader import revision_seen, stale_keys
from core.views.workspace import MEMORY

PLACE_IN_LOG = "views_followed"
_BATCH = 2000


def follow_log(library: Library, edited_by_hand: Set[str] = frozenset()) -> None:
    """Bring the ledger up to date with the facts that have changed."""
    while changes := changes_after(library, get_state(library.db, PLACE_IN_LOG, 0), _BATCH):
        with library.db.write():
            of_facts = [change for change in changes if change.item.startswith("frag_")]
            revised = {change.item for change in of_facts if change.why != PLACED} - edited_by_hand
            plan_lines(library, [change.item for change in of_facts], revised)
            set_state(library.db, PLACE_IN_LOG, changes[-1].seq)


def plan_lines(library: Library, ids: Collection[str], revised: Set[str] = frozenset()) -> None:
    """Retire the rows of these facts that should not be shown, and add those that should."""
    facts = {fact.id: fact for fact in facts_with_ids(library, ids)}
    rows = defaultdict[str, list[Row]](list)
    for row in ledger.rows_of(library, ids):
        rows[row.fact].append(row)
    retired, added = list[Row](), list[Row]()
    for id in dict.fromkeys(ids):
        shown = {(row.name, row.key): row for row in rows[id] if row.is_shown}
        for name, line in (lines_of(library, facts[id]) if id in facts else {}).items():
            section = line.section if name == MEMORY else None
            there = shown.pop((name, line.key), None)
            if there.section != section if there else may_be_drawn(facts[id], line):
                added.append(Row(facts[id].scope, name, line.key, id, section))
        retired += shown.values()
        # What a person took out, they may put back only while the fact is as it was.
        retired += [row for row in rows[id] if row.retired == 0 and id in revised]
    revision = ledger.next_revision(library) if retired else 0
    ledger.store_rows(library, [*(row._replace(retired=revision) for row in retired), *added])
    for rows_changed, work in ((added, Work.APPEND), (retired, Work.REWRITE)):
        for scope, name in {(row.scope, row.name) for row in rows_changed}:
            ledger.add_work(library, scope, name, work)


def draw(library: Library, sheet: Sheet) -> None:
    """Write a sheet's file. The ledger already says what it should hold, so a kill or a full disk loses nothing."""
    if sheet.scope != OWNER:
        start_chat(library, sheet.scope)
    layout, path = layout_of(library, sheet.scope, sheet.name), path_of(library, library.workspace, *sheet[:2])
    waiting = ledger.rows_to_draw(library, sheet)
    lines = _lines_for(library, sheet, waiting)
    was_read = file_stamp(path) == sheet.stamp or not (sheet.revision or path.exists())
    if sheet.work == Work.APPEND and was_read and _append(library, layout, path, lines):
        sheet = sheet._replace(stamp=file_stamp(path))
    else:
        sheet = _rewrite(library, sheet, layout, path, lines)
    with library.db.write():
        ledger.store_rows(library, [row._replace(drawn=sheet.revision) for row in waiting])
        ledger.store_sheet(library, sheet._replace(work=Work.NONE))


def redrawing(library: Library, sheet: Sheet, layout: Layout, text: str, revision: int) -> Redrawing:
    """What must be done to the file's text."""
    rows = ledger.rows_in(library, sheet)
    contents = layout.read(text, rows)
    drop = stale_keys(library, sheet, contents, rows, revision_seen(sheet, contents, rows))
    waiting = [row for row in rows if row.is_shown and row.drawn is None]
    earlier = {row.fact: row.key for row in rows if row.key in drop}
    in_place_of = {row.key: earlier[row.fact] for row in waiting if row.fact in earlier}
    return Redrawing(drop, _lines_for(library, sheet, waiting), in_place_of, revision)


def _append(library: Library, layout: Layout, path: Path, lines: list[Line]) -> bool:
    note_change(library, path)
    return layout.append(path, lines)


def _rewrite(library: Library, sheet: Sheet, layout: Layout, path: Path, lines: list[Line]) -> Sheet:
    """The sheet that is returned has no stamp, so that whatever another program did meanwhile is read."""
    if not (lines or path.exists()):
        return sheet
    with library.db.write():
        # Noted first, or after a kill the file would carry a revision that this home does not know.
        written = sheet._replace(stamp="", revision=ledger.next_revision(library, sheet.revision))
        ledger.store_sheet(library, written)
        note_change(library, path)

    def change(text: str) -> str:
        return layout.write(
            text, redrawing(library, sheet, layout, text, written.revision), ledger.rows_in(library, sheet)
        )

    edit_text(path, change)
    return written


def _lines_for(library: Library, sheet: Sheet, rows: Iterable[Row]) -> list[Line]:
    """In the order in which they were said."""
    facts: list[Fact] = facts_with_ids(library, (row.fact for row in rows), in_order_stored=True)
    return [
        line for fact in sorted(facts, key=lambda fact: fact.time) if (line := lines_of(library, fact).get(sheet.name))
    ]
