"""A newer statement that gives the subject of an older one another value."""

from core.distil.claims import Claim, Clause, apart, beyond_chance, overlap, words
from core.distil.tokens import SCALARS, Token

_HOURS = {str(hour) for hour in range(1, 25)}
_HAVE_MODELS = ("car", "phone", "laptop", "os")
_LONGEST_VALUE = 3


def gives_new_value(old: Claim, new: Claim) -> bool:
    return any(rule(old, new) for rule in (_new_of_a_kind, _new_trade, _new_predicate, _new_object))


def _new_trade(old: Claim, new: Claim) -> bool:
    """I'm a teacher; I work as a counsellor now."""
    was = words(old.whole.affirmed, "kind:occupation")
    if not was or "marker" not in new.whole.tags or not _is_own_trade(old.whole):
        return False
    return any(slot.name == "occupation" and was.isdisjoint(slot.value) for slot in new.slots)


def _new_of_a_kind(old: Claim, new: Claim) -> bool:
    """Another time, amount, editor or the like."""
    views, fits = [(old.whole, new.whole)], _implied
    if "marker" in new.whole.tags:
        told = [clause for clause in new.clauses if "marker" in clause.tags]
        views += [(before, after) for before in (old.whole, *old.clauses[:1]) for after in told]
        fits = _told
    return any(
        _differ(before, after, kind) and fits(before, after, kind)
        for before, after in views
        for kind in {token.kind for token in before.affirmed + after.affirmed if token.kind}
    )


def _values(clause: Clause, kind: str) -> list[Token]:
    values = [token for token in clause.affirmed if token.kind == kind]
    if kind == "time" and not values and clause.tags & {"switch", "single"}:
        return [token for token in clause.affirmed[-1:] if token.word in _HOURS]
    return values


def _differ(old: Clause, new: Clause, kind: str) -> bool:
    return not overlap(words(_values(old, kind)), words(_values(new, kind)))


def _topic(clause: Clause, kind: str) -> list[str]:
    """What the values of this kind are said of."""
    values = (kind, *SCALARS, *(["name"] if kind in _HAVE_MODELS else []))
    about = (token for token in clause.affirmed if token.kind not in values and "unit" not in token.tags)
    return [token.word for token in about if token.word != kind]


def _told(old: Clause, new: Clause, kind: str) -> bool:
    """With a word such as "now" or 改, a loose match of subjects is enough."""
    if "liking" in old.tags and not new.tags & {"switch", "single"} and "single" not in old.tags:
        return False
    if _other_occasion(old, new, kind):
        return False
    before, after = _topic(old, kind), _topic(new, kind)
    if beyond_chance(shared := set(before) & set(after)):
        return not _rivals(before, after, shared) and 2 * len(shared) >= min(len(set(before)), len(set(after)))
    if kind in (*SCALARS, "name") or (before and after and "self" not in old.tags & new.tags):
        return False
    # Only one's own trade is replaced, not that of a colleague or of someone to meet.
    if kind == "occupation" and not all(map(_is_own_trade, (old, new))):
        return False
    sole, switched = "sole" in _values(new, kind)[0].tags or kind == "occupation", "switch" in new.tags
    return (sole and "tool" not in new.tags) if before and after else (sole or switched or not (before or after))


def _is_own_trade(clause: Clause) -> bool:
    kinds = [token.kind for token in clause.affirmed]
    names_someone = "name" in kinds and (kinds[0] == "name" or "where" not in clause.tags)
    own = set(kinds) == {"occupation"} or ("self" in clause.tags and not names_someone)
    return own and set(kinds).isdisjoint(SCALARS)


def _other_occasion(old: Clause, new: Clause, kind: str) -> bool:
    """A call with Dana on Monday and one with Lee on Friday are two calls."""
    if kind in SCALARS:
        return apart(old, new, "kind:name")
    if kind == "name" and ("several" in new.tags or (apart(old, new, "kind:day") and "switch" not in new.tags)):
        return True
    return apart(old, new, "kind:daypart")


