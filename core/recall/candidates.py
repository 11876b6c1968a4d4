"""Narrow the index to what a caller may see, and pick the few hundred rows that are worth ranking.

Every figure, down to how rare a word is, comes from visible rows only: one chat never colours another's results.
"""

from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from core.clock import DAY
from core.recall import postings
from core.recall.entries import KINDS, Trait, facet, family, speaker_facet
from core.recall.index import Index, unit
from core.recall.meaning import Meaning, meaning_of
from core.recall.postings import NO_ROWS, Rows
from core.recall.query import Query
from core.scopes import OWNER, View
from core.text.words import term_digest

if TYPE_CHECKING:
    from core.models.encoder import Encoder

Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

_BY_KEYWORD, _BY_MEANING, _WITH_NEIGHBOURS = 70, 70, 15
# Replies are long and many, so they get places of their own and take nobody else's.
_SHARE_FOR_REPLIES = 0.25
# In bits of a sentence's code.
_FAVOURED, _STATING, _REPLYING = 15, 8, -12
_NAME_AS_WORD = 0.15
_DAYS_TOLD_LATER = 7 * DAY


class Reach(Struct, frozen=True):
    """Whose memories a thread is handed: those of these `projects`, and all facts for work.

    A thread outside any project also gets all that belongs to none, and facts about the owner's life.
    With `across`, so does one `in_project`, while one outside gets every project's.
    """

    projects: frozenset[str]
    in_project: bool
    across: bool


class Filters(Struct, frozen=True, kw_only=True):
    """`project` is a preference, and `least` the lowest relevance wanted.

    `held` is a thread, and the message from which on it is still in the agent's context.
    """

    kinds: tuple[str, ...] = ()
    since: float | None = None
    until: float | None = None
    speaker: str | None = None
    thread: str | None = None
    project: str | None = None
    fragment_layer: str | None = None
    chats_only: bool = False
    least: float = 0.0
    held: tuple[str, str] | None = None
    reach: Reach | None = None


