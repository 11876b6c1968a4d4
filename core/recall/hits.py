"""Turn ranked rows into results. The store has the last word on what exists, what holds and who may see it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct

from core.facts.finding import amended_by, successors
from core.facts.marks import Annotation, Excerpt, Why, annotate, why_marked
from core.facts.records import Fact, facts_with_ids, get_fact
from core.facts.spans import said_in
from core.journal.cuts import cut_out, showing_cuts
from core.journal.gaps import passage_key
from core.journal.messages import Message, messages_with_ids
from core.library import Library
from core.recall.candidates import Field
from core.recall.entries import is_searched, kind_of
from core.recall.features import among
from core.recall.index import Place
from core.recall.postings import Rows
from core.recall.query import Query
from core.recall.ranking import Ranked, rank
from core.recall.showing import choose
from core.recall.sources import StoredPassage, stored_passages
from core.recall.splitting import split
from core.scopes import View
from core.text import words
from core.text.dates.stamps import without_stamp
from core.text.restating import overlap
from core.text.sentences import Span, sentence_spans

# The same words on another day are another memory, but a much repeated line must not fill the results.
_MOST_COPIES = 3
_LIKELY_ANSWER, _MOST_AMENDED = 0.4, 1
_CROWD, _WIDER_LOOKS = 60, (300, 2000)
_WEIGHTIEST_FIRST: tuple[Why, ...] = ("deleted", "corrected", "withdrawn", "outdated")

_STOP_TERMS = {word: words.stem(word) for word in words.STOP_WORDS}


class Hit(Struct, kw_only=True):
    """`message` and `fragment` are the ids of the two sides of one memory.

    `mark` says why some of its words no longer hold. `holding` is then the rest of its text, and `history` the rest
    with what was only outdated. `relevance` is the chance that it answers the query; `score` only orders one search.
    `voice` is `handed` or `played` where the words are not the speaker's own, and `applies` is that of its facts.
    `label` follows the speaker in a line of context, such as a project's name or "plan, Fri 9 Jan".
    `standing` is the text of the wishes and deep facts that it states. A `bare` hit's line is its text alone.
    """

    id: str
    kind: str
    text: str
    time: float | None
    scope: str
    message_id: str | None = None
    thread: str | None = None
    speaker: str | None = None
    role: str | None = None
    project: str | None = None
    message: str | None = None
    fragment: str | None = None
    path: str | None = None
    line: int | None = None
    heading: str | None = None
    voice: str | None = None
    applies: str | None = None
    standing: str = ""
    label: str | None = None
    bare: bool = False
    mark: Why | None = None
    holding: str = ""
    history: str = ""
    score: float = 0.0
    relevance: float = 0.0
    why: tuple[str, ...] = ()
    matched: tuple[str, ...] = ()

    @property
    def is_linked(self) -> bool:
        """Whether it comes only for the sake of the hit beside it."""
        return self.why in (("replaces",), ("amended",))

    @property
    def wording(self) -> str:
        """The text less its date and case, which differ between a note and an archive."""
        return (self.text if self.message else without_stamp(self.text)).casefold().strip(" .。!！")


def describe_hit(library: Library, hit: Hit) -> dict[str, Any]:
    described = {
        name: value
        for name, value in msgspec.structs.asdict(hit).items()
        if name not in ("holding", "history", "bare", "standing")
    }
    return described | {"time": hit.time and library.clock.iso(hit.time), "outdated": hit.mark is not None}


def find_hits(library: Library, field: Field, limit: int) -> list[Hit]:
    """The best memories. Where copies, or the passages of one long text, took most candidates' places, look further."""
    for wanted in (limit, *(more for more in _WIDER_LOOKS if more > limit)):
        rows = field.candidates(wanted)
        found = _resolved(library, field, rank(field, rows), limit + 2)
        hits = list(_with_links(found, limit) if field.filters.reach else islice(_distinct(found, field), limit))
        if len(hits) == limit or field.filters.least or not _is_crowded(field, rows, wanted):
            break
    return hits


def _is_crowded(field: Field, rows: Rows, wanted: int) -> bool:
    """Whether there are more rows with the query's words than there was room for."""
    return any(len(each) >= max(2 * wanted, _CROWD) and not among(each, rows).all() for each in field.matches)


def _resolved(library: Library, field: Field, ranked: Iterator[Ranked], size: int) -> Iterator[Hit]:
    while batch := list(islice(ranked, size)):
        yield from _Batch(library, field, batch).hits()
        size *= 2


