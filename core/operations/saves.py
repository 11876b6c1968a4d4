"""Triggers and saves."""

from core.errors import UserError
from core.hosts.following import read_hosts
from core.jobs import save as saving
from core.jobs.backlog import work_off_some
from core.journal import threads
from core.library import Library
from core.operations.arguments import Count, Name
from core.operations.registry import ANYONE, Result, operation
from core.scopes import View


@operation(ANYONE)
def save(library: Library, view: View, *, thread: Name | None = None) -> Result:
    """Save the conversation's unsaved messages to memory now."""
    read_hosts(library)
    saves = saving.save_threads(library, view.overseen(), "manual", thread)
    work_off_some(library)
    totals = {name: sum(each[name] for each in saves) for name in ("messages", "fragments", "repeated", "changed")}
    return totals | {"saves": saves}


@operation()
def check(library: Library, view: View, *, thread: Name | None = None, tokens: Count | None = None) -> Result:
    """Read what is new from connected hosts, and run the triggers.

    `tokens` says how full the context of `thread` is; with no `thread`, that of the one last active.
    """
    read_hosts(library)
    if tokens is not None:
        named = threads.select_threads(library, view.overseen(), thread, "ORDER BY active DESC LIMIT 1")
        if thread is not None and not named:
            raise UserError(
                "There is no thread called `{thread}`.", "`memtray status` lists the threads.", thread=thread
            )
        for each in named:
            threads.set_fill(library, each.thread, tokens)
    due = saving.due_threads(library, view.overseen(), thread)
    reasons = [{"thread": each.thread, "scope": each.scope, "reason": reason} for each, reason in due]
    return {"saves": saving.run_triggers(library, due), "due": reasons}


@operation()
def clear(library: Library, view: View, *, thread: Name | None = None) -> Result:
    """Reset the trigger counters without saving. The journal is kept."""
    return {"threads": threads.clear_counters(library, view.overseen(), thread)}
