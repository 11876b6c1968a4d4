"""What a coding agent is told when a thread begins, before there is a prompt to search with."""

from core.events import add_event
from core.fragments.records import Fragment, select_fragments
from core.library import Library
from core.recall.context import pack
from core.recall.hits import Hit
from core.scopes import OWNER

_NEWEST_CONSIDERED = 2000


def opening_context(library: Library, thread: str, project: str | None, budget: int) -> str:
    """The project's most important fragments, then the owner's lasting ones that belong to no project."""
    fragments = select_fragments(
        library,
        """WHERE id IN (SELECT id FROM fragments WHERE scope = ?1 AND state = 'active' ORDER BY time DESC LIMIT ?3)
               AND role = 'user' AND (project = ?2 OR (project IS NULL AND layer = 'deep'))
           ORDER BY project IS NULL, importance DESC, time DESC LIMIT 20""",
        (OWNER, project, _NEWEST_CONSIDERED),
    )
    packed = pack(library, map(_hit, fragments), budget)
    if packed.hits:
        add_event(library, "injected", thread=thread, items=[hit.id for hit in packed.hits])
    return packed.text


def _hit(fragment: Fragment) -> Hit:
    return Hit(
        id=fragment.id,
        kind="fragment",
        text=fragment.content,
        time=fragment.time,
        scope=OWNER,
        speaker=fragment.speaker,
        role=fragment.role,
    )
