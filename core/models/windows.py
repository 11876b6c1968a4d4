"""Lay text out as the judge's inputs. Training and judging both go through here, so that they cannot differ."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from core.models.encoder import SEPARATOR, Encoder
from core.models.marked import marked_spans
from core.models.verdicts import Turn
from core.text.sentences import Span
from core.text.strings import well_formed

# The tokenizer drops line breaks, so each token is told whether none, one or several came before it.
GAPS = 3

_WINDOW = 128
# In a long message a person's own words come first or last. The middle is not read.
_HEAD_TOKENS, _TAIL_TOKENS = 640, 256
_OPENING_TOKENS, _CLOSING_TOKENS = 24, 20
_EARLIER_TOKENS, _REPLY_HEAD, _REPLY_TAIL = 24, 10, 18
_STATEMENT_TOKENS = 64
_PROMPT_HEAD, _PROMPT_TAIL = 48, 48
_CHARACTERS_A_TOKEN = 6
_PLACEHOLDER = "```"
_SENTENCE_ENDS = tuple(".!?。！？")


class Part(IntEnum):
    """What a token belongs to."""

    MESSAGE = 0
    REPLY = 1
    EARLIER_MESSAGE = 2
    EARLIER_REPLY = 3
    REST_OF_MESSAGE = 4
    PROMPT = 5
    EARLIER_STATEMENT = 6
    LATER_STATEMENT = 7
    MESSAGE_IN_PROJECT = 8


class Token(NamedTuple):
    id: int
    gap: int
    # Empty for the tokens that stand in for marked text.
    start: int
    end: int


class Window(NamedTuple):
    """One input. `roles` also covers the start and end tokens that the encoder adds to `ids`."""

    ids: list[int]
    roles: list[int]
    # The tokens that are judged, and the place of the first among the outputs.
    judged: Sequence[Token] = ()
    first: int = 0


def message_windows(encoder: Encoder, message: Turn, earlier: Sequence[Turn], *, in_project: bool) -> list[Window]:
    """A user's message with the turns before it. Each window of a long one also sees how it opens and closes."""
    tokens = _tokens(encoder, message.text, _HEAD_TOKENS, _TAIL_TOKENS)
    if len(tokens) > _WINDOW:
        earlier = [turn for turn in earlier if turn.role == "user"][-1:]
    context, part = list(_context(encoder, earlier)), Part.MESSAGE_IN_PROJECT if in_project else Part.MESSAGE
    windows = []
    for start, end in _cuts(message.text, tokens):
        opening, closing = tokens[: min(start, _OPENING_TOKENS)], tokens[max(end, len(tokens) - _CLOSING_TOKENS) :]
        before, after = [*context, (Part.REST_OF_MESSAGE, opening)], [(Part.REST_OF_MESSAGE, closing)]
        first = 1 + sum(len(each) + 1 for _, each in before if each)
        window = _joined([*before, (part, tokens[start:end]), *after])
        windows.append(window._replace(judged=tokens[start:end], first=first))
    return windows


def reply_window(encoder: Encoder, text: str, most_tokens: int) -> Window:
    """The beginning of an assistant's turn, by itself."""
    tokens = _tokens(encoder, text, most_tokens, 0)
    return _joined([(Part.REPLY, tokens)])._replace(judged=tokens, first=1)


def pair_window(encoder: Encoder, earlier: str, later: str) -> Window:
    """In place of its gap, each token is told whether the other statement has it too."""
    sides = [_tokens(encoder, text, _STATEMENT_TOKENS, 0) for text in (earlier, later)]
    shared = set.intersection(*({token.id for token in side} for side in sides))
    first, second = ([Token(id, id in shared, start, end) for id, _, start, end in side] for side in sides)
    return _joined([(Part.EARLIER_STATEMENT, first), (Part.LATER_STATEMENT, second)])


def statement_window(encoder: Encoder, text: str) -> Window:
    tokens = _tokens(encoder, text, _STATEMENT_TOKENS, 0)
    return _joined([(Part.LATER_STATEMENT, [token._replace(gap=GAPS - 1) for token in tokens])])


