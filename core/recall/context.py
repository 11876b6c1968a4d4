"""The few lines of memory that are worth showing an agent before it replies."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from core.journal.finding import first_still_in_context
from core.library import Library
from core.models.model import Model
from core.recall.engine import Recall
from core.recall.hits import Hit
from core.recall.need import Needs, is_small_talk, likeliest, need_of
from core.recall.packing import Context, hand_over, pack
from core.scopes import View
from core.text.sentences import sentence_spans
from core.views.briefing import briefing

__all__ = ["Context", "hand_over", "pack", "recall_context"]

_CONSIDERED, _MOST_RECALLED = 12, 6
# The hits together must be this relevant for anything to be said.
_WORTH_SAYING, _WORTH_SAYING_BY_KEYWORD, _WORTH_ADDING = 0.06, 0.1, 0.005


def recall_context(
    library: Library,
    view: View,
    prompt: str,
    budget: int,
    thread: str | None,
    project: str | None,
    recent: bool,
    *,
    need: Needs | None = None,
    lead: Sequence[Hit] = (),
    preview: bool = False,
) -> Context:
    """Hand over `lead`, then what the prompt recalls and, with `recent`, a chat's latest notes.

    `need` is `need_of` the prompt, where the caller already has it.
    """
    need = need or need_of(library, prompt)
    hits = (
        [] if is_small_talk(prompt) else _recalled(library, view, prompt, _held(library, view, thread), project, need)
    )
    notes = _latest_notes(library, view, hits) if recent else ()
    return hand_over(library, view, thread, [*lead, *hits], budget, notes, preview=preview)


def _held(library: Library, view: View, thread: str | None) -> tuple[str, str] | None:
    first = thread and first_still_in_context(library, view.scope, thread)
    return (thread, first) if thread and first else None


def _recalled(
    library: Library, view: View, prompt: str, held: tuple[str, str] | None, project: str | None, need: Needs
) -> list[Hit]:
    found = library.part(Recall).search(view, prompt, _CONSIDERED, project=project, held=held, least=_WORTH_ADDING)
    history = likeliest(need) == "history"
    found = [hit for hit in found if history or _tells_something(hit, prompt)]
    hits = list(_as_it_stands(found, history))[:_MOST_RECALLED]
    needed = _WORTH_SAYING if library.part(Model).encoder else _WORTH_SAYING_BY_KEYWORD
    return hits if sum(hit.relevance for hit in hits) >= needed else []


def _as_it_stands(hits: list[Hit], history: bool) -> Iterator[Hit]:
    """Marked words are never handed over, but for an earlier value where the prompt asks about the past."""
    for hit in hits:
        if hit.mark is None:
            yield hit
        elif history and hit.history != hit.holding:
            yield replace(hit, text=hit.history, mark="outdated")
        elif hit.holding:
            yield replace(hit, text=hit.holding, mark=None)


def _tells_something(hit: Hit, prompt: str) -> bool:
    """The prompt itself, and earlier questions, remind an agent of nothing."""
    if hit.kind == "message" and hit.text == prompt.strip():
        return False
    if hit.fragment or hit.kind != "message":
        return True
    sentences = (hit.text[start:stop] for start, stop in sentence_spans(hit.text))
    return not is_small_talk(hit.text) and any(not sentence.endswith(("?", "？")) for sentence in sentences)


def _latest_notes(library: Library, view: View, hits: list[Hit]) -> Iterator[Hit]:
    lines = [] if view.everything else briefing(library, view)
    for line in sorted(lines, key=lambda line: -(line.time or 0)):
        if not any(hit.wording in line.text.casefold() for hit in hits):
            yield Hit(id="", kind="chat", text=line.text, time=line.time, scope=view.scope)
