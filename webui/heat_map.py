"""Half a year of daily counts as a grid: a column for each week, from Monday down."""

from collections.abc import Mapping
from datetime import date
from math import ceil, sqrt
from typing import NamedTuple

_WEEKS = 27
_LEVELS = 4
# A month's name needs this many columns.
_LABEL_WEEKS = 2


class Cell(NamedTuple):
    day: str
    fragments: int
    level: int
    week: int
    weekday: int


class HeatMap(NamedTuple):
    cells: list[Cell]
    months: list[tuple[int, str]]
    total: int
    weeks: int = _WEEKS


def days_shown(today: date) -> int:
    return (_WEEKS - 1) * 7 + today.isoweekday()


def lay_out(counts: Mapping[str, int]) -> HeatMap:
    """`counts` runs from a Monday. The square root keeps one large import from washing out the other days."""
    most = max(*counts.values(), 1)
    cells = [
        Cell(day, count, ceil(_LEVELS * sqrt(count / most)), *divmod(place, 7))
        for place, (day, count) in enumerate(counts.items())
    ]
    months = [
        (cell.week, cell.day) for cell in cells if cell.day.endswith("-01") and cell.week <= _WEEKS - _LABEL_WEEKS
    ]
    return HeatMap(cells, months, sum(counts.values()))
