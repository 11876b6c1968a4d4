"""The few lines of memory that are worth showing an agent before it replies."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from core.journal.finding import first_still_in_context
from core.library import Library
from core.recall.engine import Recall
from core.recall.hits import Hit
from core.recall.need import Needs, is_small_talk, need_of, wants_advice
from core.recall.packing import Context, hand_over, pack
from core.recall.projects import ProjectRules
from core.recall.selecting import select
from core.scopes import View
from core.text.sentences import sentence_spans
from core.views.briefing import briefing

__all__ = ["Context", "Extras", "encode_ahead", "hand_over", "pack", "recall_context"]

# How many hits are considered, and their lowest relevance.
_FOR_A_MEMORY, _FOR_ADVICE = (18, 0.003), (20, 0.0005)
_NAMING_WORDS = 2
_LONG_PROMPT, _LONGEST_REQUEST, _SHORTEST_REQUEST = 400, 300, 12


class Extras(NamedTuple):
    """Hits that go before and after what is recalled, and facts that are recalled only if the prompt names them."""

    lead: Sequence[Hit] = ()
    trail: Sequence[Hit] = ()
    unlikely: Set[str] = frozenset()


_NO_EXTRAS = Extras()


def recall_context(
    library: Library,
    view: View,
    prompt: str,
    budget: int,
    thread: str | None,
    project: str | None,
    recent: bool,
    need: Needs | None = None,
    extras: Extras = _NO_EXTRAS,
    *,
    preview: bool = False,
) -> Context:
    """Hand over what the prompt recalls and, with `recent`, a chat's latest notes.

    `need` is `need_of` the prompt, where the caller already has it.
    """
    lead, trail, unlikely = extras
    held, hits = _held(library, view, thread), list[Hit]()
    for request in requests_in(prompt):
        if not is_small_talk(request):
            known = need if request == prompt.strip() else None
            hits += _recalled(library, view, request, known or need_of(library, request), held, project)
    hits = [hit for hit in hits if hit.fragment not in unlikely or len(hit.matched) >= _NAMING_WORDS]
    given = {hit.fragment for hit in (*lead, *hits)}
    hits += [hit for hit in trail if hit.fragment not in given and not (held and hit.thread == thread)]
    notes = _latest_notes(library, view, hits) if recent else ()
    return hand_over(library, view, thread, [*lead, *hits], budget, notes, preview=preview)


def encode_ahead(library: Library, prompt: str) -> None:
    """Call this before the judge reads the prompt, and the encoder works meanwhile."""
    for request in requests_in(prompt):
        if not is_small_talk(request):
            library.part(Recall).encode_ahead(request)


def requests_in(prompt: str) -> list[str]:
    """What to search with. A long prompt is mostly a paste, so its first line and its end are read by themselves."""
    if len(prompt := prompt.strip()) <= _LONG_PROMPT:
        return [prompt]
    tail = prompt[-_LONGEST_REQUEST:]
    starts = [
        start for start, _ in sentence_spans(tail) if len(tail[start:].encode(errors="replace")) > _SHORTEST_REQUEST
    ]
    closing = tail.rpartition("\n")[2] if "\n" in tail else tail[max(starts, default=0) :]
    opening = prompt.partition("\n")[0]
    return [closing, opening if len(opening) <= _LONGEST_REQUEST else prompt]


def _held(library: Library, view: View, thread: str | None) -> tuple[str, str] | None:
    first = thread and first_still_in_context(library, view.scope, thread)
    return (thread, first) if thread and first else None


def _recalled(
    library: Library, view: View, request: str, need: Needs, held: tuple[str, str] | None, project: str | None
) -> list[Hit]:
    rules = ProjectRules(library, project, request, need)
    limit, least = _FOR_ADVICE if wants_advice(need) else _FOR_A_MEMORY
    found = library.part(Recall).search(
        view, request, limit, need, project=project, held=held, least=least, reach=rules.reach
    )
    return select(library, list(rules.labelled(found)), request, need)


def _latest_notes(library: Library, view: View, hits: list[Hit]) -> Iterator[Hit]:
    lines = [] if view.everything else briefing(library, view)
    for line in sorted(lines, key=lambda line: -(line.time or 0)):
        if not any(hit.wording in line.text.casefold() for hit in hits):
            yield Hit(id="", kind="chat", text=line.text, time=line.time, scope=view.scope)