def _with_links(hits: Iterable[Hit], limit: int) -> Iterator[Hit]:
    """For context, which weighs each hit with its linked statements: those are neither counted nor merged here."""
    seen, links = set[object](), list[Hit]()
    for hit in hits:
        if hit.is_linked:
            links.append(hit)
            continue
        yield from (each for each in links if "amended" in each.why)
        if len(seen) == 2 * limit:
            return
        memory, wording = (hit.message or hit.id, hit.mark is None), (hit.scope, hit.speaker, hit.wording)
        if seen.isdisjoint((memory, wording)):
            seen.update((memory, wording))
            yield from (*(each for each in links if "replaces" in each.why), hit)
        links = []
    yield from links


def _distinct(hits: Iterable[Hit], field: Field) -> Iterator[Hit]:
    """A message and its facts are one memory, and so is a line in several files; unless only facts are wanted.

    A message whose words no longer hold is another memory than the fact that has taken their place.
    """
    merged = field.filters.kinds != ("fragment",)
    seen, copies = set[tuple[str, bool]](), Counter[tuple[str, str]]()
    for hit in hits:
        memory, wording = ((hit.message if merged else None) or hit.id, hit.mark is None), (hit.scope, hit.wording)
        if memory not in seen and (not merged or copies[wording] < (_MOST_COPIES if hit.message else 1)):
            copies[wording] += 1
            yield hit
        seen.add(memory)


class _Batch:
    def __init__(self, library: Library, field: Field, ranked: Sequence[Ranked]) -> None:
        self._library, self._field, self._view, self._ranked = library, field, field.view, ranked
        self._places = field.index.locate([each.row for each in ranked])
        ids = [place.item for place in self._places.values()]
        self._passages = stored_passages(field.index, ids)
        self._facts = {fact.id: fact for fact in facts_with_ids(library, [id for id in ids if id.startswith("frag_")])}
        self._messages = messages_with_ids(library, ids + [each.message or "" for each in self._facts.values()])
        excerpts = {row: found for row, place in self._places.items() if (found := self._excerpt(place))}
        self._annotations = dict(zip(excerpts, annotate(library, list(excerpts.values())), strict=True))
        self._said = defaultdict[str, list[Span]](list)
        for span in said_in(library, self._messages):
            self._said[span.source].append(span.extent)

    def hits(self) -> Iterator[Hit]:
        """In order. Linked statements come together, the newest first."""
        for ranked in self._ranked:
            if ranked.row in self._places and (found := self._hit(ranked, self._places[ranked.row])):
                hit, stated, replaced = found
                hit.score, hit.relevance, hit.why = ranked.score, ranked.relevance, ranked.why
                # A link is a doubt, and must not push better results out. But no agent gets only the older statement.
                is_answer = ranked.relevance >= _LIKELY_ANSWER
                amending = [each.amended_by for each in stated if is_answer or self._field.filters.reach]
                later = [*replaced, *filter(None, (get_fact(self._library, id) for id in amending))]
                yield from self._beside(hit, map(self._current, later), "replaces")
                yield hit
                earlier = amended_by(self._library, [fact.id for fact in stated]) if is_answer and stated else []
                yield from self._beside(hit, earlier[:_MOST_AMENDED], "amended")

    def _excerpt(self, place: Place) -> Excerpt | None:
        item, start, stop, _ = place
        if (stored := self._passages.get(item)) and self._view.lists(stored.scope):
            text, time = stored.passage.text, stored.passage.time or 0
            return Excerpt(passage_key(stored.scope, text), stored.scope, time, "note", text, start, stop)
        if (message := self._messages.get(item)) and self._view.lists(message.scope):
            return Excerpt.of(message, (start, stop))
        return None

    def _hit(self, ranked: Ranked, place: Place) -> tuple[Hit, list[Fact], list[Fact]] | None:
        """The hit, the facts that it states, and those whose earlier words it has."""
        if (fact := self._facts.get(place.item)) and self._shows(fact):
            return self._of_fact(fact, place.start, place.stop), [fact] * fact.holds, [fact] * (not fact.holds)
        if (annotation := self._annotations.get(ranked.row)) is None:
            return None
        if stored := self._passages.get(place.item):
            hit, text, extents = _of_passage(stored), stored.passage.text, [(place.start, place.stop)]
        else:
            hit, text = _of_message(self._messages[place.item]), self._messages[place.item].text
            extents, hit.voice = choose(self._field, text, place, ranked.closeness, annotation)
            if not all(_touches(said, extents) for said in self._said[hit.id]):
                hit.id += "".join(f".{start}-{stop}" for start, stop in extents)
        annotation = Annotation(
            [each for each in annotation.facts if _touches(each[0], extents)],
            [mark for mark in annotation.marks if _touches(mark.extent, extents)],
            annotation.foreign,
        )
        _show(hit, text, extents, annotation)
        stated, marked = [fact for _, fact in annotation.facts], [mark.fact for mark in annotation.marks if mark.fact]
        hit.fragment = next((fact.id for fact in (*stated, *marked) if self._shows(fact) and not fact.is_entry), None)
        hit.applies = stated[0].applies if len({fact.applies for fact in stated}) == 1 else None
        hit.standing = _standing(stated)
        return hit, stated, marked

    def _shows(self, fact: Fact) -> bool:
        return is_searched(fact) and self._view.lists(fact.scope, fact.shared)

    def _of_fact(self, fact: Fact, start: int, stop: int) -> Hit:
        return _of_fact(self._view, fact, fact.content[start:stop].strip(), self._messages.get(fact.message or ""))

    def _current(self, fact: Fact) -> Fact:
        return [fact, *successors(self._library, fact)][-1]

    def _beside(self, hit: Hit, facts: Iterable[Fact], why: str) -> Iterator[Hit]:
        for fact in facts:
            if fact.holds and is_searched(fact, archived_too=True) and self._view.lists(fact.scope, fact.shared):
                self._messages |= messages_with_ids(self._library, [fact.message or ""])
                linked = self._of_fact(fact, *split(fact.content)[0][:2])
                linked.score, linked.relevance, linked.why = hit.score, hit.relevance, (why,)
                yield linked