def prompt_window(encoder: Encoder, prompt: str) -> Window:
    return _joined([(Part.PROMPT, _tokens(encoder, prompt, _PROMPT_HEAD, _PROMPT_TAIL))])


def _context(encoder: Encoder, earlier: Sequence[Turn]) -> Iterator[tuple[Part, Sequence[Token]]]:
    """How the user's last two turns began, where a game or a task is announced, and the reply just before."""
    for turn in [turn for turn in earlier if turn.role == "user"][-2:]:
        yield Part.EARLIER_MESSAGE, _tokens(encoder, turn.text, _EARLIER_TOKENS, 0)
    if earlier and earlier[-1].role != "user":
        yield Part.EARLIER_REPLY, _tokens(encoder, earlier[-1].text, _REPLY_HEAD, _REPLY_TAIL)


def _joined(parts: Sequence[tuple[Part, Sequence[Token]]]) -> Window:
    filled = [(part, tokens) for part, tokens in parts if tokens] or parts[:1]
    ids, roles = [], [filled[-1][0] * GAPS]
    for part, tokens in filled:
        ids += [*(token.id for token in tokens), SEPARATOR]
        roles += [*(part * GAPS + token.gap for token in tokens), part * GAPS]
    return Window(ids[:-1], roles)


def _cuts(text: str, tokens: Sequence[Token]) -> Iterator[Span]:
    """Ranges of tokens that fit a window, ending with a sentence where they can."""
    start = 0
    while len(tokens) - start > _WINDOW:
        places = range(start + _WINDOW, start + _WINDOW // 2, -1)
        breaks = (at for at in places if tokens[at].gap or text.endswith(_SENTENCE_ENDS, 0, tokens[at - 1].end))
        end = next(breaks, places[0])
        yield start, end
        start = end
    if tokens:
        yield start, len(tokens)


# A statement is read once for each of its neighbours, and a turn again for those after it.
@lru_cache(maxsize=64)
def _tokens(encoder: Encoder, text: str, head: int, tail: int) -> Sequence[Token]:
    """At most the first `head` and the last `tail` tokens. Marked text shrinks to a placeholder."""
    tokens: list[Token] = []
    position = 0
    for start, end in _ends(_stretches(text), head * _CHARACTERS_A_TOKEN, tail * _CHARACTERS_A_TOKEN):
        if start == end:
            tokens += [Token(each, 1, start, end) for each in encoder.tokenize(_PLACEHOLDER)]
            continue
        found = encoder.tokenizer.encode(well_formed(text[start:end]), return_type="offset_mapping")
        position = start
        for each, (first, last) in zip(found["ids"], found["offsets"], strict=True):
            piece = text[start + first : start + last]
            begins = start + last - len(piece.lstrip())
            gap = min(text.count("\n", position, begins), GAPS - 1) if tokens else 0
            tokens.append(Token(each, gap, begins, start + last))
            position = start + last
    return tokens if len(tokens) <= head + tail else tokens[:head] + tokens[len(tokens) - tail :]


def _stretches(text: str) -> list[Span]:
    """The unmarked text, with an empty span in place of each marked one."""
    stretches, position = [], 0
    for start, end in marked_spans(text):
        stretches += [(position, start), (start, start)] if start > position else [(start, start)]
        position = end
    return [*stretches, (position, len(text))] if position < len(text) else stretches


def _ends(stretches: list[Span], head: int, tail: int) -> Iterator[Span]:
    """What lies within the first `head` or the last `tail` characters of these stretches."""
    sizes = [end - start or _CHARACTERS_A_TOKEN for start, end in stretches]
    before, after = 0, sum(sizes)
    if after <= head + tail:
        yield from stretches
        return
    for (start, end), size in zip(stretches, sizes, strict=True):
        after -= size
        if before < head:
            yield start, min(end, start + head - before)
        if after < tail:
            yield max(start, end - (tail - after)), end
        before += size
