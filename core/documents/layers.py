"""L0 is an abstract, L1 an overview and L2 the full text. They are cut from the text when asked for, so never stale."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

from core.documents.weighing import is_lesson, is_major
from core.text.markdown import Piece
from core.text.tokens import count_tokens

Layer = Literal["l0", "l1", "l2"]
LAYER_TOKENS: dict[Layer, int] = {"l0": 100, "l1": 1000}
_ABSTRACT_LINE_TOKENS, _HEADING_TOKENS = 40, 15
_OVERVIEW_LINE_TOKENS = 100


def at_layer(text: str, layer: Layer) -> str:
    """One passage or message, cut to the layer's size."""
    return shortened(text, LAYER_TOKENS[layer]) if layer in LAYER_TOKENS else text


def shortened(text: str, tokens: int) -> str:
    if count_tokens(text) <= tokens:
        return text
    end = bisect_right(range(tokens * 4), tokens - 1, key=lambda length: count_tokens(text[:length])) - 1
    whole_words = text[: end + 1].rpartition(" ")[0]
    return (whole_words if len(whole_words) > end * 0.8 else text[:end]).rstrip() + "…"


def abstract(pieces: Sequence[Piece]) -> str:
    """A few lines that say what a file is about. The first from each section follows that section's heading."""
    room, chosen, headed = LAYER_TOKENS["l0"], dict[int, str](), set[tuple[str, ...]]()
    for at in _ranked(pieces)[: LAYER_TOKENS["l0"]]:
        line, headings = _flat(pieces[at], _ABSTRACT_LINE_TOKENS), pieces[at].headings
        if (cost := count_tokens(f"{_lead(headings) * (headings not in headed)}{line}\n")) <= room:
            room -= cost
            chosen[at] = line
            headed.add(headings)
    sections = defaultdict[tuple[str, ...], list[str]](list)
    for at in sorted(chosen):
        sections[pieces[at].headings].append(chosen[at])
    return "\n".join(_lead(headings) + "\n".join(lines) for headings, lines in sections.items())


def _lead(headings: tuple[str, ...]) -> str:
    """A heading that is only a date says no more than the file's name."""
    return f"{shortened(headings[-1], _HEADING_TOKENS)}: " if headings and any(map(str.isalpha, headings[-1])) else ""


def overview(pieces: Sequence[Piece]) -> str:
    """The most telling lines of every section, under their headings and in the file's order."""
    room, chosen, headed = LAYER_TOKENS["l1"], dict[int, str](), set[tuple[str, ...]]()
    for at in _ranked(pieces)[: LAYER_TOKENS["l1"]]:
        line, headings = f"- {_flat(pieces[at], _OVERVIEW_LINE_TOKENS)}\n", pieces[at].headings
        if (cost := count_tokens(line) + (0 if headings in headed else count_tokens(_title(headings)))) <= room:
            room -= cost
            chosen[at] = line
            headed.add(headings)
    sections: dict[tuple[str, ...], str] = {}
    for at in sorted(chosen):
        sections[pieces[at].headings] = sections.get(pieces[at].headings, _title(pieces[at].headings)) + chosen[at]
    return "".join(sections.values()).strip()


def _ranked(pieces: Sequence[Piece]) -> list[int]:
    """Lessons and big news, then each section's first line, then each one's second, and code last."""
    seen, ranks = Counter[tuple[str, ...]](), []
    for piece in pieces:
        # A heading speaks for its section once, or a long section of lessons would leave no room for another.
        label = piece.text if seen[piece.headings] else "\n".join((*piece.headings[-1:], piece.text))
        ranks.append((piece.is_code, seen[piece.headings] - (2 if is_lesson(label) or is_major(label) else 0)))
        seen[piece.headings] += 1
    return sorted(range(len(pieces)), key=ranks.__getitem__)


def _flat(piece: Piece, tokens: int) -> str:
    return shortened(" ".join(piece.text.split()), tokens)


def _title(headings: tuple[str, ...]) -> str:
    return f"\n## {headings[-1]}\n" if headings else ""
