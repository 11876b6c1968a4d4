"""The words that each language puts in a written date and time. `python -m tests.date_words` makes the table."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import msgspec

from assets import FOLDER
from core.importers.calendars import ERAS

TABLE = FOLDER / "date_words.json"
_WORDS_IN_A_GAP = 3
# A script that is newer than this Python has no category yet.
_LETTERS = ("L", "M", "Cn")


class Language(msgspec.Struct):
    """`periods` gives the hour in the middle of each part of the day, and `punctuation` that of its dates."""

    months: dict[str, int]
    periods: dict[str, float]
    punctuation: list[str]


class Table(msgspec.Struct):
    """`languages` come most widely used first. `words` mean nothing to a reader, like "at".

    `clock_marks` stand between hours, minutes and seconds. `year_first` are the separators of dates that begin so.
    """

    languages: dict[str, Language]
    words: set[str]
    clock_marks: set[str]
    year_first: set[str]


class Gap(NamedTuple):
    """The letters before, between or after the numbers of a time stamp, as `runs` cuts them."""

    letters: tuple[str, ...]
    by_date: bool
    by_time: bool


class Meaning(NamedTuple):
    """What a stamp's words say in one language. `era` comes with the place of its gap."""

    words: int = 0
    month: int | None = None
    period: float | None = None
    era: tuple[str, int] | None = None


@cache
def table() -> Table:
    return msgspec.json.decode(TABLE.read_bytes(), type=Table)


def letters(text: str) -> str:
    """The text as the table spells it: in lower case, without spaces, punctuation or invisible marks."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return "".join(each for each in plain if unicodedata.category(each).startswith(_LETTERS))


def runs(text: str) -> tuple[str, ...]:
    """The letters, cut wherever a word may end. Latin ones stay together, or an unknown word would pass as several."""
    return tuple(filter(None, map(letters, re.findall("[A-Za-z]+|.", unicodedata.normalize("NFKC", text)))))


def punctuation(text: str) -> str:
    return "".join(each for each in text if each != "?" and unicodedata.category(each)[0] in "PS")


@lru_cache(maxsize=1024)
def meanings(gaps: tuple[Gap, ...], with_month: bool) -> dict[str, Meaning]:
    """Return what the words mean in each language that has them all. English may be mixed with any."""
    no_words: list[tuple[str, ...]] = [()]
    cuts = [sorted(_splits(gap.letters, _WORDS_IN_A_GAP), key=len) if gap.letters else no_words for gap in gaps]
    if not all(cuts):
        return {}
    # A language that has none of these words for its own reads them as English does.
    used, english = {word for ways in cuts for way in ways for word in way}, table().languages["en"]
    plain = _meaning(gaps, cuts, english, with_month)
    found = {
        name: plain if used.isdisjoint(_own_words(name)) else _meaning(gaps, cuts, language, with_month)
        for name, language in table().languages.items()
    }
    return {name: meaning for name, meaning in found.items() if meaning}


@cache
def _own_words(language: str) -> set[str]:
    return {*table().languages[language].months, *table().languages[language].periods}


@cache
def _every_word() -> set[str]:
    return set(ERAS).union(table().words, *map(_own_words, table().languages))


def _splits(text: tuple[str, ...], most: int) -> Iterator[tuple[str, ...]]:
    """Each way of cutting the text into at most this many words of any language."""
    if (whole := "".join(text)) in _every_word():
        yield (whole,)
    for end in range(len(text) - 1, 0, -1) if most > 1 else ():
        if (first := "".join(text[:end])) in _every_word():
            yield from ((first, *rest) for rest in _splits(text[end:], most - 1))


def _meaning(
    gaps: Sequence[Gap], cuts: Sequence[list[tuple[str, ...]]], language: Language, with_month: bool
) -> Meaning | None:
    english, meaning = table().languages["en"], Meaning()
    for place, (gap, ways) in enumerate(zip(gaps, cuts, strict=True)):
        months = english.months | language.months if with_month and gap.by_date and not meaning.month else {}
        periods = english.periods | language.periods if gap.by_time and meaning.period is None else {}
        eras = ERAS if gap.by_date else {}
        words = next((way for way in ways if not (set(way) - table().words).difference(months, periods, eras)), None)
        if words is None:
            return None
        meaning = meaning._replace(words=meaning.words + len(words))
        for word in words:
            if word in months and not meaning.month:
                meaning = meaning._replace(month=months[word])
            elif word in periods:
                meaning = meaning._replace(period=periods[word])
            elif word in eras:
                meaning = meaning._replace(era=(word, place))
    return meaning if bool(meaning.month) == with_month else None
