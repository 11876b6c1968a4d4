"""How likely a later statement is to have changed an earlier one.

The judge reads a pair as if it had been picked for being on one subject. Most of a person's statements are not, so its
reading is weighed with how near the two are.
"""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

from core.models.verdicts import News, Relation

Effect = Literal["none", "repeats", "links", "hides"]

# Fitted by tests/benchmarks/fit_changes.py.
WEIGHTS = {"bias": -3.1, "judged": 0.42, "news": 0.33, "meaning": 5.14, "shared": 1.54, "behind": -12.5}
_SURE, _DOUBTFUL, _SURE_REPEAT = 0.85, 0.25, 0.9
_SMOOTHING = 0.003


class Nearness(NamedTuple):
    """The cosine to what the judge seeks, the share of words in common, and the gap to the nearest statement of all."""

    meaning: float
    shared: float
    behind: float = 0.0


def signs_of(relation: dict[Relation, float], news: dict[News, float], nearness: Nearness) -> dict[str, float]:
    """Named as `WEIGHTS` are."""
    judged = log_odds(_ended(relation) + relation["amends"])
    return {"bias": 1.0, "judged": judged, "news": log_odds(1 - news["state"]), **nearness._asdict()}


def chance_of_change(signs: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(WEIGHTS[name] * value for name, value in signs.items())))


def effect(relation: dict[Relation, float], change: float) -> Effect:
    """What a store should do with the earlier statement. A doubtful change, or a partial one, only links the two."""
    if min(change, _ended(relation)) >= _SURE:
        return "hides"
    if relation["repeat"] >= _SURE_REPEAT:
        return "repeats"
    return "links" if change >= _DOUBTFUL else "none"


def log_odds(chance: float) -> float:
    return math.log((chance + _SMOOTHING) / (1 - chance + _SMOOTHING))


def _ended(relation: dict[Relation, float]) -> float:
    return relation["replaces"] + relation["cancels"] + relation["done"]
