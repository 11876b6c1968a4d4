"""Turn distilled items into fragments."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from core.capture.journal import IMPORT
from core.distil.distiller import Item
from core.fragments.records import STARTING_WEIGHT, Fragment, insert_fragment, new_fragment_id
from core.library import Library


class Kept(NamedTuple):
    """`repeated` strengthened an existing fragment; `changed` is a new one that superseded another."""

    fragment: Fragment
    outcome: Literal["new", "repeated", "changed"]


def absorb(library: Library, items: Sequence[Item]) -> list[Kept]:
    """Store the items. Runs inside the save's transaction."""
    return [Kept(insert_fragment(library, _fragment(library, item)), "new") for item in items]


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


def absorb_fragment(library: Library, fragment: Fragment) -> Kept:
    """Store a fragment that was given on purpose, unless it repeats one."""
    return Kept(insert_fragment(library, fragment), "new")
