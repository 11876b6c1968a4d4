"""Time. The store keeps seconds since the epoch; people see local time."""

import sys
import time
from datetime import UTC, date, datetime, timedelta, tzinfo

from core.errors import UserError

DAY = 86_400.0
# Outside these years, conversion to local time fails on some systems.
_YEARS = range(1971, 3000)


class Clock:
    """The system's clock and zone. Tests hand in their own."""

    zone: tzinfo | None = None

    def now(self) -> float:
        return time.time()

    def follow_system_zone(self) -> None:
        """Notice that the machine has moved to another zone; the C library reads it only once."""
        if sys.platform != "win32":
            time.tzset()

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, UTC).astimezone(self.zone)

    def day(self, moment: float) -> date:
        return self.local(moment).date()

    def today(self) -> date:
        return self.day(self.now())

    def start_of(self, day: date) -> float:
        return self.moment(datetime(day.year, day.month, day.day))

    def end_of(self, day: date) -> float:
        return self.start_of(day + timedelta(days=1))

    def moment(self, when: datetime) -> float:
        """Return `when` as a stored time. With no zone it is local."""
        return (when if when.tzinfo else when.replace(tzinfo=self.zone)).timestamp()

    def iso(self, moment: float) -> str:
        return self.local(moment).isoformat(timespec="seconds")

    def parse_end(self, text: str, name: str) -> float:
        """The moment just after a time, or after the whole of a day."""
        moment = self.parse(text, name)
        return self.end_of(self.day(moment)) if len(text) <= len("2026-03-10") else moment + 1

    def parse(self, text: str, name: str = "time") -> float:
        """Read an ISO 8601 time that was given as the argument `name`."""
        try:
            when = datetime.fromisoformat(text)
        except ValueError:
            when = None
        if when is None or when.year not in _YEARS:
            raise UserError(
                "`{name}` is not a time that memtray can read: {text}",
                "Write it as ISO 8601, such as 2026-03-10T08:30:00+08:00, in a year from 1971.",
                name=name,
                text=text[:80],
            )
        return self.moment(when)
