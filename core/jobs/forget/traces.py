"""Clear the bytes that deleted rows leave behind. A deletion notes that this is due, so a crash only delays it."""

from core.jobs.backups.barred import keep_barred
from core.library import Library
from core.store.state import get_state, set_state

_DUE = "traces_owed"


def note_traces(library: Library) -> None:
    """Call this in the transaction that deletes."""
    set_state(library.db, _DUE, True)


def clear_traces(library: Library) -> bool:
    """Clear them, if that is due. False if a long reader kept the write-ahead log from emptying."""
    if not get_state(library.db, _DUE):
        return True
    from core.recall.engine import Recall

    # Every deletion holds this lock, so none falls between the clearing and the note that it is done.
    with library.lock("save"):
        keep_barred(library)
        library.part(Recall).purge()
        # `secure_delete` clears a deleted row, but not the stale copies that splitting a page can leave behind.
        library.db.run("VACUUM")
        if library.db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            return False
        set_state(library.db, _DUE, None)
    return True
