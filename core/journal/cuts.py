"""Words that were cut out of a message for good.

A cut overwrites its stretch with filler of the same length. So no offset ever moves, and cuts can be made again, in any
order, in a backup or on another machine. Each is kept among the forgotten keys, which hold no text.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from core.journal import gaps
from core.library import Library
from core.text.sentences import Span

# Counts as white space, and is in no text that a person types.
_FILLER = "\x1f"
_CUT = re.compile(f"{_FILLER}(?>(?:\\s*?{_FILLER})*)")
_PREFIX = "cut:"


def cut_out(text: str, extents: Iterable[Span]) -> str:
    for start, stop in extents:
        text = text[:start] + _FILLER * len(text[start:stop]) + text[stop:]
    return text


def showing_cuts(text: str) -> str:
    """The text as people and agents read it, with a sign wherever something was cut."""
    return _CUT.sub("[…]", text) if _FILLER in text else text


def note_cuts(library: Library, message: str, extents: Iterable[Span]) -> None:
    gaps.bar_forgotten(library, ids=[f"{_PREFIX}{message}:{start}:{stop}" for start, stop in extents])


def noted_cuts(library: Library, message: str = "") -> dict[str, list[Span]]:
    """The cuts of one message, or of every message, by its id."""
    found = defaultdict[str, list[Span]](list)
    for key in gaps.barred_with_prefix(library, f"{_PREFIX}{message}"):
        _, id, start, stop = key.split(":")
        found[id].append((int(start), int(stop)))
    return found
