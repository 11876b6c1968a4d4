"""Bring the index up to date with the journal and the facts, and encode it, a batch at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from core.changes import Change, changes_after, last_change
from core.facts.records import PLACED, facts_with_ids
from core.facts.spans import FactSpan, spans_in, spans_of
from core.journal.finding import last_seq, messages_from
from core.journal.messages import messages_with_ids
from core.library import Library
from core.recall.entries import Entry, fact_entries, is_searched, message_entries, verdicts_on
from core.recall.index import Index
from core.recall.meaning import sentence_vector
from core.recall.paged import DamagedIndexError
from core.recall.sources import texts_of

if TYPE_CHECKING:
    from core.models.encoder import Encoder

MapTexts = Callable[[Callable[[str], Any], Iterable[str]], Iterable[Any]]

_BATCH_ITEMS, _BATCH_CHARACTERS = 500, 200_000


def newest(library: Library) -> dict[str, int]:
    """The marks of an index that is up to date."""
    return {"messages": last_seq(library), "changes": last_change(library)}


def has_reached(index: Index, goal: dict[str, int]) -> bool:
    marks = index.marks()
    return all(marks[name] >= seq for name, seq in goal.items())


def backlog(library: Library, index: Index) -> int:
    """About how many messages and changes the index has yet to take in."""
    marks = index.marks()
    behind = [seq - marks[name] for name, seq in newest(library).items()]
    if min(behind) < 0:
        raise DamagedIndexError("the store was put back to an earlier state")
    return sum(behind)


def follow_store(library: Library, index: Index) -> None:
    """Take in one batch. Changes wait for the messages, which fragments refer to."""
    with index.db.write():
        marks = index.marks()
        newest_message, newest_change = newest(library).values()
        if marks["messages"] < newest_message:
            messages = messages_from(library, marks["messages"], newest_message, _BATCH_ITEMS, _BATCH_CHARACTERS)
            index.add([entry for message in messages for entry in message_entries(library.clock, message)])
            _copy_verdicts(library, index, [message.id for message in messages])
            marks["messages"] = messages[-1].seq if messages else newest_message
            index.mark("messages", marks["messages"])
        if marks["messages"] == newest_message and marks["changes"] < newest_change:
            changes = changes_after(library, marks["changes"], _BATCH_ITEMS)
            changes = [change for change in changes if change.seq <= newest_change]
            items = _to_index_anew(library, changes)
            index.remove(items)
            index.add(list(_entries_now(library, items, newest_message)))
            changed = [change.item for change in changes if change.why != PLACED]
            _copy_verdicts(library, index, {*changed, *(span.source for span in spans_of(library, changed))})
            index.mark("changes", changes[-1].seq if changes else newest_change)


def _copy_verdicts(library: Library, index: Index, items: Iterable[str]) -> None:
    """Note, for the messages among these items, which sentences state a fact and which are not the speaker's own."""
    spans = defaultdict[str, list[FactSpan]](list)
    for span in spans_in(library, [item for item in items if item.startswith("msg_")]):
        spans[span.source].append(span)
    facts = {fact.id: fact for fact in facts_with_ids(library, (x.fact for each in spans.values() for x in each))}
    places = index.locate(index.rows_of(spans))
    index.set_verdicts({row: verdicts_on(each.sentences, spans[each.item], facts) for row, each in places.items()})


def _to_index_anew(library: Library, changes: Sequence[Change]) -> list[str]:
    """A fact's rows depend on its message too. Where it is shown matters only for an entry of hot memory."""
    items = [change.item for change in changes if change.why not in (PLACED, "linked") and not _is_reading(change)]
    placed = facts_with_ids(library, [change.item for change in changes if change.why == PLACED])
    said = spans_in(library, [change.item for change in changes if change.why == "cut"])
    return list(dict.fromkeys([*items, *(fact.id for fact in placed if fact.is_entry), *(span.fact for span in said)]))


def _is_reading(change: Change) -> bool:
    return change.why == "judged" and change.item.startswith("msg_")


def _entries_now(library: Library, items: Sequence[str], newest_message: int) -> Iterator[Entry]:
    for message in messages_with_ids(library, items).values():
        if message.seq <= newest_message:
            yield from message_entries(library.clock, message)
    facts = [each for each in facts_with_ids(library, items) if is_searched(each)]
    sources = messages_with_ids(library, [fact.message for fact in facts if fact.message])
    for fact in facts:
        yield from fact_entries(library.clock, fact, sources.get(fact.message or ""))


def next_vectors(
    library: Library, index: Index, encoder: "Encoder", map_texts: MapTexts, most: int
) -> tuple[dict[int, Any], int]:
    """Vectors for the next rows that lack them, and the row that follows those."""
    marks = index.marks()
    upto = min(marks["rows"], marks["encoded"] + most)
    places = {row: each for row, each in index.locate([*range(marks["encoded"], upto)]).items() if each.sentences}
    texts = texts_of(library, index, [place.item for place in places.values()])
    wanted = {
        row: [texts[x.item][slice(*span)] for span in x.sentences] for row, x in places.items() if x.item in texts
    }
    distinct = list(dict.fromkeys(sentence for sentences in wanted.values() for sentence in sentences))
    vectors = dict(zip(distinct, map_texts(partial(sentence_vector, encoder), distinct), strict=True))
    return {row: np.array([vectors[each] for each in sentences]) for row, sentences in wanted.items()}, upto
