"""Keep the files and the facts in step: first take in what people edited, then draw what has changed."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from core import limits
from core.changes import last_change
from core.errors import UserError, file_error, too_large
from core.library import Library
from core.problems import clear_problem, report_problem
from core.scopes import OWNER
from core.store.backups import is_damage
from core.store.encodings import decode
from core.store.stamps import file_stamp
from core.store.state import get_state
from core.views import ledger, moving, overflow, writer
from core.views.layouts import layout_of, path_of
from core.views.ledger import MISSING, Sheet
from core.views.reader import Reading
from core.views.workspace import MEMORY

_PROBLEM = "hot_memory"
# A file that another program keeps changing is left for the next time.
_ROUNDS = 3
# More sheets than this are looked over at intervals, instead of for every read.
_FEW_SHEETS, _SECONDS_BETWEEN_LOOKS = 60, 2.0
# A host gives a hook two seconds.
_LONGEST_WAIT, _PAUSE = 1.0, 0.005


def sync(library: Library, *, strict: bool = False) -> None:
    """A file that cannot be read or written holds up no other. `status` shows why, and `strict` raises it."""
    with updating(library, strict=strict):
        pass


@contextmanager
def updating(library: Library, *, strict: bool = False) -> Iterator[None]:
    """Wrap a change to facts, so that it builds on people's edits and the files then show it.

    With `strict`, a MEMORY.md that cannot be read raises before anything is changed, and so does any failure after.
    """
    with library.lock("files"):
        run = _Run(library)
        run.take_edits()
        library.part(_Watch).caught_up()
        if strict and (OWNER, MEMORY) in run.failures:
            run.finish(strict)
        yield
        run.draw()
        run.finish(strict)


def refresh(library: Library, *, thorough: bool = False) -> bool:
    """Before reading facts: sync if anything has changed. It never fails; False if it could not be done.

    While someone else holds the files, it waits only for an edit that the facts still lack, and not for long.
    """
    watch = library.part(_Watch)
    try:
        while (edited := watch.sees_an_edit(thorough)) or watch.is_behind_the_facts():
            with suppress(TimeoutError), library.lock("files", wait=False):
                sync(library)
                break
            if not (edited and watch.pause()):
                return False
            thorough = True
    except (OSError, UserError, sqlite3.OperationalError) as error:
        if is_damage(error):
            raise
        return False
    return True


def take_deliberate_edit(library: Library, scope: str, name: str) -> None:
    """Read a file that the owner has just saved through memtray, and that is therefore no old copy."""
    if sheet := ledger.get_sheet(library, scope, name):
        run = _Run(library)
        run.read(sheet, library.workspace, deliberate=True)
        run.draw()


class _Run:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._edited = set[str]()
        self.failures: dict[tuple[str, str], UserError] = {}

    def take_edits(self) -> None:
        library = self._library
        if old := moving.workspace_left(library):
            self._read_changed([sheet for sheet in _sheets(library) if sheet.scope == OWNER], old)
            self.failures.clear()
        moving.note_workspace(library, old)
        self._read_changed(_sheets(library), library.workspace)

    def draw(self) -> None:
        library = self._library
        for _ in range(_ROUNDS):
            writer.follow_log(library, self._edited)
            # A line is in its new file before it leaves the old, whether it goes to an archive or comes back.
            waiting = sorted(ledger.sheets_with_work(library), key=self._turn)
            waiting = [sheet for sheet in waiting if sheet[:2] not in self.failures]
            if not waiting:
                break
            for sheet in waiting:
                with self._failing(sheet[:2]):
                    if not (self._holds_only_copy(sheet) or overflow.withhold_block(library, sheet)):
                        writer.draw(library, sheet)
            self._read_changed(
                filter(None, (ledger.get_sheet(library, *each[:2]) for each in waiting)), library.workspace
            )
        if not self.failures:
            with self._failing((OWNER, "")):
                moving.clear_old_workspaces(library)

    def read(self, sheet: Sheet, workspace: Path, deliberate: bool = False) -> None:
        library, path = self._library, path_of(self._library, workspace, *sheet[:2])
        if (stamp := file_stamp(path)) == sheet.stamp and stamp:
            return
        if not stamp and (
            sheet.stamp == MISSING or not (sheet.scope != OWNER or sheet.name == MEMORY or workspace.is_dir())
        ):
            return
        if stamp and path.stat().st_size > limits.MARKDOWN_BYTES:
            raise too_large(path, limits.MARKDOWN_BYTES)
        text = decode(path.read_bytes(), path).text if stamp else None
        with library.db.write():
            reading = Reading(library, sheet, layout_of(library, *sheet[:2]), text, deliberate)
            ledger.store_sheet(library, reading.take_edits()._replace(stamp=stamp or MISSING))
            if sheet[:2] == (OWNER, MEMORY) and overflow.room_may_have_changed(library, sheet, text or ""):
                ledger.add_work(library, OWNER, MEMORY, ledger.Work.REWRITE)
        self._edited |= reading.edited

    def finish(self, strict: bool) -> None:
        if not self.failures:
            clear_problem(self._library, _PROBLEM)
            return
        failure = self.failures.get((OWNER, MEMORY)) or self.failures[min(self.failures)]
        # On a full disk even this fails.
        with suppress(sqlite3.OperationalError):
            report_problem(self._library, _PROBLEM, failure)
        if strict:
            raise failure

    def _turn(self, sheet: Sheet) -> int:
        return 1 if sheet.name == MEMORY else 0 if ledger.rows_to_draw(self._library, sheet) else 2

    def _holds_only_copy(self, sheet: Sheet) -> bool:
        """Whether the file would give up a line that the block or an archive has just failed to take."""
        if sheet.name == MEMORY:
            return any("/archive-" in name for _, name in self.failures)
        if "/archive-" not in sheet.name or (OWNER, MEMORY) not in self.failures:
            return False
        coming = {row.key for row in ledger.rows_to_draw(self._library, Sheet(OWNER, MEMORY))}
        return any(row.key in coming for row in ledger.rows_in(self._library, sheet))

    def _read_changed(self, sheets: Iterable[Sheet], workspace: Path) -> None:
        for sheet in sheets:
            with self._failing(sheet[:2]):
                self.read(sheet, workspace)

    @contextmanager
    def _failing(self, sheet: tuple[str, str]) -> Iterator[None]:
        try:
            yield
        except (OSError, UserError) as error:
            self.failures.setdefault(sheet, file_error(error) if isinstance(error, OSError) else error)


class _Watch:
    """Tells cheaply whether a sync would find anything to do."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._next_look = 0.0
        self._deadline: float | None = None

    def is_behind_the_facts(self) -> bool:
        library = self._library
        return last_change(library) != get_state(library.db, writer.PLACE_IN_LOG, 0) or moving.has_moved(library)

    def pause(self) -> bool:
        """False once the wait is used up. Readers share it, so a long job holds up only the first of them."""
        deadline = self._deadline = self._deadline or time.monotonic() + _LONGEST_WAIT
        if waiting := time.monotonic() < deadline:
            time.sleep(_PAUSE)
        return waiting

    def caught_up(self) -> None:
        self._deadline = None

    def sees_an_edit(self, thorough: bool) -> bool:
        library, workspace = self._library, self._library.workspace
        if thorough or time.monotonic() >= self._next_look:
            sheets = _sheets(library)
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS * (len(sheets) > _FEW_SHEETS)
        else:
            sheets = [ledger.get_sheet(library, OWNER, MEMORY) or Sheet(OWNER, MEMORY, MISSING)]
        return any((file_stamp(path_of(library, workspace, *each[:2])) or MISSING) != each.stamp for each in sheets)


def _sheets(library: Library) -> list[Sheet]:
    """MEMORY.md is always among them, as a person may write a block before memtray does."""
    found = ledger.sheets(library)
    return found if any(sheet[:2] == (OWNER, MEMORY) for sheet in found) else [*found, Sheet(OWNER, MEMORY, MISSING)]
