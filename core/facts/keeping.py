"""Take in a statement: as a new fact, or as one more time that a known fact was said."""

from typing import NamedTuple

from core.facts.finding import are_comparable, same_fact
from core.facts.records import Fact, delete_facts, get_fact, insert_fact, update_fact
from core.facts.retired import retired_after
from core.facts.revisions import revise
from core.facts.spans import FactSpan, add_spans, move_spans
from core.facts.strength import reinforce
from core.library import Library
from core.text.sentences import Span


class Kept(NamedTuple):
    """`fact` is None where the statement only repeats one that has since been erased."""

    fact: Fact | None
    is_new: bool


def keep_said(library: Library, new: Fact, extent: Span) -> Kept:
    """Store what `new.message` says at `extent`.

    Words that were said before they were corrected, replaced or deleted join that fact, and so do not bring it back.
    """
    known = same_fact(library, new)
    retired = [] if known else _retired_since(library, new)
    id = known.id if known else retired[0] if retired else new.id
    add_spans(library, [FactSpan(new.message or "", *extent, id, "said", new.wording)])
    if known:
        # An assistant repeats what it was handed. Were that counted, recall would feed on itself.
        return Kept(_strengthen(library, known, new) if new.role == "user" else known, False)
    if retired or get_fact(library, id):
        return Kept(get_fact(library, id), False)
    return Kept(insert_fact(library, new), True)


def keep_added(library: Library, new: Fact) -> tuple[Fact, bool]:
    """Store a fact that was given outright, unless it is known. Return the fact, and whether it is new."""
    if known := same_fact(library, new):
        return _strengthen(library, known, new), False
    return insert_fact(library, new), True


def merge_repeat(library: Library, repeat: Fact, known: Fact) -> Fact:
    """Make a fact that has proved to be a rewording one more time that the known one was said, or echoed."""
    move_spans(library, repeat.id, known.id, known.wording)
    delete_facts(library, [repeat.id], "repeated")
    return _strengthen(library, known, repeat) if repeat.role == known.role == "user" else known


def _retired_since(library: Library, new: Fact) -> list[str]:
    ids = retired_after(library, new.scope, new.wording, new.time)
    return [id for id in ids if (fact := get_fact(library, id)) is None or are_comparable(fact, new)]


def _strengthen(library: Library, known: Fact, repeat: Fact) -> Fact:
    if known.is_entry:
        known = update_fact(library, known, "added", origin="added", category=repeat.category)
    # "Remember that…" about something already known.
    if repeat.layer == "deep" and known.layer != "deep":
        weight, importance = max(known.weight, repeat.weight), max(known.importance, repeat.importance)
        known = revise(
            library, known, "repeated", layer="deep", source=repeat.source, weight=weight, importance=importance
        )
    added = [word for word in repeat.associations if word not in known.associations and repeat.origin == "added"]
    known = revise(
        library,
        known,
        "repeated",
        associations=[*known.associations, *added],
        sure=known.sure or repeat.sure,
        archived=False,
        superseded_by=None if known.holds else known.superseded_by,
    )
    return reinforce(library, update_fact(library, known, None, asserted=max(known.asserted, repeat.time)))
