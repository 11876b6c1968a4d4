"""Times as other programs write them in JSON."""

from contextlib import suppress

from msgspec import ValidationError

from core.clock import Clock
from core.errors import UserError

_EARLIEST, _LATEST = 4e7, 3.25e10
_TIME_FIELDS = ("time", "created", "weighed", "last_used")


def check_times(record: object) -> None:
    """Refuse a stored record whose times could never be shown. It raises as a decoder does."""
    for name in _TIME_FIELDS:
        if (seconds := getattr(record, name, None)) is not None and not 0 <= seconds < _LATEST:
            raise ValidationError(f"`{name}` is not in seconds since 1970: {seconds}")


def foreign_time(clock: Clock, value: object) -> float | None:
    """Read ISO 8601, or seconds or milliseconds since the epoch. Anything else is no time."""
    if isinstance(value, int | float):
        return next((value / unit for unit in (1, 1000) if _EARLIEST * unit < value < _LATEST * unit), None)
    with suppress(UserError):
        return clock.parse(str(value))
    return None
