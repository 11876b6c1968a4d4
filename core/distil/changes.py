"""Whether a newer statement replaces an older one. In doubt it does not: both stay."""

from collections.abc import Sequence
from enum import IntEnum

from core.distil.claims import Claim, Clause, words
from core.distil.tokens import SCALARS, Token

_MOST_BESIDES = 3


class Change(IntEnum):
    """A `LIKELY` change replaces only the one statement that it fits best; a `CERTAIN` one replaces all."""

    NONE = 0
    LIKELY = 1
    CERTAIN = 2


def change(old: Claim, new: Claim) -> Change:
    if "other" in old.whole.tags and old.people & {"he", "she", "they"}:
        return Change.NONE
    if (verdict := _slot_change(old, new)) is not None:
        return verdict
    if old.people != new.people or _apart(old.whole, new.whole, "setting") or _apart(old.whole, new.whole, "label"):
        return Change.NONE
    if _withdraws(old, new) or _takes_up(old, new):
        return Change.CERTAIN
    if "adding" in new.whole.tags or (
        old.past and "marker" not in old.whole.tags and "kind:marriage" not in old.whole.tags
    ):
        return Change.NONE
    if _new_value(old, new) or _new_predicate(old, new) or _new_target(old, new):
        return Change.LIKELY
    return Change.NONE


def _apart(old: Clause, new: Clause, tag: str) -> bool:
    before, after = words(old.affirmed + old.denied, tag), words(new.affirmed + new.denied, tag)
    return bool(before and after and before.isdisjoint(after))


def _slot_change(old: Claim, new: Claim) -> Change | None:
    """ "I live in Boston", then "I moved to Denver". None if they have no slot in common."""
    shared = [(was, now) for was in old.slots for now in new.slots if was.name == now.name]
    if not shared or any(
        was.owner != now.owner for was, now in shared if now.owner and was.owner and now.owner <= was.owner
    ):
        return None
    if "adding" in new.whole.tags or ("setting" in new.whole.tags and "marker" not in new.whole.tags):
        return Change.NONE
    for was, now in shared:
        comparable = was.grain == now.grain or (
            "switch" in new.whole.tags and was.name == "home" and now.grain != "street"
        )
        if was.owner == now.owner and comparable and not _overlap(was.value, now.value):
            return Change.CERTAIN
    return None if all(was.owner == now.owner and was.value == now.value for was, now in shared) else Change.NONE


