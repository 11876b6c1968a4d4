"""The seven fragment tools. A chat's agent reaches that chat's fragments, and may read those that the owner shared."""

from collections import Counter
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from core.errors import UserError
from core.facts import compaction, editing, listing
from core.facts.cleaning import DEFAULT_CATEGORY, cleaned
from core.facts.describing import describe_fact, describe_facts
from core.facts.finding import find_fact
from core.facts.records import AGENT, STARTING_WEIGHT, Applies, Fact, Layer, Source, fact_id
from core.facts.strength import UNUSED_DAYS
from core.jobs.save import add_fact
from core.journal.projects import ensure_project
from core.library import Library
from core.operations.arguments import Category, Content, Count, Limit, Name, Share, Text, Words
from core.operations.registry import ANYONE, Result, operation
from core.projects.applying import proposed_place
from core.projects.identity import project_of
from core.recall import fact_search
from core.scopes import OWNER, View
from core.views.sync import refresh, updating

SUCCESS = {"success": True}

# An agent's context is small, and a script expects the whole list.
_LISTED_FOR_AN_AGENT = 50
_LISTED_IN_PERSON = 1_000


@operation(ANYONE)
def memory_fragment_add(
    library: Library,
    view: View,
    *,
    content: Content,
    associations: Words = (),
    category: Category = DEFAULT_CATEGORY,
    layer: Layer = "surface",
    project: Name | None = None,
    applies: Applies | None = None,
) -> Result:
    """Remember one fact, as one sentence. Use layer deep for what must never fade.

    `applies` is `life`, `work` (all projects) or `project`. If it is left out, the judge proposes it.
    `outcome` is `new`, `repeated` (an existing fragment was strengthened) or `changed` (it superseded an older one).
    """
    now, given = library.clock.now(), cleaned({"content": content, "category": category, "associations": associations})
    new = Fact(
        id=fact_id(), scope=view.home, layer=layer, weight=STARTING_WEIGHT[layer], time=now, created=now, **given
    )
    if key := project_of(library, project) if view.scope == OWNER else None:
        new = replace(new, project=_open_project(library, key))
    if view.scope == OWNER:
        chosen = None if applies == "project" and not key else applies
        new = replace(new, applies=chosen or proposed_place(library, new.content, in_project=key is not None))
    fragment, outcome = add_fact(library, new if view.in_person else replace(new, speaker=AGENT))
    return SUCCESS | {"id": fragment.id, "outcome": outcome, "fragment": describe_fact(library, view, fragment)}


def _open_project(library: Library, key: str) -> str:
    if (project := ensure_project(library, key)).ignored:
        raise UserError(
            "memtray was told not to remember {project}.", "Change that on the Projects page.", project=project.title
        )
    return project.id


@operation(ANYONE)
def memory_fragment_search(
    library: Library,
    view: View,
    *,
    query: Text,
    temperature: Share = 0.5,
    limit: Limit = 5,
    layer: Layer | None = None,
    weight_threshold: Share = 0.2,
    project: Name | None = None,
) -> Result:
    """Search fragments. Temperature 0 always gives the same results; 1 ranges widely.

    Each result is strengthened. With a `project`, another project's fragments come only if the query names it.
    """
    matches = fact_search.search_facts(
        library, view, query, temperature, limit, layer, weight_threshold, project=project_of(library, project)
    )
    return SUCCESS | {
        "results": fact_search.describe_matches(library, view, fact_search.strengthen(library, view, matches))
    }


@operation(ANYONE, reads_only=True)
def memory_fragment_view(
    library: Library,
    view: View,
    *,
    category: Category | None = None,
    layer: Layer | None = None,
    limit: Limit | None = None,
    offset: Count = 0,
    project: Name | None = None,
) -> Result:
    """List fragments, newest first.

    The default `limit` is 1,000, or 50 for an agent. With a `project`, other projects' fragments are left out.
    """
    limit = limit or (_LISTED_IN_PERSON if view.in_person else _LISTED_FOR_AN_AGENT)
    filters = listing.Filters(
        **cleaned({"category": category or None, "layer": layer}), seen_from=project_of(library, project)
    )
    refresh(library)
    fragments, total = listing.list_facts(library, view, filters, "time", limit, offset)
    return SUCCESS | {"fragments": describe_facts(library, view, fragments), "total": total}


@operation(ANYONE)
def memory_fragment_update(
    library: Library,
    view: View,
    *,
    id: Name,
    content: Content | None = None,
    category: Category | None = None,
    layer: Layer | None = None,
    weight: Share | None = None,
    source: Source | None = None,
) -> Result:
    """Correct a fragment."""
    values = cleaned({"content": content, "category": category, "layer": layer, "weight": weight, "source": source})
    with updating(library), library.db.write():
        fragment = editing.edit(library, view, find_fact(library, view, id), values)
    return SUCCESS | {"fragment": describe_fact(library, view, fragment)}


@operation(ANYONE, destroys=True)
def memory_fragment_delete(library: Library, view: View, *, id: Name) -> Result:
    """Move a fragment to the trash."""
    with updating(library), library.db.write():
        editing.trash(library, find_fact(library, view, id))
    return SUCCESS | {"id": id}


@operation(ANYONE, reads_only=True)
def memory_fragment_stats(library: Library, view: View) -> Result:
    """Count fragments by layer and category."""
    return SUCCESS | {"stats": listing.fact_stats(library, view)}


@operation(ANYONE)
def memory_fragment_compact(
    library: Library,
    view: View,
    *,
    mode: compaction.Mode = "auto",
    unused_days: Annotated[int, Meta(ge=0, le=36_500)] = UNUSED_DAYS,
    dry_run: bool = False,
) -> Result:
    """Archive weak, unused and duplicate fragments. Deep and new ones stay."""
    before = listing.count_facts(library, view, "active")
    removals = (compaction.plan if dry_run else compaction.compact)(library, view, mode, unused_days)
    listed = removals[: _LISTED_IN_PERSON if view.in_person else _LISTED_FOR_AN_AGENT]
    report = {
        "mode": mode,
        "dry_run": dry_run,
        "before": before,
        "after": before - len(removals),
        "archived": len(removals),
        "by_reason": dict(Counter(each.reason for each in removals)),
        "fragments": [
            {"id": fragment.id, "content": fragment.content, "reason": reason, "into": into}
            for fragment, reason, into in listed
        ],
    }
    return SUCCESS | {"report": report}
