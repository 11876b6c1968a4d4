"""How close in meaning each candidate is to the query: by its best sentence, as a whole, and by its neighbours."""

import numpy as np

from core.recall.candidates import Floats
from core.recall.features import Candidates, Features
from core.recall.index import unit
from core.recall.meaning import Meaning
from core.recall.postings import Rows
from core.recall.splitting import MOST_SENTENCES

_SAMPLE, _LEADERS = 32, 12
_PLACES = np.arange(MOST_SENTENCES)


class Closeness:
    """`sentences` has a line for each candidate, with the cosine of each of its sentences and then -1."""

    def __init__(self, each: Candidates, meaning: Meaning) -> None:
        self._each, self._meaning, field = each, meaning, each.field
        # A passage with no vector of its own, deep in a long reply, goes by the reply's opening.
        own = np.where(field.facts["sentences"][each.own] > 0, each.own, field.first_rows(each.own))
        visible = np.flatnonzero(field.visible[: field.encoded])
        sample = field.first_rows(visible[:: len(visible) // _SAMPLE + 1])
        rows = np.unique(np.concatenate([own, each.near[-1], each.near[1], sample]))
        self._own, self._before, self._after = (rows.searchsorted(x) for x in (own, each.near[-1], each.near[1]))
        self._vectors, self._counts = field.index.vectors(rows)
        self._lengths = np.sqrt(np.einsum("ij,ij->i", self._vectors, self._vectors)) + 1e-6
        # For each row, where its sentences are among the vectors, and which of those places hold one.
        self._filled = self._counts[:, None] > _PLACES
        self._slots = ((self._counts.cumsum() - self._counts)[:, None] + _PLACES) * self._filled
        self.usable = bool(len(self._vectors))
        if self.usable:
            # What everything in this memory has in common says nothing about one entry.
            sampled = self._sentences_of(rows.searchsorted(sample))
            self._centre = self._vectors[sampled].sum(axis=0) / (self._lengths[sampled].sum() + 8)
            self._sums = self._passage_sums()
            self._all = self._cosines(meaning.whole, self._centre)
            self._plain, self._sought = self._all[self._own], self._cosines(meaning.sought, self._centre)
            self.sentences = (self._plain + self._sought[self._own]) / 2

    def _sentences_of(self, places: Rows) -> Rows:
        found: Rows = self._slots[places][self._filled[places]]
        return found

    def _passage_sums(self) -> Floats:
        slots, filled = self._slots[self._own], self._filled[self._own]
        sums: Floats = self._vectors[slots[:, 0]] * filled[:, :1]
        for place in range(1, self._counts[self._own].max()):
            sums[filled[:, place]] += self._vectors[slots[filled[:, place], place]]
        return sums

    def _cosines(self, query: Floats, centre: Floats) -> Floats:
        """Each row's sentences against the query, as seen from `centre`."""
        direction = unit(query - centre)
        along, central = (self._vectors @ np.array([direction, centre]).T).T / self._lengths
        cosines = (along - direction @ centre) / np.sqrt(np.maximum(1 - 2 * central + centre @ centre, 1e-3))
        return np.where(self._filled, cosines[self._slots], -1)

    def features(self, known: Features) -> Features:
        each, query, own = self._each, self._meaning.whole, self._own
        facts, ready = each.facts[each.at[0]], self._counts[own] > 0
        weights = (self._lengths[self._slots] * self._filled)[own]
        passages = unit(self._sums - weights.sum(axis=1)[:, None] * self._centre)
        # What the candidates share is the query's subject. What is left tells them apart.
        shared = self._sums.sum(axis=0) / (weights.sum() + 8)
        best, sought = self._plain.max(axis=1), self._sought[own]
        direct = {
            "meaning": best,
            "meaning_plain": self._cosines(query, 0 * shared)[own].max(axis=1),
            "meaning_whole": passages @ unit(query - self._centre),
            "meaning_distinct": self._cosines(query, shared)[own].max(axis=1),
            "meaning_of_end": self._cosines(self._meaning.end, self._centre)[own].max(axis=1),
            "meaning_of_long": (self._plain * weights - ~self._filled[own]).max(axis=1),
            "meaning_of_telling": _best_of(self._plain, ~facts["asking"] & ~facts["foreign"]),
            "meaning_of_stating": _best_of(self._plain, facts["stating"]),
            "sought": sought.max(axis=1),
            "sought_of_long": (sought * weights - ~self._filled[own]).max(axis=1),
            "sought_plain": self._cosines(self._meaning.sought, 0 * shared)[own].max(axis=1),
            "sought_whole": passages @ unit(self._meaning.sought - self._centre),
            "sought_of_stating": _best_of(sought, facts["stating"]),
        }
        # Until a row has its vector, its words stand in for its meaning.
        guess = known["words"] * max(best.max(), known["words_covered"].max() * 0.7)
        direct = {name: np.where(ready, values, guess) for name, values in direct.items()}
        best, whole = direct["meaning"], direct["meaning_whole"]
        before, after = (
            self._all[places].max(axis=1) * (self._counts[places] > 0) for places in (self._before, self._after)
        )
        people = known["is_reply"] == 0
        blend = (best + whole) / 2
        first_guess = blend + 0.4 * known["words"] - 0.3 * known["other_speaker"] - 0.2 * known["is_reply"]
        leaders = np.argsort(-first_guess, kind="stable")[:_LEADERS]
        likeness = passages @ passages.T
        alike = likeness[:, leaders]
        said_before, common = np.tril(likeness * people, -1).max(axis=1), likeness @ people / max(people.sum(), 1)
        wished = np.where(known["judged_wish"] > 0, direct["meaning_of_stating"], -1)
        alike[leaders, np.arange(len(leaders))] = whole[leaders]
        stating = np.where(known["judged_stating"] > 0, direct["meaning_of_stating"], -1)
        sought_stating = np.where(known["judged_stating"] > 0, direct["sought_of_stating"], -1)
        return direct | {
            "sought_behind": np.minimum(direct["sought"] - direct["sought"][people].max(initial=0), 0.1),
            "sought_behind_stating": np.maximum(sought_stating - sought_stating.max(), -0.3),
            "sought_rank": _rank_among(direct["sought"], direct["sought"][people]),
            "sought_rank_stating": _rank_among(sought_stating, sought_stating) * known["judged_stating"],
            "sought_for_advice": sought_stating.clip(0) * known["judged_advice"],
            "sought_after": self._sought[self._after].max(axis=1).clip(0) * each.other_voice(1),
            "meaning_behind": np.minimum(blend - blend[people].max(initial=0), 0.1),
            "meaning_rank": _rank_among(blend, blend[people]),
            "meaning_rank_stating": _rank_among(stating, stating) * known["judged_stating"],
            "meaning_rank_wish": _rank_among(wished, wished) * known["judged_wish"],
            "meaning_of_wish": (direct["meaning_of_stating"] - best.max() + 0.3) * known["judged_wish"],
            "meaning_continued": self._sharing(passages, self._before),
            "meaning_said_before": said_before,
            "meaning_common": common,
            "meaning_before": before * each.other_voice(-1),
            "meaning_asked": before * known["answers"],
            "meaning_after": after * each.other_voice(1),
            "meaning_episode_best": each.best_in_episode(blend) - blend.max(),
            "meaning_of_leaders": alike.mean(axis=1),
            "meaning_of_first_leaders": alike[:, :3].mean(axis=1),
        }

    def _sharing(self, passages: Floats, places: Rows) -> Floats:
        """How near each passage is to the opening of the row at the same place. One that opens a subject is far."""
        others = unit(
            self._vectors[self._slots[places, 0]] / self._lengths[self._slots[places, 0], None] - self._centre
        )
        shared: Floats = np.einsum("ij,ij->i", passages, others) * (self._counts[places] > 0)
        return shared


def _best_of(cosines: Floats, bits: Rows) -> Floats:
    """Each row's best cosine among the sentences with these bits, and never far below its best of all."""
    chosen = np.where(bits[:, None] >> _PLACES & 1, cosines, -1).max(axis=1)
    floored: Floats = np.maximum(chosen, cosines.max(axis=1) - 0.25)
    return floored


def _rank_among(values: Floats, rivals: Floats) -> Floats:
    ranks: Floats = 1 / np.sqrt(1 + len(rivals) - np.sort(rivals).searchsorted(values, side="right"))
    return ranks