def _rivals(before: list[str], after: list[str], shared: set[str]) -> bool:
    """Whether each qualifies the shared words in its own way, as in "team meeting" and "client meeting"."""

    def sides(topic: list[str]) -> set[bool]:
        first = min(topic.index(word) for word in shared)
        return {number > first for number, word in enumerate(topic) if word not in shared}

    return bool(sides(before) & sides(after))


def _implied(old: Clause, new: Clause, kind: str) -> bool:
    """With no word of change, the subject must be the same, and able to have only one such value."""
    topic, tags = set(_topic(new, kind)), old.tags & new.tags
    if topic != set(_topic(old, kind)):
        return False
    if kind in SCALARS:
        other_time = "link" not in tags and any(_differ(old, new, other) for other in SCALARS if other != kind)
        if not topic or other_time or ("indefinite" in new.tags and not tags & {"single", "owns"}):
            return False
        habitual = kind == "time" or (kind == "number" and bool(tags & {"owns", "habit"}))
        return habitual or bool(tags & {"link", "single"})
    if kind == "name":
        return "single" in tags and "several" not in tags
    if "liking" in tags:
        return "single" in tags
    # In "the sales budget is 40" and "the legal budget is 90", the differing word is part of the subject.
    qualifies = any(_differ(old, new, other) for other in SCALARS)
    return "sole" in _values(new, kind)[0].tags or bool(topic and tags & {"link", "single"} and not qualifies)


def _besides(old: Claim, new: Claim) -> tuple[frozenset[str], list[Token], list[Token]]:
    """The words that both share, and the others of each."""
    shared = words(old.whole.affirmed) & words(new.whole.affirmed)
    before, after = ([token for token in claim.whole.affirmed if token.word not in shared] for claim in (old, new))
    return shared, before, after


def _alike(before: list[Token], after: list[Token]) -> bool:
    """Whether one could stand in the other's place: words for words, but not a time for a place."""
    kinds = [{token.kind for token in row} - {None, "name"} for row in (before, after)]
    if not (0 < len(before) <= _LONGEST_VALUE and 0 < len(after) <= _LONGEST_VALUE):
        return False
    return overlap(*kinds) and kinds[0].isdisjoint(SCALARS) == kinds[1].isdisjoint(SCALARS)


def _new_predicate(old: Claim, new: Claim) -> bool:
    """My favourite food is sushi; my favourite food is ramen. The key is in the shed; the key is under the mat."""
    subject, before, after = _besides(old, new)
    both = old.whole.tags & new.whole.tags
    if not subject or not _alike(before, after) or words(new.whole.affirmed, "several") & subject:
        return False
    if not all(_one_side(claim, subject) for claim in (old, new)):
        return False
    if subject & {"favourite", "current", "usual"} or new.target or "naming" in both:
        return True
    if "where" in both:
        return "indefinite" not in new.whole.tags and after[-1].kind not in SCALARS and not new.people
    attribute = subject & words(new.whole.affirmed, "single") - words(new.whole.affirmed, "role")
    other_person = "person" in before[0].tags & after[0].tags
    return bool(attribute or other_person) and "marker" in new.whole.tags


def _one_side(claim: Claim, subject: frozenset[str]) -> bool:
    """Whether the verb stands between the subject and all else."""
    return bool(claim.predicate) and claim.predicate in (subject, words(claim.whole.affirmed) - subject)


def _new_object(old: Claim, new: Claim) -> bool:
    """I take ibuprofen for my back; I switched to naproxen for my back. I work in sales; I work in support now."""
    purpose, before, after = _besides(old, new)
    both, same_verb = old.whole.tags & new.whole.tags, old.verbs & new.verbs - {"have"}
    if not _alike(before, after) or not (new.target or "present" in new.whole.tags):
        return False
    if "liking" in new.whole.tags:
        # "I like my steak rare now" replaces; "I like Thai food now" adds.
        return bool(purpose) and ("single" in new.whole.tags or new.whole.affirmed[0].word in purpose)
    if new.target:
        return bool(purpose) and words(after) <= new.target and (not purpose <= new.target or "self" in both)
    if "self" not in both or new.people or any(token.kind in SCALARS for token in after):
        return False
    if "where" in both and (before[0].kind == "name") == (after[0].kind == "name"):
        return bool(purpose or same_verb)
    return bool(purpose and same_verb)
