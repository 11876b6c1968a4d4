"""What waits for the judge: messages and facts from a time when there was none, and facts from an earlier version."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from core.facts import vectors
from core.facts.finding import count_awaiting_judge, replaced_by, unjudged_facts
from core.facts.records import Fact, get_fact, update_fact
from core.facts.revisions import revise, versions, was_touched
from core.facts.spans import NO_FACT, FactSpan, add_spans, where_said
from core.jobs.compare import compare_facts, effect_of
from core.jobs.distil import fact_from, keep_readings, read_messages
from core.journal import unjudged
from core.journal.messages import messages_after, messages_with_ids
from core.library import Library
from core.models.model import Model
from core.text.restating import overlap
from core.views.sync import refresh, sync

if TYPE_CHECKING:
    from core.models.encoder import Encoder
    from core.models.judge import Judge

_SPELL, _SPELLS_AWAITED = 50, 20
_TIMES_SAID = 3
_JUDGED = "judged"


def backlog(library: Library) -> int:
    """About how many things wait. With no judge to be had, none do."""
    if library.part(Model).state == "off":
        return 0
    return count_awaiting_judge(library) + unjudged.count_stretches(library) + vectors.count_lacking(library)


def work_off(library: Library) -> bool:
    """Do a short spell of what waits, and say whether there was any."""
    model = library.part(Model)
    if not backlog(library) or not (judge := model.judge) or not (encoder := model.encoder):
        return False
    from core.facts.neighbours import Neighbours

    with library.lock("save"):
        refresh(library, thorough=True)
        if facts := unjudged_facts(library, _SPELL):
            for fact in facts:
                _judge_again(library, judge, encoder, fact)
        elif stretches := unjudged.stretches(library, _SPELL // 10):
            for stretch in stretches:
                _read_again(library, judge, stretch)
        elif library.part(Neighbours).encode_waiting(encoder):
            compare_facts(library, _SPELL)
        sync(library)
    return True


def work_off_some(library: Library) -> None:
    """For a caller who is waiting. The app's background work, or the next call, goes on with a long backlog."""
    for _ in range(_SPELLS_AWAITED):
        if not work_off(library):
            break


def _read_again(library: Library, judge: "Judge", stretch: unjudged.Stretch) -> None:
    batch = messages_after(library, stretch.scope, stretch.thread, stretch.after, _SPELL)
    readings = read_messages(library, judge, [message for message in batch if message.seq <= stretch.upto])
    with library.db.write():
        keep_readings(library, readings)
        unjudged.mark_judged(library, stretch, batch[-1].seq if batch else stretch.upto)
    compare_facts(library, 2 * _SPELL)


def _judge_again(library: Library, judge: "Judge", encoder: "Encoder", fact: Fact) -> None:
    """One that the judge would not have kept, and nobody has touched, moves to "To check". Nothing is deleted."""
    found = None if fact.deleted or was_touched(versions(library, fact)) else _as_judged(library, judge, fact)
    with library.db.write():
        if not (now := get_fact(library, fact.id)) or now.revision != fact.revision:
            return
        update_fact(library, fact, None, confidence=found.confidence if found else 1.0)
        if found and not found.sure:
            fact = revise(library, fact, _JUDGED, sure=False, layer="surface")
        elif found:
            # Exact forms of words alone could not tell what kind of thing it is.
            told = () if fact.compared else ("category", "layer", "weight", "importance")
            update_fact(library, fact, _JUDGED, **{name: getattr(found, name) for name in ("applies", *told)})
    successor = get_fact(library, fact.superseded_by)
    pairs = [(older, fact) for older in replaced_by(library, [fact.id])]
    for earlier, later in pairs + ([(fact, successor)] if successor and successor.origin != "talk" else []):
        _check_replacement(library, judge, encoder, earlier, later)


def _as_judged(library: Library, judge: "Judge", fact: Fact) -> Fact | None:
    """What the judge makes of the words that the fact was kept from. None if those are gone."""
    spans = where_said(library, [fact.id])[:_TIMES_SAID]
    messages, found = messages_with_ids(library, [span.source for span in spans]), []
    for span in (span for span in spans if span.source in messages):
        (judged,) = read_messages(library, judge, [messages[span.source]])
        add_spans(library, [FactSpan(span.source, *each[:2], NO_FACT, each[2]) for each in judged.reading.foreign])
        same = [each for each in judged.reading.statements if overlap(each[:2], span.extent)]
        found += [fact_from(library, judged, each) for each in same] or [replace(fact, sure=False, confidence=0.0)]
        # What the user asked for stands, unless the words were another's.
        if fact.source == "explicit" and not any(overlap(each[:2], span.extent) for each in judged.reading.foreign):
            found.append(replace(found[-1], sure=True, confidence=1.0))
    return max(found, key=lambda each: (each.sure, each.confidence), default=None)


def _check_replacement(library: Library, judge: "Judge", encoder: "Encoder", earlier: Fact, later: Fact) -> None:
    """Bring back a fact that an earlier version outdated, unless the judge agrees or a person has had a say."""
    if earlier.truth == "current" or any(each.why == "reinstated" for each in versions(library, later)):
        return
    if (effect := effect_of(judge, encoder, earlier, later)) in ("none", "repeats", "amends"):
        with library.db.write():
            revise(library, earlier, _JUDGED, truth="current", superseded_by=None)
            update_fact(library, earlier, "linked", amended_by=None if effect == "none" else later.id, compared=False)
