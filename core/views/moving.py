"""When the workspace changes, by whatever route, memtray's lines move with it and everything else stays."""

from contextlib import suppress
from pathlib import Path

from core.errors import UserError
from core.library import DRAWN_IN, Library
from core.scopes import OWNER
from core.store.files import append_lines, edit_text, read_text
from core.store.state import get_state, set_state
from core.views import ledger
from core.views.block import read_block
from core.views.committing import forget_changes, note_change
from core.views.layouts import ARCHIVE_MARK, layout_of, path_of
from core.views.workspace import MEMORY

_LEAVING = "views_leaving"
# memtray's own workspace goes along when its home is moved or copied, so it is not known by its path.
_OWN = ""


def has_moved(library: Library) -> bool:
    return get_state(library.db, DRAWN_IN) not in (None, _name(library))


def workspace_left(library: Library) -> Path | None:
    """The folder that the lines were drawn in, unless it is still the workspace, or the workspace is a copy of it."""
    if not has_moved(library):
        return None
    old = Path(get_state(library.db, DRAWN_IN) or library.places.own_workspace)
    return None if old.resolve() == library.workspace.resolve() or _has_latest_block(library) else old


def note_workspace(library: Library, left: Path | None) -> None:
    """Make the present workspace the one that is drawn in. With `left`, all is drawn anew and that folder cleared."""
    if left or get_state(library.db, DRAWN_IN) != _name(library):
        with library.db.write():
            set_state(library.db, DRAWN_IN, _name(library))
            if left:
                ledger.redraw_workspace(library)
                forget_changes(library)
                set_state(library.db, _LEAVING, sorted({*map(str, workspaces_being_left(library)), str(left)}))


def workspaces_being_left(library: Library) -> list[Path]:
    """The earlier workspaces that still hold memtray's lines."""
    return [Path(folder) for folder in get_state(library.db, _LEAVING, [])]


def clear_old_workspaces(library: Library) -> None:
    """Call this once the present workspace has every line."""
    for old in workspaces_being_left(library):
        for sheet in ledger.sheets(library) if old.resolve() != library.workspace.resolve() else ():
            if sheet.scope == OWNER and (path := path_of(library, old, OWNER, sheet.name)).is_file():
                _clear(library, sheet.name, path)
    set_state(library.db, _LEAVING, None)


def _clear(library: Library, name: str, path: Path) -> None:
    layout, text = layout_of(library, OWNER, name), read_text(path)
    lines = layout.read(text).lines
    keys = {row.key for row in ledger.rows_with_keys(library, OWNER, [line.key for line in lines])}
    # An archive that memtray started goes whole, with the lines that were typed into it.
    if ARCHIVE_MARK in text and (typed := [line for line in lines if line.key not in keys]):
        note_change(library, target := library.workspace / name)
        append_lines(target, lambda there: [line.written for line in typed if line.written not in there])
        keys.update(line.key for line in typed)
    changed = edit_text(path, lambda now: layout.without_marks(layout.without(now, lambda line: line.key in keys)))
    if changed and not path.is_symlink() and not read_text(path).strip():
        path.unlink()


def _has_latest_block(library: Library) -> bool:
    """Whether the workspace is the old one renamed or copied, as its block is the last that was drawn."""
    with suppress(OSError, UserError):
        block, sheet = read_block(library.workspace), ledger.get_sheet(library, OWNER, MEMORY)
        return bool(block and sheet and block.revision == sheet.revision and not workspaces_being_left(library))
    return False


def _name(library: Library) -> str:
    return _OWN if (workspace := library.workspace) == library.places.own_workspace else str(workspace)
