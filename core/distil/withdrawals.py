"""A newer statement that denies what an older one affirmed, or affirms what it denied."""

from collections.abc import Sequence

from core.distil.claims import Claim, Clause, overlap, words
from core.distil.tokens import SCALARS, Token

_MOST_BESIDES = 3


def withdraws(old: Claim, new: Claim) -> bool:
    """I no longer use Vim; we switched from npm; I hate running now."""
    for denial in new.clauses:
        # In "moved from 3 to 4", 3 may be any number of other things' value too.
        denied = [
            token for token in denial.denied if not (token.kind in SCALARS and denial.tags & {"source", "ending"})
        ]
        for stated in _main_clauses(old) if denied else ():
            loosely = "marker" in denial.tags or "switch" in new.whole.tags
            if _opposes(denial, stated) and _covers(stated, denied, loosely) and not _other_subject(stated, denial):
                return True
    return False


def takes_up(old: Claim, new: Claim) -> bool:
    """I don't eat fish; I eat fish now."""
    for denial in old.clauses:
        aside = len(old.clauses) > 1 and old.whole.affirmed and "disliking" not in denial.tags
        if aside or not denial.denied or denial.tags & {"former", "source"}:
            continue
        for stated in (*new.clauses, new.whole):
            if "disliking" in denial.tags:
                meant = "liking" in stated.tags
            else:
                meant = "marker" in stated.tags or words(stated.affirmed) == words(denial.denied + denial.affirmed)
            if meant and _covers(stated, denial.denied, loosely=False) and not _other_subject(stated, denial):
                return True
    return False


def _main_clauses(claim: Claim) -> Sequence[Clause]:
    """A long sentence is not outdated for the sake of an aside in it."""
    return claim.clauses if len(claim.whole.affirmed) <= 2 * _MOST_BESIDES else claim.clauses[:1]


def _opposes(denial: Clause, stated: Clause) -> bool:
    """One can hate Boston and live there, or like dogs and have none."""
    if "disliking" in denial.tags:
        return "liking" in stated.tags or ("marker" in denial.tags and "light" in stated.tags)
    return not ("liking" in stated.tags and "owns" in denial.tags)


def _covers(stated: Clause, denied: Sequence[Token], loosely: bool) -> bool:
    """Whether the clause is mainly about what was denied."""
    wanted = words(denied)
    if loosely:
        wanted = words(token for token in denied if token.kind and token.kind not in SCALARS) or wanted
    known = words(stated.affirmed) | {token.kind for token in stated.affirmed}
    if all(token.measures for token in denied) or not wanted <= known:
        return False
    besides = [token for token in stated.affirmed if token.word not in wanted and not token.measures]
    return len(besides) <= (_MOST_BESIDES if loosely else 1)


def _other_subject(stated: Clause, denial: Clause) -> bool:
    """The shop still uses npm after the blog switched from npm to pnpm, and I still like tea after Bob quit it."""
    before, after = (_subject(clause, denial) for clause in (stated, denial))
    if after and not before:
        return "self" in stated.tags and "self" not in denial.tags
    if before and not after and "source" not in denial.tags:
        # Of all that mentions reading, "I stopped reading" ends only what the speaker does.
        return stated.tags.isdisjoint(("self", "light", "link", "habit", "single")) and not stated.affirmed[-1].kind
    return not overlap(before, after) and not ("ending" in denial.tags and before & after)


def _subject(clause: Clause, denial: Clause) -> frozenset[str]:
    kinds = {token.kind for token in denial.denied if token.kind} | {*SCALARS}
    return words(token for token in clause.affirmed if token.kind not in kinds) - words(denial.denied)
