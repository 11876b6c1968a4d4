"""Projects, their handoffs, and the timeline of sessions."""

from itertools import islice
from typing import Annotated, Any

from msgspec import Meta

from core.errors import UserError
from core.facts.describing import describe_facts
from core.facts.finding import conventions_of, wishes_for_all_work
from core.jobs.answering import asker_in, open_session
from core.journal import projects as records
from core.journal.projects import Project
from core.journal.sessions import get_session, latest_sessions, sessions_by_project
from core.journal.work import storable_line
from core.library import Library
from core.operations.arguments import Count, Limit, Name
from core.operations.registry import OWNER_AND_AGENT, Result, operation
from core.projects import timeline as timelines
from core.projects.handoffs import Handoff, handoff_of
from core.projects.identity import project_of
from core.projects.merging import merge_projects
from core.projects.opening import hits_of, resuming_hits
from core.projects.writing import write_handoff
from core.recall.packing import pack
from core.scopes import OWNER, View
from core.views.sync import refresh, updating

_HANDOFF_BUDGET, _CONVENTIONS_LISTED = 800, 500


@operation(reads_only=True)
def projects(library: Library) -> Result:
    """List the projects, the one that was worked on last first."""
    activity = sessions_by_project(library)
    found = sorted(records.every_project(library), key=lambda each: -activity.get(each.id, (0, 0))[1])
    return {"projects": [_described(library, each, activity) for each in found]}


@operation(reads_only=True)
def project_view(library: Library, *, project: Name, limit: Limit = 10, offset: Count = 0) -> Result:
    """Give a project's conventions, the wishes for all work, its latest sessions' handoffs, and its opening.

    `project` is an id, a name or a folder. `opening` is exactly what a new session there would be handed.
    """
    found, view = _find(library, project), View()
    refresh(library)
    asker = asker_in(library, view, None, project)._replace(project=found.id)
    sessions = islice(latest_sessions(library, view, found.id), offset, offset + limit)
    return {
        "project": _described(library, found, sessions_by_project(library)),
        "conventions": describe_facts(library, view, conventions_of(library, found.id, _CONVENTIONS_LISTED)),
        "wishes": describe_facts(library, view, wishes_for_all_work(library, _CONVENTIONS_LISTED)),
        "sessions": [_described_handoff(library, handoff_of(library, session)) for session in sessions],
        "opening": open_session(library, asker, library.settings.recall.budget).text,
    }


@operation()
def project_edit(library: Library, *, project: Name, name: Name | None = None, ignored: bool | None = None) -> Result:
    """Rename a project, or stop remembering it.

    While it is `ignored`, nothing said in it is stored, and its sessions are handed nothing. What it has stays.
    """
    with library.db.write():
        found = _find(library, project)
        found = found._replace(
            name=storable_line(name or "") or found.name,
            ignored=found.ignored if ignored is None else ignored,
            changed=library.clock.now(),
        )
        records.store_project(library, found)
    return {"project": _described(library, found, sessions_by_project(library))}


@operation()
def project_merge(library: Library, *, project: Name, into: Name) -> Result:
    """Make two projects one. This cannot be undone."""
    merged, kept = _find(library, project), _find(library, into)
    with updating(library):
        merge_projects(library, merged.id, kept.id)
    return {"project": _described(library, _find(library, kept.id), sessions_by_project(library))}


@operation(OWNER_AND_AGENT, reads_only=True)
def handoff(library: Library, *, project: Name | None = None, thread: Name | None = None) -> Result:
    """Say where the last coding session left off: the request, what is done, what fails, and the next steps.

    With `thread`, it is that session's. With neither argument, it is that of the project which was worked on last.
    """
    refresh(library)
    if thread:
        session = get_session(library, OWNER, thread)
        hits = hits_of(handoff_of(library, session), "session") if session else []
    else:
        asker = asker_in(library, View(), None, project)
        hits = resuming_hits(library, asker.project, None, asker.branch, elsewhere=project is None)
    return {"text": pack(library, hits, _HANDOFF_BUDGET).text, "thread": hits[0].thread if hits else None}


@operation(OWNER_AND_AGENT)
def handoff_write(
    library: Library,
    view: View,
    *,
    text: Annotated[str, Meta(max_length=4000)],
    project: Name | None = None,
    thread: Name | None = None,
) -> Result:
    """Leave a few lines for the next session: what is done, what fails, what is next.

    It takes the place of what memtray would pick from the session so far. An empty `text` takes it back.
    """
    if view.scope != OWNER or not (project or thread):
        raise UserError("A handoff needs a `project` or a `thread` of the owner's.", "Give the project's folder.")
    asker = asker_in(library, view, thread, project)
    return {"thread": write_handoff(library, text, thread, asker.project, asker.branch, by_user=view.in_person)}


@operation(OWNER_AND_AGENT, reads_only=True)
def timeline(
    library: Library,
    view: View,
    *,
    since: Name | None = None,
    until: Name | None = None,
    project: Name | None = None,
    limit: Limit = 50,
    offset: Annotated[int, Meta(ge=0, le=100_000)] = 0,
) -> Result:
    """List past sessions by day, newest first, each with a title.

    `since` and `until` are ISO times or days, both included. A thread that spans days is listed for each.
    `more` says whether there are further ones.
    """
    clock = library.clock
    start, end = clock.parse(since, "since") if since else 0, clock.parse_end(until, "until") if until else None
    refresh(library)
    days = timelines.days_of_sessions(library, view, project_of(library, project), start, end)
    found = list(islice(days, offset, offset + limit + 1))
    return {"sessions": [_described_day(library, day) for day in found[:limit]], "more": len(found) > limit}


def _find(library: Library, key: str) -> Project:
    if found := records.get_project(library, project_of(library, key) or key):
        return found
    raise UserError("There is no project `{project}`.", "Give one that `memtray projects` lists.", project=key[:80])


def _described(library: Library, project: Project, activity: dict[str, tuple[int, float]]) -> dict[str, Any]:
    count, active = activity.get(project.id, (0, 0))
    return {
        "id": project.id,
        "name": project.title,
        "ignored": bool(project.ignored),
        "folders": records.folders_of(library, project.id),
        "sessions": count,
        "active": library.clock.iso(active) if count else None,
    }


def _described_day(library: Library, day: timelines.Day) -> dict[str, Any]:
    scope, thread, project, *_ = day.session
    return {
        "thread": thread,
        "scope": scope,
        "title": timelines.day_title(library, day) or library.translate("Untitled"),
        "project": project and records.project_name(library, project),
        "project_id": project,
        "start": library.clock.iso(day.start),
        "end": library.clock.iso(day.end),
    }


def _described_handoff(library: Library, found: Handoff) -> dict[str, Any]:
    session = found.session
    described = _described_day(library, timelines.Day(session, session.started, session.active))
    return described | {"branch": found.branch, "handoff": [line._asdict() for line in found.lines]}
