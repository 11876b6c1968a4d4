"""What only the owner does with fragments: browse, edit many, share, go back, and restore."""

from typing import Annotated

from msgspec import Meta

from core.facts import compaction, editing, listing
from core.facts.cleaning import cleaned, storable
from core.facts.describing import describe_fact, describe_facts
from core.facts.finding import find_fact, replaced_by
from core.facts.records import Applies, Layer, Source, State
from core.facts.revisions import Version, versions
from core.jobs.backlog import work_off_some
from core.journal.projects import ensure_project
from core.library import Library
from core.operations.arguments import Category, Content, Count, Limit, Name, Share, Text, Words
from core.operations.registry import Result, operation
from core.projects.identity import project_of
from core.recall.fact_search import describe_matches, search_facts
from core.scopes import View
from core.views.sync import refresh, updating

Ids = Annotated[tuple[Name, ...], Meta(min_length=1, max_length=20_000)]
_STATES = ("truth", "archived", "deleted", "sure")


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
    """List a page of fragments. Each word of `text` must be in the content. `unsure` ones wait to be checked."""
    wanted = {"state": state, "layer": layer, "category": category or None, "source": source, "shared": shared}
    filters = listing.Filters(text=storable(text), **cleaned(wanted))
    refresh(library)
    fragments, total = listing.list_facts(library, view, filters, sort, limit, offset)
    return {"fragments": describe_facts(library, view, fragments), "total": total}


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
    matches = search_facts(library, view, query, temperature, limit, layer, weight_threshold)
    return {"results": describe_matches(library, view, matches)}


@operation(reads_only=True)
def fragment_charts(library: Library, view: View) -> Result:
    """Give the stats, with the count in each tenth of weight and the commonest associations of the newest fragments."""
    return {"stats": listing.fact_stats(library, view) | listing.chart_figures(library, view)}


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
    applies: Applies | None = None,
    project: Name | None = None,
) -> Result:
    """Change fragments, all or none. Every chat can read one that is `shared`. A stale `revision` is refused.

    `applies` is `life`, `work` or `project`. Giving a `project` moves them to it.
    """
    texts = {"content": content, "category": category, "associations": associations}
    values = cleaned(texts | {"layer": layer, "weight": weight, "importance": importance})
    values |= cleaned({"source": source, "shared": shared, "applies": applies or (project and "project")})
    with updating(library), library.db.write():
        if key := project_of(library, project):
            values["project"] = ensure_project(library, key).id
        edited = [
            editing.edit(library, view, find_fact(library, view, id, revision), values) for id in dict.fromkeys(ids)
        ]
    return {"fragments": describe_facts(library, view, edited)}


@operation(destroys=True)
def fragment_trash(library: Library, view: View, *, ids: Ids) -> Result:
    """Move fragments to the trash. What one of them had superseded is current again, and is listed as `revived`."""
    with updating(library), library.db.write():
        wanted = [find_fact(library, view, id) for id in dict.fromkeys(ids)]
        revived = [older for fact in wanted for older in editing.trash(library, find_fact(library, view, fact.id))]
    return {
        "trashed": len(wanted),
        "revived": describe_facts(library, view, [x for x in revived if x.id not in ids and not x.deleted]),
    }


@operation()
def fragment_restore(library: Library, view: View, *, ids: Ids, keep_both: bool = False) -> Result:
    """Bring fragments back from the trash or the archive, keep unsure ones, or make outdated ones current again.

    What had replaced an outdated one is then outdated, unless `keep_both` says that both are true.
    """
    with updating(library), library.db.write():
        found = (find_fact(library, view, id) for id in dict.fromkeys(ids))
        restored = [editing.restore(library, fact, keep_both=keep_both) for fact in found]
    work_off_some(library)
    return {"restored": len(restored), "fragments": describe_facts(library, view, restored)}


@operation()
def fragment_uncompact(library: Library, view: View) -> Result:
    """Restore everything that the last compaction archived."""
    return {"restored": len(compaction.restore_last_compaction(library, view))}


@operation(reads_only=True)
def fragment_history(library: Library, view: View, *, id: Name) -> Result:
    """Give a fragment, its revisions from the newest, and the fragments that it superseded or absorbed."""
    refresh(library)
    history = versions(library, find_fact(library, view, id))
    described = describe_facts(library, view, [version.fact for version in history])
    return {
        "fragment": described[0],
        "revisions": [
            each | {"time": library.clock.iso(version.time), "why": version.why, "changed": _changed(version)}
            for each, version in zip(described, history, strict=True)
        ],
        "superseded": describe_facts(library, view, replaced_by(library, [id])),
    }


def _changed(version: Version) -> list[str]:
    """The fields that a revision set, as a fragment shows them."""
    names = ("state" if name in _STATES else name for name in version.changed if name != "weighed")
    return list(dict.fromkeys(names))


@operation()
def fragment_undo(
    library: Library, view: View, *, id: Name, to: Count | None = None, revision: Count | None = None
) -> Result:
    """Take back a fragment's last change, or return it to revision `to`. A stale `revision` is refused."""
    with updating(library), library.db.write():
        fragment = editing.undo(library, find_fact(library, view, id, revision), to)
    return {"fragment": describe_fact(library, view, fragment)}
