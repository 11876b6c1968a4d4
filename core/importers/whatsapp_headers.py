"""The time stamp that starts a line of WhatsApp's "Export chat", in whatever form the phone's locale wrote it."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from core.importers.date_words import Gap, Meaning, letters, meanings, punctuation, runs, table

Frame = Literal["bracket", "dash", "colon"]

SENDER = re.compile(r"(.{1,100}?):(?:[ \xa0]|$)")
_LONGEST_STAMP = 100
# Saving in a code page that lacks the invisible marks and narrow spaces leaves a `?` for each.
_MARK = r"[\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069\ufeff?]"
_BRACKETED = re.compile(rf"{_MARK}{{0,3}}\[([^\[\]]{{8,{_LONGEST_STAMP}}})\](?:[\s?]|{_MARK})")
_STAMP_END = re.compile(rf"\s{_MARK}?[-–—](?:\s|$)|:\s")
_HAS_NUMBERS = re.compile(r"\D{0,40}+\d")
_NUMBER = re.compile(r"(\d+)")
_DIGITS_IN_A_STAMP = 8


class Layout(NamedTuple):
    """What all the stamps of one export share. They may mix clocks: `clock` is 0 unless their dates differ too."""

    frame: Frame
    time_first: bool
    has_seconds: bool
    separators: str
    long_numbers: tuple[bool, ...]
    clock: int = 0


@dataclass(frozen=True, eq=False)
class Form:
    """How a stamp is written: which of its numbers are the date and the time, and what its words mean by language."""

    layout: Layout
    date: slice
    time: slice
    names_month: bool
    punctuation: str
    meanings: dict[str, Meaning]

    @cached_property
    def layout_with_clock(self) -> Layout:
        has_period = any(meaning.period is not None for meaning in self.meanings.values())
        return self.layout._replace(clock=12 if has_period else 24)

    @property
    def has_year(self) -> bool:
        return len(self.layout.long_numbers) + self.names_month == 3


class Header(NamedTuple):
    """`text` is the line up to the sender. With no `form`, it looks like a header but cannot be read."""

    text: str
    form: Form | None
    numbers: tuple[str, ...]


def find_header(line: str) -> Header | None:
    if not _HAS_NUMBERS.match(line):
        return None
    if bracketed := _BRACKETED.match(line):
        return _header(line, bracketed[1], bracketed.end(), "bracket")
    unknown = None
    for end in _STAMP_END.finditer(line, 0, _LONGEST_STAMP):
        header = _header(line, line[: end.start()], end.end(), "colon" if end[0][0] == ":" else "dash")
        if header and header.form:
            return header
        unknown = unknown or header
    return unknown


def _header(line: str, stamp: str, end: int, frame: Frame) -> Header | None:
    parts = _NUMBER.split(stamp)
    numbers = tuple(parts[1::2])
    sizes = [*map(len, numbers)]
    if 3 <= len(numbers) <= 6 and max(sizes) <= 4:
        form = _form(frame, tuple(parts[::2]), tuple([size > 2 for size in sizes]))
        if form:
            return Header(line[:end], form, numbers)
    looks_like_one = sum(sizes) >= _DIGITS_IN_A_STAMP or (len(numbers) > 3 and ":" in stamp)
    return Header(line[:end], None, ()) if looks_like_one and frame != "colon" and SENDER.match(line, end) else None


@lru_cache(maxsize=4096)
def _form(frame: Frame, gaps: tuple[str, ...], long_numbers: tuple[bool, ...]) -> Form | None:
    """`gaps[n]` is what stands before number `n`."""
    count = len(long_numbers)
    time = _find_time(gaps, count)
    if not time or any(long_numbers[time]):
        return None
    date = slice(time.stop, count) if time.start == 0 else slice(0, time.start)
    # The place of an era is counted from the date's first number.
    around = [
        Gap(runs(gaps[at]), at in range(date.start, date.stop + 1), at in (time.start, time.stop))
        for at in (*range(date.start, date.stop + 1), 0 if time.start == 0 else count)
    ]
    for names_month in {1: (True,), 2: (True, False), 3: (False,)}.get(date.stop - date.start, ()):
        if found := meanings(tuple(around), names_month):
            inner = punctuation("".join(gaps[date.start + 1 : date.stop]))
            has_seconds = time.stop - time.start == 3
            layout = Layout(frame, time.start == 0, has_seconds, "" if names_month else inner, long_numbers[date])
            return Form(layout, date, time, names_month, inner, found)
    return None


def _find_time(gaps: tuple[str, ...], count: int) -> slice | None:
    """The two or three numbers at one end that are joined as a clock's are. A point may join a date's too."""

    def joins(at: int) -> bool:
        mark = gaps[at].strip("\u200e\u200f?")
        return mark in (":", "：", ".", "٫") or letters(mark) in table().clock_marks

    if joins(count - 1) and (not joins(1) or punctuation(gaps[1]) == "."):
        # In "15:05, 14.03.26" the colon settles it; in "14.03.26 15.05" the time comes last.
        return slice(count - (3 if count > 3 and joins(count - 2) else 2), count)
    if joins(1):
        return slice(0, 3 if count > 3 and joins(2) else 2)
    return None
