"""Turn ranked rows into results. The store has the last word on what exists and who may see it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct

from core.distil.updates import may_update
from core.fragments.records import Fragment, fragments_with_ids, get_fragment
from core.journal.messages import Message
from core.library import Library
from core.recall.candidates import Field
from core.recall.entries import is_echo, spans, stems_from
from core.recall.following import SEARCHED_STATES
from core.recall.query import Query
from core.recall.ranking import Ranked, rank
from core.recall.sources import StoredPassage, fragments_by_message, messages_with_ids, stored_passages
from core.text import words

_LONGEST_SUCCESSION = 100
# The same words on another day are another memory, but a much repeated line must not fill the results.
_MOST_COPIES = 3
_RIVALS_FOR_FIRST = 3
_CROWD, _WIDER_LOOKS = 60, (300, 2000)


class Hit(Struct, kw_only=True):
    """`message` and `fragment` are the ids of the two sides of one memory.

    `relevance` is the chance that it answers the query, while `score` only orders one search's hits.
    """

    id: str
    kind: str
    text: str
    time: float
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
    outdated: bool = False
    score: float = 0.0
    relevance: float = 0.0
    why: tuple[str, ...] = ()
    matched: tuple[str, ...] = ()

    @property
    def wording(self) -> str:
        return self.text.casefold().strip(" .。!！")


def describe_hit(library: Library, hit: Hit) -> dict[str, Any]:
    return msgspec.structs.asdict(hit) | {"time": library.clock.iso(hit.time)}


def find_hits(library: Library, field: Field, limit: int) -> list[Hit]:
    """The best memories. Where copies, or the passages of one long text, took most candidates' places, look further."""
    shown, limit = limit, max(limit, _RIVALS_FOR_FIRST)
    for wanted in (limit, *(more for more in _WIDER_LOOKS if more > limit)):
        ranked = rank(field, wanted)
        hits = list(islice(_distinct(_resolved(library, field, ranked, limit + 2), field), limit))
        if len(hits) == limit or len(ranked) < max(2 * wanted, _CROWD):
            break
    return _update_first(hits, field.query)[:shown]


def _update_first(hits: list[Hit], query: Query) -> list[Hit]:
    """A question matches a fact's first wording better than its speaker's later "it moved to Friday"."""
    for later in hits[1:_RIVALS_FOR_FIRST] if query.is_question and not query.periods else ():
        best = hits[0]
        same_voice = best.role == later.role == "user" and (best.scope, best.speaker) == (later.scope, later.speaker)
        current = later.time > best.time and not later.outdated and best.project == later.project
        if same_voice and current and may_update(best.text, later.text, query.text, bool(query.wants - {"name"})):
            later.score = best.score
            return [later, *(hit for hit in hits if hit is not later)]
    return hits


def _resolved(library: Library, field: Field, ranked: list[Ranked], size: int) -> Iterator[Hit]:
    while ranked:
        yield from _Batch(library, field, ranked[:size]).hits()
        ranked, size = ranked[size:], size * 2


def _distinct(hits: Iterable[Hit], field: Field) -> Iterator[Hit]:
    """A message and its fragments are one memory, and so is a line in several files; unless fragments are wanted."""
    merged = field.filters.kinds != ("fragment",)
    seen, copies = set[str](), Counter[tuple[str, str]]()
    for hit in hits:
        memory, wording = (hit.message if merged else None) or hit.id, (hit.scope, hit.wording)
        if memory not in seen and (not merged or copies[wording] < (_MOST_COPIES if hit.message else 1)):
            copies[wording] += 1
            yield hit
        seen.add(memory)


