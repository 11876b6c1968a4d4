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
from core.models.centring import centred
from core.models.changes import Nearness
from core.models.model_files import ENCODER_ID
from core.store.state import get_state
from core.text.dates.pinning import without_dates
from core.text.words import content_terms

if TYPE_CHECKING:
    from core.models.encoder import Encoder, Vectors
    from core.models.judge import Judge

# Only so many of a voice's newest facts are looked through, so that a save costs no more in a very large store.
_NEWEST = 20_000
_ENCODED_AT_ONCE = 256
_CANDIDATES = 32
_SHARED_TERMS = 0.2
# Not worth the judge's time: a fact that scores this far below the best.
_BEHIND = 0.3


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
            encoded = {waiting[x.id]: _rounded(encoder.vector(without_dates(x.content))).tobytes() for x in facts}
            vectors.store_vectors(self._library, encoded)
            vectors.delete_vectors(self._library, waiting.keys() - {fact.id for fact in facts})
        return len(waiting) < _ENCODED_AT_ONCE

    def of(self, judge: "Judge", encoder: "Encoder", fact: Fact) -> list[tuple[Nearness, Fact]]:
        """The same speaker's facts that are likeliest on its subject, among those that were compared and held then."""

        def counts(other: Fact) -> bool:
            if other.id == fact.id or not other.compared or not are_comparable(other, fact):
                return False
            return other.holds or other.id in retired_after(self._library, other.scope, other.wording, fact.time)

        sought = _sought(judge, encoder, fact.content)
        others = [
            (Nearness(float(sought @ centred(vector)), _shared(fact.content, other.content)), other)
            for vector, other in self._nearest(fact.voice, sought)
            if counts(other)
        ]
        others.sort(key=lambda each: (-_score(each[0]), each[1].id))
        best = _score(others[0][0]) if others else 0
        ranked = ((nearness._replace(behind=best - _score(nearness)), other) for nearness, other in others)
        return [(nearness, other) for nearness, other in ranked if nearness.behind <= _BEHIND]

    def near(self, encoder: "Encoder", voice: str, text: str) -> list[tuple[float, Fact]]:
        """The facts of a voice that are most like a text, each with its score, best first."""
        own = encoder.vector(without_dates(text))
        scored = [
            (_score(Nearness(float(own @ vector), _shared(text, other.content))), other)
            for vector, other in self._nearest(voice, own)
        ]
        return sorted(scored, key=lambda pair: (-pair[0], pair[1].id))

    def _nearest(self, voice: str, direction: "Vectors") -> list[tuple["Vectors", Fact]]:
        """Each with its unit vector."""
        self._load(voice)
        if not self._ids:
            return []
        distances = np.asarray(simsimd.cdist(self._vectors, _rounded(direction)[None], "cosine"))[:, 0]
        # A reworded fact is here twice, and its later vector wins.
        places = {self._ids[place]: place for place in sorted(np.argsort(distances, kind="stable")[:_CANDIDATES])}
        found = [(self._vectors[places[x.id]].astype(np.float32), x) for x in facts_with_ids(self._library, places)]
        return [(vector / np.linalg.norm(vector), fact) for vector, fact in found]

    def _load(self, voice: str) -> None:
        wanted = (voice, get_state(self._library.db, "store_id"))
        if wanted != self._loaded:
            self._loaded, self._seq, self._ids = wanted, 0, []
        if new := vectors.vectors_after(self._library, voice, self._seq, _NEWEST):
            added = np.frombuffer(b"".join(vector for _, _, vector in new), np.int8).reshape(len(new), -1)
            self._vectors = np.concatenate([self._vectors, added])[-_NEWEST:] if self._ids else added
            self._seq, self._ids = new[-1][0], [*self._ids, *(id for _, id, _ in new)][-_NEWEST:]


def nearness_of(judge: "Judge", encoder: "Encoder", earlier: str, later: str) -> Nearness:
    """For two statements by themselves."""
    vector = centred(encoder.vector(without_dates(earlier)))
    return Nearness(float(_sought(judge, encoder, later) @ vector), _shared(earlier, later))


def _sought(judge: "Judge", encoder: "Encoder", text: str) -> "Vectors":
    text = without_dates(text)
    sought = centred(encoder.vector(text)) + judge.toward_earlier(text)
    return sought / np.linalg.norm(sought)


def _shared(first: str, second: str) -> float:
    terms, others = (content_terms(without_dates(text)) for text in (first, second))
    return len(terms & others) / max(min(len(terms), len(others)), 1)


def _score(nearness: Nearness) -> float:
    return nearness.meaning + _SHARED_TERMS * nearness.shared


def _rounded(vector: "Vectors") -> NDArray[np.int8]:
    rounded: NDArray[np.int8] = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8)
    return rounded
