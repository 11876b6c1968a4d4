"""What memtray is doing, and what it did."""

import msgspec

from core import __version__
from core.events import list_events
from core.hosts.following import host_status
from core.jobs.backlog import backlog
from core.jobs.night import heartbeat_status
from core.journal import gaps, threads
from core.library import Library
from core.operations.arguments import Count, Limit, Name
from core.operations.registry import OWNER_AND_AGENT, Result, operation
from core.problems import list_problems
from core.scopes import OWNER, View


@operation(OWNER_AND_AGENT, reads_only=True)
def status(library: Library, view: View, *, limit: Limit = 100) -> Result:
    """Show the latest threads' progress toward a save, and anything that needs attention."""
    from core.recall.engine import Recall

    rules = library.settings.triggers
    recall, waiting = library.part(Recall).status(), backlog(library)
    if waiting:
        library.wake.set()
    recent = threads.recent_threads(library, view.overseen(), limit)
    return {
        "version": __version__,
        "threads": [threads.describe_thread(library, thread) for thread in recent],
        "paused": gaps.gap_is_open(library),
        "auto_save": rules.auto_save,
        "triggers": msgspec.to_builtins(rules),
        "problems": list_problems(library) if view.in_person and view.scope == OWNER else [],
        "hosts": host_status(library) if view.scope == OWNER else [],
        "heartbeat": heartbeat_status(library),
        "workspace": str(library.workspace),
        "running": library.resident,
        **recall,
        "unindexed": recall["unindexed"] + waiting,
    }


@operation(reads_only=True)
def events(
    library: Library,
    view: View,
    *,
    limit: Limit = 100,
    kinds: tuple[Name, ...] = (),
    after: Count | None = None,
    before: Count | None = None,
) -> Result:
    """List what happened, newest first. `after` and `before` take an event's `seq`."""
    scope = view.scope if view.in_chat else None
    return {"events": list_events(library, limit, kinds=kinds, scope=scope, after=after, before=before)}
