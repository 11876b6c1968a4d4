"""When each message of a WhatsApp export was sent. Only the whole file tells how its dates are to be read."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import pairwise

from core.errors import UserError
from core.importers.calendars import from_ethiopian, gregorian
from core.importers.date_words import Meaning, table
from core.importers.job import Calendar, DateOrder
from core.importers.whatsapp_headers import Form, Header, Layout, find_header

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
Day = tuple[Form, tuple[str, ...]]

_AM_AND_PM = (6, 18)
_WHATSAPPS_FIRST_YEAR = 2009
# Past this share of the headers, those that cannot be read are the file's own, not something pasted into a message.
_UNKNOWN_SHARE = 0.2
_MOST_HEADERS_PASTED = 20
# Phones' clocks and time zones differ, so real messages run backwards by up to this much.
_CLOCKS_APART = timedelta(hours=12)
_LATELY = timedelta(days=30)
_OF_ETHIOPIA = re.compile(r"[\u1200-\u137f]{2}|\+251\b")


class Stamps:
    """Every header of a file, counted by layout and day. The first that can be read sets the file's own layout."""

    def __init__(
        self, lines: Callable[[], Iterable[str]], year: int | None, this_year: int, calendar: Calendar = "gregorian"
    ) -> None:
        self._calendar = calendar
        self._lines, self._year, self._years = lines, year, range(_WHATSAPPS_FIRST_YEAR, this_year + 2)
        self.days: dict[Layout, Counter[Day]] = defaultdict(Counter)
        self._first_seen: dict[Day, int] = {}
        unknown, example = 0, (0, "")
        for number, header in self.headers():
            if header.form:
                day = (header.form, header.numbers[header.form.date])
                self.days[header.form.layout][day] += 1
                self._first_seen.setdefault(day, number)
            else:
                unknown, example = unknown + 1, example if unknown else (number, header.text)
        if not self.days or _is_too_many(unknown, sum(days.total() for days in self.days.values())):
            raise _unknown_form(*example)
        self.layout = next(iter(self.days))
        self._language = self._likeliest_language()
        self._part_clocks()

    def layout_of(self, form: Form) -> Layout:
        return form.layout if form.layout in self.days else form.layout_with_clock

    def headers(self) -> Iterator[tuple[int, Header]]:
        return ((number, header) for number, line in enumerate(self._lines(), 1) if (header := find_header(line)))

    @property
    def omits_year(self) -> bool:
        """Older Android apps left out the year of the export itself."""
        own = {form for form, _ in self._first_seen if self.layout_of(form) == self.layout or form.names_month}
        return any(not form.has_year and form.layout.frame == self.layout.frame for form in own)

    def orders(self, asked: DateOrder | None) -> list[DateOrder]:
        """Return the order of day, month and year that was asked for or fits best; several if they fit alike."""
        days = self._own_days()
        misfits = {order: self.misfits(days, order) for order in ORDERS}
        best = [order for order in ORDERS if misfits[order] == min(misfits.values())]
        # Years before WhatsApp, or far ahead, are those of a calendar that the stamps do not name.
        if not any(self._is_likely(self.day(day, best[0])) for day in days):
            number = self._first_seen[next(iter(days))]
            raise _unknown_form(number, next(header.text for at, header in self.headers() if at == number))
        impossible = Counter({day: count for day, count in days.items() if not self.day(day, best[0])})
        if _is_too_many(impossible.total(), days.total() - impossible.total()):
            raise UserError(
                "Its dates fit no one order of day, month and year: {date} at line {line} contradicts the others.",
                "If the file was joined from several exports, import them one at a time.",
                **self._example(next(iter(impossible))),
            )
        if asked in best:
            return [asked]
        if asked and not self.layout.long_numbers[0]:
            day = next(day for day in days if not self._is_likely(self.day(day, asked)))
            raise UserError(
                "The date at line {line}, {date}, cannot be read as {order}.",
                "Import again without giving the order.",
                order=asked,
                **self._example(day),
            )
        dates = {tuple(self.day(day, order) for day in days): order for order in reversed(best)}
        distinct = [order for order in best if order in dates.values()]
        if "ymd" in distinct[1:] and not self._may_begin_with_year(distinct[0]):
            distinct.remove("ymd")
        return distinct

    def question(self, orders: list[DateOrder]) -> UserError:
        day = next(day for day in self._own_days() if self.day(day, orders[0]) != self.day(day, orders[1]))
        return UserError(
            "The dates are ambiguous: {date} at line {line} can be read in more than one order.",
            "Say which with `date_order` (--date-order): dmy for day first, mdy for month first, ymd for year first.",
            **self._example(day),
        )

    def misfits(self, days: Counter[Day], order: DateOrder) -> int:
        return sum(count for day, count in days.items() if not self._is_likely(self.day(day, order)))

    def day(self, day: Day, order: DateOrder) -> date | None:
        return _date(day[1], self._meaning(day[0]), order, self._year, self._calendar)

    def may_be_ethiopian(self, exported: date) -> bool:
        """Whether every date could be Ethiopian, which is seven or eight years behind, and anything suggests so.

        The signs are a date that is not Gregorian, Ethiopia's script or phone numbers, and a last day near the export.
        """
        days = self._own_days()
        readings = (
            [_date(each[1], self._meaning(each[0]), order, self._year, "ethiopian") for each in days]
            for order in ORDERS
        )
        ends = [max(filter(None, dates)) for dates in readings if all(map(self._is_likely, dates))]
        if not (ends := [end for end in ends if end <= exported + _CLOCKS_APART * 2]):
            return False
        return (
            all(self.misfits(days, order) for order in ORDERS)
            or exported - max(ends) <= _LATELY
            or any(map(_OF_ETHIOPIA.search, self._lines()))
        )

    def time(self, header: Header, order: DateOrder) -> datetime | None:
        if not (form := header.form) or not (day := self.day((form, header.numbers[form.date]), order)):
            return None
        hour, minute, *seconds = map(int, header.numbers[form.time])
        if hour > 24 or max(minute, *seconds, 0) > 59:
            return None
        period = self._meaning(form).period
        hour = hour % 24 if period is None or hour > 12 else _hour_in_period(hour, period)
        return datetime(day.year, day.month, day.day, hour, minute, sum(seconds))

    def _own_days(self) -> Counter[Day]:
        return self.days[self.layout]

    def _part_clocks(self) -> None:
        """A phone whose region was changed may have changed its clock and its order of day and month together."""
        parts = defaultdict[Layout, Counter[Day]](Counter)
        for day, count in self._own_days().items():
            parts[day[0].layout_with_clock][day] = count
        fitting = [{order for order in ORDERS if not self.misfits(days, order)} for days in parts.values()]
        if all(fitting) and not set.intersection(*fitting):
            del self.days[self.layout]
            self.days.update(parts)
            self.layout = next(iter(parts))

    def _is_likely(self, day: date | None) -> bool:
        return day is not None and day.year in self._years

    def _may_begin_with_year(self, rival: DateOrder) -> bool:
        """A day read as a year makes the chat leap by years. Year first is rare, so a tie needs more in its favour."""
        own, other = ([found for day in self._own_days() if (found := self.day(day, each))] for each in ("ymd", rival))
        leaps = [sum(abs((after - before).days) for before, after in pairwise(dates)) for dates in (own, other)]
        is_written_so = self.layout.separators[:1] in table().year_first
        return leaps[0] < leaps[1] or (leaps[0] == leaps[1] and is_written_so and own > other)

    def _likeliest_language(self) -> str:
        """Languages share words but not their meanings: "lis" is October in Croatian and November in Polish."""
        forms = {form for form, _ in self.days[self.layout]}

        def strain(name: str) -> tuple[int, ...]:
            read = {form: form.meanings[name] for form in forms if name in form.meanings}
            own = table().languages[name].punctuation
            return (
                -len(read),
                sum(meaning.words for meaning in read.values()),
                sum(form.names_month and form.punctuation not in own for form in read),
                sum(meaning.period not in (None, *_AM_AND_PM) for meaning in read.values()),
            )

        return min(table().languages, key=strain)

    def _meaning(self, form: Form) -> Meaning:
        return form.meanings.get(self._language) or min(form.meanings.values(), key=lambda each: each.words)

    def _example(self, day: Day) -> dict[str, object]:
        return {"date": "/".join(day[1]), "line": self._first_seen[day]}


