"""How two statements are related, as the features of a model that finds the changes which no rule describes."""

from core.distil.claims import Claim, overlap, words
from core.distil.tokens import SCALARS

_TAGS = frozenset(
    "marker switch present ending negation liking disliking single several link where naming owns self".split()
)
_LONGEST = 6


def likeness(old: Claim, new: Claim) -> set[str]:
    """Empty unless both are short, share a subject, and the newer one speaks of a change."""
    before, after = (claim.whole.affirmed + claim.whole.denied for claim in (old, new))
    news = new.whole.denied or words(new.whole.affirmed) - words(before)
    announced = new.target or new.whole.tags & {"present", "ending"}
    if not announced or not news or len(old.clauses) > 1 or max(len(before), len(after)) > _LONGEST:
        return set()
    shared = (
        words(token for token in before if token.kind not in SCALARS and "unit" not in token.tags)
        & words(after) - old.people
    )
    kinds = [{token.kind for token in row if token.kind and token.word not in shared} for row in (before, after)]
    if not shared and not kinds[0] & kinds[1] - {*SCALARS, "name"}:
        return set()
    own = [
        [token for token in row if token.word not in shared and token.kind not in SCALARS] for row in (before, after)
    ]
    leads = [bool(row) and bool(rest) and row[0] == rest[0] for row, rest in zip((before, after), own, strict=True)]
    holds = {
        "same kind": kinds[0] & kinds[1],
        "same scalar": kinds[0] & kinds[1] & {*SCALARS},
        "other kinds": not overlap(*kinds),
        "scalar in one": kinds[0].isdisjoint(SCALARS) != kinds[1].isdisjoint(SCALARS),
        "other subjects": all(leads),
        "same subject": not any(leads),
        "same verb": old.verbs & new.verbs,
        "denies shared": words(new.whole.denied) & shared,
        "denies more": words(new.whole.denied) - shared,
        "shared attribute": words(after, "single") & shared,
        "target": new.target,
    }
    found = {name for name, held in holds.items() if held}
    found |= {f"shared {min(len(shared), 2)}", f"old own {min(len(own[0]), 2)}", f"new own {min(len(own[1]), 2)}"}
    return found | {
        f"{tag} {tag in old.whole.tags:d}{tag in new.whole.tags:d}" for tag in _TAGS & (old.whole.tags | new.whole.tags)
    }
