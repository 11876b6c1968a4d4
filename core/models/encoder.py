"""Turn text into vectors that lie close together when the meanings do, in any language."""

import mmap
import threading
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import sentencepiece
from numpy.typing import NDArray

from core.models.allocator import give_back_freed_memory
from core.models.model_files import DIMENSIONS, GRAPH, LONGEST_INPUT, TOKENIZER, WORD_TABLE

Vectors = NDArray[np.float32]
WORD_ROW = np.dtype([("scale", "<f4"), ("values", "i1", DIMENSIONS)])

_START, _END, _UNKNOWN = 0, 2, 3
_CHARACTERS_READ = 2000
_CACHED_TEXTS = 1024


class Encoder:
    """Safe to use from several threads at once."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = sentencepiece.SentencePieceProcessor(model_proto=(folder / TOKENIZER).read_bytes())
        # Each of these two takes 20 MB more to load than to keep.
        give_back_freed_memory()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # With no pool of its own it never spins while idle, and callers choose how many cores to use.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        # The higher levels fuse the normalisations into an operator that is several times slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        self._session = onnxruntime.InferenceSession(str(folder / GRAPH), options, ["CPUExecutionProvider"])
        give_back_freed_memory()
        with (folder / WORD_TABLE).open("rb") as file:
            self._mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._words = np.frombuffer(self._mapped, WORD_ROW, self._tokenizer.get_piece_size() + 1)
        self._cache: OrderedDict[str, Vectors] = OrderedDict()
        self._caching = threading.Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text, from its first hundred words or so."""
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for position, text in enumerate(texts):
            vectors[position] = self.vector(text)
        return vectors

    def vector(self, text: str) -> Vectors:
        text = text[:_CHARACTERS_READ]
        if (vector := self._cache.get(text)) is None:
            vector = self._run(self._tokenize(text))[0]
            with self._caching:
                self._cache[text] = vector
                if len(self._cache) > _CACHED_TEXTS:
                    self._cache.popitem(last=False)
        return vector

    def encode_tokens(self, text: str) -> tuple[Vectors, list[str], Vectors]:
        """The text's vector, its tokens (where ▁ starts a word), and what each token means in this text."""
        tokens = self._tokenize(text)
        vector, each = self._run(tokens)
        return vector, self._tokenizer.id_to_piece(tokens), each[1:-1]

    def _tokenize(self, text: str) -> list[int]:
        tokens: list[int] = self._tokenizer.encode(text.encode(errors="replace"))
        return tokens[: LONGEST_INPUT - 2]

    def _run(self, tokens: list[int]) -> tuple[Vectors, Vectors]:
        """One text at a time: in a batch, the 8-bit arithmetic would make each vector depend on the others."""
        # The model's vocabulary is the tokenizer's, moved up by one.
        words = self._words[[_START, *(token + 1 if token else _UNKNOWN for token in tokens), _END]]
        if hasattr(mmap, "MADV_DONTNEED"):
            # Or the whole table would in time count as this process's memory.
            self._mapped.madvise(mmap.MADV_DONTNEED)
        vector, each = self._session.run(None, {"words": (words["values"] * words["scale"][:, None])[None]})
        return vector[0], each[0]
