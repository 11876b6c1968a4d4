"""Order the candidates, and say how relevant each is and why."""

from functools import cache

import msgspec
import numpy as np
from msgspec import Struct

from assets import FOLDER
from core.recall.candidates import Field, Floats
from core.recall.features import Candidates, Features, among, describe
from core.recall.query import is_light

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
        self._biases, self._output = np.array(network.biases), np.array(network.output)

    def __call__(self, features: Features) -> Floats:
        return self.of_table(np.array([features[name] for name in self._names]).T)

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
    features = describe(Candidates(field, rows))
    kind = "meaning" if field.meaning else "keywords"
    scores = _scorers()[kind](features)
    relevance = 1 / (
        1 + np.exp(-_scorers()[f"{kind}_relevance"](standing(field, features, scores, _scorers()["prompt"])))
    )
    scores = np.round(scores + _SAME_PROJECT * among(rows, field.in_project), 4)
    reasons = _reasons(field, features) | {"synonym": among(rows, field.by_synonym)}
    order = np.lexsort((-rows, -field.facts["time"][rows], -scores))
    holding = 2 ** np.arange(len(reasons)) @ np.array(list(reasons.values()))
    order = order[((holding > 0) & (relevance >= field.filters.least))[order]]
    *columns, patterns = (column[order].tolist() for column in (rows, scores, relevance.round(3), holding))
    whys = {bits: tuple(name for place, name in enumerate(reasons) if bits >> place & 1) for bits in set(patterns)}
    return list(map(Ranked, *columns, map(whys.__getitem__, patterns)))


def standing(field: Field, features: Features, scores: Floats, prompt: Scorer) -> Features:
    """What tells a candidate that answers the query from one that is merely the best of a bad lot."""
    query, everywhere = field.query, np.ones(len(scores))
    named = ("words_covered", "words_all", "words_telling", "words_telling_share", "question", "query_length")
    named_too = ("only_asks", "date_within", "words_asked", "meaning", "meaning_plain", "meaning_stressed_plain")
    known = [term for term, rows in zip(field.terms, field.matches, strict=True) if len(rows)]
    unknown = [term for term in query.words if term not in known and term not in field.speakers]
    found = {name: features[name] for name in (*named, *named_too) if name in features} | {
        "behind": np.maximum(scores - scores.max(), -8),
        "personal": everywhere * query.is_personal,
        "about_speaker": everywhere * bool(field.speakers),
        "about_known_name": everywhere * any(name in known for name in query.names),
        "unknown_words": everywhere * len(unknown) / len(query.words or [""]),
        "memory_size": everywhere * np.log(min(max(field.size, 30), 1000)),
        "best_covered": features["best_covered"],
    }
    # A question about the world may share a word with a memory; one about the asker need share none.
    impersonal = not (query.is_personal or field.speakers)
    found["impersonal_uncovered"] = impersonal * (1 - features["words_covered"])
    found["impersonal_unmatched"] = impersonal * (1 - features["words_telling_share"])
    found["says_little"] = everywhere * (all(map(is_light, query.words)) and not query.periods)
    if field.meaning:
        found["sounds_personal"] = everywhere * prompt.of_table(field.meaning.vector)
        found["best_meaning"] = everywhere * features["meaning_plain"][np.argsort(-scores)[:3]].max()
    return found


def _reasons(field: Field, features: Features) -> dict[str, np.ndarray]:
    # Someone who types a word or two wants what has them; a question may be answered by what follows them.
    asking = field.query.is_question or len(field.query.words) > 3
    closeness = features.get("meaning_plain", np.zeros_like(features["words"]))
    return {
        "keyword": (features["words_any"] > 0) | (asking & (features["words"] > 0.2)),
        "meaning": closeness >= (_CLOSE_ENOUGH_FOR_A_QUESTION if asking else _CLOSE_MEANING),
        "conversation": asking & (features["in_dialogue"] > 0) & (features["words_window"] > features["words"]),
        "speaker": (features["other_speaker"] == 0) & bool(field.speakers),
        "date": features["date_within"] + features["date_told"] > 0,
    }
