"""Pin "tomorrow" and 下周三 to the calendar, so that a statement stays true when it is read later."""

import re
from contextlib import suppress
from datetime import date, timedelta

from core.text.dates.finding import Mention, find_dates
from core.text.dates.periods import Period, months, one_day

_PIN = re.compile(r" ?\((\d{4}(?:-\d\d){0,2})(?: – (\d{4}-\d\d-\d\d))?\)")
_BARE_WEEKDAY = re.compile(
    r"(?i)(?:mon|tue|wed|thu|fri|sat|sun)\w*|(?:周|星期|礼拜).|[月年][初底末]|the \d+\w\w|\w{1,3}号"
)
_RECURRING = re.compile(r"(?i)\b(?:every|each)\b|每")
_MOVED_FROM = re.compile(
    r"(?i)(?:\b(?:from|instead of|rather than|not|was)(?: on)? |从|由|不是|(?:原[定来本]|本来)[是在]?)\Z"
)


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


def pinned_days(statement: str) -> list[Mention]:
    """The dates that `with_dates` added."""
    pins = []
    for found in _PIN.finditer(statement):
        with suppress(ValueError):
            year, *rest = map(int, found[1].split("-"))
            whole = months(year, 1, 12) if not rest else months(year, rest[0])
            first, last = one_day(date(year, *rest)) if len(rest) > 1 else whole
            pins.append(Mention(*found.span(), first, date.fromisoformat(found[2]) if found[2] else last, True))
    return pins


def planned_days(statement: str, said: date) -> list[Period]:
    """The days that a plan names, from the day of speaking on, in order. A day that it was moved from is left out."""
    pins, recurs = pinned_days(statement), _RECURRING.search(statement)
    found = []
    for mention in find_dates(statement, said, "future"):
        pin = next((each for each in pins if mention.start < each.end and each.start <= mention.end + 2), None)
        if not (pin and pin.start <= mention.start) and (pin or not (recurs and mention.relative)):
            found.append((Period(*(pin or mention)[2:4]), _MOVED_FROM.search(statement[: mention.start][-20:])))
    # With no other date, "from" only says when it starts.
    days = [period for period, moved in found if not moved] or [period for period, _ in found]
    return sorted({period for period in days or [Period(*pin[2:4]) for pin in pins] if period.last >= said})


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
