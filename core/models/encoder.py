"""Turn text into vectors that lie close together when the meanings do, in any language."""

import threading
import weakref
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import sentencepiece

from core.models.allocator import give_back_freed_memory
from core.models.model_files import DIMENSIONS, LOWER_GRAPH, TOKENIZER, UPPER_GRAPH, WORD_TABLE
from core.models.runtime import Network, Vectors

__all__ = ["SEPARATOR", "WORD_ROW", "Encoder", "Vectors"]

WORD_ROW = np.dtype([("scale", "<f4"), ("values", "i1", DIMENSIONS)])
# The tokenizer's id for the token that ends a text, and that parts two texts in one input.
SEPARATOR = 1

_START_ROW, _UNKNOWN_ROW = 0, 3
_CHARACTERS_READ, _TOKENS_READ = 2000, 126
_CACHED_TEXTS, _CACHED_STATES, _CACHED_ROWS = 1024, 4, 2048


class Encoder:
    """Safe to use from several threads at once."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = sentencepiece.SentencePieceProcessor(model_proto=(folder / TOKENIZER).read_bytes())
        # It takes 20 MB more to load than to keep.
        give_back_freed_memory()
        self._lower, self._upper = Network(folder / LOWER_GRAPH), Network(folder / UPPER_GRAPH)
        # Read as needed. Mapped, the whole table would in time count as this process's memory.
        self._table, self._reading = (folder / WORD_TABLE).open("rb", buffering=0), threading.Lock()
        weakref.finalize(self, self._table.close)
        self._cached_row = lru_cache(_CACHED_ROWS)(self._row)
        self._row(self.tokenizer.get_piece_size())
        self._cached_vector = lru_cache(_CACHED_TEXTS)(self._vector)
        self._cached_states = lru_cache(_CACHED_STATES)(self._shared_states)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text, from its first hundred words or so."""
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for position, text in enumerate(texts):
            vectors[position] = self.vector(text)
        return vectors

    def vector(self, text: str) -> Vectors:
        return self._cached_vector(text[:_CHARACTERS_READ])

    def tokenize(self, text: str) -> list[int]:
        tokens: list[int] = self.tokenizer.encode(text.encode(errors="replace"))
        return tokens

    def shared_states(self, tokens: Sequence[int]) -> Vectors:
        """What the layers shared with the judge make of a start token, these tokens and an end token.

        The last few are kept, since a prompt is both encoded and judged.
        """
        return self._cached_states(tuple(tokens))

    def _vector(self, text: str) -> Vectors:
        return self._upper.run(states=self.shared_states(self.tokenize(text)[:_TOKENS_READ]))[0]

    def _shared_states(self, tokens: tuple[int, ...]) -> Vectors:
        # The model's vocabulary is the tokenizer's, moved up by one.
        rows = [_START_ROW, *(token + 1 if token else _UNKNOWN_ROW for token in (*tokens, SEPARATOR))]
        words = np.frombuffer(b"".join(map(self._cached_row, rows)), WORD_ROW)
        return self._lower.run(words=words["values"] * words["scale"][:, None])[0]

    def _row(self, number: int) -> bytes:
        with self._reading:
            self._table.seek(number * WORD_ROW.itemsize)
            row = self._table.read(WORD_ROW.itemsize)
        if len(row) < WORD_ROW.itemsize:
            raise ValueError(f"{WORD_TABLE} is cut short.")
        return row