@dataclass
class _Run:
    """The headers of one other layout that stand between two of the file's own."""

    lines: range
    first: datetime
    last: datetime
    count: int = 1


class Dating:
    """The file's stamps, read in one order.

    Headers of another layout start messages only where they fit in time, since a pasted chat can only quote the past.
    """

    def __init__(self, stamps: Stamps, order: DateOrder) -> None:
        self.stamps, self.order = stamps, order
        self._orders = {
            layout: min((order, *ORDERS), key=lambda each: stamps.misfits(days, each))
            for layout, days in stamps.days.items()
            if layout != stamps.layout
        }
        self._fitting: dict[Layout, list[range]] = defaultdict(list)
        if self._orders:
            self._find_fitting()

    def time(self, line: int, header: Header) -> datetime | None:
        """When the message that this header starts was sent; None if it starts none."""
        if not header.form or (layout := self.stamps.layout_of(header.form)) == self.stamps.layout:
            return self.stamps.time(header, self.order)
        runs = self._fitting[layout]
        at = bisect_right(runs, line, key=lambda run: run.start)
        return self.stamps.time(header, self._orders[layout]) if at and line in runs[at - 1] else None

    def _find_fitting(self) -> None:
        before, runs = None, dict[Layout, _Run]()
        for line, header in self.stamps.headers():
            layout = self.stamps.layout_of(header.form) if header.form else None
            if not layout or not (time := self.stamps.time(header, self._orders.get(layout, self.order))):
                continue
            time = time.replace(second=0)
            if layout == self.stamps.layout:
                self._keep_fitting(runs, before, time)
                before, runs = time, {}
            elif run := runs.get(layout):
                runs[layout] = _Run(range(run.lines.start, line + 1), run.first, time, run.count + 1)
            else:
                runs[layout] = _Run(range(line, line + 1), time, time)
        self._keep_fitting(runs, before, None)

    def _keep_fitting(self, runs: dict[Layout, _Run], before: datetime | None, after: datetime | None) -> None:
        own = self.stamps.layout
        for layout, run in runs.items():
            # Text copied from WhatsApp is in brackets, and may be from this very minute.
            may_be_copied = layout.frame == "bracket" and own[:3] != layout[:3]
            is_copy = may_be_copied and run.last == before
            slack = _CLOCKS_APART if layout.frame == own.frame and not may_be_copied else timedelta()
            fits = (
                (before or run.first) - slack <= run.first and run.last <= (after or run.last) + slack and not is_copy
            )
            if fits or (after is None and run.count > _MOST_HEADERS_PASTED):
                self._fitting[layout].append(run.lines)


