"""What people and agents do to facts: edit, trash, restore, keep and undo. Each leaves the facts around it in order."""

from typing import Any

from core.errors import UserError
from core.facts.finding import replaced_by, successors
from core.facts.records import STARTING_WEIGHT, Fact, update_fact
from core.facts.retired import retired_after
from core.facts.revisions import Version, revise, uncovered_by, versions
from core.facts.strength import current_weight, reinforce
from core.library import Library
from core.scopes import View

_SHOWN_TEXT = ("content", "category")
_CURRENT: dict[str, Any] = {"truth": "current", "superseded_by": None}
_UNDONE = "undone"


def edit(library: Library, view: View, fact: Fact, values: dict[str, Any]) -> Fact:
    """Set fields. To reword a doubtful fact, or make it deep, is to vouch for it."""
    _refuse_if_trashed(fact)
    following: dict[str, Any] = {}
    if values.get("layer", fact.layer) != fact.layer:
        weight = current_weight(fact, library.clock.now())
        following["weight"] = max(weight, STARTING_WEIGHT["deep"]) if values["layer"] == "deep" else weight
    # The owner shared the words as they were. New ones from a model must not reach every chat unseen.
    reworded = any(values.get(name, getattr(fact, name)) != getattr(fact, name) for name in _SHOWN_TEXT)
    if reworded and not view.in_person:
        following["shared"] = False
    if reworded or values.get("layer") == "deep":
        following["sure"] = True
    if values.get("applies") == "project" and not values.get("project", fact.project):
        raise UserError("This fragment belongs to no project.", "Choose the project that it applies to.")
    if fact.origin == "note" and "content" in values:
        update_fact(library, fact, origin="entry")
    return revise(library, fact, "edited", **following | values)


def trash(library: Library, fact: Fact) -> list[Fact]:
    """Move a fact to the trash. Return those that it had superseded, which are current again."""
    _refuse_if_trashed(fact)
    revise(library, fact, "trashed", deleted=True)
    return uncover(library, fact) if fact.holds else []


def trash_if_retired(library: Library, present: Library, fact: Fact) -> None:
    """Trash a fact that returns from a backup or an export, if `present` has since retired its words."""
    if fact.holds and fact.id in retired_after(present, fact.scope, fact.wording, fact.asserted):
        trash(library, fact)


def restore(library: Library, fact: Fact, *, keep_both: bool = False) -> Fact:
    """Bring a fact back from the trash or the archive, vouch for a doubtful one, or make an outdated one current.

    What had replaced an outdated fact becomes outdated in its turn, unless `keep_both` says that both are true.
    """
    if fact.deleted:
        restored = revise(library, fact, "restored", deleted=False)
        _cover_again(library, restored)
        return restored
    if fact.truth != "current":
        return _reinstate(library, fact, keep_both)
    if fact.archived:
        # Without a use to its name, the next compaction would archive it again.
        return reinforce(library, revise(library, fact, "restored", archived=False, superseded_by=None))
    if fact.sure:
        return fact
    # It can now replace what it was only linked to.
    return update_fact(library, revise(library, fact, "restored", sure=True), None, compared=False)


def undo(library: Library, fact: Fact, to: int | None) -> Fact:
    """Go back to revision `to`, as a new revision. With none, take back the last change not yet undone."""
    history = versions(library, fact)
    number = _before_last_change(history) if to is None else to
    if to is None and not number:
        raise UserError("Fragment `{id}` has no change to undo.", "To remove it, delete it.", id=fact.id)
    if not 1 <= number <= fact.revision:
        raise UserError(
            "Fragment `{id}` has no revision {number}.",
            "Its revisions are 1 to {newest}.",
            id=fact.id,
            number=number,
            newest=fact.revision,
        )
    since, wanted = history[: fact.revision - number], history[fact.revision - number].fact
    values = {name: getattr(wanted, name) for version in since for name in version.changed if name != "weighed"}
    undone = revise(library, fact, _UNDONE if to is None else "reverted", **values)
    if fact.holds and not undone.holds:
        uncover(library, undone)
    elif fact.deleted and undone.holds:
        _cover_again(library, undone)
    return undone


def _reinstate(library: Library, fact: Fact, keep_both: bool) -> Fact:
    rivals = [each for each in successors(library, fact)[-1:] if each.holds]
    why = "kept" if keep_both else "reinstated"
    reinstated = revise(library, fact, why, sure=True, archived=False, **_CURRENT)
    for rival in rivals:
        if keep_both:
            update_fact(library, rival, None, asserted=reinstated.asserted)
        else:
            revise(library, rival, "superseded", truth="earlier", superseded_by=fact.id)
    return reinstated


def uncover(library: Library, newer: Fact) -> list[Fact]:
    """Make the facts that this one superseded current again, and return them."""
    older = [each for each in replaced_by(library, [newer.id]) if each.truth != "current"]
    return [revise(library, each, "uncovered", **_CURRENT) for each in older]


def _cover_again(library: Library, newer: Fact) -> None:
    for older in uncovered_by(library, newer) if newer.holds else ():
        revise(library, older, "superseded", truth="earlier", superseded_by=newer.id)


def _before_last_change(history: list[Version]) -> int:
    in_force: list[int] = []
    for version in reversed(history):
        if version.why != _UNDONE:
            in_force.append(version.fact.revision)
        elif len(in_force) > 1:
            in_force.pop()
    return in_force[-1] - 1


def _refuse_if_trashed(fact: Fact) -> None:
    if fact.deleted:
        raise UserError(
            "Fragment `{id}` is in the trash.", "`memtray fragment restore {id}` brings it back.", id=fact.id
        )
