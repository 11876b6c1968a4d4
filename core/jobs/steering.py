"""What the user asks for from inside a conversation: "don't remember this", and "forget what I said about…".

Facts go to the trash, and the words stay in the journal, marked. Nothing said in a conversation erases for good.
"""

import re
from collections.abc import Iterable, Iterator

from core.events import add_event
from core.facts import editing
from core.facts.finding import facts_holding_words
from core.facts.records import Fact, facts_with_ids
from core.facts.revisions import revise
from core.facts.spans import NO_FACT, FactSpan, add_spans, said_in, spans_in, where_said
from core.journal.finding import messages_holding, replies_to
from core.journal.messages import Message, messages_before
from core.library import Library
from core.models.model import Model
from core.models.statements import Reading
from core.scopes import OWNER
from core.text import words
from core.text.private import PRIVATE
from core.text.restating import overlap, telling_terms, terms_in
from core.text.sentences import sentence_spans

_LOOKED_BACK = 6
# A fact is on a subject if it has this share of its terms or, where none has, comes this close in meaning.
_ON_THE_SUBJECT, _CLOSE = 0.6, 0.72
# With this left on, "my brother" comes close to anything that starts with "my".
_DETERMINER = re.compile(r"(?i)^(?:my |our |the |我们?的?)")

# The facts that went to the trash, and the other words that were marked.
_Hidden = tuple[list[Fact], list[FactSpan]]


def obey(library: Library, message: Message, reading: Reading) -> None:
    """Carry out what a message asks. Call this inside a transaction."""
    if reading.off_record or reading.forget:
        hidden = [_keep_off_record(library, _previous(library, message))] if reading.off_record == "previous" else []
        hidden += [_forget_subject(library, message, subject) for subject in reading.forget]
        trashed = [fact.id for facts, _ in hidden for fact in facts]
        wanted = [each[:2] for each in reading.statements]
        extents = [span for span in sentence_spans(message.text) if not any(overlap(span, each) for each in wanted)]
        add_spans(library, [FactSpan(message.id, *extent, NO_FACT, "unwanted") for extent in extents])
        if trashed or reading.forget:
            marked = [span[:3] for _, spans in hidden for span in spans]
            add_event(library, "asked_to_forget", message.scope, message=message.id, trashed=trashed, marked=marked)
    if reading.off_record or reading.forget or PRIVATE in message.text:
        cover_replies(library, message)


def cover_replies(library: Library, message: Message) -> None:
    """A reply to what is off the record may repeat it, and so is off the record too."""
    if PRIVATE in message.text or any(span.kind == "unwanted" for span in spans_in(library, [message.id])):
        _mark_whole(library, replies_to(library, message))


def _previous(library: Library, message: Message) -> list[Message]:
    earlier = reversed(messages_before(library, message, _LOOKED_BACK))
    return [each for each in earlier if (each.role, each.speaker) == (message.role, message.speaker)][:1]


def _keep_off_record(library: Library, messages: list[Message]) -> _Hidden:
    """Trash the facts that only these messages said, as if they had not been said."""
    ids = {message.id for message in messages}
    said = {span.fact for span in said_in(library, ids)}
    elsewhere = {span.fact for span in where_said(library, said) if span.source not in ids}
    facts = [
        each for each in facts_with_ids(library, sorted(said - elsewhere)) if each.origin == "talk" and not each.deleted
    ]
    for fact in facts:
        editing.trash(library, fact)
    replies = [reply for message in messages for reply in replies_to(library, message)]
    return facts, _mark_whole(library, [*messages, *replies])


def _forget_subject(library: Library, request: Message, subject: str) -> _Hidden:
    """Trash the speaker's facts on a subject, earlier values too, and mark their other words on it."""
    parts, terms = words.searchable_parts(subject), telling_terms(subject)

    def is_theirs(said: Fact | Message) -> bool:
        return said.time <= request.time and (request.scope == OWNER or said.speaker == request.speaker)

    def is_on_subject(text: str) -> bool:
        return bool(terms) and len(terms & terms_in(text)) >= _ON_THE_SUBJECT * len(terms)

    facts = [each for each in facts_holding_words(library, request.scope, parts) if is_on_subject(each.content)]
    facts = list(filter(is_theirs, facts)) or list(filter(is_theirs, _nearest(library, request, subject)))
    for fact in facts:
        revise(library, fact, "trashed", deleted=True)
    marked = []
    for message in filter(is_theirs, messages_holding(library, request.scope, parts, len(parts))):
        with_facts = [span.extent for span in spans_in(library, [message.id]) if span.fact]
        about = (span for span in sentence_spans(message.text) if is_on_subject(message.text[slice(*span)]))
        loose = [span for span in about if message.seq < request.seq and not any(overlap(span, x) for x in with_facts)]
        marked += [FactSpan(message.id, *span, NO_FACT, "unwanted") for span in loose]
    add_spans(library, marked)
    return facts, marked


def _nearest(library: Library, request: Message, subject: str) -> Iterator[Fact]:
    from core.facts.neighbours import Neighbours

    if encoder := library.part(Model).encoder:
        neighbours = library.part(Neighbours)
        neighbours.encode_waiting(encoder)
        scored = neighbours.near(encoder, f"{request.scope} user", _DETERMINER.sub("", subject))
        yield from (fact for score, fact in scored[:1] if score >= _CLOSE and not fact.deleted)


def _mark_whole(library: Library, messages: Iterable[Message]) -> list[FactSpan]:
    spans = [FactSpan(message.id, 0, len(message.text), NO_FACT, "unwanted") for message in messages]
    add_spans(library, spans)
    return spans
