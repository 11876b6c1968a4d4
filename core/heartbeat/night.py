"""The heartbeat: the nightly job, and the little that is done between nights."""

from collections import Counter
from contextlib import suppress
from datetime import date
from typing import Any

from core.backups.copies import back_up_night
from core.backups.recovery import expire_notice, with_recovery
from core.capture.daily_notes import repair_notes
from core.capture.saving import save_threads
from core.clock import DAY
from core.documents.listing import memory_file
from core.errors import UserError
from core.events import add_event
from core.forgetting.traces import clear_traces
from core.fragments.compaction import compact
from core.heartbeat import intake, nights
from core.heartbeat.committing import commit_changes, history_state
from core.heartbeat.entries import KINDS, Entry
from core.heartbeat.eviction import evict
from core.heartbeat.following import PROBLEM, any_stale, follow
from core.heartbeat.hot import changing
from core.library import Library
from core.problems import reported, watched
from core.scopes import EVERY_SCOPE, View
from core.store.files import remove_drafts
from core.store.stamps import file_stamp
from core.store.state import get_state, set_state

Summary = dict[str, Any]
_LAST_RUN = "heartbeat_last_run"
_OWED_COMMIT = "heartbeat_owed_commit"
_EVENT_DAYS = 90
_RETRY_SECONDS = 15 * 60


def heartbeat(library: Library, *, force: bool = False) -> Summary:
    """Run the job if it is night, or one was missed, or on request. Otherwise do only what is left over."""
    with library.lock("heartbeat"):
        nights.start_counting(library)
        with watched(library, "traces"):
            clear_traces(library)
        night, today = nights.latest_night(library), library.clock.today()
        if force or night == today or nights.is_overdue(library):
            return _run(library, today if force else night)
        maintain(library, update=False, archive=False)
        owed = get_state(library.db, _OWED_COMMIT)
        return _summary([], []) | {"ran": False, "commit": _commit(library, date.fromisoformat(owed)) if owed else None}


def maintain(library: Library, *, update: bool, archive: bool) -> Summary:
    """Bring the block up to date. A failure is raised, and shown in `status` until it is mended."""
    with reported(library, PROBLEM), library.lock("files"):
        days = intake.changed_days(library) if update else []
        with changing(library) as hot:
            follow(hot)
            added = intake.take_saves(hot) + intake.take_notes(hot, days) if update else []
            return _summary(added, evict(hot) if archive else [])


def run_due(library: Library) -> None:
    """For the scheduler, every minute. With nothing due and MEMORY.md as it was, this writes nothing."""
    watch = library.part(_Watch)
    nights.start_counting(library)
    is_due = nights.is_overdue(library) or get_state(library.db, _OWED_COMMIT)
    # A failure is already in `status`.
    with suppress(UserError):
        if is_due and watch.may_try():
            heartbeat(library)
        elif watch.memory_changed() or any_stale(library):
            maintain(library, update=False, archive=False)


def heartbeat_status(library: Library) -> dict[str, str | None]:
    last = get_state(library.db, _LAST_RUN)
    return {
        "next": library.clock.iso(nights.next_run(library)),
        "last": last and library.clock.iso(last),
        "history": history_state(library),
    }


def _run(library: Library, day: date) -> Summary:
    """The steps are independent, so that one that fails costs none of the others."""
    night = nights.latest_night(library)
    # First, as it is what notices a damaged database.
    with watched(library, "backup"):
        with_recovery(library, lambda: back_up_night(library, day))
    if library.settings.triggers.auto_save:
        with suppress(UserError):
            save_threads(library, View(EVERY_SCOPE), "nightly")
    with watched(library, "upkeep"):
        _keep_house(library)
    try:
        summary = maintain(library, update=True, archive=True)
    finally:
        commit = _commit(library, day)
    summary |= {"ran": True, "day": str(day), "commit": commit}
    with library.db.write():
        if nights.is_overdue(library):
            nights.mark_done(library, night)
        set_state(library.db, _LAST_RUN, library.clock.now())
        if summary["added"] or summary["archived"] or commit:
            add_event(
                library, "heartbeat", **{name: value for name, value in summary.items() if name != "major_events"}
            )
    return summary


def _keep_house(library: Library) -> None:
    library.db.run("DELETE FROM events WHERE time < ?", (library.clock.now() - _EVENT_DAYS * DAY,))
    compact(library, View(EVERY_SCOPE), "gentle", unattended=True)
    repair_notes(library)
    expire_notice(library)
    with library.lock("files"):
        remove_drafts(memory_file(library.workspace).resolve().parent)


def _commit(library: Library, day: date) -> str | None:
    with watched(library, "history"):
        set_state(library.db, _OWED_COMMIT, str(day))
        commit = commit_changes(library, day)
        set_state(library.db, _OWED_COMMIT, None)
        return commit
    return None


def _summary(added: list[Entry], archived: list[Entry]) -> Summary:
    gone, by_kind = {entry.id for entry in archived}, Counter(entry.kind for entry in archived)
    major = [entry.text for entry in added if entry.kind == "major" and entry.id not in gone]
    counts = {"added": len(added), "major": len(major), "archived": len(archived)}
    return counts | {f"archived_{kind}": by_kind[kind] for kind in KINDS} | {"major_events": major}


class _Watch:
    """What the scheduler remembers from one minute to the next."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._tried = float("-inf")
        self._stamp: object = None

    def may_try(self) -> bool:
        """A job that failed is not tried again at once."""
        if 0 <= (now := self._library.clock.now()) - self._tried < _RETRY_SECONDS:
            return False
        self._tried = now
        return True

    def memory_changed(self) -> bool:
        path = memory_file(self._library.workspace)
        before, self._stamp = self._stamp, (path, file_stamp(path))
        return before != self._stamp
