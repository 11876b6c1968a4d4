"""Linear models that say what is worth keeping, as what, and what has changed.

tests/benchmarks/fit_distiller.py fits them.
"""

from collections.abc import Collection, Sequence
from functools import cache
from math import inf
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from assets import FOLDER

if TYPE_CHECKING:
    from core.models.encoder import Encoder

CATEGORIES = ("fact", "preference", "decision", "task", "lesson", "person", "problem")
WEIGHTS = FOLDER / "distil" / "weights.json"
BIAS = "@bias"
# Outside these log-odds the encoder hardly ever changes the answer, so it is not asked.
DOUBT = 2.5


class Weights(Struct):
    """`worth`, `categories` and `change` weigh features. `meaning` weighs a vector, the odds by wording and 1."""

    worth: dict[str, float]
    categories: dict[str, dict[str, float]]
    change: dict[str, float]
    meaning: list[float]


@cache
def _weights() -> Weights:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=Weights)


def odds_by_wording(features: Collection[str]) -> float:
    """The log-odds that a statement is worth keeping."""
    return max(_score(_weights().worth, features), DOUBT if "@sure" in features else -inf)


def odds_by_meaning(encoder: "Encoder", statements: Sequence[str], by_wording: Sequence[float]) -> list[float]:
    *vector, trust, bias = _weights().meaning
    meanings = (encoder.encode(statements) @ vector).tolist()
    return [meaning + trust * odds + bias for meaning, odds in zip(meanings, by_wording, strict=True)]


def category_of(features: Collection[str]) -> str:
    return max(CATEGORIES, key=lambda category: _score(_weights().categories[category], features))


def odds_of_change(likeness: Collection[str]) -> float:
    return _score(_weights().change, likeness)


def _score(weights: dict[str, float], features: Collection[str]) -> float:
    # Weights have three decimals; rounding keeps a set's order from tipping a tie.
    return round(weights[BIAS] + sum(weights[feature] for feature in features if feature in weights), 3)
