"""The synonym map. It is in the owner's own words, so no chat reaches it."""

from core.facts import synonyms as synonym_map
from core.facts.describing import describe_facts
from core.facts.listing import facts_naming
from core.jobs import removals
from core.library import Library
from core.operations.arguments import Limit, Name, Words
from core.operations.fragments import SUCCESS
from core.operations.registry import OWNER_AND_AGENT, Result, operation
from core.scopes import View


@operation(OWNER_AND_AGENT, reads_only=True)
def synonym_map_view(library: Library) -> Result:
    """List the synonym groups."""
    return SUCCESS | {"map": synonym_map.masked(synonym_map.read_map(library.places.synonyms))}


@operation(OWNER_AND_AGENT)
def synonym_map_add(library: Library, *, key: Name, synonyms: Words) -> Result:
    """Add synonyms to a key. Search uses them in both directions."""
    return _group(synonym_map.add_synonyms(library, {key: list(synonyms)}))


@operation(OWNER_AND_AGENT)
def synonym_map_update(library: Library, *, key: Name, synonyms: Words, expected: list[str] | None = None) -> Result:
    """Replace a key's synonyms.

    With `expected`, the change is refused unless those are still its synonyms.
    """
    key, words, gone = synonym_map.replace_synonyms(library, key, list(synonyms), expected)
    if gone:
        removals.note_synonyms(library, key, gone)
    return _group({key: words})


@operation(OWNER_AND_AGENT, destroys=True)
def synonym_map_delete(library: Library, *, key: Name, expected: list[str] | None = None) -> Result:
    """Remove a key and its synonyms.

    With `expected`, the change is refused unless those are still its synonyms.
    """
    key, _, gone = synonym_map.replace_synonyms(library, key, None, expected)
    return SUCCESS | {"removal": removals.note_synonyms(library, key, gone)}


@operation(reads_only=True)
def synonym_matches(library: Library, view: View, *, words: Words, limit: Limit = 5) -> Result:
    """List the fragments that hold any of these words or phrases, newest first."""
    found, total = facts_naming(library, view, list(words), limit)
    return {"fragments": describe_facts(library, view, found), "total": total}


def _group(changed: synonym_map.SynonymMap) -> Result:
    ((key, words),) = synonym_map.masked(changed).items()
    return SUCCESS | {"key": key, "synonyms": words}
