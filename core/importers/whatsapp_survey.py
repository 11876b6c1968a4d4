"""A first reading of a whole WhatsApp export, which stores nothing: who is in it, and how its dates are written."""

from collections import Counter, deque
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from core.errors import UserError
from core.importers.job import DateOrder
from core.importers.whatsapp_lines import Day, Entry, Order, read_day

_SAMPLE = 20
# Far more than a WhatsApp group can hold.
_MOST_SENDERS = 5000


class Survey:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.counts = Counter(text=0, placeholder=0, system=0, edited=0)
        self.senders: set[str] = set()
        self.notice_sender = ""
        self.first: list[Entry] = []
        self.last: deque[Entry] = deque(maxlen=_SAMPLE)
        self._days: Counter[Day] = Counter()
        self._first_line: dict[Day, int] = {}
        for entry in entries:
            self._count(entry)

    def _count(self, entry: Entry) -> None:
        self.counts[entry.kind] += 1
        self.counts["edited"] += entry.edited
        self._days[entry.day] += 1
        self._first_line.setdefault(entry.day, entry.line)
        if entry.kind == "system":
            if entry.line == 1:
                self.notice_sender = entry.sender
            return
        if len(self.senders) < _MOST_SENDERS:
            self.senders.add(entry.sender)
        if len(self.first) < _SAMPLE:
            self.first.append(entry)
        self.last.append(entry)

    def order(self, asked: DateOrder | None) -> Order | None:
        """Return the order that fits the most dates, or the one asked for. None if it could be either."""
        orders: tuple[Order, ...] = ("dmy", "mdy", "ymd")
        misfits = {order: [day for day in self._days if not read_day(day, order)] for order in orders}
        wrong = {order: sum(self._days[day] for day in days) for order, days in misfits.items()}
        best = min(orders, key=wrong.__getitem__)
        if best == "ymd":
            return best
        if asked and wrong[asked] > wrong[best]:
            raise UserError(
                "The date at line {line}, {date}, cannot be read as {order}.",
                "Import again without giving the order.",
                order=asked,
                **self._example(misfits[asked][0]),
            )
        return asked or (None if wrong["dmy"] == wrong["mdy"] and self._two_faced() else best)

    def question(self) -> UserError:
        return UserError(
            "The dates are ambiguous: {date} at line {line} could have the day or the month first.",
            "Say which with `date_order` (--date-order): dmy for day first, mdy for month first.",
            **self._example(self._two_faced()[0]),
        )

    def describe(self, order: Order | None) -> dict[str, Any]:
        found: dict[str, Any] = {
            "messages": self.counts["text"] + self.counts["placeholder"],
            "system": self.counts["system"],
            "placeholders": self.counts["placeholder"],
            "edited": self.counts["edited"],
            "senders": sorted(self.senders),
            "date_order": order or "ambiguous",
        }
        if order:
            return found | dict(zip(("first", "last"), self._span(order), strict=True))
        return found | {"if_dmy": self._span("dmy"), "if_mdy": self._span("mdy")}

    def _span(self, order: Order) -> list[str | None]:
        return [
            when.isoformat() if when else None
            for when in (local_time(end, order) for end in (self.first[0], self.last[-1]))
        ]

    def _two_faced(self) -> list[Day]:
        return [day for day in self._days if read_day(day, "dmy") != read_day(day, "mdy")]

    def _example(self, day: Day) -> dict[str, object]:
        return {"date": "/".join(day), "line": self._first_line[day]}

    def fits(self, order: Order) -> bool:
        return all(read_day(day, order) for day in self._days)


def local_time(entry: Entry, order: Order) -> datetime | None:
    day = read_day(entry.day, order)
    return datetime.combine(day, entry.time) if day else None
