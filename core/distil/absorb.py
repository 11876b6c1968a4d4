"""Turn statements into fragments: a repeat strengthens the one there is, and a changed fact supersedes it."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from core.distil.changes import Change, change
from core.distil.claims import Claim, claim_of, overlap, words
from core.distil.distiller import Item
from core.distil.neighbours import Neighbour, Voice, catch_up, on_the_subject, saying_the_same
from core.fragments.records import (
    STARTING_WEIGHT,
    Fragment,
    fragments_with_ids,
    insert_fragment,
    new_fragment_id,
    revise_fragment,
)
from core.fragments.strength import reinforce
from core.journal.messages import IMPORT
from core.library import Library

_ECHOED_SHARE = 0.7
_ABOUT_ONESELF = re.compile(r"(?i)(?:i|i'm|my)\b|我(?!们)")


class Kept(NamedTuple):
    """`repeated` strengthened an existing fragment; `changed` is a new one that superseded another."""

    fragment: Fragment
    outcome: Literal["new", "repeated", "changed"]


def absorb(library: Library, items: Sequence[Item]) -> list[Kept]:
    """Store the items. Runs inside the save's transaction."""
    fragments = (_fragment(library, item) for item in items)
    return [absorb_fragment(library, fragment) for fragment in fragments if not _is_echo(library, fragment)]


def absorb_fragment(library: Library, fragment: Fragment) -> Kept:
    """Store a fragment that is not yet in the database, unless it repeats one."""
    voice, claim = Voice(fragment.scope, fragment.role, fragment.speaker), claim_of(fragment.content)
    with library.db.write():
        catch_up(library)
        if same := _repeated(library, fragment, saying_the_same(library, voice, claim)):
            return Kept(_strengthen(library, same, fragment), "repeated")
        neighbours = [each for each in on_the_subject(library, voice, claim) if _comparable(fragment, each)]
        replaced, successor = _rivals(library, fragment, claim, neighbours)
        if successor:
            fragment = replace(fragment, state="outdated", superseded_by=successor.id)
        stored = insert_fragment(library, fragment)
        for old in replaced:
            revise_fragment(library, old, "superseded", state="outdated", superseded_by=stored.id)
        return Kept(stored, "changed" if replaced else "new")


def _is_echo(library: Library, fragment: Fragment) -> bool:
    """Whether an assistant says again what memory holds. Were that counted, recall would feed on itself."""
    if fragment.role != "assistant":
        return False
    catch_up(library)
    claim = claim_of(fragment.content)
    for voice in (Voice(fragment.scope, "user", None), Voice(fragment.scope, "assistant", fragment.speaker)):
        if saying_the_same(library, voice, claim):
            return True
        for neighbour in on_the_subject(library, voice, claim):
            known = claim_of(neighbour.content)
            held = words(known.whole.affirmed)
            if len(held) > 1 and len(held & words(claim.whole.affirmed)) > _ECHOED_SHARE * len(held):
                return voice.role == "user" or not change(known, claim)
    return False


def _comparable(fragment: Fragment, other: Neighbour) -> bool:
    """Each project has its own tools and ports, but a person has one home in all of them."""
    if None in (fragment.project, other.project) or fragment.project == other.project:
        return True
    texts = (fragment.content, other.content)
    if all(claim_of(text).slots for text in texts):
        return True
    return all(_ABOUT_ONESELF.match(text) and "tool" not in claim_of(text).whole.tags for text in texts)


def _repeated(library: Library, fragment: Fragment, same: Sequence[Neighbour]) -> Fragment | None:
    """To say an outdated fact again is to go back to it, unless that was said before it went out of date."""
    ids = [each.id for each in sorted(same, key=lambda each: each.state) if _comparable(fragment, each)]
    for known in fragments_with_ids(library, ids):
        successors = fragments_with_ids(library, [known.superseded_by] if known.superseded_by else [])
        if known.state == "active" or any(fragment.time < successor.time for successor in successors):
            return known
    return None


def _strengthen(library: Library, known: Fragment, repeat: Fragment) -> Fragment:
    # "Remember that…" about something already known.
    if repeat.layer == "deep" and known.layer != "deep":
        weight, importance = max(known.weight, repeat.weight), max(known.importance, repeat.importance)
        changes = {"layer": "deep", "source": repeat.source, "weight": weight, "importance": importance}
        known = revise_fragment(library, known, "edited", **changes)
    if added := [word for word in repeat.associations if word not in known.associations]:
        known = revise_fragment(library, known, "edited", associations=[*known.associations, *added])
    return reinforce(library, known, repeat.message)


def _rivals(
    library: Library, fragment: Fragment, claim: Claim, neighbours: Sequence[Neighbour]
) -> tuple[list[Fragment], Fragment | None]:
    """The fragments that this one replaces and, if it is old news, the one that has replaced it."""
    replaced, successors = list[Fragment](), list[Fragment]()
    for neighbour in neighbours:
        known = claim_of(neighbour.content)
        if neighbour.last_said > fragment.time:
            successors += fragments_with_ids(library, [neighbour.id]) if change(claim, known) else []
        elif (verdict := change(known, claim)) is Change.CERTAIN or (verdict and _fits_as_well(known, replaced)):
            replaced += fragments_with_ids(library, [neighbour.id])
    return replaced, min(successors, key=lambda each: each.time, default=None)


def _fits_as_well(rival: Claim, replaced: Sequence[Fragment]) -> bool:
    """Neighbours come best first. After the first, only another wording of the same value goes with it."""
    return not replaced or overlap(words(rival.whole.affirmed), words(claim_of(replaced[0].content).whole.affirmed))


def _fragment(library: Library, item: Item) -> Fragment:
    message = item.message
    return Fragment(
        id=new_fragment_id(),
        scope=message.scope,
        content=item.text,
        category=item.category,
        layer=item.layer,
        weight=STARTING_WEIGHT[item.layer],
        importance=item.importance,
        source="explicit" if item.explicit else "inferred",
        role=message.role,
        speaker=message.speaker,
        project=message.project,
        message=message.id,
        imported=message.source == IMPORT,
        time=message.time,
        created=library.clock.now(),
    )