@lru_cache(maxsize=256)
def _date(
    numbers: tuple[str, ...], meaning: Meaning, order: DateOrder, year: int | None, calendar: Calendar
) -> date | None:
    era, place = meaning.era or (None, 0)
    if meaning.month:
        day, *rest = sorted(numbers, key=lambda number: len(number) > 2)
        if era and rest and place == 0:
            day, rest = numbers[1], [numbers[0]]
        parts = {"d": day, "m": str(meaning.month), "y": rest[0] if rest else str(year or "")}
    elif len(numbers) == 2:
        parts = dict(zip(order.replace("y", ""), numbers, strict=True), y=str(year or ""))
    elif era and (place == 0) != (order == "ymd") and max(map(len, numbers)) <= 2:
        return None
    else:
        parts = dict(zip(order, numbers, strict=True))
    if not parts["y"] or len(parts["d"]) > 2 or len(parts["m"]) > 2:
        return None
    if calendar == "ethiopian":
        return None if era or meaning.month else from_ethiopian(parts["y"], int(parts["m"]), int(parts["d"]))
    return gregorian(parts["y"], int(parts["m"]), int(parts["d"]), era)


@lru_cache(maxsize=256)
def _hour_in_period(hour: int, middle: float) -> int:
    """Of the two hours that a 12-hour clock may mean, the one nearer to the middle of the part of the day."""
    return min((hour % 12, hour % 12 + 12), key=lambda each: abs((each + 0.5 - middle + 12) % 24 - 12))


def _is_too_many(unread: int, read: int) -> bool:
    return unread > max(min(2, read), _UNKNOWN_SHARE * read)


def _unknown_form(line: int, header: str) -> UserError:
    return UserError(
        "The date and time at line {line} are in a form that memtray cannot read: {header}",
        "Set the phone to another region or to the Gregorian calendar, then export the chat again.",
        line=line,
        header=header.strip(),
    )
