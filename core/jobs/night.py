"""The heartbeat: the nightly job, and the little that is done between nights."""

from collections import Counter
from contextlib import suppress
from datetime import date
from typing import Any

from core.clock import DAY
from core.errors import UserError
from core.events import add_event, delete_events_before
from core.facts.compaction import compact
from core.facts.records import Fact
from core.jobs import intake
from core.jobs import night_schedule as nights
from core.jobs.backlog import work_off_some
from core.jobs.backups.copies import back_up_night
from core.jobs.backups.recovery import expire_notice, with_recovery
from core.jobs.forget.traces import clear_traces
from core.jobs.save import save_threads
from core.library import Library
from core.problems import watched
from core.scopes import EVERY_SCOPE, View
from core.store.files import remove_drafts
from core.store.state import get_state, set_state
from core.views.committing import commit_changes, history_state
from core.views.eviction import evict
from core.views.lines import hot_line
from core.views.sync import sync, updating
from core.views.workspace import SECTIONS, memory_file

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
        sync(library, strict=True)
        owed = get_state(library.db, _OWED_COMMIT)
        return _summary(library, [], []) | {
            "ran": False,
            "commit": _commit(library, date.fromisoformat(owed)) if owed else None,
        }


def maintain(library: Library, *, update: bool, archive: bool) -> Summary:
    """Bring the block up to date. A failure is raised, and shown in `status` until it is mended."""
    sync(library)
    days = intake.changed_days(library) if update else []
    with updating(library, strict=True), library.db.write():
        added = intake.take_saves(library) + intake.take_notes(library, days) if update else []
        return _summary(library, added, evict(library) if archive else [])


def run_due(library: Library) -> None:
    """For the scheduler, every minute. With nothing due and the files as they were, this writes nothing."""
    nights.start_counting(library)
    is_due = nights.is_overdue(library) or get_state(library.db, _OWED_COMMIT)
    # A failure is already in `status`.
    with suppress(UserError):
        if is_due and library.part(_Retries).may_try():
            heartbeat(library)
        else:
            sync(library)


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
            work_off_some(library)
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
    delete_events_before(library, library.clock.now() - _EVENT_DAYS * DAY)
    compact(library, View(EVERY_SCOPE), "gentle", unattended=True)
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


def _summary(library: Library, added: list[Fact], archived: list[Fact]) -> Summary:
    gone, by_kind = {entry.id for entry in archived}, Counter(entry.section for entry in archived)
    staying = (entry for entry in added if entry.id not in gone)
    major = [hot_line(library, x).text for x in staying if x.section == "major" or x.layer == "deep"]
    counts = {"added": len(added), "major": len(major), "archived": len(archived)}
    return counts | {f"archived_{kind}": by_kind[kind] for kind in SECTIONS} | {"major_events": major}


class _Retries:
    """What the scheduler remembers from one minute to the next."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._tried = float("-inf")

    def may_try(self) -> bool:
        """A job that failed is not tried again at once."""
        if 0 <= (now := self._library.clock.now()) - self._tried < _RETRY_SECONDS:
            return False
        self._tried = now
        return True
