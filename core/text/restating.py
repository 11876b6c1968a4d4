"""Whether a text says again what a statement said, judged by its words alone."""

import re
from collections.abc import Iterable, Iterator, Set
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from core.text import words
from core.text.dates.pinning import without_dates
from core.text.sentences import Span, sentence_spans
from core.text.strings import hex_digest

# An assistant rewords, so this share of a statement's terms makes an echo.
ECHOED_SHARE = 0.75
# With fewer terms than this, an echo must also speak to the user: "vegetarian" is in many a recipe.
_DISTINCTIVE_TERMS = 3
_THE_USER = re.compile(r"(?i)\b(?:you|yours?|user)\b|[你您]|用户|主人")
_PUNCTUATION = frozenset(".,;:!?。、…\"'“”‘’「」*")


class Wording(NamedTuple):
    """A statement without its text: the digest and number of its tokens, and the digests of its content terms."""

    digest: str
    length: int
    terms: frozenset[int]


def wording_of(statement: str) -> Wording:
    plain = without_dates(statement)
    tokens = _tokens(plain)
    return Wording(_digest(tokens), len(tokens), term_digests(words.content_terms(plain)))


@lru_cache(maxsize=512)
def wording_digest(statement: str) -> str:
    """Equal for statements that differ only in case, width, spacing or punctuation. Pinned dates count."""
    return _digest(_tokens(statement) or [statement])


def term_digests(terms: Iterable[str]) -> frozenset[int]:
    return frozenset(map(words.term_digest, terms))


def terms_in(text: str) -> frozenset[int]:
    """The digests of all the terms of a text, among which a statement's content terms may be."""
    return term_digests(words.terms(text))


def speaks_of_user(sentence: str) -> bool:
    """Whether an assistant's sentence, in a reply or a note, speaks to the user or about them."""
    return _THE_USER.search(sentence) is not None


def is_echo(sentence: str, shared: int, size: int) -> bool:
    """Whether an assistant's sentence, which has `shared` of a statement's `size` terms, restates it."""
    distinctive = size >= _DISTINCTIVE_TERMS or speaks_of_user(sentence)
    return size > 0 and shared >= ECHOED_SHARE * size and distinctive


def quotations(text: str, digest: str, length: int) -> Iterator[Span]:
    """Where the text holds a wording token for token."""
    found = [token for token in words.token_spans(text) if token[0] not in _PUNCTUATION]
    tokens = [token for token, _, _ in found]
    for first in range(len(tokens) - length + 1) if length else ():
        if _digest(tokens[first : first + length]) == digest:
            yield found[first][1], found[first + length - 1][2]


def sentences_naming(text: str, terms: Set[int]) -> list[Span]:
    """The sentences that hold any of the terms."""
    return [(start, stop) for start, stop in sentence_spans(text) if terms & terms_in(text[start:stop])]


def telling_terms(statement: str) -> frozenset[int]:
    """The content terms that would give a statement away one by one."""
    plain = without_dates(statement)
    return term_digests(words.content_terms(plain, least_characters=2) or words.content_terms(plain))


def share_a_word(first: str, second: str) -> bool:
    """Whether two statements have a content term in common, other than a pinned date or a lone Chinese character."""
    terms, others = (words.content_terms(without_dates(text), least_characters=2) for text in (first, second))
    return not terms.isdisjoint(others)


def similarity(first: str, second: str) -> float:
    """From 0 to 1, the share of their tokens that two texts have in the same order."""
    return SequenceMatcher(None, _tokens(first)[:500], _tokens(second)[:500], autojunk=False).ratio()


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _tokens(text: str) -> list[str]:
    return [token for token in words.tokens(text) if token not in _PUNCTUATION]


def _digest(tokens: list[str]) -> str:
    return hex_digest(" ".join(tokens), 10)
