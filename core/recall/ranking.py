"""Order the candidates, and say how relevant each is and why."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from assets import FOLDER
from core.recall.candidates import Field, Floats, Mask
from core.recall.closeness import Closeness
from core.recall.features import Candidates, Features, among, describe
from core.recall.postings import Rows
from core.recall.relevance import phrasing, query_features, relevance_features

WEIGHTS = FOLDER / "recall" / "ranking.json"
_SAME_PROJECT, _SOME_OF_THE_QUERY = 1.0, 0.1
_CLOSE_MEANING, _CLOSE_ON_A_TOPIC, _CLOSE_ENOUGH_FOR_A_QUESTION = 0.36, 0.17, 0.0


class Network(Struct):
    """A linear score plus one hidden layer, fitted by tests/benchmarks/fit_ranking.py."""

    features: list[str]
    linear: list[float]
    hidden: list[list[float]] = []
    biases: list[float] = []
    output: list[float] = []
    offset: float = 0.0


class Ranked(Struct):
    """`closeness` is that of each of the row's sentences to the query, as far as they are encoded."""

    row: int
    score: float
    relevance: float
    why: tuple[str, ...]
    closeness: list[float]


class Scorer:
    def __init__(self, network: Network) -> None:
        self._names, self._offset = network.features, network.offset
        self._linear, self._biases, self._output, hidden = (
            np.array(each, np.float32) for each in (network.linear, network.biases, network.output, network.hidden)
        )
        self._hidden = hidden.reshape(len(network.linear), -1)
        self._by_name = dict(zip(network.features, network.linear, strict=True))

    def __call__(self, features: Features) -> Floats:
        table = np.array([features[name] for name in self._names], np.float32).T
        scores: Floats = table @ self._linear + np.tanh(table @ self._hidden + self._biases) @ self._output
        return np.asarray(scores + self._offset, float)

    def of_present(self, names: set[str]) -> float:
        """The linear score where these features are 1 and the rest 0."""
        return self._offset + sum(self._by_name.get(name, 0) for name in sorted(names))


@cache
def _scorers(weights: Path) -> dict[str, Scorer]:
    networks = msgspec.json.decode(weights.read_bytes(), type=dict[str, Network])
    return {name: Scorer(network) for name, network in networks.items()}


def rank(field: Field, rows: Rows) -> Iterator[Ranked]:
    """The candidates that have some reason to be shown, best first. Among equals the later one wins."""
    if not len(rows):
        return
    features, closeness = features_of(field, rows)
    kind, scorers = "meaning" if "meaning" in features else "keywords", _scorers(WEIGHTS)
    scores = scorers[kind](features)
    by_phrasing = scorers["phrasing"].of_present(phrasing(field.query))
    odds = scorers[f"{kind}_relevance"](relevance_features(query_features(field), by_phrasing, features, scores))
    relevance = 1 / (1 + np.exp(-odds))
    scores = np.round(scores + _SAME_PROJECT * among(rows, field.in_project), 3)
    reasons = _reasons(field, rows, features)
    holding = np.array(list(reasons.values())).T
    order = np.lexsort((-rows, -field.facts["time"][rows], -scores))
    for at in order[(holding.any(axis=1) & (relevance >= field.filters.least))[order]].tolist():
        why = tuple(name for name, holds in zip(reasons, holding[at].tolist(), strict=True) if holds)
        cosines = [cosine for cosine in closeness[at].tolist() if cosine > -1]
        yield Ranked(int(rows[at]), float(scores[at]), round(float(relevance[at]), 4), why, cosines)


def features_of(field: Field, rows: Rows) -> tuple[Features, Floats]:
    """All that is known of each row, and the closeness of its sentences to the query."""
    each = Candidates(field, rows)
    features = describe(each) | _topics(each)
    if field.meaning and (closeness := Closeness(each, field.meaning)).usable:
        return features | closeness.features(features), closeness.sentences
    return features, np.zeros((len(rows), 0))


def _topics(each: Candidates) -> Features:
    field = each.field
    places = [field.terms.index(topic) for topic in field.query.topics]
    has, weights = each.has[places][:, each.at[0]], field.weights[places]
    shared, strengths = weights @ has, np.array([*field.query.topics.values()])
    return {
        "topics": shared / max(shared.max(), 1e-6),
        "topics_covered": shared / max(field.weights.sum(), 1e-6),
        "topics_strongest": (strengths[:, None] * has).max(axis=0, initial=0),
    }


def _reasons(field: Field, rows: Rows, features: Features) -> dict[str, Mask]:
    # Someone who types a word or two wants what has them; a question may be answered by what follows them.
    asking = field.query.is_question or len(field.query.words) > 3 or field.filters.least > 0
    closeness = features.get("meaning_plain", np.full(len(rows), -1.0))
    closeness = np.maximum(closeness, features.get("sought_plain", -1)) if asking else closeness
    on_topic = features["topics_strongest"] > 0
    close = closeness >= (
        _CLOSE_ENOUGH_FOR_A_QUESTION if asking else np.where(on_topic, _CLOSE_ON_A_TOPIC, _CLOSE_MEANING)
    )
    # The encoder puts any two short texts close together, such as a keyword and "OK".
    close &= (features["idle"] == 0) & (field.facts["sentences"][rows] > 0)
    # One stray character of a Chinese question, like the 月 of 月亮, is no reason.
    beyond_topics = features["words_covered"] - features["topics_covered"] > _SOME_OF_THE_QUERY
    return {
        "keyword": (features["words_any"] > 0) | (asking & beyond_topics & (features["words"] > 0.2)),
        "synonym": among(rows, field.by_synonym),
        "meaning": (asking & on_topic) | close,
        "conversation": asking & (features["in_dialogue"] > 0) & (features["words_window"] > features["words"]),
        "speaker": (features["other_speaker"] == 0) & bool(field.speakers),
        "date": features["date_within"] + features["date_told"] > 0,
    }