class Field:
    """The visible rows, and what the query's terms, names and dates match among them."""

    def __init__(self, index: Index, view: View, query: Query, filters: Filters, encoder: "Encoder | None") -> None:
        self.index, self.view, self.query, self.filters = index, view, query, filters
        marks = index.marks()
        self.facts, self.encoded, self._codes = index.facts.read(marks["rows"]), marks["encoded"], marks["codes"]
        self._lists = postings.find(index.db, _terms_needed(query, filters), len(self.facts))
        self.visible = self._visible(view, filters)
        self.size = int(np.count_nonzero(self.visible))
        self.terms = list(query.weights)
        self.matches = [self._rows(term) for term in self.terms]
        self.phrases = [rows for phrase in query.phrases if len(rows := self._rows(phrase))]
        self.by_synonym = self._add_synonyms()
        self.in_project = self._rows(facet("project", filters.project)) if filters.project else NO_ROWS
        self.telling_of_days = _union([self._rows(day) for day in query.days])
        self.speakers = {term: rows for term in query.words if len(rows := self._rows(facet("name", term)))}
        self.weights = self._weights()
        self._meaning = meaning_of(encoder, query.text, frozenset(self.speakers)) if encoder and self._codes else None

    @cached_property
    def meaning(self) -> Meaning | None:
        """Waits for the encoder, so read it as late as possible."""
        meaning, shift = self._meaning.result() if self._meaning else None, self.query.toward_answers
        return meaning._replace(sought=unit(meaning.whole + shift)) if meaning and shift is not None else meaning

    def _rows(self, term: str) -> Rows:
        rows = self._lists[term]
        return rows[self.visible.take(rows)]

    def _has(self, traits: int, rows: Rows | slice = slice(None)) -> Mask:
        """Whether each row has any of the traits. For an enum that is no plain `int`, numpy would widen them all."""
        found: Mask = (self.facts["traits"][rows] & int(traits)) > 0
        return found

    def _visible(self, view: View, filters: Filters) -> Mask:
        facts, alive = self.facts, self._has(Trait.ALIVE)
        own = alive if view.everything else alive & (facts["scope"] == term_digest(view.scope))
        # A fragment that repeats a message stands in for it only where messages are not searched.
        with_messages = not filters.fragment_layer and (not filters.kinds or "message" in filters.kinds)
        visible: Mask = own & ~self._has(Trait.ECHO) if with_messages else own.copy()
        if filters.reach:
            visible = self._within(filters.reach, visible, own)
        visible |= ~own & self._has(Trait.SHARED)
        if kinds := ("fragment",) if filters.fragment_layer else filters.kinds:
            visible &= np.array([kind in kinds for kind in KINDS])[facts["kind"]]
        if filters.fragment_layer:
            visible &= self._has(Trait.DEEP) == (filters.fragment_layer == "deep")
        if filters.chats_only:
            visible &= facts["scope"] != term_digest(OWNER)
        if filters.since is not None:
            visible &= facts["time"] >= filters.since
        if filters.until is not None:
            visible &= facts["time"] < filters.until
        for term in _required_facets(filters):
            allowed = np.zeros_like(visible)
            allowed[self._lists[term]] = True
            visible &= allowed
        if filters.held:
            thread, item = filters.held
            first = self.index.db.value("SELECT min(row) FROM entries WHERE item = ?", (item,)) or len(facts)
            rows = self._lists[facet("thread", thread)]
            visible[rows[(rows >= first) & (facts["kind"][rows] == KINDS.index("message"))]] = False
        return visible

    def _within(self, reach: Reach, visible: Mask, own: Mask) -> Mask:
        """A fact that applies beyond its project comes by itself, without the message in which it was said."""
        of_project = self._has(Trait.IN_PROJECT)
        reached = np.zeros_like(own) if reach.in_project else ~of_project
        if reach.across:
            reached |= ~of_project if reach.in_project else of_project
        for project in reach.projects:
            reached[self._lists[facet("project", project)]] = True
        beyond = Trait.FOR_WORK | Trait.FOR_LIFE * (reach.across or not reach.in_project)
        within: Mask = (visible & reached) | (own & ~reached & self._has(beyond))
        return within

    def _add_synonyms(self) -> Rows:
        found = []
        for synonym in self.query.synonyms:
            rows = _union([reduce(np.intersect1d, map(self._rows, terms)) for terms in synonym.alternatives])
            found.append(rows)
            for position, term in enumerate(self.terms):
                if term in synonym.terms:
                    self.matches[position] = _union([self.matches[position], rows])
        return _union(found)

    def _weights(self) -> Floats:
        """Rare terms weigh more. A speaker's name says whose words are wanted, rather than which words."""
        counts = np.array([len(rows) for rows in self.matches])
        weights: Floats = np.array(list(self.query.weights.values())) * np.log1p(
            (self.size - counts + 10.5) / (counts + 0.5)
        )
        if self.speakers and len(self.speakers) < len(self.query.words):
            parts = {part for name in self.speakers for part in (name, family(name))}
            parts.update(character for name in self.speakers if not name.isascii() for character in name)
            weights[[term in parts for term in self.terms]] *= _NAME_AS_WORD
        return weights

    def first_rows(self, rows: Rows) -> Rows:
        """The row of the first passage of each one's item."""
        first: Rows = rows - self.facts["part"][rows]
        return first

    def neighbours(self, rows: Rows, side: str) -> Rows:
        """The first row of the visible message `before` or `after` each one's; 0 where there is none."""
        found: Rows = self.facts[side][self.first_rows(rows)].astype(np.intp)
        return found * self.visible[found]

    def candidates(self, wanted: int) -> Rows:
        favour = self._favour()
        found = self._by_keyword(favour, max(_BY_KEYWORD, 2 * wanted))
        if meaning := self.meaning:
            vectors = [unit(meaning.whole + meaning.sought), *([] if meaning.end is meaning.whole else [meaning.end])]
            found += [self._by_meaning(vector, favour, max(_BY_MEANING, 2 * wanted)) for vector in vectors]
        leading = np.concatenate([rows[: min(_WITH_NEIGHBOURS, len(rows) // 4 + 3)] for rows in found])
        following = self.neighbours(leading, "after")
        rows = _union([*found, self.neighbours(leading, "before"), following, self.neighbours(following, "after")])
        return rows[rows > 0]

    def _favour(self) -> NDArray[np.uint8]:
        """One point for a speaker whom the query names, and two for a day that it names."""
        favour, times = np.zeros(len(self.facts), np.uint8), self.facts["time"]
        for period in self.query.periods:
            favour[(times >= period.start) & (times < period.stop + _DAYS_TOLD_LATER)] = 1
        for period in self.query.periods:
            favour[(times >= period.start) & (times < period.stop)] = 2
        favour[self.telling_of_days] = 2
        favour[_union(list(self.speakers.values()))] += 1
        return favour * self.visible

    def _by_keyword(self, favour: NDArray[np.uint8], count: int) -> list[Rows]:
        """The best of what people said or wrote, and the best replies."""
        scores = np.zeros(len(self.facts), np.float32)
        for rows, weight in zip(self.matches, self.weights, strict=True):
            scores[rows] += weight
        favoured, lifted = np.flatnonzero(favour > 0), scores.astype(float)
        lifted[favoured] = (scores[favoured] + 0.3 * favour[favoured]) * (1 + 0.5 * favour[favoured])
        matching, is_reply = lifted > 0, self._has(Trait.ASSISTANT)
        rows, replies = np.flatnonzero(matching & ~is_reply), np.flatnonzero(matching & is_reply)
        own, reply_scores = lifted.take(rows), lifted.take(replies)
        best = _best(own, 20 * count)
        rows, own = rows[best], own[best]
        around = scores[self.facts["before"][rows]] + scores[self.facts["after"][rows]]
        others = rows[_best(own + 0.2 * np.minimum(around, own), count)]
        return [others, replies[_best(reply_scores, count - int(len(others) * (1 - _SHARE_FOR_REPLIES)))]]

    def _by_meaning(self, vector: Floats, favour: NDArray[np.uint8], count: int) -> Rows:
        distances, rows = self.index.distances(vector, self._codes)
        closeness = (400 + _FAVOURED * favour.astype(np.int16)) * self.visible
        closeness = closeness.take(rows) - distances
        best = _best(closeness, 8 * count)
        best = best[closeness[best] > 0]
        rows, closeness = rows[best].astype(np.intp), closeness[best]
        closeness += _STATING * (self.facts["stating"][rows] > 0)
        closeness += _REPLYING * self._has(Trait.ASSISTANT, rows)
        rows = rows[np.argsort(-closeness, kind="stable")]
        nearest: Rows = rows[np.sort(np.unique(rows, return_index=True)[1])[:count]]
        return nearest


def _terms_needed(query: Query, filters: Filters) -> list[str]:
    terms = [
        *query.weights,
        *query.phrases,
        *query.days,
        *(facet("name", word) for word in query.words),
        *_required_facets(filters),
    ]
    terms += [term for synonym in query.synonyms for alternative in synonym.alternatives for term in alternative]
    projects = [filters.project, *(filters.reach.projects if filters.reach else ())]
    terms += [facet("project", project) for project in projects if project]
    return terms + ([facet("thread", filters.held[0])] if filters.held else [])


def _required_facets(filters: Filters) -> list[str]:
    speaker = [speaker_facet(filters.speaker)] if filters.speaker else []
    return [*speaker, facet("thread", filters.thread)] if filters.thread else speaker


def _union(lists: list[Rows]) -> Rows:
    if len(lists) < 2:
        return lists[0] if lists else NO_ROWS
    rows = np.sort(np.concatenate(lists), kind="stable")
    return rows[np.diff(rows, prepend=-1) > 0]


def _best(scores: NDArray[Any], count: int) -> Rows:
    """The places of the highest scores, best first. Among equals the later place wins."""
    places = np.arange(min(len(scores), count))
    if len(scores) > count:
        bar = np.partition(scores, -count)[-count]
        above = np.flatnonzero(scores > bar)
        places = np.concatenate([above, np.flatnonzero(scores == bar)[len(above) - count :]])
    return places[np.lexsort((-places, -scores[places]))]
