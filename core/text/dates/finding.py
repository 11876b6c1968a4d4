"""Find the dates in a text."""

import re
import string
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from core.text.dates import chinese, english
from core.text.dates.periods import Form, Lean, Period, Reference, one_day

# Unlike str.lower, this keeps every position. It also reads the traditional characters that dates use.
_LOWER = str.maketrans(
    string.ascii_uppercase + "個禮號後週兩這幾過還來國慶聖誕", string.ascii_lowercase + "个礼号后周两这几过还来国庆圣诞"
)
_RANGE_WORD = re.compile(r" ?(?:to|through|until|till|[-–~到至]) ?")
# Most text holds none of these, and is then spared a pass for each form.
_ENGLISH_HINT = re.compile(
    r"[0-9]|day|week|month|quarter|year|night|morning|noon|evening|tom|tmr|spring|summer|autumn|fall|winter|christmas|xmas"
    r"|\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri)"
)
_CHINESE_HINT = re.compile("[年月周期拜季天日晚早号庆旦诞一]")


class Mention(NamedTuple):
    """`text[start:end]` means the days from `first` to `last`, both included. `relative` ones depend on today."""

    start: int
    end: int
    first: date
    last: date
    relative: bool


def find_dates(text: str, today: date, lean: Lean = "past") -> list[Mention]:
    """Return the dates and ranges in `text`, in order. `lean` says which Friday or which May a bare one is."""
    text, reference = text.translate(_LOWER), Reference(today, lean)
    kept: list[Mention] = []
    for mention in sorted(_candidates(text, reference), key=lambda each: (each.start, -each.end)):
        if kept and mention.start < kept[-1].end:
            continue
        if kept and _joined(text, kept[-1], mention):
            kept[-1] = kept[-1]._replace(end=mention.end, last=mention.last)
        else:
            kept.append(mention)
    return kept


def _candidates(text: str, reference: Reference) -> Iterator[Mention]:
    forms = (*_NUMERIC, *english.FORMS) if _ENGLISH_HINT.search(text) else ()
    for form in (*forms, *(chinese.FORMS if _CHINESE_HINT.search(text) else ())):
        for found in form.pattern.finditer(text):
            with suppress(ValueError, OverflowError):
                first, last = form.read(found, reference)
                named = found.groupdict()
                relative = bool(named.get("years")) or (form.relative and not named.get("year"))
                yield Mention(found.start(), found.end(), first, last, relative)


def _joined(text: str, left: Mention, right: Mention) -> bool:
    """Whether two dates are the ends of one range. "Moved from Monday to Friday" is not a range."""
    between, before = text[left.end : right.start], text[max(0, left.start - 24) : left.start]
    if left.first > right.first or re.search("moved|chang|pushed|resched|postpon|shift|switch", before):
        return False
    return bool(_RANGE_WORD.fullmatch(between)) or (between == " and " and before.endswith("between "))


def _year_first(found: re.Match[str], _: Reference) -> Period:
    return one_day(date(*map(int, found.groups())))


def _year_last(found: re.Match[str], _: Reference) -> Period:
    one, other, year = map(int, found.groups())
    if one != other and max(one, other) <= 12:
        raise ValueError("either number could be the month")
    return one_day(date(year, min(one, other), max(one, other)))


_NUMERIC = (
    Form(re.compile(r"(?<![\d.])((?:19|20)\d\d)[-/.](\d\d?)[-/.](\d\d?)(?!\d)"), _year_first, relative=False),
    Form(re.compile(r"(?<![\d.])(\d\d?)[-/.](\d\d?)[-/.]((?:19|20)\d\d)(?!\d)"), _year_last, relative=False),
)