class _Batch:
    def __init__(self, library: Library, field: Field, ranked: Sequence[Ranked]) -> None:
        self._library, self._view, self._ranked = library, field.view, ranked
        index, self._asked = field.index, set(field.terms)
        self._places = index.locate([each.row for each in ranked])
        ids = [item for item, _, _ in self._places.values()]
        self._passages = stored_passages(index, ids)
        self._fragments = {fragment.id: fragment for fragment in fragments_with_ids(library, ids)}
        self._messages = messages_with_ids(library, ids + [each.message or "" for each in self._fragments.values()])
        self._distilled = fragments_by_message(library, ids)

    def hits(self) -> Iterator[Hit]:
        """In order, with a current fact ahead of the one that it replaced."""
        for ranked in self._ranked:
            if ranked.row in self._places and (found := self._hit(*self._places[ranked.row])):
                hit, replaced = found
                hit.score, hit.relevance, hit.why = ranked.score, ranked.relevance, ranked.why
                for current in filter(None, map(self._successor, replaced)):
                    yield msgspec.structs.replace(current, score=hit.score, relevance=hit.relevance, why=("replaces",))
                yield hit

    def _hit(self, item: str, start: int, stop: int) -> tuple[Hit, list[Fragment]] | None:
        """The hit, and the outdated fragments in it."""
        if (stored := self._passages.get(item)) and self._view.lists(stored.scope):
            return _of_passage(stored, start, stop), []
        if (fragment := self._fragments.get(item)) and self._shows(fragment):
            return self._of_fragment(fragment, start, stop), [fragment] * (fragment.state == "outdated")
        if (message := self._messages.get(item)) and self._view.lists(message.scope):
            return self._of_message(message, start, stop)
        return None

    def _shows(self, fragment: Fragment) -> bool:
        return fragment.state in SEARCHED_STATES and self._view.lists(fragment.scope, fragment.shared)

    def _of_message(self, message: Message, start: int, stop: int) -> tuple[Hit, list[Fragment]]:
        text, distilled = message.text[start:stop], self._distilled[message.id]
        if text != message.text:
            distilled = [each for each in distilled if stems_from(each, text)]
        shown = [each for each in distilled if self._shows(each)]
        outdated = [each for each in shown if each.state == "outdated"]
        if any(each.revision > 1 and each.state == "active" and not is_echo(each, message) for each in shown):
            # The message's wording has been corrected, so its best fragment speaks for it.
            best = max(shown, key=lambda each: len(self._asked.intersection(words.terms(each.content))))
            return self._of_fragment(best, *spans(best.content)[0]), [best] * (best.state == "outdated")
        hit = Hit(id=message.id, kind="message", text=text.strip(), time=message.time, scope=message.scope)
        hit.speaker, hit.role, hit.project = message.speaker, message.role, message.project
        hit.message, hit.message_id, hit.thread = message.id, message.message_id, message.thread
        hit.fragment, hit.outdated = shown[0].id if shown else None, bool(outdated)
        return hit, outdated

    def _of_fragment(self, fragment: Fragment, start: int, stop: int) -> Hit:
        text = fragment.content[start:stop].strip()
        hit = Hit(id=fragment.id, kind="fragment", text=text, time=fragment.time, scope=fragment.scope)
        hit.speaker, hit.role = fragment.speaker, fragment.role
        hit.fragment, hit.outdated = fragment.id, fragment.state == "outdated"
        # A shared fragment does not bring along where it was said.
        if self._view.lists(fragment.scope):
            hit.project = fragment.project
            if source := self._messages.get(fragment.message or ""):
                hit.message, hit.message_id, hit.thread = source.id, source.message_id, source.thread
        return hit

    def _successor(self, outdated: Fragment) -> Hit | None:
        current: Fragment | None = outdated
        for _ in range(_LONGEST_SUCCESSION):
            if current and current.state == "outdated":
                current = get_fragment(self._library, current.superseded_by or "")
        if current is None or current.state != "active" or not self._shows(current):
            return None
        self._messages |= messages_with_ids(self._library, [current.message or ""])
        return self._of_fragment(current, *spans(current.content)[0])


def _of_passage(stored: StoredPassage, start: int, stop: int) -> Hit:
    passage = stored.passage
    hit = Hit(
        id=passage.id, kind=stored.kind, text=passage.text[start:stop].strip(), time=passage.time, scope=stored.scope
    )
    hit.path, hit.line, hit.heading, hit.speaker = stored.path, passage.line, passage.heading or None, passage.speaker
    return hit


def mark_matches(hits: Iterable[Hit], query: Query) -> None:
    """Note the words of each hit, as it spells them, that the query or its synonyms have."""
    wanted = {*query.words, *(term for each in query.synonyms for terms in each.alternatives for term in terms)}
    wanted -= {words.stem(word) for word in words.STOP_WORDS if word not in query.words}
    for hit in hits:
        hit.matched = tuple(dict.fromkeys(words.spellings(hit.text, wanted)))
