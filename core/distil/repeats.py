"""Whether two statements say the same."""

from core.distil.claims import claim_of


def is_repeat(one: str, other: str) -> bool:
    """True for a rewording; never where a number, a name or a negation differs."""
    return claim_of(one).gist == claim_of(other).gist
