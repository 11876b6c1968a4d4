"""What the ranking knows about each candidate: its words, neighbours, speaker and date, and the judge's verdicts."""

import numpy as np

from core.clock import DAY
from core.recall.candidates import Field, Floats, Mask
from core.recall.entries import Stated, Trait
from core.recall.postings import NO_ROWS, Rows
from core.recall.query import is_light

Features = dict[str, Floats]
_USUAL_LENGTH = 35


def among(rows: Rows, listed: Rows) -> Mask:
    """Which of `rows` are in `listed`, which is in order."""
    if not len(listed):
        return np.zeros(len(rows), bool)
    found: Mask = listed.take(listed.searchsorted(rows), mode="clip") == rows
    return found


class Candidates:
    """The candidates with the rows around them. `at[offset]` gives each one's neighbour as a place in `rows`."""

    def __init__(self, field: Field, rows: Rows) -> None:
        self.field, self.own = field, rows
        near = {0: rows, -1: field.neighbours(rows, "before"), 1: field.neighbours(rows, "after")}
        near |= {-2: field.neighbours(near[-1], "before"), 2: field.neighbours(near[1], "after")}
        self.near = near
        self.rows = np.unique(np.concatenate([[0], *near.values()]))
        self.at = {offset: self.rows.searchsorted(each) for offset, each in near.items()}
        self.facts = field.facts[self.rows]
        self.episodes, self.episode = np.unique(self.facts["episode"][self.at[0]], return_inverse=True)
        terms, matched = _matches_around(field, self.facts["episode"])
        # For each term and row, whether the passage has it, and whether any passage of its item does.
        self.has = _counts(field, terms, matched, self.rows) > 0
        items, item = np.unique(self.rows - self.facts["part"], return_inverse=True)
        self.item_has = (_counts(field, terms, field.first_rows(matched), items) > 0)[:, item]
        # For each term and each of the candidates' episodes, how many rows match.
        self.in_episodes = _counts(field, terms, field.facts["episode"][matched], self.episodes)

    def trait(self, trait: Trait, offset: int = 0) -> Mask:
        found: Mask = (self.facts["traits"][self.at[offset]] & trait) > 0
        return found

    def other_voice(self, offset: int) -> Mask:
        voices = self.facts["voice"]
        differs: Mask = (voices[self.at[offset]] != voices[self.at[0]]) & (self.near[offset] > 0)
        return differs

    def best_in_episode(self, values: Floats) -> Floats:
        best = np.full(len(self.episodes), values.min())
        np.maximum.at(best, self.episode, values)
        return best[self.episode]


def _matches_around(field: Field, episodes: Rows) -> tuple[Rows, Rows]:
    """The place of the term, and the row, of every match within these episodes."""
    is_wanted = np.zeros(len(field.facts), bool)
    is_wanted[episodes] = True
    is_around = is_wanted.take(field.facts["episode"])
    kept = [rows[is_around.take(rows)] for rows in field.matches]
    return np.arange(len(kept)).repeat([len(rows) for rows in kept]), np.concatenate([NO_ROWS, *kept])


def _counts(field: Field, terms: Rows, rows: Rows, listed: Rows) -> Rows:
    """For each term and each of the `listed` rows, how often that pair is among `terms` and `rows`."""
    places, width = np.zeros(len(field.facts), np.int32), len(listed) + 1
    places[listed] = np.arange(1, width)
    return np.bincount(terms * width + places.take(rows), minlength=len(field.terms) * width).reshape(-1, width)[:, 1:]


def describe(candidates: Candidates) -> Features:
    return _words(candidates) | _shape(candidates) | _verdicts(candidates) | _speakers(candidates) | _dates(candidates)


