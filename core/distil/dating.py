"""Pin "tomorrow" and 下周三 to the calendar, so that a statement stays true when it is read later."""

import re
from collections.abc import Collection
from datetime import date, timedelta

from core.text.dates import Mention, find_dates

STAMP = re.compile(r" ?\(\d{4}(?:-\d\d){0,2}(?: – \d{4}-\d\d-\d\d)?\)")
_BARE_WEEKDAY = re.compile(r"(?i)(?:mon|tue|wed|thu|fri|sat|sun)\w*|(?:周|星期|礼拜).|[月年][初底末]")


def with_dates(statement: str, today: date, cues: Collection[str], one_off: bool) -> str:
    """Add the date after each relative one. A bare weekday gets one only in a `one_off`, as it may mean every week."""
    past = "past" in cues and "task" not in cues
    dated = (one_off or past) and "habit" not in cues
    for mention in reversed(find_dates(statement, today, "past" if past else "future")):
        words, rest = statement[mention.start : mention.end], statement[mention.end :]
        if mention.relative and (dated or not _BARE_WEEKDAY.fullmatch(words)) and not STAMP.match(rest):
            end = mention.end + (2 if rest.startswith(("'s", "’s")) else 0)
            statement = f"{statement[:end]}{' ' if words.isascii() else ''}({_written(mention)}){statement[end:]}"
    return statement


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
