"""Turn the judge's reading of messages into facts and spans. Reading holds no lock on the database."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from core.facts.keeping import Kept, keep_said
from core.facts.marks import Excerpt, is_marked
from core.facts.records import STARTING_WEIGHT, Fact, Layer, fact_id
from core.facts.spans import NO_FACT, FactSpan, add_spans, said_in, spans_in
from core.jobs import steering
from core.journal import gaps
from core.journal.finding import answered_by, replies_to
from core.journal.messages import IMPORT, Message, messages_before
from core.library import Library
from core.models.statements import NEARBY_TURNS, Reading, Statement, read_message
from core.models.threads import judge_each
from core.models.verdicts import Turn
from core.person.plans import OUTCOME, TASK
from core.projects.applying import place_in_project
from core.scopes import OWNER
from core.text.dates.pinning import with_dates
from core.text.restating import overlap, telling_terms, terms_in
from core.text.secrets import MASK
from core.text.sentences import sentence_spans
from core.views.chat_files import file_for

if TYPE_CHECKING:
    from core.models.judge import Judge

_CATEGORIES = {"wish": "preference", "plan": TASK, "todo": TASK}
_IMPORTANCE = {"decision": 0.7, "lesson": 0.7, "wish": 0.6}
_USUAL, _NOTABLE, _ASKED_FOR, _CORE, _FROM_AN_ASSISTANT = 0.5, 0.6, 0.75, 0.8, 0.4
# The chance that a new assistant should know it first. Few things are so, which keeps the judge's chances low.
_LIKELY, _POSSIBLE = 0.4, 0.1
# "For every project:" may stand just before a statement.
_LEAD_IN = 40


class Judged(NamedTuple):
    """`by_judge` is false where there was none, and only exact forms of words were read."""

    message: Message
    reading: Reading
    by_judge: bool


def read_messages(library: Library, judge: "Judge | None", messages: Sequence[Message]) -> list[Judged]:
    """Read consecutive messages of one thread, each with those before it."""
    earlier = messages_before(library, messages[0], NEARBY_TURNS) if messages else []
    turns = [Turn(each.role, each.text) for each in (*earlier, *messages)]

    def read(place: int) -> Judged:
        message, before = messages[place - len(earlier)], turns[max(0, place - NEARBY_TURNS) : place]
        reading = read_message(judge, turns[place], before, in_project=message.project is not None)
        return Judged(message, reading, judge is not None)

    places = range(len(earlier), len(turns))
    return judge_each(read, places) if judge else list(map(read, places))


def keep_readings(library: Library, readings: Sequence[Judged]) -> list[Kept]:
    """Store what was read, inside a transaction. Reading a message again adds only what was missed."""
    kept = list[Kept]()
    known = spans_in(library, [each.message.id for each in readings])
    for judged in readings:
        message, own = judged.message, [span for span in known if span.source == judged.message.id]
        add_spans(library, [FactSpan(message.id, *span[:2], NO_FACT, span[2]) for span in judged.reading.foreign])
        if not any(span.kind == "unwanted" for span in own):
            steering.obey(library, message, judged.reading)
        taken = [span.extent for span in own if span.kind in ("said", "unwanted")]
        statements = (each for each in judged.reading.statements if not any(overlap(each[:2], span) for span in taken))
        new = [each for statement in statements if (each := _keep(library, judged, statement))]
        kept += new
        if message.role == "user" and new:
            _note_echoes(library, message, replies_to(library, message))
    # These may answer a message that an earlier save read.
    if readings and (asked := answered_by(library, readings[0].message)):
        _note_echoes(library, asked, replies_to(library, asked))
        steering.cover_replies(library, asked)
    return kept


def fact_from(library: Library, judged: Judged, statement: Statement) -> Fact:
    message, day = judged.message, library.clock.day(judged.message.time)
    # Only the owner's own words can be a standing instruction, and only those that the judge is sure of.
    trusted = message.scope == OWNER and message.role == "user" and statement.sure
    is_core = statement.core >= _LIKELY and statement.kind not in ("plan", "todo")
    layer: Layer = "deep" if trusted and (statement.asked or is_core) else "surface"
    usual = _NOTABLE if statement.kind == "fact" and statement.core >= _POSSIBLE else _USUAL
    importance = max(_IMPORTANCE.get(statement.kind, usual), _ASKED_FOR * statement.asked, _CORE * is_core)
    in_context = message.text[max(statement.start - _LEAD_IN, 0) : statement.end]
    fact = Fact(
        id=fact_id(f"{message.id} {statement.start}"),
        scope=message.scope,
        content=with_dates(statement.text, day, upcoming=statement.kind in ("plan", "todo") and not statement.ends),
        category=OUTCOME if statement.ends else _CATEGORIES.get(statement.kind, statement.kind),
        origin="talk",
        source="explicit" if trusted and statement.asked else "inferred",
        role=message.role,
        speaker=message.speaker,
        message=message.id,
        imported=message.source == IMPORT,
        time=message.time,
        created=library.clock.now(),
        project=message.project,
        applies=place_in_project(statement.applies, in_context) if message.project else statement.applies,
        confidence=round(statement.confidence, 2) if judged.by_judge else None,
        sure=statement.sure,
        layer=layer,
        weight=STARTING_WEIGHT[layer],
        importance=importance if message.role == "user" else _FROM_AN_ASSISTANT,
    )
    return replace(fact, noted_in=f"memory/{day}.md" if message.scope == OWNER else file_for(library, fact))


def _keep(library: Library, judged: Judged, statement: Statement) -> Kept | None:
    message, extent = judged.message, (statement.start, statement.end)
    if MASK in statement.text and not statement.asked:
        return None
    if message.role == "assistant" and not (statement.sure and _is_news(library, message, statement)):
        return None
    fact = fact_from(library, judged, statement)
    forgotten = (fact.id, gaps.text_key(fact.scope, fact.content), gaps.wording_key(fact.scope, fact.wording))
    if gaps.is_forgotten(library, fact.time, *forgotten):
        add_spans(library, [FactSpan(message.id, *extent, NO_FACT, "unwanted")])
        return None
    return keep_said(library, fact, extent)


def _is_news(library: Library, reply: Message, statement: Statement) -> bool:
    """An assistant that repeats what no longer holds must not bring it back."""
    return not is_marked(library, Excerpt.of(reply, (statement.start, statement.end)))


def _note_echoes(library: Library, message: Message, replies: Sequence[Message]) -> None:
    said = said_in(library, [message.id]) if replies else []
    add_spans(library, list(_echoes(message, said, replies)) if said else [])


def _echoes(message: Message, said: list[FactSpan], replies: Sequence[Message]) -> Iterator[FactSpan]:
    """The sentences of the replies that name something which only one of the message's facts does."""
    terms = [telling_terms(message.text[span.start : span.stop]) for span in said]
    sentences = [
        (reply.id, extent, terms_in(reply.text[slice(*extent)]))
        for reply in replies
        for extent in sentence_spans(reply.text)
    ]
    for number, span in enumerate(said):
        own = terms[number].difference(*terms[:number], *terms[number + 1 :]) or terms[number]
        for reply, extent, named in sentences:
            if own & named:
                yield FactSpan(reply, *extent, span.fact, "echo", span.wording)
