"""What people and agents do to fragments: add, edit, trash, restore, and reverse a supersession."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from core.distil.absorb import Kept, absorb_fragment
from core.errors import UserError
from core.fragments.cleaning import DEFAULT_CATEGORY, cleaned
from core.fragments.mirrors import follow_in_files
from core.fragments.records import (
    STARTING_WEIGHT,
    Fragment,
    Layer,
    fragments_with_ids,
    get_fragment,
    new_fragment_id,
    revise_fragment,
    select_fragments,
)
from core.fragments.strength import current_weight, reinforce
from core.library import Library
from core.scopes import View

_SHOWN_TEXT = ("content", "category")


def find_fragment(library: Library, view: View, id: str, revision: int | None = None) -> Fragment:
    """Return a fragment that the view may change. Another scope's gets the same error as one that does not exist."""
    fragment = get_fragment(library, id)
    if fragment is None or not view.changes(fragment.scope):
        raise UserError(
            "There is no fragment `{id}` that can be changed here.",
            "Use an id that `memory_fragment_view` or `memory_fragment_search` gives; they begin with frag_.",
            id=id[:80],
        )
    if revision not in (None, fragment.revision):
        raise UserError("Fragment `{id}` changed meanwhile.", "Look at it again, then retry.", id=id)
    return fragment


def add_fragment(
    library: Library, view: View, content: str, associations: Sequence[str], category: str, layer: Layer
) -> Kept:
    """Store a fragment, unless it repeats one. A repeat is strengthened, and takes on what was given with it."""
    now = library.clock.now()
    given = cleaned({"content": content, "category": category, "associations": associations})
    new = Fragment(
        id=new_fragment_id(),
        scope=view.home,
        layer=layer,
        weight=STARTING_WEIGHT[layer],
        time=now,
        created=now,
        **given,
    )
    with changing(library) as changes:
        fragment, outcome = absorb_fragment(library, new)
        if outcome == "repeated" and new.category != DEFAULT_CATEGORY:
            fragment = changes.edit(view, fragment, {"category": new.category})
    return Kept(fragment, outcome)


class Changes:
    """Revisions that are made together. `changing` gives one."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.before: dict[str, Fragment] = {}

    def revise(self, fragment: Fragment, why: str, **values: Any) -> Fragment:
        """Make a revision. While a fragment is in the trash, those that it had superseded are current again."""
        revised = revise_fragment(self._library, fragment, why, **values)
        if revised.revision != fragment.revision:
            self.before.setdefault(fragment.id, fragment)
        if fragment.state == "active" and revised.state == "trashed":
            self._uncover(fragment)
        elif fragment.state == "trashed" and revised.state == "active":
            for older in self._uncovered_by(fragment):
                self.revise(older, "superseded", state="outdated", superseded_by=fragment.id)
        return revised

    def _uncover(self, newer: Fragment) -> None:
        for older in select_fragments(self._library, "WHERE superseded_by = ? AND state = 'outdated'", (newer.id,)):
            self.revise(older, "uncovered", state="active", superseded_by=None)

    def _uncovered_by(self, newer: Fragment) -> list[Fragment]:
        uncovered = """SELECT fragment FROM fragment_revisions
            WHERE why = 'uncovered' AND json_extract(replaced, '$.superseded_by') = ?"""
        return select_fragments(self._library, f"WHERE id IN ({uncovered}) AND +state = 'active'", (newer.id,))

    def edit(self, view: View, fragment: Fragment, values: dict[str, Any]) -> Fragment:
        _refuse_if_trashed(fragment)
        following: dict[str, Any] = {}
        if values.get("layer", fragment.layer) != fragment.layer:
            weight = current_weight(fragment, self._library.clock.now())
            following["weight"] = max(weight, STARTING_WEIGHT["deep"]) if values["layer"] == "deep" else weight
        # The owner shared the words as they were. New ones from a model must not reach every chat unseen.
        reworded = any(values.get(name, getattr(fragment, name)) != getattr(fragment, name) for name in _SHOWN_TEXT)
        if reworded and not view.in_person:
            following["shared"] = False
        return self.revise(fragment, "edited", **following | values)

    def trash(self, fragment: Fragment) -> Fragment:
        _refuse_if_trashed(fragment)
        return self.revise(fragment, "trashed", state="trashed")

    def restore(self, fragment: Fragment) -> Fragment:
        """Bring a fragment back from the trash or the archive, or make an outdated one current again."""
        newer = get_fragment(self._library, fragment.superseded_by or "")
        if fragment.state == "trashed" and newer and newer.state != "trashed":
            return self.revise(fragment, "restored", state="outdated")
        why = "reinstated" if fragment.state == "outdated" else "restored"
        restored = self.revise(fragment, why, state="active", superseded_by=None)
        # Without a use to its name, the next compaction would archive it again.
        return reinforce(self._library, restored) if fragment.state == "archived" else restored


@contextmanager
def changing(library: Library) -> Iterator[Changes]:
    """Make changes in one transaction, and keep the files that repeat those fragments truthful."""
    changes = Changes(library)
    with library.lock("files"):
        with library.db.write():
            yield changes
        after = fragments_with_ids(library, changes.before)
        follow_in_files(library, [(changes.before[fragment.id], fragment) for fragment in after])


def _refuse_if_trashed(fragment: Fragment) -> None:
    if fragment.state == "trashed":
        raise UserError(
            "Fragment `{id}` is in the trash.", "`memtray fragment restore {id}` brings it back.", id=fragment.id
        )
