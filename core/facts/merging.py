"""Join two homes' records of a fact. The outcome does not depend on which home it is worked out in."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import Any

from msgspec.structs import replace

from core.facts.finding import amended_by, are_comparable, facts_worded, replaced_by
from core.facts.records import Fact, delete_facts, facts_with_ids, get_fact, insert_fact, update_fact
from core.facts.retired import move_retired, retire, retired_after
from core.facts.revisions import Revision, Version, add_revisions, versions
from core.facts.spans import FactSpan, move_spans, said_in
from core.library import Library

# A fact's versions, newest first.
History = list[Version]
_LINKS = ("superseded_by", "amended_by")
# A line that was removed in either home stays removed.
_PLACES = (None, "block", "archive", "removed")


def counterpart(library: Library, theirs: History, spans: Iterable[FactSpan]) -> Fact | None:
    """This home's record of a fact that another home has: by its id, by where it was said, or by its first words."""
    first = theirs[-1].fact
    if found := get_fact(library, first.id):
        return found
    said = {(span.source, span.wording) for span in spans if span.kind == "said"}
    shared = said_in(library, {source for source, _ in said})
    ids = sorted(span.fact for span in shared if (span.source, span.wording) in said)
    if in_the_same_place := facts_with_ids(library, ids):
        return in_the_same_place[0]
    worded = facts_worded(library, first.scope, [first.wording])
    worded += facts_with_ids(library, retired_after(library, first.scope, first.wording, first.time))
    return next((each for each in worded if _said_alike(versions(library, each), theirs)), None)


def _said_alike(ours: History, theirs: History) -> bool:
    """Whether both began with the same words, each before the other stopped holding."""
    one, other = ours[-1].fact, theirs[-1].fact
    alike = one.wording == other.wording and are_comparable(one, other) and not (one.is_entry or other.is_entry)
    return alike and max(one.time, other.time) <= min(_held_until(ours), _held_until(theirs))


def _held_until(history: History) -> float:
    first = history[-1].fact.wording
    return min((each.time for each in history if not each.fact.holds or each.fact.wording != first), default=math.inf)


def surviving_id(ours: Fact, theirs: Fact) -> str:
    return min((ours.time, ours.id), (theirs.time, theirs.id))[1]


def relinked(history: History, new_id: Callable[[str], str]) -> History:
    """The history, with each link to another fact under that fact's id in the merged home."""

    def relink(fact: Fact) -> Fact:
        return replace(fact, **{name: new_id(id) for name in _LINKS if (id := getattr(fact, name))})

    return [version._replace(fact=relink(version.fact)) for version in history]


def merge(library: Library, histories: list[History], ours: Fact | None) -> bool:
    """Store the fact that all the histories' revisions lead to, replayed in order of time, in place of `ours`.

    Say whether that changed anything.
    """
    latest = [history[0].fact for history in histories]
    firsts = (history[-1].fact for history in histories)
    fact = min(firsts, key=lambda each: (each.time, each.id, each.created, each.content))
    fact = replace(fact, **_unrevised(latest))
    steps = {(each.time, each.why, _encoded(each.values)): each for history in histories for each in history[:-1]}
    revisions, retired = [], []
    for number, (_, step) in enumerate(sorted(steps.items()), 2):
        replaced = _encoded({name: getattr(fact, name) for name in step.changed})
        revisions.append(Revision(fact.id, number, step.time, step.device, step.why, replaced))
        before, fact = fact, replace(fact, revision=number, **step.values)
        retired += [(before, step.time)] if before.wording != fact.wording else []
    fact = replace(fact, **_usage(latest))
    if fact == ours:
        return False
    if ours:
        delete_facts(library, [ours.id], "merged")
        move_spans(library, ours.id, fact.id)
        move_retired(library, ours.id, fact.id)
    insert_fact(library, fact)
    add_revisions(library, revisions)
    for version, until in retired:
        retire(library, version, until)
    return True


def _unrevised(latest: list[Fact]) -> dict[str, Any]:
    """The fields that change without a revision, less those of use."""
    placed = max(latest, key=lambda each: (each.held or date.min, _PLACES.index(each.hot), each.section or "", each.id))
    noted = [each.noted_in for each in latest]
    return {name: getattr(placed, name) for name in ("hot", "section", "held")} | {
        "day": min(each.day or date.max for each in latest),
        "noted_in": None if None in noted else min(filter(None, noted)),
        "origin": min(each.origin for each in latest),
        "asserted": max(each.asserted for each in latest),
        "amended_by": max((each.amended_by for each in latest if each.amended_by), default=None),
        "compared": any(each.compared for each in latest),
        "confidence": max((each.confidence for each in latest if each.confidence is not None), default=None),
    }


def _usage(latest: list[Fact]) -> dict[str, Any]:
    weighed = max(latest, key=lambda each: (each.weighed or 0, each.weight))
    last_used = max(each.last_used or 0 for each in latest) or None
    return {"weight": weighed.weight, "weighed": weighed.weighed, "last_used": last_used} | {
        "uses": max(each.uses for each in latest)
    }


def _encoded(values: dict[str, Any]) -> str:
    return json.dumps(values, ensure_ascii=False, sort_keys=True)


def follow_renamed(library: Library, new_ids: Mapping[str, str]) -> None:
    """Point the links to facts that have taken another id at that id."""
    for name, linked in (("superseded_by", replaced_by), ("amended_by", amended_by)):
        for fact in linked(library, new_ids):
            update_fact(library, fact, "linked", **{name: new_ids[getattr(fact, name)]})
