"""Calendar arithmetic that both languages share. A week starts on Monday; seasons are the northern ones."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal, NamedTuple

Lean = Literal["past", "future", "nearest"]
Unit = Literal["day", "week", "weekend", "month", "quarter", "year"]
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_SATURDAY = 5
_DAYS_IN = {"day": 1, "week": 7, "weekend": 7, "month": 31, "quarter": 92, "year": 366}


class Period(NamedTuple):
    first: date
    last: date


class Reference(NamedTuple):
    """The day of speaking, and which way to read a date that leaves out its week or year."""

    today: date
    lean: Lean

    def choose(self, periods: Iterable[Period]) -> Period:
        def distance(period: Period) -> tuple[bool, int]:
            ahead, behind = (period.first - self.today).days, (self.today - period.last).days
            wrong_way = (self.lean == "past" and ahead > 0) or (self.lean == "future" and behind > 0)
            return wrong_way, max(ahead, behind, 0)

        return min(periods, key=distance)

    def yearly(self, in_year: Callable[[int], Period], year: int | None = None) -> Period:
        return self.choose(self._around(in_year)) if year is None else in_year(year)

    def shifted(self, in_year: Callable[[int], Period], step: int) -> Period:
        """Last (-1), this (0) or next (1) May or summer."""
        periods = self._around(in_year)
        if step < 0:
            return max(period for period in periods if period.last < self.today)
        if step > 0:
            return min(period for period in periods if period.first > self.today)
        return self._replace(lean="nearest").choose(periods)

    def weekday(self, number: int, weeks: int | None = None) -> Period:
        """That day (0 is Monday) of the week that is `weeks` away."""
        if weeks is None:
            return self.choose(self.weekday(number, step) for step in (-1, 0, 1))
        return one_day(self.today + timedelta(days=number - self.today.weekday(), weeks=weeks))

    def away(self, unit: Unit, count: int) -> Period:
        """The whole calendar unit that is `count` of them from today."""
        if unit == "day":
            return one_day(self.today + timedelta(days=count))
        if unit in ("week", "weekend"):
            return Period(self.weekday(0 if unit == "week" else _SATURDAY, count).first, self.weekday(6, count).first)
        length = _MONTHS_IN[unit]
        return months(self.today.year, ((self.today.month - 1) // length + count) * length + 1, length)

    def roughly(self, unit: Unit, low: int, high: int) -> Period:
        return Period(self.away(unit, min(low, high)).first, self.away(unit, max(low, high)).last)

    def within(self, unit: Unit, count: int) -> Period:
        """The stretch from today to `count` units away."""
        return Period(*sorted((self.today, self.today + timedelta(days=_DAYS_IN[unit] * count))))

    def around(self, unit: Unit, count: float) -> Period:
        """The days near the one that is `count` units away, such as two and a half months."""
        middle, slack = self.today + timedelta(days=round(_DAYS_IN[unit] * count)), timedelta(_DAYS_IN[unit] // 6)
        return Period(middle - slack, middle + slack)

    def ahead(self) -> "Reference":
        """For words that are a date only in a plan, such as "after two months" and "the 20th"."""
        if self.lean != "future":
            raise ValueError("not about the future")
        return self

    def monthly(self, day: int) -> Period:
        """The next day of a month that has this number."""
        coming = (self.today + timedelta(days=offset) for offset in range(2 * _DAYS_IN["month"]))
        return one_day(min(each for each in coming if each.day == day))

    def _around(self, in_year: Callable[[int], Period]) -> list[Period]:
        periods = []
        for year in range(self.today.year - 2, self.today.year + 2):
            with suppress(ValueError):  # 29 February
                periods.append(in_year(year))
        return periods


class Form(NamedTuple):
    """One way to write a date. `read` raises ValueError for a day that does not exist."""

    pattern: re.Pattern[str]
    read: Callable[[re.Match[str], Reference], Period]
    relative: bool = True


def one_day(day: date) -> Period:
    return Period(day, day)


def months(year: int, month: int, length: int = 1) -> Period:
    """`month` may run past either end of the year."""

    def start(number: int) -> date:
        years, index = divmod(number - 1, 12)
        return date(year + years, index + 1, 1)

    return Period(start(month), start(month + length) - timedelta(days=1))


def third(period: Period, which: int) -> Period:
    """The beginning (0), middle (1) or end (2) of a period."""
    step = timedelta(days=((period.last - period.first).days + 1) // 3)
    last = period.last if which == 2 else period.first + step * (which + 1) - timedelta(days=1)
    return Period(period.first + step * which, last)