def _overlap(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether one value is the other, or a part of it."""
    return one <= other or other <= one


def _withdraws(old: Claim, new: Claim) -> bool:
    """ "I no longer use Vim", "switched from npm", "I hate running now"."""
    for clause in new.clauses:
        denied = [token for token in clause.denied if not (token.kind in SCALARS and "source" in clause.tags)]
        for stated in old.clauses:
            if "disliking" in clause.tags and not stated.tags & {"liking", "light"}:
                continue
            if "disliking" in clause.tags and "liking" not in stated.tags and "marker" not in clause.tags:
                continue
            if _covers(stated, denied, loosely="marker" in clause.tags) and not _other_subject(stated, clause):
                return True
    return False


def _takes_up(old: Claim, new: Claim) -> bool:
    """ "I don't eat fish", then "I eat fish now"."""
    for clause in old.clauses:
        if clause.tags & {"former", "source"} or (
            old.whole.affirmed and len(old.clauses) > 1 and "disliking" not in clause.tags
        ):
            continue
        for stated in new.clauses:
            reversed_liking = "disliking" in clause.tags and "liking" in stated.tags
            plain = "disliking" not in clause.tags and words(stated.affirmed) == words(clause.denied + clause.affirmed)
            meant = reversed_liking or plain or "marker" in new.whole.tags
            if meant and _covers(stated, clause.denied, loosely=False) and not _other_subject(stated, clause):
                return True
    return False


def _covers(stated: Clause, denied: Sequence[Token], loosely: bool) -> bool:
    """Whether the clause is mainly about what was denied."""
    known = words(stated.affirmed) | {token.kind for token in stated.affirmed if token.kind}
    wanted = words(denied)
    if loosely and (named := words(token for token in denied if token.kind and token.kind not in SCALARS)):
        wanted = named
    besides = [token for token in stated.affirmed if token.word not in wanted and token.kind not in SCALARS]
    if all(token.kind in SCALARS for token in denied) or not wanted <= known:
        return False
    return len(besides) <= (_MOST_BESIDES if loosely else 1)


def _other_subject(stated: Clause, denial: Clause) -> bool:
    """ "The shop uses npm" stands after "the blog switched from npm to pnpm"."""
    kinds = {token.kind for token in denial.denied} - {None}
    around = [
        [token for token in clause.affirmed if token.kind not in kinds and token.word not in words(denial.denied)]
        for clause in (stated, denial)
    ]
    if any("capital" in token.tags for token in around[1]) and not around[0]:
        return True
    before, after = (words(token for token in row if token.kind not in SCALARS) for row in around)
    return bool(before and after and not _overlap(before, after) and not ("ending" in denial.tags and before & after))


def _new_value(old: Claim, new: Claim) -> bool:
    """The same subject with another value of one kind: a time, an amount, an editor."""
    marked = "marker" in new.whole.tags
    views = [(old.whole, new.whole)]
    if marked:
        views += [
            (before, after)
            for before in (old.whole, *old.clauses[:1])
            for after in new.clauses
            if "marker" in after.tags
        ]
    for before, after in views:
        for kind in {token.kind for token in after.affirmed} & {token.kind for token in before.affirmed}:
            if (
                kind
                and _differ(before, after, kind)
                and (_told(before, after, kind) if marked else _implied(before, after, kind))
            ):
                return True
    return False


def _values(clause: Clause, kind: str) -> list[Token]:
    return [token for token in clause.affirmed if token.kind == kind]


def _differ(old: Clause, new: Clause, kind: str) -> bool:
    return not _overlap(words(_values(old, kind)), words(_values(new, kind)))


def _topic(clause: Clause, kind: str) -> list[str]:
    """What the values of this kind are said of."""
    models = ("number", "name") if kind in ("car", "phone", "laptop") else ()
    return [
        token.word for token in clause.affirmed if token.kind not in (kind, *SCALARS, *models) and token.word != kind
    ]


def _told(old: Clause, new: Clause, kind: str) -> bool:
    """With a word such as "now" or 改, a loose match of subjects is enough."""
    before, after = _topic(old, kind), _topic(new, kind)
    shared = set(before) & set(after)
    if "liking" in old.tags and not new.tags & {"switch", "single"} and "single" not in old.tags:
        return False
    if not shared:
        if kind in (*SCALARS, "name"):
            return False
        sole = "sole" in _values(new, kind)[0].tags
        return not (before and after) and (sole or "switch" in new.tags or not (before or after))
    if "several" in new.tags and kind == "name":
        return False
    return not _rivals(before, after, shared) and 2 * len(shared) >= min(len(set(before)), len(set(after)))


def _rivals(before: list[str], after: list[str], shared: set[str]) -> bool:
    """Whether each qualifies the shared words in its own way, as in "team meeting" and "client meeting"."""

    def sides(topic: list[str]) -> set[int]:
        first = min(topic.index(word) for word in shared)
        return {number > first for number, word in enumerate(topic) if word not in shared}

    return bool(sides(before) & sides(after))


def _implied(old: Clause, new: Clause, kind: str) -> bool:
    """With no word of change, the subjects must be the same and able to have only one such value."""
    topic, tags = set(_topic(new, kind)), old.tags & new.tags
    if topic != set(_topic(old, kind)) or _apart(old, new, "daypart") and "link" not in tags:
        return False
    others = [other for other in SCALARS if other != kind and _differ(old, new, other)]
    if kind in SCALARS:
        if not topic or ("indefinite" in new.tags and not tags & {"single", "owns"}) or (others and "link" not in tags):
            return False
        return bool(tags & {"link", "single"}) or kind == "time" or (kind == "number" and "owns" in tags)
    if kind == "name":
        return "single" in tags and "several" not in tags
    if "liking" in tags:
        return "single" in tags
    return "sole" in _values(new, kind)[0].tags or bool(topic and tags & {"link", "single"})


def _new_predicate(old: Claim, new: Claim) -> bool:
    """ "My favourite food is sushi", then "my favourite food is ramen"."""
    now = new.predicate or new.target
    subject = words(new.whole.affirmed) - now
    if not (old.predicate and now and subject) or _overlap(old.predicate, now):
        return False
    if subject != words(old.whole.affirmed) - old.predicate:
        return False
    kinds = [
        {token.kind in SCALARS for token in claim.whole.affirmed if token.word not in subject} for claim in (old, new)
    ]
    single = any(
        "single" in token.tags and "role" not in token.tags for token in new.whole.affirmed if token.word in subject
    )
    if kinds[0] != kinds[1] or "several" in new.whole.tags:
        return False
    alike = (
        old.whole.tags & new.whole.tags & {"where", "naming"}
        and True not in kinds[0]
        and "indefinite" not in new.whole.tags
    )
    return (
        bool(alike) or "switch" in new.whole.tags or (single and ("favourite" in subject or "marker" in new.whole.tags))
    )


def _new_target(old: Claim, new: Claim) -> bool:
    """ "I take ibuprofen for my back", then "I switched to naproxen for my back"."""
    before, purpose = words(old.whole.affirmed), words(new.whole.affirmed) - new.target
    if not (new.target and purpose) or new.target <= before or not purpose < before:
        return False
    replaced = [token for token in old.whole.affirmed if token.word not in purpose]
    scalar = any(token.kind in SCALARS for token in new.whole.affirmed if token.word in new.target)
    return len(replaced) <= 2 and scalar == any(token.kind in SCALARS for token in replaced)