def _words(each: Candidates) -> Features:
    field, at = each.field, each.at
    has = {offset: (each.item_has if offset else each.has)[:, places] for offset, places in at.items()}
    weights, total = field.weights, max(field.weights.sum(), 1e-6)
    own = weights @ has[0]
    best = max(own.max(), 1e-6)
    brevity = 1 / (0.7 + 0.3 * each.facts["length"][at[0]] / _USUAL_LENGTH)
    added = {offset: weights @ (has[offset] & ~has[0]) / best for offset in (-2, -1, 1, 2)}
    window = weights @ (has[0] | has[-1] | has[1] | has[-2] | has[2])
    counts = each.in_episodes
    spread = weights * np.log1p((len(each.episodes) + 1) / ((counts > 0).sum(axis=1) + 0.5))
    episode = (spread @ (counts / (counts + 1.0)))[each.episode]
    whole = np.array([term in field.query.words for term in field.terms], bool)
    telling = whole & [not is_light(term) for term in field.terms]
    is_reply = each.trait(Trait.ASSISTANT)
    held = has[0] & ~is_reply
    # A word that most of the candidates have tells none of them apart.
    distinct = (weights * np.log((len(own) + 1) / (held.sum(axis=1) + 1))) @ has[0]
    # A question about two things is not answered by more of the first.
    beyond = (weights * ~has[0][:, np.argmax(own * ~is_reply)]) @ has[0]
    first_said = weights @ (held & (held.cumsum(axis=1) == 1))
    phrases = np.zeros(len(own))
    for rows in field.phrases:
        phrases += among(each.own, rows) * np.log1p(field.size / len(rows))
    return {
        "words": own / best,
        "words_among_peers": own / np.where(is_reply, best, max(own[~is_reply].max(initial=0), best / 4)),
        "words_elsewhere": weights @ (each.item_has[:, at[0]] & ~has[0]) / best,
        "words_distinct": _relative(distinct),
        "words_beyond_best": beyond / best,
        "words_beyond_best_share": _relative(beyond),
        "words_first_said": first_said / best,
        "phrases": phrases / max(phrases.max(), 4),
        "words_squared": (own / best) ** 2,
        "words_covered": own / total,
        "words_all": has[0][whole].all(axis=0) * 1.0,
        "words_any": has[0][whole].any(axis=0) * 1.0,
        "words_telling": np.minimum(has[0][telling].sum(axis=0), 3) / 3,
        "words_telling_share": has[0][telling].sum(axis=0) / max(telling.sum(), 1),
        "words_dense": _relative(own * brevity),
        "words_rarest": _relative((weights[:, None] * has[0]).max(axis=0, initial=0)),
        "words_before": added[-1],
        "words_asked": weights @ has[-1] / best * each.trait(Trait.ASKS, -1) * each.other_voice(-1),
        "words_after": added[1],
        "words_replied": added[1] * each.other_voice(1),
        "words_two_before": added[-2] * each.other_voice(-1),
        "words_two_after": added[2] * each.other_voice(1),
        "words_repeated": weights @ (has[0] & (has[-1] | has[-2])) / best,
        "words_window": _relative(window),
        "words_episode": _relative(episode),
        "words_episode_best": each.best_in_episode(own / best),
        "best_covered": np.full(len(own), best / total),
        "query_length": np.full(len(own), np.log1p(len(field.query.words))),
    }


