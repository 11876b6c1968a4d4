"""What tells a candidate that answers the query from one that is merely the best of a bad lot."""

import numpy as np

from core.recall.candidates import Field, Floats
from core.recall.features import Features
from core.recall.query import Query, is_light
from core.text import words

_BORROWED = """words_covered words_all words_telling words_telling_share words_asked best_covered question query_length
    all_asking date_within is_reply topics topics_covered topics_strongest meaning meaning_plain meaning_whole
    meaning_of_stating sought_plain sought_of_stating judged_stating judged_core judged_wish judged_foreign"""
# The judge is never trusted further than this.
_SUREST = 0.005
_CHARACTERS_READ = 160


def phrasing(query: Query) -> set[str]:
    """A query's words and turns of phrase, which show whether it is about the asker or about the world."""
    pieces = words.pieces(query.text[:_CHARACTERS_READ])
    said = [each for run, word in pieces for each in (words.cut(run) if run else [word])]
    found = {*said, *(character for run, _ in pieces for character in run)}
    for line in (["^", *said, "$"], ["^", *(_shape(word, query) for word in said), "$"]):
        found.update(" ".join(line[at : at + size]) for size in (2, 3) for at in range(len(line) - 1))
    return found | {f"personal={query.is_personal}", f"question={query.is_question}", f"length={min(len(said), 8)}"}


def _shape(word: str, query: Query) -> str:
    if word in words.STOP_WORDS:
        return word
    return "Name" if words.stem(word) in query.names else "0" if word.isdigit() else "*" if word.isascii() else "＊"


def query_features(field: Field) -> dict[str, float]:
    """What is known of the query, whichever candidate is in question."""
    query = field.query
    known = [term for term, rows in zip(field.terms, field.matches, strict=True) if len(rows)]
    unknown = [term for term in query.words if term not in known and term not in field.speakers]
    none = min(max(query.need["none"], _SUREST), 1 - _SUREST)
    return {
        "personal": query.is_personal,
        "about_speaker": bool(field.speakers),
        "about_known_name": any(name in known for name in query.names),
        "about_unknown_name": any(name in unknown for name in query.names),
        "unknown_words": len(unknown) / len(query.words or [""]),
        "memory_size": np.log(min(field.size, 1000)),
        "says_little": all(map(is_light, query.words)) and not query.periods,
        "judged_needed": np.log((1 - none) / none),
        "judged_advice": query.need["advice"],
    }


def relevance_features(of_query: dict[str, float], by_phrasing: float, features: Features, scores: Floats) -> Features:
    """`by_phrasing` is the log-odds, by its wording alone, that the query needs a memory."""
    of_query = of_query | {"phrasing": min(max(by_phrasing, -6), 6)}
    if "meaning" in features:
        of_query["best_meaning"] = features["meaning_plain"][np.argsort(-scores)[:3]].max()
        of_query["best_sought"] = features["sought_plain"][np.argsort(-scores)[:3]].max()
    behind = scores - scores.max()
    found = {name: features[name] for name in _BORROWED.split() if name in features}
    found |= {"behind": np.maximum(behind, -8), "share": np.exp(behind) / np.exp(behind).sum()}
    return found | {name: np.full(len(scores), float(value)) for name, value in of_query.items()}
