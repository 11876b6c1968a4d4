"""The vectors of sentences and of queries, less what all of the encoder's vectors have in common."""

import re
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.models.centring import centred
from core.recall.index import unit
from core.text import words
from core.text.sentences import sentence_spans
from core.text.tokens import count_tokens

if TYPE_CHECKING:
    from core.models.encoder import Encoder

Vector = NDArray[np.float32]

_FULL_SENTENCE_TOKENS = 25
# A longer query's end is encoded by itself: the request often stands there, and the encoder may not read so far.
_SHORT_QUERY_TOKENS, _END_TOKENS = 60, 15
_NAME = re.compile(r"([^\W\d_]+)(['’]s\b)?")
_QUERY_THREADS = ThreadPoolExecutor(2, "query")


class Meaning(NamedTuple):
    """A query's unit vectors. `end` is `whole` for a short one, and `sought` is where the judge expects the answer."""

    whole: Vector
    end: Vector
    sought: Vector


def sentence_vector(encoder: "Encoder", sentence: str) -> Vector:
    """A short sentence gets a shorter vector, so that it counts for less in the sum that stands for its passage."""
    weight = min(1, max(count_tokens(sentence), 2) / _FULL_SENTENCE_TOKENS) ** 0.5
    return centred(encoder.vector(sentence)) * np.float32(weight)


@lru_cache(maxsize=8)
def meaning_of(encoder: "Encoder", query: str, speakers: frozenset[str]) -> Future[Meaning]:
    """Encode a query on another thread. `speakers` are the terms in it that name someone who has spoken."""
    return _QUERY_THREADS.submit(_meaning, encoder, query, speakers)


def _meaning(encoder: "Encoder", query: str, speakers: frozenset[str]) -> Meaning:
    text = _in_first_person(query, speakers) if speakers else query
    starts = [start for start, _ in sentence_spans(text)] if count_tokens(text) > _SHORT_QUERY_TOKENS else []
    cut = next((start for start in reversed(starts[1:]) if count_tokens(text[start:]) >= _END_TOKENS), 0)
    end = centred(encoder.vector(text[cut:]))
    whole = unit(2 * centred(encoder.vector(text[:cut])) + end) if cut else end
    return Meaning(whole, end, whole)


def _in_first_person(query: str, speakers: frozenset[str]) -> str:
    """People speak of themselves as "I". Their name stands only in what others say to them."""

    def pronoun(word: re.Match[str]) -> str:
        return word[0] if words.stem(word[1].casefold()) not in speakers else "my" if word[2] else "I"

    for name in sorted(name for name in speakers if not name.isascii()):
        query = query.replace(name, "我")
    return _NAME.sub(pronoun, query)
