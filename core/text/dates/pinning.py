"""Pin "tomorrow" and 下周三 to the calendar, so that a statement stays true when it is read later."""

import re
from datetime import date, timedelta

from core.text.dates.finding import Mention, find_dates

_PIN = re.compile(r" ?\(\d{4}(?:-\d\d){0,2}(?: – \d{4}-\d\d-\d\d)?\)")
_BARE_WEEKDAY = re.compile(r"(?i)(?:mon|tue|wed|thu|fri|sat|sun)\w*|(?:周|星期|礼拜).|[月年][初底末]")
_RECURRING = re.compile(r"(?i)\b(?:every|each)\b|每")


def with_dates(statement: str, today: date, *, upcoming: bool) -> str:
    """Add the date after each relative one. A bare weekday may mean every week, so only `upcoming` gives it one."""
    one_off = upcoming and not _RECURRING.search(statement)
    for mention in reversed(find_dates(statement, today, "future" if upcoming else "nearest")):
        words, rest = statement[mention.start : mention.end], statement[mention.end :]
        if mention.relative and (one_off or not _BARE_WEEKDAY.fullmatch(words)) and not _PIN.match(rest):
            end = mention.end + (2 if rest.startswith(("'s", "’s")) else 0)
            statement = f"{statement[:end]}{' ' if words.isascii() else ''}({_written(mention)}){statement[end:]}"
    return statement


def without_dates(statement: str) -> str:
    """Undo `with_dates`."""
    return _PIN.sub("", statement)


def _written(mention: Mention) -> str:
    first, last = mention.first, mention.last
    if first == last:
        return str(first)
    if first.day == (last + timedelta(days=1)).day == 1 and first.year == last.year:
        if first.month == last.month:
            return f"{first:%Y-%m}"
        if (first.month, last.month) == (1, 12):
            return str(first.year)
    return f"{first} – {last}"
