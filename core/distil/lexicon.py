"""The word lists in assets/distil.

A line `[tag other]` gives its tags to the entries below it. Entries are parted by spaces; `_` joins the words of
a phrase, and `=` joins synonyms, of which the first stands for all.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from assets import FOLDER

HAN = "\u3400-\u9fff"
_HAN = re.compile(f"[{HAN}]")
_RUN = rf"[^\W{HAN}]++"
_UNIT = re.compile(
    rf"[{HAN}]|(?:(?<![a-zA-Z0-9-])-(?=\d))?{_RUN}(?>(?:(?:['@.-]|(?<=\d)[:,/](?=\d)){_RUN})*)(?:\+\+|#)?|[^\w\s]"
)


class Entry(NamedTuple):
    word: str
    tags: frozenset[str]


def units(text: str) -> list[str]:
    """Split into words, single Chinese characters and punctuation marks."""
    return _UNIT.findall(text if text.isascii() else unicodedata.normalize("NFKC", text).replace("’", "'"))


def has_han(text: str) -> bool:
    return not text.isascii() and _HAN.search(text) is not None


class Lexicon:
    def __init__(self, listing: str) -> None:
        self._entries: dict[tuple[str, ...], Entry] = {}
        tags = frozenset[str]()
        for line in listing.splitlines():
            if line.startswith("["):
                tags = frozenset(line.strip("[]").split())
            elif not line.startswith("#"):
                for group in line.split():
                    self._add(group.split("="), tags)
        self._beginnings = {phrase[:length] for phrase in self._entries for length in range(1, len(phrase) + 1)}

    def _add(self, synonyms: list[str], tags: frozenset[str]) -> None:
        for synonym in synonyms:
            phrase = tuple(units(synonym.replace("_", " ")))
            known = self._entries.get(phrase, Entry(synonyms[0], tags))
            self._entries[phrase] = Entry(known.word, known.tags | tags)

    def at(self, words: Sequence[str], start: int) -> Iterator[tuple[int, Entry]]:
        """Yield the end and the entry of each phrase that begins at `start`, shortest first. Words are lower-case."""
        for end in range(start + 1, len(words) + 1):
            phrase = tuple(words[start:end])
            if phrase not in self._beginnings:
                return
            if entry := self._entries.get(phrase):
                yield end, entry

    def tags_in(self, words: Sequence[str]) -> list[tuple[int, str]]:
        """Each tag of each phrase in the words, with where the phrase begins."""
        starts = (start for start, word in enumerate(words) if (word,) in self._beginnings)
        return [(start, tag) for start in starts for _, entry in self.at(words, start) for tag in sorted(entry.tags)]


@cache
def lexicon(name: str) -> Lexicon:
    return Lexicon((FOLDER / "distil" / f"{name}.txt").read_text(encoding="utf-8"))


def cues_in(text: str) -> set[str]:
    return {tag for _, tag in lexicon("cues").tags_in(units(text.lower()))}
