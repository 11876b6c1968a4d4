"""Times as other programs write them in JSON."""

from contextlib import suppress

from core.clock import Clock
from core.errors import UserError

_EARLIEST, _LATEST = 4e7, 3.25e10


def foreign_time(clock: Clock, value: object) -> float | None:
    """Read ISO 8601, or seconds or milliseconds since the epoch. Anything else is no time."""
    if isinstance(value, int | float):
        return next((value / unit for unit in (1, 1000) if _EARLIEST * unit < value < _LATEST * unit), None)
    with suppress(UserError):
        return clock.parse(str(value))
    return None
