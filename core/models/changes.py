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
WEIGHTS = {"bias": -2.4, "judged": 0.42, "news": 0.27, "meaning": 5.25, "shared": 1.35, "behind": -22.36}
_SURE, _LIKELY, _DOUBTFUL, _SURE_REPEAT, _PLAINLY_NEWS = 0.85, 0.6, 0.2, 0.9, 0.7
_READ_AS_A_CHANGE, _SMOOTHING = 0.9, 0.003
# A wider gap only says that some other statement shares more words with the news.
_WELL_BEHIND = 0.12


class Nearness(NamedTuple):
    """The cosine to what the judge seeks, the share of words in common, and the gap to the nearest statement of all."""

    meaning: float
    shared: float
    behind: float = 0.0


def signs_of(relation: Mapping[Relation, float], news: dict[News, float], nearness: Nearness) -> dict[str, float]:
    """Named as `WEIGHTS` are."""
    judged = log_odds(_ended(relation) + relation["amends"])
    return _signs(judged, 1 - news["state"], nearness)


def is_worth_reading(nearness: Nearness, news: float) -> bool:
    """Whether the pair would be linked if the judge read a change in it. `news`: how likely the later is news."""
    return chance_of_change(_signs(log_odds(_READ_AS_A_CHANGE), news, nearness)) >= _DOUBTFUL


def _signs(judged: float, news: float, nearness: Nearness) -> dict[str, float]:
    nearness = nearness._replace(behind=min(nearness.behind, _WELL_BEHIND))
    return {"bias": 1.0, "judged": judged, "news": log_odds(news), **nearness._asdict()}


def chance_of_change(signs: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(WEIGHTS[name] * value for name, value in signs.items())))


def effect(relation: Mapping[Relation, float], signs: Mapping[str, float], *, same_frame: bool = False) -> Effect:
    """What a store should do with the earlier statement. A doubtful change, or a partial one, only links the two.

    In the `same_frame` they differ in one place. Otherwise only plain news hides anything: a statement that differs in
    two places may be about another thing, like a flight home.
    """
    change = chance_of_change(signs)
    is_news = signs["news"] >= log_odds(_PLAINLY_NEWS) and change >= _SURE
    is_restated = same_frame and chance_of_change({**signs, "news": 0}) >= _LIKELY
    # Two statements in one frame always look a little like a repeat.
    ended = _ended(relation) + (relation["repeat"] if is_restated and _ended(relation) >= _LIKELY else 0)
    if ended >= _SURE and (is_news or is_restated):
        return "hides"
    if relation["repeat"] >= _SURE_REPEAT:
        return "repeats"
    return "links" if change >= _DOUBTFUL or is_restated else "none"


def log_odds(chance: float) -> float:
    return math.log((chance + _SMOOTHING) / (1 - chance + _SMOOTHING))


def _ended(relation: Mapping[Relation, float]) -> float:
    return relation["replaces"] + relation["cancels"] + relation["done"]
