"""What only the owner does with fragments: browse, edit many, share, go back, and restore."""

from typing import Annotated

from msgspec import Meta

from core.fragments import compaction, history, listing, searching
from core.fragments.cleaning import cleaned, storable
from core.fragments.describing import describe_fragment, describe_fragments, describe_matches
from core.fragments.editing import changing, find_fragment
from core.fragments.records import Layer, Source, State, select_fragments
from core.library import Library
from core.operations.arguments import Category, Content, Count, Limit, Name, Share, Text, Words
from core.operations.registry import Result, operation
from core.scopes import View

Ids = Annotated[tuple[Name, ...], Meta(min_length=1, max_length=20_000)]


@operation(reads_only=True)
def fragment_list(
    library: Library,
    view: View,
    *,
    text: Content = "",
    state: State = "active",
    layer: Layer | None = None,
    category: Category | None = None,
    source: Source | None = None,
    shared: bool | None = None,
    sort: listing.Sort = "time",
    limit: Limit = 50,
    offset: Count = 0,
) -> Result:
    """List a page of fragments. Each word of `text` must be in the content."""
    wanted = {"state": state, "layer": layer, "category": category or None, "source": source, "shared": shared}
    filters = listing.Filters(text=storable(text), **cleaned(wanted))
    fragments, total = listing.list_fragments(library, view, filters, sort, limit, offset)
    return {"fragments": describe_fragments(library, view, fragments), "total": total}


@operation(reads_only=True)
def fragment_preview(
    library: Library,
    view: View,
    *,
    query: Text,
    temperature: Share = 0.5,
    limit: Limit = 5,
    layer: Layer | None = None,
    weight_threshold: Share = 0.2,
) -> Result:
    """Search as `memory_fragment_search` does, without strengthening the results."""
    matches = searching.search_fragments(library, view, query, temperature, limit, layer, weight_threshold)
    return {"results": describe_matches(library, view, matches)}


@operation(reads_only=True)
def fragment_charts(library: Library, view: View) -> Result:
    """Give the stats, with the count in each tenth of weight and the commonest associations of the newest fragments."""
    return {"stats": listing.fragment_stats(library, view) | listing.chart_figures(library, view)}


@operation()
def fragment_edit(
    library: Library,
    view: View,
    *,
    ids: Ids,
    revision: Count | None = None,
    content: Content | None = None,
    category: Category | None = None,
    layer: Layer | None = None,
    weight: Share | None = None,
    importance: Share | None = None,
    source: Source | None = None,
    associations: Words | None = None,
    shared: bool | None = None,
) -> Result:
    """Change fragments, all or none. Every chat can read one that is `shared`. A stale `revision` is refused."""
    texts = {"content": content, "category": category, "associations": associations}
    values = cleaned(texts | {"layer": layer, "weight": weight, "importance": importance})
    values |= cleaned({"source": source, "shared": shared})
    with changing(library) as changes:
        edited = [changes.edit(view, find_fragment(library, view, id, revision), values) for id in dict.fromkeys(ids)]
    return {"fragments": describe_fragments(library, view, edited)}


@operation(destroys=True)
def fragment_trash(library: Library, view: View, *, ids: Ids) -> Result:
    """Move fragments to the trash. What one of them had superseded is current again."""
    with changing(library) as changes:
        trashed = [changes.trash(find_fragment(library, view, id)) for id in dict.fromkeys(ids)]
    return {"trashed": len(trashed)}


@operation()
def fragment_restore(library: Library, view: View, *, ids: Ids) -> Result:
    """Bring fragments back from the trash or the archive, or make outdated ones current again."""
    with changing(library) as changes:
        restored = [changes.restore(find_fragment(library, view, id)) for id in dict.fromkeys(ids)]
    return {"restored": len(restored), "fragments": describe_fragments(library, view, restored)}


@operation()
def fragment_uncompact(library: Library, view: View) -> Result:
    """Restore everything that the last compaction archived."""
    return {"restored": len(compaction.restore_last_compaction(library, view))}


@operation(reads_only=True)
def fragment_history(library: Library, view: View, *, id: Name) -> Result:
    """Give a fragment, its revisions from the newest, and the fragments that it superseded or absorbed."""
    fragment = find_fragment(library, view, id)
    versions = history.versions(library, fragment)
    described = describe_fragments(library, view, [version.fragment for version in versions])
    older = select_fragments(library, "WHERE superseded_by = ? ORDER BY time DESC", (id,))
    return {
        "fragment": described[0],
        "revisions": [
            each | {"time": library.clock.iso(version.time), "why": version.why, "changed": version.changed}
            for each, version in zip(described, versions, strict=True)
        ],
        "superseded": describe_fragments(library, view, older),
    }


@operation()
def fragment_undo(
    library: Library, view: View, *, id: Name, to: Count | None = None, revision: Count | None = None
) -> Result:
    """Take back a fragment's last change, or return it to revision `to`. A stale `revision` is refused."""
    with changing(library) as changes:
        fragment = history.undo(library, changes, find_fragment(library, view, id, revision), to)
    return {"fragment": describe_fragment(library, view, fragment)}
