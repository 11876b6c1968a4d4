"""Finding memories."""

from typing import Annotated, Literal

from msgspec import Meta

from core.library import Library
from core.operations.arguments import Limit, Name, Text
from core.operations.registry import ANYONE, Result, operation
from core.scopes import View
from core.text.tokens import count_tokens

Kind = Literal["message", "fragment", "memory", "note", "archive", "chat"]
_DEEPEST_RESULT = 2000
_DEPTHS: dict[str, Literal["l0", "l1", "l2"]] = {"l0": "l0", "l1": "l1", "l2": "l2", "L0": "l0", "L1": "l1", "L2": "l2"}


@operation(ANYONE, reads_only=True)
def search(
    library: Library,
    view: View,
    *,
    query: Text,
    limit: Limit = 10,
    offset: Annotated[int, Meta(ge=0, le=_DEEPEST_RESULT)] = 0,
    layer: Literal["l0", "l1", "l2", "L0", "L1", "L2", "surface", "deep"] | None = None,
    kinds: tuple[Kind, ...] = (),
    since: Name | None = None,
    until: Name | None = None,
    speaker: Name | None = None,
    thread: Name | None = None,
    project: Name | None = None,
) -> Result:
    """Search past conversations, facts and notes by words, meaning, speaker and date.

    A message comes back as its matching sentences; `layer` l0 or l1 shortens those, and l2 gives the whole text.
    `surface` or `deep` searches only those fragments. `since` and `until` are ISO times or days, both included.
    `project` is preferred, not required. At most 2,000 results can be reached.
    """
    from core.projects.identity import project_of
    from core.recall.engine import Recall
    from core.recall.hits import describe_hit

    clock, recall = library.clock, library.part(Recall)
    hits = recall.search(
        view,
        query,
        min(offset + limit, _DEEPEST_RESULT),
        kinds=kinds,
        since=clock.parse(since, "since") if since else None,
        until=clock.parse_end(until, "until") if until else None,
        speaker=speaker,
        thread=thread,
        project=project_of(library, project),
        fragment_layer=layer if layer in ("surface", "deep") else None,
    )[offset:]
    if depth := _DEPTHS.get(layer or ""):
        from core.documents.layers import at_layer

        whole = recall.whole_texts(hits) if depth == "l2" else {}
        for hit in hits:
            hit.text = at_layer(whole.get(hit.id, hit.text), depth)
    return {"results": [describe_hit(library, hit) for hit in hits]}


@operation(ANYONE, reads_only=True)
def context(
    library: Library,
    view: View,
    *,
    prompt: Text,
    budget: Annotated[int, Meta(ge=0, le=1_000_000)] | None = None,
    thread: Name | None = None,
    project: Name | None = None,
    recent: bool = False,
) -> Result:
    """Recall the few memories that bear on a prompt, within `budget` tokens; nothing if none does.

    What `thread` still holds in its context is left out. In a chat, `recent` adds the latest lines of its notes.
    """
    from core.jobs.answering import answer, asker_in
    from core.recall.hits import describe_hit

    budget = library.settings.recall.budget if budget is None else budget
    found = answer(library, asker_in(library, view, thread, project), prompt, budget, recent=recent)
    items = [describe_hit(library, hit) for hit in found.hits]
    return {"text": found.text, "items": items, "tokens": count_tokens(found.text)}
