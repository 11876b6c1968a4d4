"""Whether a newer statement replaces an older one. In doubt it does not: both stay."""

from enum import IntEnum

from core.distil.claims import Claim, apart, overlap, words
from core.distil.classifier import odds_of_change
from core.distil.likeness import likeness, rival_subjects
from core.distil.replacements import gives_new_value
from core.distil.withdrawals import takes_up, withdraws


class Change(IntEnum):
    """A `LIKELY` change replaces only the statement that it fits best; a `CERTAIN` one replaces all."""

    NONE = 0
    LIKELY = 1
    CERTAIN = 2


def change(old: Claim, new: Claim) -> Change:
    if (verdict := change_by_rule(old, new)) is not None:
        return verdict
    return Change.LIKELY if (alike := likeness(old, new)) and odds_of_change(alike) > 0 else Change.NONE


def change_by_rule(old: Claim, new: Claim) -> Change | None:
    """None where no rule speaks for or against."""
    # One "she" need not be the other.
    if words(old.clauses[0].affirmed if old.clauses else (), "other"):
        return Change.NONE
    if (verdict := _slot_change(old, new)) is not None:
        return verdict
    if other_setting(old, new):
        return Change.NONE
    if withdraws(old, new) or takes_up(old, new):
        return Change.CERTAIN
    if rival_subjects(old, new):
        return Change.NONE
    # What happened once stays true, whatever happens next.
    if "adding" in new.whole.tags or (old.past and old.whole.tags.isdisjoint(("marker", "kind:marriage", "link"))):
        return Change.NONE
    return Change.LIKELY if gives_new_value(old, new) else None


def other_setting(old: Claim, new: Claim) -> bool:
    """Whether they concern different people, places or numbered things."""
    return not _same_people(old, new) or any(apart(old.whole, new.whole, tag) for tag in ("setting", "label"))


def _same_people(old: Claim, new: Claim) -> bool:
    """An update may leave out whom it concerns: my son's lesson is on Monday; the lesson moved to Friday."""
    if not overlap(set(old.possessor), set(new.possessor)) and "switch" not in new.whole.tags:
        return False
    # In "the landlord raised the rent", he is only the cause.
    causes = words(new.whole.affirmed[:1], "role") - old.people if "switch" in new.whole.tags else set()
    if old.people == new.people - causes or (
        old.people & new.people & words(old.whole.affirmed, "role") and new.target
    ):
        return True
    named = (words(new.whole.denied) | old.people & words(new.whole.affirmed)) & words(old.whole.affirmed)
    return not new.people and "marker" in new.whole.tags and bool(named or "self" not in new.whole.tags)


def _slot_change(old: Claim, new: Claim) -> Change | None:
    """I live in Boston; I moved to Denver. None where slots do not settle it."""
    shared = [(was, now) for was in old.slots for now in new.slots if was.name == now.name]
    if not shared:
        return None
    if "adding" in new.whole.tags or ("setting" in new.whole.tags and "marker" not in new.whole.tags):
        return Change.NONE
    for was, now in shared:
        moved_away = (
            was.name == "home" and "marker" in new.whole.tags and now.grain != "street" and was.grain != "country"
        )
        if was.owner == now.owner and (was.grain == now.grain or moved_away) and not overlap(was.value, now.value):
            return Change.CERTAIN
    return Change.NONE if any(was.value != now.value and not (was.owner and now.owner) for was, now in shared) else None
