"""How two statements are related, as the features of a model that finds the changes which no rule describes."""

from collections.abc import Sequence
from itertools import combinations, pairwise

from core.distil.claims import Claim, apart, beyond_chance, overlap, words
from core.distil.tokens import SCALARS, Token

_TAGS = frozenset(
    "marker switch present ending negation liking disliking single several link where naming owns self habit"
    " indefinite".split()
)
_LONGEST = 9


def rival_subjects(old: Claim, new: Claim) -> bool:
    """Whether each gives the value of its own thing: the maths exam and the history exam; yoga and pilates."""
    rows = old.whole.affirmed, new.whole.affirmed
    shared = words(rows[0]) & words(rows[1])
    scalars = [{token.kind for token in row if token.kind in SCALARS} for row in rows]
    if not all(scalars):
        # I edit videos in Premiere; I edit photos in Lightroom now.
        named = [{token.kind is None for token in row if token.word not in shared} for row in rows]
        return all(len(each) == 2 for each in named) and new.whole.tags.isdisjoint(("switch", "ending", "single"))
    counted = [_counted([token for token in row if "unit" not in token.tags]) - shared for row in rows]
    return bool(
        _qualified(rows[0], shared) & _qualified(rows[1], shared)
        or (all(counted) and all(row[-1].word in each for row, each in zip(rows, counted, strict=True)))
        or (scalars[0].isdisjoint(scalars[1]) and "switch" not in new.whole.tags)
        or any(apart(old.whole, new.whole, tag) for tag in ("single", "kind:sport"))
    )


def _qualified(row: Sequence[Token], shared: frozenset[str]) -> set[str]:
    """The shared words that follow a word of this statement's own, before its first time or amount."""
    value = next(number for number, token in enumerate(row) if token.kind in SCALARS)
    return {two.word for one, two in pairwise(row[:value]) if one.word not in shared and two.word in shared}


def likeness(old: Claim, new: Claim) -> set[str]:
    """Empty unless both are short and share a subject, and the newer one gives some sign of a change."""
    before, after = (claim.whole.affirmed + claim.whole.denied for claim in (old, new))
    if max(len(before), len(after)) > _LONGEST or (overlap(words(before), words(after)) and not new.whole.denied):
        return set()
    shared = words(token for token in before if not token.measures) & words(after) - old.people
    kinds = [{token.kind for token in row if token.kind and token.word not in shared} for row in (before, after)]
    own = [[token for token in row if token.word not in shared and not token.measures] for row in (before, after)]
    leads = [bool(rest) and row[0] == rest[0] for row, rest in zip((before, after), own, strict=True)]
    units = [_counted(row) for row in (before, after)]
    alike, marked = kinds[0] & kinds[1], "marker" in new.whole.tags
    same_kind, same_unit = alike - {*SCALARS, "name"}, units[0] & units[1]
    # 买了3本书 and 买了5本书 are two events: 了 is a sign only where the older statement has none.
    if beyond_chance(shared):
        related = (marked or (new.completed and not old.completed)) and not words(after, "several") & shared
    else:
        related = marked and bool(new.whole.affirmed) and bool(same_kind or (same_unit and not own[1]))
    if not related:
        return set()
    holds = {
        "same kind": same_kind,
        "two names": "name" in alike,
        "same scalar": alike & {*SCALARS},
        "other kinds": not overlap(*kinds),
        "scalar in one": kinds[0].isdisjoint(SCALARS) != kinds[1].isdisjoint(SCALARS),
        "other subjects": all(leads),
        "same subject": not any(leads),
        "same unit": same_unit,
        "other units": all(units) and units[0].isdisjoint(units[1]),
        "same verb": old.verbs & new.verbs,
        "denies shared": words(new.whole.denied) & shared,
        "denies more": words(new.whole.denied) - shared,
        "shared attribute": words(after, "single") & shared,
        "other attribute": words(after, "single") - shared,
        "target": new.target,
        "marker": marked,
        "switch": "switch" in new.whole.tags,
        "completed": new.completed,
        "old clauses": len(old.clauses) > 1,
        "new clauses": len(new.clauses) > 1,
    }
    found = {name for name, held in holds.items() if held}
    found |= {f"shared {min(len(shared), 2)}", f"old own {min(len(own[0]), 3)}", f"new own {min(len(own[1]), 3)}"}
    found |= {"+".join(pair) for pair in combinations(sorted(found), 2)}
    return found | {
        f"{tag} {tag in old.whole.tags:d}{tag in new.whole.tags:d}" for tag in _TAGS & (old.whole.tags | new.whole.tags)
    }


def _counted(row: Sequence[Token]) -> set[str]:
    return {two.word for one, two in pairwise(row) if one.kind == "number"}