def _shape(each: Candidates) -> Features:
    query, facts = each.field.query, each.facts[each.at[0]]
    in_dialogue = each.other_voice(-1) | each.other_voice(1) | each.other_voice(-2) | each.other_voice(2)
    is_reply = each.trait(Trait.ASSISTANT)
    spoken = {
        "length": np.log1p(facts["length"].astype(float)) - np.log(_USUAL_LENGTH),
        "opens_episode": 1 / (1 + facts["place"] / 3),
        "second_person": each.trait(Trait.SECOND_PERSON),
        "tells_time": each.trait(Trait.TIME),
        "tells_past": each.trait(Trait.PAST),
        "has_name": each.trait(Trait.NAME),
        "points_back": each.trait(Trait.POINTS_BACK),
        "answers": each.trait(Trait.ASKS, -1) & each.other_voice(-1),
        "is_asked_about": each.trait(Trait.ASKS, 1) & each.other_voice(1),
    }
    return {name: values * in_dialogue * 1.0 for name, values in spoken.items()} | {
        "in_dialogue": in_dialogue * 1.0,
        "first_person": each.trait(Trait.FIRST_PERSON) * 1.0,
        "is_reply": is_reply * 1.0,
        "scrap": (facts["stating"] == 0) / (1 + facts["length"] / 6),
        "later_part": np.log1p(facts["part"].astype(float)),
        "with_assistant": (~is_reply & (each.trait(Trait.ASSISTANT, 1) | each.trait(Trait.ASSISTANT, -1))) * 1.0,
        "reply_wanted": is_reply * query.need["said"],
        "reply_addressed": is_reply * float(query.is_to_assistant),
        "all_asking": (facts["asking"] + 1.0 == 2.0 ** facts["sentences"]) * ~is_reply * 1.0,
        "idle": each.trait(Trait.IDLE) * 1.0,
        "asks": each.trait(Trait.ASKS) * 1.0,
        "only_asks": each.trait(Trait.ENDS_ASKING) * (facts["length"] < 25) * 1.0,
        "wanted_time": each.trait(Trait.TIME) * float("time" in query.wants),
        "wanted_number": each.trait(Trait.NUMBER) * float(bool({"number", "time"} & query.wants)),
        "wanted_name": each.trait(Trait.NAME) * float("name" in query.wants),
        "question": np.full(len(facts), float(query.is_question)),
    }


def _verdicts(each: Candidates) -> Features:
    facts, need = each.facts[each.at[0]], each.field.query.need
    own = ~each.trait(Trait.ASSISTANT)
    stated = {f"judged_{bit.name.lower()}": ((facts["stated"] & bit) > 0) * own * 1.0 for bit in Stated}
    stating, foreign = (facts["stating"] > 0) * own * 1.0, (facts["foreign"] > 0) * 1.0
    advising = need["advice"] + need["none"]
    return stated | {
        "judged_stating": stating,
        "judged_foreign": foreign,
        "judged_advice": np.full(len(facts), advising),
        "judged_stating_for_advice": stating * advising,
        "judged_wish_for_advice": stated["judged_wish"] * advising,
        "judged_core_for_advice": stated["judged_core"] * advising,
        "judged_task_for_plans": stated["judged_task"] * need["plans"],
    }


def _speakers(each: Candidates) -> Features:
    field = each.field
    said, mentioned = np.zeros(len(each.own), bool), np.zeros(len(each.own), bool)
    for name, rows in field.speakers.items():
        said |= among(each.own, rows)
        mentioned |= each.has[field.terms.index(name), each.at[0]]
    spoke = each.facts["voice"][each.at[0]] != 0
    return {
        "names_missing": _names_missing(each),
        "other_speaker": (~said & spoke) * float(bool(field.speakers)),
        "names_speaker": mentioned * 1.0,
    }


def _names_missing(each: Candidates) -> Floats:
    """A name may be common in someone's memory and still decide what the query is about."""
    field = each.field
    counts = np.array([field.query.names.get(term, 0) * (term not in field.speakers) for term in field.terms])
    has = each.has[:, each.at[0]]
    counts *= has.any(axis=1)
    missing: Floats = counts @ ~has / max(counts.sum(), 1)
    return missing


def _dates(each: Candidates) -> Features:
    times = each.facts["time"][each.at[0]]
    within, after, before = np.zeros((3, len(times)))
    for period in each.field.query.periods:
        late, early = (times - period.stop) / DAY, (period.start - times) / DAY
        within = np.maximum(within, period.certainty * ((late < 0) & (early <= 0)))
        after = np.maximum(after, period.certainty * (late >= 0) / (1 + np.abs(late) / 4))
        before = np.maximum(before, period.certainty * (early > 0) / (1 + np.abs(early) / 4))
    told = among(each.own, each.field.telling_of_days) * 1.0
    return {
        "date_within": within,
        "date_after": after,
        "date_before": before,
        "date_told": told,
        "date_told_in_episode": each.best_in_episode(told),
    }


def _relative(values: Floats) -> Floats:
    scaled: Floats = values / max(values.max(), 1e-6)
    return scaled
