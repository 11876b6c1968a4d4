"""Fact search: recall's ranking, loosened by a temperature."""

import math
import random
from contextlib import nullcontext
from typing import Any, NamedTuple

from core.facts.describing import describe_facts
from core.facts.records import Fact, Layer, facts_with_ids
from core.facts.strength import current_weight, reinforce
from core.journal.projects import projects_named_in
from core.library import Library
from core.scopes import View

_SMALLEST_POOL = 40
# A match with none of the query's words counts only if it is at least this relevant, as a share of the best.
_RELEVANT = 0.25
# Up to this temperature the best match stays first, unless the next is all but as good.
_BALANCED = 0.6
_TIED_SCORES = 0.1
_TIED_RELEVANCE = 0.02
_RELEVANCE_STEP = 0.5
_RANK_STEP = 0.1
_SPREAD = 0.4


class Match(NamedTuple):
    fact: Fact
    score: float
    relevance: float
    has_query_words: bool


def search_facts(
    library: Library,
    view: View,
    query: str,
    temperature: float,
    limit: int,
    layer: Layer | None,
    threshold: float,
    project: str | None = None,
) -> list[Match]:
    """Return the matches, best first. One that is doubtful or outdated always follows those that are current.

    With a `project`, what applies only to another is left out, unless the query names that.
    """
    projects = {project, *projects_named_in(library, query)} if project else None
    ranked = _ranked(library, view, query, limit, layer, threshold, projects)
    current = [match for match in ranked if match.fact.state == "active"]
    if temperature and current:
        current = _sampled(current, temperature, library.chance, library.clock.now())
    return [*current, *(match for match in ranked if match.fact.state != "active")][:limit]


def strengthen(library: Library, view: View, matches: list[Match]) -> list[Match]:
    """Count a use of each match that is current and the view's own: a chat leaves no mark on a shared fact."""
    with library.db.write() if matches else nullcontext():
        return [
            match._replace(fact=reinforce(library, match.fact))
            if match.fact.state == "active" and view.changes(match.fact.scope)
            else match
            for match in matches
        ]


def describe_matches(library: Library, view: View, matches: list[Match]) -> list[dict[str, Any]]:
    described = describe_facts(library, view, [match.fact for match in matches])
    return [each | {"relevance": round(match.relevance, 3)} for each, match in zip(described, matches, strict=True)]


def _ranked(
    library: Library,
    view: View,
    query: str,
    limit: int,
    layer: Layer | None,
    threshold: float,
    projects: set[str] | None,
) -> list[Match]:
    from core.recall.engine import Recall

    now, pool = library.clock.now(), max(_SMALLEST_POOL, 2 * limit)
    while True:
        found = library.part(Recall).search(view, query, pool, kinds=("fragment",), fragment_layer=layer)
        hits = {hit.id: hit for hit in found}
        matches = [
            Match(fact, (hit := hits[fact.id]).score, hit.relevance, bool(hit.matched))
            for fact in facts_with_ids(library, hits)
            if round(current_weight(fact, now), 3) >= threshold
            and (fact.state == "active" or view.changes(fact.scope))
            and not (projects and fact.project and fact.applies == "project" and fact.project not in projects)
        ]
        if len(matches) >= limit or len(found) < pool:
            least = _RELEVANT * max((match.relevance for match in matches), default=0)
            return [match for match in matches if match.has_query_words or match.relevance >= least]
        pool *= 8


def _sampled(ranked: list[Match], temperature: float, chance: random.Random, now: float) -> list[Match]:
    """Draw the matches without replacement, by adding Gumbel noise to each one's standing.

    A heavier fact is a little luckier.
    """
    best = ranked[0]
    settled = 1 if temperature <= _BALANCED and not any(_ties(best, match) for match in ranked[1:2]) else 0

    def standing(rank: int, match: Match) -> float:
        luck = current_weight(match.fact, now) - math.log(chance.expovariate(1) or math.ulp(0))
        return _RELEVANCE_STEP * match.relevance - _RANK_STEP * math.log1p(rank) + _SPREAD * temperature**2 * luck

    drawn = sorted(enumerate(ranked[settled:]), key=lambda pair: standing(*pair), reverse=True)
    return [*ranked[:settled], *(match for _, match in drawn)]


def _ties(best: Match, second: Match) -> bool:
    return best.score - second.score < _TIED_SCORES and best.relevance - second.relevance < _TIED_RELEVANCE
