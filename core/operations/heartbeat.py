"""The nightly job, its parts, and the history that it keeps."""

from typing import Annotated

from msgspec import Meta

from core.errors import UserError
from core.jobs import night
from core.library import Library
from core.operations.arguments import Count, Limit
from core.operations.registry import Result, operation
from core.problems import list_problems
from core.views import history as past
from core.views.committing import history_state
from core.views.old_notes import archive_notes

Commit = Annotated[str, Meta(pattern=r"^[0-9a-f]{4,64}\Z")]


@operation()
def heartbeat(library: Library, *, force: bool = False) -> Result:
    """Do the nightly job if it is due: update hot memory, archive, commit. `force` runs today's job now."""
    summary = night.heartbeat(library, force=force)
    return {"result": "HEARTBEAT_OK", **summary, "problems": list_problems(library)}


@operation()
def hot_refresh(library: Library) -> Result:
    """Only take new saves and daily notes into the block, without archiving or committing."""
    return night.maintain(library, update=True, archive=False)


@operation()
def archive(
    library: Library, *, days: Annotated[int, Meta(ge=0, le=100_000)] | None = None, dry_run: bool = False
) -> Result:
    """Only archive what the block has no room for. With `days`, move older daily notes to memory/archive/ instead."""
    if days is not None:
        moved, left = archive_notes(library, days, dry_run=dry_run)
        return {"archived": len(moved), "notes": moved, "left": left, "dry_run": dry_run}
    if dry_run:
        raise UserError("A dry run is for moving old daily notes.", "Give `days` too, such as 30.")
    return night.maintain(library, update=False, archive=True)


@operation(reads_only=True)
def history(library: Library, *, limit: Limit = 20, offset: Count = 0) -> Result:
    """List the workspace's commits that touch memory, newest first."""
    commits, total = past.list_commits(library, limit, offset)
    return {"commits": commits, "total": total, "state": history_state(library)}


@operation(reads_only=True)
def history_diff(library: Library, *, commit: Commit) -> Result:
    """Show what a commit changed in memory."""
    return {"diff": past.commit_diff(library, commit)}


@operation()
def history_restore(library: Library, *, commit: Commit) -> Result:
    """Make the block what it was at a commit. Newer entries go to the archives; the rest of MEMORY.md stays."""
    restored, archived = past.restore_block(library, commit)
    return {"restored": restored, "archived": archived}
