"""When a piece of a document was written, from its own stamp, its headings and the file's name."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time

from core.clock import Clock

_DAY = re.compile(r"(?<!\d)(197[1-9]|19[89]\d|2\d{3})(?:[-/._]|\s?年\s?)(\d\d?)(?:[-/._]|\s?月\s?)(\d\d?)(?!\d)")
_RUN_TOGETHER = re.compile(r"(20\d\d)(\d\d)(\d\d)(?!\d)")
_CLOCK_TIME = re.compile(r"\[?([01]?\d|2[0-3])[:：]([0-5]\d)(?!\d)")
_UTC_STAMP = re.compile(r"(?:\[|Session: )(\d{4}-\d\d-\d\d \d\d:\d\d)(?:\] |:\d\d UTC)")
_OPENING = re.compile(r"\A\s*+(?:[-*+] ++)?(?:\d{4}-\d\d-\d\d |\d\d:\d\d |\[\d{4}-\d\d-\d\d \d\d:\d\d\] )?")


def day_in(text: str) -> date | None:
    """The first date in the text that is written year first, and so can be read in only one way."""
    found = _DAY.search(text) or _RUN_TOGETHER.match(text)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def written_at(clock: Clock, text: str, headings: Sequence[str], file_day: date | None) -> float | None:
    nearest_first = (text, *reversed(headings))
    for label in nearest_first:
        if (stamp := _UTC_STAMP.match(label)) and (day := day_in(stamp[1])):
            return datetime.combine(day, _time_in([stamp[1][-5:]]), UTC).timestamp()
    # In a dated note, a date in a heading is more often a deadline than the day of writing.
    opening = _DAY.match(text)
    day = file_day or next(filter(None, map(day_in, (opening[0] if opening else "", *reversed(headings)))), None)
    return clock.moment(datetime.combine(day, _time_in(nearest_first))) if day else None


def _time_in(labels: Sequence[str]) -> time:
    found = next(filter(None, map(_CLOCK_TIME.match, labels)), None)
    return time(int(found[1]), int(found[2])) if found else time()


def without_stamp(text: str) -> str:
    """The text without the bullet, day or time that a line of a note, an archive or a chat's file opens with."""
    return _OPENING.sub("", text).strip()