def hits_of_facts(library: Library, view: View, facts: Sequence[Fact]) -> list[Hit]:
    """Each fact as a search would return it. The caller has checked that the view may see them."""
    sources = messages_with_ids(library, [fact.message or "" for fact in facts])
    return [_of_fact(view, fact, fact.content, sources.get(fact.message or "")) for fact in facts]


def _of_fact(view: View, fact: Fact, text: str, source: Message | None) -> Hit:
    hit = Hit(id=fact.id, kind=kind_of(fact), text=text, time=fact.time, scope=fact.scope)
    hit.speaker, hit.role, hit.fragment = fact.speaker, None if fact.is_entry else fact.role, fact.id
    hit.mark, hit.standing = why_marked(fact, fact.wording), _standing([fact] * (text == fact.content))
    hit.history = text if hit.mark == "outdated" else ""
    # A shared fact does not bring along where it was said.
    if view.lists(fact.scope):
        hit.project, hit.applies = fact.project, fact.applies
        if source:
            hit.message, hit.message_id, hit.thread = source.id, source.message_id, source.thread
    return hit


def _standing(facts: Iterable[Fact]) -> str:
    kept = (fact for fact in facts if fact.role == "user" and (fact.layer == "deep" or fact.category == "preference"))
    return " … ".join(dict.fromkeys(fact.content for fact in kept if fact.holds))


def _of_message(message: Message) -> Hit:
    hit = Hit(id=message.id, kind="message", text="", time=message.time, scope=message.scope)
    hit.speaker, hit.role, hit.project = message.speaker, message.role, message.project
    hit.message, hit.message_id, hit.thread = message.id, message.message_id, message.thread
    return hit


def _of_passage(stored: StoredPassage) -> Hit:
    passage = stored.passage
    hit = Hit(id=passage.id, kind=stored.kind, text="", time=passage.time, scope=stored.scope)
    hit.path, hit.line, hit.heading, hit.speaker = stored.path, passage.line, passage.heading or None, passage.speaker
    return hit


def _touches(span: Span, extents: list[Span]) -> bool:
    return any(overlap(span, each) for each in extents)


def _show(hit: Hit, text: str, extents: list[Span], annotation: Annotation) -> None:
    """Set the hit's text and, if some of that is marked, what is left of it."""

    def without(*whys: Why) -> str:
        """What is left of a sentence is no statement, unless it is a fact of its own."""
        rest = cut_out(text, [mark.extent for mark in annotation.marks if mark.why in whys])
        sentences = [(at + start, at + stop) for at, end in extents for start, stop in sentence_spans(text[at:end])]
        kept = {(start, stop) for start, stop in sentences if rest[start:stop] == text[start:stop]}
        kept |= {extent for extent, _ in annotation.facts}
        parts, position = [], 0
        for start, stop in sorted(kept, key=lambda span: (span[0], -span[1])):
            parts.append(rest[max(start, position) : stop])
            position = max(position, stop)
        return " ".join(" ".join(parts).split())

    hit.text = " … ".join(showing_cuts(text[start:stop]).strip() for start, stop in extents)
    if annotation.marks:
        hit.mark = min((mark.why for mark in annotation.marks), key=_WEIGHTIEST_FIRST.index)
        hit.holding, hit.history = without(*_WEIGHTIEST_FIRST), without(*_WEIGHTIEST_FIRST[:-1])


def mark_matches(hits: Iterable[Hit], query: Query) -> None:
    """Note the words of each hit, as it spells them, that the query or its synonyms have."""
    wanted = {*query.words, *(term for each in query.synonyms for terms in each.alternatives for term in terms)}
    wanted -= {term for word, term in _STOP_TERMS.items() if term in wanted and word not in query.words}
    for hit in hits:
        hit.matched = tuple(dict.fromkeys(words.spellings(hit.text, wanted)))
