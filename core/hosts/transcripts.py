"""What a reader finds in a host's transcript, and how far it has read."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from core.journal.messages import Incoming
from core.journal.work import Work
from core.language import later
from core.scopes import OWNER

UNKNOWN_FORMAT = later("its format is not one that memtray knows")


class UnreadableError(Exception):
    """A whole file cannot be read. `reason` is translated where it is shown."""

    def __init__(self, reason: str, path: Path) -> None:
        self.reason, self.path = reason, path


class Said(NamedTuple):
    """Give the message an `id` or a `time`, so that reading it again changes nothing."""

    message: Incoming
    scope: str = OWNER


class Skipped(NamedTuple):
    """A message that is nobody's speech, such as tool output or a heartbeat."""


class Dropped(NamedTuple):
    """The host compacted, reset or ended a thread."""

    thread: str


class Fill(NamedTuple):
    thread: str
    tokens: int | None
    window: int | None = None


class Worked(NamedTuple):
    thread: str
    work: Work


Entry = Said | Skipped | Dropped | Fill | Worked
Row = dict[str, Any]
State = dict[str, Any]
# Turns a row into entries, or None if its kind is unknown. It may keep JSON values in the state, which lasts as long
# as the transcript does. It need not check a row's shape: one that makes it fail is counted as broken.
Parser = Callable[[Row, State], Iterable[Entry] | None]


class Cursor(Struct, omit_defaults=True):
    """`stamp` tells that a transcript is unchanged; `check`, that what lies before `position` is."""

    position: int = 0
    stamp: str = ""
    check: str = ""
    state: State = {}
    known_rows: int = 0
    strange_rows: int = 0
    has_messages: bool = False

    @property
    def problem(self) -> str | None:
        """One odd row after a good header is not yet another format."""
        return UNKNOWN_FORMAT if not self.has_messages and self.strange_rows > min(self.known_rows, 1) else None
