"""Order the candidates, and say how relevant each is and why."""

from functools import cache

import msgspec
import numpy as np
from msgspec import Struct

from assets import FOLDER
from core.recall.candidates import Field, Floats
from core.recall.features import Candidates, Features, among, describe
from core.recall.postings import Rows
from core.recall.query import Query
from core.recall.relevance import phrasing, standing

WEIGHTS = FOLDER / "recall" / "ranking.json"
_SAME_PROJECT = 1.0
_CLOSE_MEANING, _CLOSE_ENOUGH_FOR_A_QUESTION = 0.35, 0.1


class Network(Struct):
    """A linear score plus one hidden layer, fitted by tests/benchmarks/fit_ranking.py."""

    features: list[str]
    linear: list[float]
    hidden: list[list[float]] = []
    biases: list[float] = []
    output: list[float] = []
    offset: float = 0.0


class Ranked(Struct):
    row: int
    score: float
    relevance: float
    why: tuple[str, ...]


class Scorer:
    def __init__(self, network: Network) -> None:
        self._names, self._offset = network.features, network.offset
        self._linear, self._hidden = np.array(network.linear), np.array(network.hidden).reshape(len(network.linear), -1)
        self._by_name = dict(zip(network.features, network.linear, strict=False))
        self._biases, self._output = np.array(network.biases), np.array(network.output)

    def __call__(self, features: Features) -> Floats:
        return self.of_table(np.array([features[name] for name in self._names]).T)

    def of_present(self, names: set[str]) -> float:
        """The linear score where these features are 1 and the rest 0."""
        return self._offset + sum(self._by_name[name] for name in sorted(self._by_name.keys() & names))

    def of_table(self, table: Floats) -> Floats:
        scores: Floats = table @ self._linear + np.tanh(table @ self._hidden + self._biases) @ self._output
        return scores + self._offset


@cache
def _scorers() -> dict[str, Scorer]:
    networks = msgspec.json.decode(WEIGHTS.read_bytes(), type=dict[str, Network])
    return {name: Scorer(network) for name, network in networks.items()}


def rank(field: Field, wanted: int) -> list[Ranked]:
    """The candidates that have some reason to be shown, best first. Among equals the later one wins."""
    rows = field.candidates(wanted)
    if not len(rows):
        return []
    features = features_of(field, rows)
    kind = "meaning" if field.meaning else "keywords"
    scores = _scorers()[kind](features)
    odds = _scorers()[f"{kind}_relevance"](standing(field, features, scores, needs_of(field.query, _scorers())))
    relevance = 1 / (1 + np.exp(-odds))
    scores = np.round(scores + _SAME_PROJECT * among(rows, field.in_project), 4)
    reasons = _reasons(field, rows, features)
    order = np.lexsort((-rows, -field.facts["time"][rows], -scores))
    holding = 2 ** np.arange(len(reasons)) @ np.array(list(reasons.values()))
    order = order[((holding > 0) & (relevance >= field.filters.least))[order]]
    *columns, patterns = (column[order].tolist() for column in (rows, scores, relevance.round(3), holding))
    whys = {bits: tuple(name for place, name in enumerate(reasons) if bits >> place & 1) for bits in set(patterns)}
    return list(map(Ranked, *columns, map(whys.__getitem__, patterns)))


def features_of(field: Field, rows: Rows) -> Features:
    """What `describe` knows of each row, and how far it shares the query's topics."""
    each = Candidates(field, rows)
    places = [field.terms.index(topic) for topic in field.query.topics]
    has, weights = each.has[places][:, each.at[0]], field.weights[places]
    shared, strengths = weights @ has, np.array([*field.query.topics.values()])
    return describe(each) | {
        "topics": shared / max(shared.max(), 1e-6),
        "topics_covered": shared / max(field.weights.sum(), 1e-6),
        "topics_strongest": (strengths[:, None] * has).max(axis=0, initial=0),
    }


def needs_of(query: Query, scorers: dict[str, Scorer]) -> dict[str, float]:
    """The log-odds that the query needs a memory at all, by each way of judging it alone."""
    needs = {"phrasing": scorers["phrasing"].of_present(phrasing(query))}
    if query.meaning:
        needs["sounds_personal"] = float(scorers["prompt"].of_table(query.meaning.vector))
    return needs


def _reasons(field: Field, rows: Rows, features: Features) -> dict[str, np.ndarray]:
    # Someone who types a word or two wants what has them; a question may be answered by what follows them.
    asking = field.query.is_question or len(field.query.words) > 3
    closeness = features.get("meaning_plain", np.zeros_like(features["words"]))
    on_topic = (features["topics_strongest"] > 0) & (asking or field.filters.least > 0)
    beyond_topics = features["words_covered"] - features["topics_covered"] > 1e-6
    return {
        "keyword": (features["words_any"] > 0) | (asking & beyond_topics & (features["words"] > 0.2)),
        "synonym": among(rows, field.by_synonym),
        "meaning": on_topic | (closeness >= (_CLOSE_ENOUGH_FOR_A_QUESTION if asking else _CLOSE_MEANING)),
        "conversation": asking & (features["in_dialogue"] > 0) & (features["words_window"] > features["words"]),
        "speaker": (features["other_speaker"] == 0) & bool(field.speakers),
        "date": features["date_within"] + features["date_told"] > 0,
    }
