"""Sessions by day, each with a title."""

import heapq
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from core.clock import DAY
from core.documents.layers import shortened
from core.facts.marks import Excerpt, is_marked
from core.journal.finding import first_messages_between, last_time_before
from core.journal.projects import project_name
from core.journal.sessions import Session, get_session, latest_sessions
from core.journal.work import progress_of
from core.library import Library
from core.projects.requests import request_in
from core.recall.hits import Hit
from core.scopes import OWNER, View
from core.text.dates import find_dates

_TITLE_TOKENS, _MESSAGES_READ = 20, 8
_USUAL_DAYS, _MOST_RECALLED = 7, 15


class Day(NamedTuple):
    """One day of one session, from its first message that day to its last."""

    session: Session
    start: float
    end: float


def days_of_sessions(
    library: Library, view: View, project: str | None, since: float, until: float | None
) -> Iterator[Day]:
    """Yield the days on which each session was talked in, the one that ended last first."""
    waiting: list[tuple[float, Session]] = []

    def wait(session: Session, before: float | None) -> None:
        is_whole = before is None or session.active < before
        end = session.active if is_whole else last_time_before(library, *session[:2], session.started, before or 0)
        if end is not None and end >= since:
            heapq.heappush(waiting, (-end, session))

    for following in chain(latest_sessions(library, view, project, since, until), [None]):
        while waiting and (following is None or -waiting[0][0] >= following.active):
            end, session = heapq.heappop(waiting)
            midnight = library.clock.start_of(library.clock.day(-end))
            if session.started >= midnight:
                yield Day(session, session.started, -end)
            else:
                yield Day(session, first_messages_between(library, *session[:2], midnight, -end, 1)[0].time, -end)
                wait(session, midnight)
        if following:
            wait(following, until)


def thread_title(library: Library, scope: str, thread: str) -> str | None:
    """The host's title for the thread, or else what was first asked in it. None if there is neither."""
    session = get_session(library, scope, thread)
    return day_title(library, Day(session, session.started, session.active)) if session else None


def day_title(library: Library, day: Day) -> str | None:
    session = day.session
    if (
        session.scope == OWNER
        and day.start == session.started
        and (title := progress_of(library, session.thread).title)
    ):
        excerpt = Excerpt("", OWNER, session.started, "assistant", title, 0, len(title))
        if not is_marked(library, excerpt):
            return title
    messages = first_messages_between(library, *session[:2], day.start, day.end, _MESSAGES_READ)
    requests = (request_in(library, message, of_work=session.project is not None) for message in messages)
    return next((shortened(request, _TITLE_TOKENS) for request in requests if request), None)


def timeline_hits(library: Library, view: View, prompt: str, project: str | None, thread: str | None) -> list[Hit]:
    """The sessions of the days that the prompt names, or else of the last week, oldest first."""
    clock = library.clock
    named = find_dates(prompt[-1000:], clock.today())
    since = clock.start_of(named[0].first) if named else clock.now() - _USUAL_DAYS * DAY
    days = days_of_sessions(library, view, project, since, clock.end_of(named[-1].last) if named else None)
    # The question itself opens today's part of this thread.
    earlier = (day for day in days if day.session.thread != thread or clock.day(day.start) != clock.today())
    titled = ((day, day_title(library, day)) for day in islice(earlier, _MOST_RECALLED * 2))
    return [_hit(library, day, title) for day, title in titled if title][:_MOST_RECALLED][::-1]


def _hit(library: Library, day: Day, title: str) -> Hit:
    session = day.session
    return Hit(
        id=f"session:{session.thread}",
        kind="session",
        text=title,
        time=day.start,
        scope=session.scope,
        thread=session.thread,
        project=session.project,
        role="user",
        label=f"session in {project_name(library, session.project)}" if session.project else "session",
    )
