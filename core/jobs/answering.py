"""Decide what an agent is handed for a prompt: a view that answers it outright, what it recalls, or both."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from core.journal.finding import last_messages
from core.journal.projects import is_ignored, projects_named_in
from core.library import Library
from core.person import answers
from core.projects.identity import project_of, root_of
from core.projects.opening import OPENING_TOKENS, opening_hits, resuming_hits
from core.projects.repositories import branch_of
from core.projects.requests import asks_about_last_time, asks_to_go_on
from core.projects.timeline import timeline_hits
from core.recall.given import given_to, note_given
from core.recall.hits import Hit
from core.recall.need import Needs, likeliest, need_of
from core.recall.packing import Context, hand_over
from core.scopes import OWNER, View
from core.text.dates import find_dates
from core.views.sync import refresh

# How likely a need must be for its view to be handed over.
_AT_ALL, _PERHAPS, _LIKELY, _CLEARLY, _SURELY = 0.2, 0.4, 0.5, 0.85, 0.9
_END_OF_PROMPT = 1000
# Stands among the digests of the lines that a thread was given.
_PROFILE_GIVEN = 0


class Asker(NamedTuple):
    """Where a prompt comes from. `branch` is that of the project's working folder, if it is known.

    A `preview` is answered as the agent would be, but nothing is logged or used up.
    """

    view: View
    thread: str | None = None
    project: str | None = None
    branch: str | None = None
    preview: bool = False


def asker_in(library: Library, view: View, thread: str | None, place: str | None) -> Asker:
    """`place` is a working folder, or a project's id or name."""
    branch = branch_of(root_of(library, place)) if place and Path(place).is_absolute() else None
    return Asker(view, thread, project_of(library, place), branch)


def open_session(library: Library, asker: Asker, budget: int) -> Context:
    """What a coding session is handed as it begins. No model is loaded."""
    if is_ignored(library, asker.project):
        return Context("", [])
    refresh(library)
    hits = opening_hits(library, asker.project, asker.thread, asker.branch)
    return hand_over(library, asker.view, asker.thread, hits, min(budget, OPENING_TOKENS), preview=asker.preview)


def answer(library: Library, asker: Asker, prompt: str, budget: int, *, recent: bool = False) -> Context:
    """With `recent`, a chat's latest notes follow, as far as the budget goes."""
    from core.recall.context import Extras, encode_ahead, recall_context

    view, thread, project, _, preview = asker
    if is_ignored(library, project):
        return Context("", [])
    encode_ahead(library, prompt)
    need = need_of(library, prompt)
    refresh(library)
    personal, profile = _personal(library, asker, prompt, need), _profile_if_due(library, asker)
    sessions = _timeline(library, asker, prompt, need)
    names_days = bool(sessions and find_dates(prompt[-_END_OF_PROMPT:], library.clock.today()))
    whole = _resuming(library, asker, prompt, need) or (sessions if names_days else [])
    # Recall would pad a list of plans with those that are past or cancelled.
    if whole := whole or (personal if need["plans"] >= _SURELY else []):
        return hand_over(library, view, thread, [*whole, *profile], budget, preview=preview)
    lead = [*(sessions if need["timeline"] >= _SURELY else []), *personal, *profile]
    over = answers.gone_by(library, view) if need["plans"] >= _AT_ALL else set()
    is_personal = not (personal or project) and need["none"] < _LIKELY
    trail = answers.about_those_named(library, view, prompt) if is_personal else []
    extras = Extras(lead, trail, over)
    return recall_context(library, view, prompt, budget, thread, project, recent, need, extras, preview=preview)


def _personal(library: Library, asker: Asker, prompt: str, need: Needs) -> list[Hit]:
    """A coding session gets these only when it clearly asks, and is told that they are private."""
    likely = likeliest(need)
    if not asker.project:
        if answers.asks_only_about_someone(library, asker.view, prompt):
            return answers.answer(library, asker.view, "person", prompt)
        return answers.answer(library, asker.view, likely, prompt) if need[likely] >= _PERHAPS else []
    hits = answers.answer(library, asker.view, likely, prompt) if need[likely] >= _CLEARLY else []
    return [replace(hit, label=", ".join(filter(None, ("private", hit.label)))) for hit in hits]


def _profile_if_due(library: Library, asker: Asker) -> list[Hit]:
    """Once for each private thread, and again after a compaction."""
    view, thread, project, _, preview = asker
    if not thread or project or view.scope != OWNER or _PROFILE_GIVEN in given_to(library, OWNER, thread):
        return []
    if not preview:
        note_given(library, OWNER, thread, [_PROFILE_GIVEN])
    return answers.opening_profile(library, view)


def _resuming(library: Library, asker: Asker, prompt: str, need: Needs) -> list[Hit]:
    """In a thread that is under way, "continue" means that thread. Outside a project, it must name the last time."""
    if asker.view.scope != OWNER or not (asks_to_go_on(prompt) or need["resume"] >= _LIKELY):
        return []
    named = min(projects_named_in(library, prompt), default=None)
    if not asks_about_last_time(prompt) and (_is_under_way(library, asker.thread) or not (asker.project or named)):
        return []
    if named and named != asker.project:
        return resuming_hits(library, named, asker.thread, None, elsewhere=True)
    return resuming_hits(library, asker.project, asker.thread, asker.branch, elsewhere=asker.project is None)


def _is_under_way(library: Library, thread: str | None) -> bool:
    if not thread:
        return False
    return any(message.role == "assistant" for message in last_messages(library, OWNER, thread, 3))


def _timeline(library: Library, asker: Asker, prompt: str, need: Needs) -> list[Hit]:
    if need["timeline"] < _LIKELY or asker.view.in_chat:
        return []
    project = min(projects_named_in(library, prompt), default=asker.project)
    return timeline_hits(library, asker.view, prompt, project, asker.thread)
