"""What a coding session is told before there is a prompt to search with, and when it asks where it left off."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from msgspec.structs import replace

from core.facts.finding import conventions_of, wishes_for_all_work
from core.facts.records import Fact
from core.journal.projects import project_name
from core.journal.sessions import get_session, latest_sessions
from core.library import Library
from core.projects.applying import opens_sessions
from core.projects.handoffs import Handoff, Line, Part, handoff_of
from core.recall.hits import Hit, hits_of_facts
from core.scopes import OWNER, View
from core.text.tokens import count_tokens

OPENING_TOKENS = 500
# The rest of an opening is kept for conventions.
_HANDOFF_TOKENS = 300
# What a line costs besides its text.
_LABEL_TOKENS = 8
_SESSIONS_LOOKED_AT, _OTHER_BRANCHES, _FACTS_LOOKED_AT, _MOST_CONVENTIONS = 6, 2, 100, 12
_RECENT_SESSIONS = 4
_LABELS: dict[Part, str] = {
    "note": "handoff",
    "failing": "still failing",
    "next": "next step",
    "dropped": "tried and dropped",
    "files": "files changed",
}


def opening_hits(library: Library, project: str | None, thread: str | None, branch: str | None) -> list[Hit]:
    """The handoff, then the project's conventions in turn with the wishes for all work.

    A thread that has messages already, as after a compaction, gets its own handoff.
    """
    own = get_session(library, OWNER, thread) if thread else None
    handoff = handoff_of(library, own) if own else None
    lines = hits_of(handoff, "this session") if handoff and handoff.lines else []
    lines = lines or (resuming_hits(library, project, thread, branch) if project else [])
    conventions = conventions_of(library, project, _FACTS_LOOKED_AT) if project else []
    wishes = wishes_for_all_work(library, _FACTS_LOOKED_AT)
    sessions = latest_sessions(library, View(), project) if project else iter(())
    lately = next((each.active for each in islice(sessions, _RECENT_SESSIONS, None)), 0)
    in_turn = zip_longest(_standing(library, conventions, lately), _standing(library, wishes, 0))
    hits = hits_of_facts(library, View(), list(filter(None, chain.from_iterable(in_turn))))
    return [*lines, *(replace(hit, label="for all work") if hit.applies == "work" else hit for hit in hits)]


def _standing(library: Library, facts: list[Fact], lately: float) -> Iterator[Fact]:
    return islice((fact for fact in facts if opens_sessions(library, fact, lately)), _MOST_CONVENTIONS)


def resuming_hits(
    library: Library, project: str | None, thread: str | None, branch: str | None, *, elsewhere: bool = False
) -> list[Hit]:
    """The last handoff of another thread, and a line for each other branch that was worked on since.

    With no project, it is that of the project which was worked on last.
    For an asker `elsewhere`, the project is named.
    """
    if project is None:
        sessions = islice(latest_sessions(library, View()), _SESSIONS_LOOKED_AT * 10)
        project = next((each.project for each in sessions if each.project and each.thread != thread), None)
    if not project or not (found := _handoffs_to_give(library, project, thread, branch)):
        return []
    last, *others = found
    hits = hits_of(last, f"last session in {project_name(library, project)}" if elsewhere else "last session")
    for other in others:
        same_branch = other.branch == last.branch or None in (other.branch, last.branch)
        hits += hits_of(other, "the session before") if same_branch else hits_of(other, "another session")[:1]
    return hits


def _handoffs_to_give(library: Library, project: str, thread: str | None, branch: str | None) -> list[Handoff]:
    """The last one of work, on this branch if there is one, then what must not be lost behind it.

    That is the one before, if only that left something open, and the newer ones of other branches.
    """
    own, others, chats = list[Handoff](), dict[str | None, Handoff](), list[Handoff]()
    for handoff in _handoffs(library, project, thread):
        if not handoff.is_work:
            chats.append(handoff)
        elif branch is None or handoff.branch in (None, branch):
            own.append(handoff)
        elif not own:
            others.setdefault(handoff.branch, handoff)
        # A session that reports nothing has not dealt with what the one before left open.
        if len(own) > 1 or (own and any(line.part not in ("asked", "then asked") for line in own[0].lines)):
            break
    own[1:] = [each for each in own[1:] if each.is_open]
    return [*own, *islice(others.values(), _OTHER_BRANCHES + (not own))] or chats[:1]


def _handoffs(library: Library, project: str, thread: str | None) -> Iterator[Handoff]:
    sessions = (each for each in latest_sessions(library, View(), project) if each.thread != thread)
    handoffs = (handoff_of(library, session) for session in islice(sessions, _SESSIONS_LOOKED_AT))
    return (handoff for handoff in handoffs if handoff.lines)


def hits_of(handoff: Handoff, title: str) -> list[Hit]:
    """The first line has the day, and says which session it is."""
    hits, room = list[Hit](), _HANDOFF_TOKENS
    for line in handoff.lines:
        if (cost := count_tokens(line.text) + _LABEL_TOKENS) <= room or not hits:
            room -= cost
            hits.append(_line_hit(handoff, line, None if hits else title))
    return hits


def _line_hit(handoff: Handoff, line: Line, title: str | None) -> Hit:
    session, label = handoff.session, _LABELS.get(line.part, line.part)
    if title:
        label = f"{title}, on branch {handoff.branch[:30]}, {label}" if handoff.branch else f"{title}, {label}"
    return Hit(
        id=line.source or f"handoff:{session.thread}",
        kind="handoff",
        text=line.text,
        time=session.active if title else None,
        scope=session.scope,
        thread=session.thread,
        project=session.project,
        role=line.role,
        label=label,
    )
