"""Hold each new fact against its neighbours: a repeat joins the known fact, and a change replaces or is linked to it.

Only a change that the judge is sure of hides anything. The judge is asked while the database is not locked.
"""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Literal, NamedTuple

from core.facts.finding import uncompared_facts
from core.facts.keeping import merge_repeat
from core.facts.records import Fact, get_fact, update_fact
from core.facts.revisions import revise
from core.library import Library
from core.models.model import Model
from core.models.verdicts import effect
from core.text.dates.pinning import without_dates
from core.text.restating import ECHOED_SHARE, terms_in, wording_of

if TYPE_CHECKING:
    from core.models.judge import Judge

Effect = Literal["none", "repeats", "amends", "replaces", "withdraws"]
_NUMBER = re.compile(r"\d+")


class Outcome(NamedTuple):
    """`fact` is the one that stands for the statement now."""

    fact: Fact
    kind: Literal["new", "repeated", "changed"]


class _Pair(NamedTuple):
    earlier: Fact
    later: Fact
    effect: Effect


def compare_facts(library: Library, limit: int, just_added: Collection[str] = ()) -> dict[str, Outcome]:
    """Compare up to `limit` of the facts that wait for it, and return the outcomes by id. Hold the "save" lock.

    With no judge they go on waiting. Besides saved facts, those `just_added` may be merged into one that they repeat.
    """
    model, outcomes = library.part(Model), dict[str, Outcome]()
    if (
        not (waiting := uncompared_facts(library, limit))
        or not (judge := model.judge)
        or not (encoder := model.encoder)
    ):
        return outcomes
    from core.facts.neighbours import Neighbours

    neighbours = library.part(Neighbours)
    if not neighbours.encode_waiting(encoder):
        return outcomes
    for id in (each.id for each in waiting):
        if fact := get_fact(library, id):
            pairs = [_pair(judge, fact, other) for other in neighbours.of(encoder, fact)] if fact.holds else []
            if fact.role == "assistant":
                told = neighbours.near(encoder, f"{fact.scope} user", fact.content)
                pairs = [_Pair(other, fact, "repeats") for _, other in told if _is_echo(fact, other)] + pairs
            with library.db.write():
                outcomes[id] = _apply(library, fact, pairs, may_merge=fact.origin == "talk" or id in just_added)
    return outcomes


def effect_of(judge: "Judge", earlier: Fact, later: Fact) -> Effect:
    """What the later fact does to the earlier. One that is itself in doubt can only be linked."""
    chances = judge.relate(without_dates(earlier.content), without_dates(later.content))
    match effect(chances):
        case "hides" if later.sure:
            return "withdraws" if chances["cancels"] > chances["replaces"] + chances["done"] else "replaces"
        case "hides" | "links":
            return "amends"
        case "repeats" if _NUMBER.findall(earlier.content) == _NUMBER.findall(later.content):
            return "repeats"
    return "none"


def _pair(judge: "Judge", fact: Fact, other: Fact) -> _Pair:
    """Old history that comes in late is the earlier of the two."""
    earlier, later = (fact, other) if other.asserted > fact.asserted else (other, fact)
    kept_together = fact.asserted == other.asserted > max(fact.time, other.time)
    return _Pair(earlier, later, "none" if kept_together else effect_of(judge, earlier, later))


def _is_echo(reported: Fact, told: Fact) -> bool:
    """Whether an assistant says again what memory holds. Were that kept, recall would feed on itself."""
    terms = wording_of(told.content).terms
    return len(terms) > 1 and len(terms & terms_in(reported.content)) >= ECHOED_SHARE * len(terms)


def _apply(library: Library, fact: Fact, pairs: list[_Pair], may_merge: bool) -> Outcome:
    def is_as_judged(judged: Fact) -> bool:
        return (now := get_fact(library, judged.id)) is not None and now.revision == judged.revision

    if not is_as_judged(fact):
        return Outcome(fact, "new")
    pairs = [pair for pair in pairs if is_as_judged(pair.earlier) and is_as_judged(pair.later)]
    repeated = [pair.later if pair.earlier is fact else pair.earlier for pair in pairs if pair.effect == "repeats"]
    if repeated and may_merge and fact.revision == 1:
        return Outcome(merge_repeat(library, fact, repeated[0]), "repeated")
    hidden = set[str]()
    for earlier, later, outcome in (pair for pair in pairs if pair.earlier.holds and pair.later.holds):
        if outcome == "amends" and not (earlier is fact and earlier.amended_by):
            update_fact(library, earlier, "linked", amended_by=later.id)
        elif outcome in ("replaces", "withdraws") and hidden.isdisjoint((earlier.id, later.id)):
            truth = "withdrawn" if outcome == "withdraws" else "earlier"
            hidden.add(revise(library, earlier, "superseded", truth=truth, superseded_by=later.id).id)
    return Outcome(update_fact(library, fact, None, compared=True), "changed" if hidden - {fact.id} else "new")
