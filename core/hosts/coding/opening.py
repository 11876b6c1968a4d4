"""What a coding agent is told when a thread begins, before there is a prompt to search with."""

from core.events import note_event
from core.facts.finding import opening_facts
from core.facts.records import Fact
from core.library import Library
from core.recall.context import pack
from core.recall.hits import Hit
from core.scopes import OWNER
from core.views.sync import refresh

_MOST_FACTS = 20


def opening_context(library: Library, thread: str, project: str | None, budget: int) -> str:
    """The project's most important fragments, then the owner's lasting ones that belong to no project."""
    refresh(library)
    fragments = opening_facts(library, project, _MOST_FACTS)
    packed = pack(library, map(_hit, fragments), budget)
    if packed.hits:
        note_event(library, "injected", thread=thread, items=[hit.id for hit in packed.hits])
    return packed.text


def _hit(fragment: Fact) -> Hit:
    return Hit(
        id=fragment.id,
        kind="fragment",
        text=fragment.content,
        time=fragment.time,
        scope=OWNER,
        speaker=fragment.speaker,
        role=fragment.role,
    )
