"""Find the few facts that a statement may repeat or replace: those nearest to it in meaning and in words."""

from typing import TYPE_CHECKING

import numpy as np
import simsimd
from numpy.typing import NDArray

from core.facts import vectors
from core.facts.finding import are_comparable
from core.facts.records import Fact, facts_with_ids
from core.facts.retired import retired_after
from core.library import Library
from core.models.model_files import ENCODER_ID
from core.store.state import get_state
from core.text.dates.pinning import without_dates
from core.text.words import content_terms

if TYPE_CHECKING:
    from core.models.encoder import Encoder

# Only so many of a voice's newest facts are looked through, so that a save costs no more in a very large store.
_NEWEST = 20_000
_ENCODED_AT_ONCE = 256
_CANDIDATES = 24
# News of a change often shares few words with what it changes, so it is held against more facts.
_NEIGHBOURS, _NEWS_NEIGHBOURS = 3, 12
_SHARED_TERMS = 0.2
# Not worth the judge's time: a fact that scores this far below the best, or this low for a plain statement.
_BEHIND, _FAR = 0.25, 0.66


class Neighbours:
    """Holds the vectors of the voice that was last asked about. Use it under the "save" lock."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._loaded: object = None
        self._seq, self._ids = 0, list[str]()
        self._vectors = np.zeros((0, 0), np.int8)

    def encode_waiting(self, encoder: "Encoder") -> bool:
        """Give a batch of the facts that lack a vector theirs, and say whether all now have one."""
        vectors.use_encoder(self._library, ENCODER_ID)
        if waiting := vectors.lacking_vectors(self._library, _ENCODED_AT_ONCE):
            facts = facts_with_ids(self._library, waiting)
            vectors.store_vectors(self._library, {waiting[x.id]: _rounded(encoder, x.content).tobytes() for x in facts})
            vectors.delete_vectors(self._library, waiting.keys() - {fact.id for fact in facts})
        return len(waiting) < _ENCODED_AT_ONCE

    def of(self, encoder: "Encoder", fact: Fact, *, is_news: bool) -> list[tuple[float, Fact]]:
        """The same speaker's nearest facts, with their scores, among those that were compared and held at its time."""

        def counts(other: Fact) -> bool:
            if other.id == fact.id or not other.compared or not are_comparable(other, fact):
                return False
            return other.holds or other.id in retired_after(self._library, other.scope, other.wording, fact.time)

        others = [(score, other) for score, other in self.near(encoder, fact.voice, fact.content) if counts(other)]
        least = max(others[0][0] - _BEHIND, 0 if is_news else _FAR) if others else 0
        return [each for each in others[: _NEWS_NEIGHBOURS if is_news else _NEIGHBOURS] if each[0] >= least]

    def near(self, encoder: "Encoder", voice: str, text: str) -> list[tuple[float, Fact]]:
        """The facts of a voice that are nearest to a text, each with its score, best first."""
        self._load(voice)
        if not self._ids:
            return []
        closeness = 1 - np.asarray(simsimd.cdist(self._vectors, _rounded(encoder, text)[None], "cosine"))[:, 0]
        nearest = np.argsort(-closeness, kind="stable")[:_CANDIDATES]
        # A reworded fact is here twice, and its later vector wins.
        cosines = {self._ids[place]: float(closeness[place]) for place in sorted(nearest)}
        terms = content_terms(without_dates(text))

        def score(other: Fact) -> float:
            theirs = content_terms(without_dates(other.content))
            return cosines[other.id] + _SHARED_TERMS * len(terms & theirs) / max(min(len(terms), len(theirs)), 1)

        scored = [(score(each), each) for each in facts_with_ids(self._library, cosines)]
        return sorted(scored, key=lambda pair: (-pair[0], pair[1].id))

    def _load(self, voice: str) -> None:
        wanted = (voice, get_state(self._library.db, "store_id"))
        if wanted != self._loaded:
            self._loaded, self._seq, self._ids = wanted, 0, []
        if new := vectors.vectors_after(self._library, voice, self._seq, _NEWEST):
            added = np.frombuffer(b"".join(vector for _, _, vector in new), np.int8).reshape(len(new), -1)
            self._vectors = np.concatenate([self._vectors, added])[-_NEWEST:] if self._ids else added
            self._seq, self._ids = new[-1][0], [*self._ids, *(id for _, id, _ in new)][-_NEWEST:]


def _rounded(encoder: "Encoder", text: str) -> NDArray[np.int8]:
    vector = encoder.vector(without_dates(text))
    rounded: NDArray[np.int8] = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8)
    return rounded
