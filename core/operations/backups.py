"""Copies of the database."""

from pathlib import Path

from core.errors import UserError
from core.jobs.backups import copies
from core.library import Library
from core.operations.arguments import Name
from core.operations.registry import Result, operation
from core.store.files import named_path


@operation()
def backup(library: Library, *, path: Name | None = None) -> Result:
    """Copy the database to the backups folder, or to `path`, which is a folder or a new file."""
    target = named_path(path) if path else library.places.backups
    if not path or target.is_dir():
        target = copies.unused_name(target, "manual", library.clock.iso(library.clock.now()))
    elif target.exists():
        raise UserError("{path} already exists.", "Give a new name, or a folder.", path=target)
    return _describe(library, copies.back_up(library, target))


@operation(reads_only=True)
def backup_list(library: Library) -> Result:
    """List the copies in the backups folder, newest first."""
    return {"backups": [_describe(library, path) for path in copies.backups(library.places)]}


@operation(destroys=True)
def restore(library: Library, *, name: Name) -> Result:
    """Replace the journal and fragments with a backup's, given its name or its path.

    The present database is backed up first. What was corrected, trashed or forgotten since stays so.
    """
    from core.jobs.backups.restoring import restore_backup

    path = library.places.backups / name if Path(name).name == name else named_path(name)
    if not path.is_file():
        raise UserError("There is no backup called {name}.", "`memtray backup --list` shows the others.", name=name)
    return {"restored": path.name, "undo": restore_backup(library, path).name}


def _describe(library: Library, path: Path) -> Result:
    status = path.stat()
    return {"name": path.name, "path": str(path), "time": library.clock.iso(status.st_mtime), "bytes": status.st_size}
