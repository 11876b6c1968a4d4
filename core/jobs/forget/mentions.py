"""Where a statement that is being forgotten is said again."""

from collections.abc import Iterator
from functools import cached_property

from core.text import words
from core.text.dates.pinning import without_dates
from core.text.restating import is_echo, quotations, telling_terms, term_digests, terms_in, wording_of
from core.text.sentences import Span, sentence_spans

# An equal text that is shorter than this many bytes, such as "ok", is a coincidence and no copy.
_DISTINCTIVE_BYTES = 12
# A longer statement is sought by its first words.
_MOST_PARTS = 12


def is_distinctive(text: str) -> bool:
    return len(text.encode()) >= _DISTINCTIVE_BYTES


class Sought:
    def __init__(self, statement: str) -> None:
        self.text = without_dates(statement)
        self._wording = wording_of(statement)
        self._figures = term_digests(term for term in words.content_terms(self.text) if term.isdigit())

    @cached_property
    def parts(self) -> list[str]:
        """Runs of letters, some of which any text that says it must hold."""
        return words.searchable_parts(self.text)[:_MOST_PARTS] or [self.text.casefold()]

    @cached_property
    def telling(self) -> frozenset[int]:
        return telling_terms(self.text)

    def may_be_in(self, folded: str) -> bool:
        """A quick look at a text in lower case, which spares most from being parsed."""
        return 2 * sum(part in folded for part in self.parts) >= len(self.parts)

    def quoted_in(self, text: str) -> list[Span]:
        """Word for word. A short statement counts only as the whole text."""
        found = list(quotations(text, self._wording.digest, self._wording.length))
        return found if is_distinctive(self.text) or len(words.tokens(text)) <= self._wording.length + 1 else []

    def echoed_in(self, text: str, *, wholly: bool = False) -> Iterator[Span]:
        """The sentences that restate it, with all its figures or, `wholly`, with all its terms."""
        wanted = self._wording.terms
        for start, stop in sentence_spans(text):
            terms = terms_in(text[start:stop])
            if (wanted if wholly else self._figures) <= terms and is_echo(
                text[start:stop], len(wanted & terms), len(wanted)
            ):
                yield start, stop

    def is_in(self, passage: str) -> bool:
        return bool(self.quoted_in(passage)) or any(self.echoed_in(passage, wholly=True))
