"""Which night's job is due. Going by local days, neither daylight saving nor travel can skip or repeat one."""

from datetime import date, datetime, time, timedelta

from core.events import first_event_time
from core.library import Library
from core.store.state import get_state, set_state

_DONE = "heartbeat_night"
_ONE_DAY = timedelta(days=1)


def latest_night(library: Library) -> date:
    """The day whose job most recently fell due: today from the set hour, and yesterday before it."""
    now = library.clock.local(library.clock.now())
    return now.date() if now.hour >= library.settings.heartbeat.hour else now.date() - _ONE_DAY


def is_overdue(library: Library) -> bool:
    done, due = _last_done(library), latest_night(library)
    # Travel puts the last night at most two days ahead. Any more, and the clock was wrong then.
    return done < due or done > due + 2 * _ONE_DAY


def next_run(library: Library) -> float:
    if is_overdue(library):
        return library.clock.now()
    day = _last_done(library) + _ONE_DAY
    return library.clock.moment(datetime.combine(day, time(library.settings.heartbeat.hour)))


def start_counting(library: Library) -> None:
    """From now on, a night that passes with no job has been missed."""
    set_state(library.db, _DONE, str(_last_done(library)))


def mark_done(library: Library, night: date) -> None:
    set_state(library.db, _DONE, str(night))


def _last_done(library: Library) -> date:
    """With no job done yet, the night before memtray was first used."""
    if done := get_state(library.db, _DONE):
        return date.fromisoformat(done)
    first_use = first_event_time(library) or library.clock.now()
    return library.clock.day(first_use) - _ONE_DAY
