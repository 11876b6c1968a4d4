"""Put what a reader finds into the journal, in the same transaction as the reader's place."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from core import limits
from core.capture import journal, threads
from core.capture.journal import Incoming
from core.clock import DAY
from core.errors import UserError
from core.hosts.connections import Connection
from core.language import later
from core.library import Library
from core.scopes import OWNER

UNKNOWN_FORMAT = later("its format is not one that memtray knows")
_BATCH = 500
_BATCH_CHARACTERS = 4_000_000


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


Entry = Said | Skipped | Dropped | Fill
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


class Intake:
    """One reading of one connected host. Hold `Library.lock("hosts")` from `cursor` until the last `store`."""

    def __init__(self, library: Library, connection: Connection) -> None:
        self.library, self.connection = library, connection
        self.kept = 0
        # At first, all but the last day is history, which is saved quietly.
        self._history_ends = 0 if connection.caught_up else connection.connected - DAY

    def cursor(self, path: Path, part: str = "") -> Cursor | None:
        sql = "SELECT cursor FROM transcripts WHERE host = ? AND path = ? AND part = ?"
        stored = self.library.db.value(sql, (self.connection.name, str(path), part))
        return None if stored is None else msgspec.json.decode(stored, type=Cursor)

    def stamps(self, path: Path) -> dict[str, str]:
        """The stamp of each part of a file."""
        sql = "SELECT part, json_extract(cursor, '$.stamp') FROM transcripts WHERE host = ? AND path = ?"
        return dict(map(tuple, self.library.db.rows(sql, (self.connection.name, str(path)))))

    def cursor_before_rename(self, path: Path) -> Cursor | None:
        """Hosts archive a transcript by moving it or adding to its name."""
        sql = "SELECT path FROM transcripts WHERE host = ? AND stem = ? AND part = ''"
        earlier = map(Path, self.library.db.column(sql, (self.connection.name, _stem(path))))
        return next((self.cursor(other) for other in earlier if not other.exists()), None)

    def take(self, rows: Iterable[Row | None], parse: Parser, cursor: Cursor, path: Path, part: str = "") -> None:
        """Parse and store rows, None being a broken one. `rows` moves the cursor past each before yielding it."""
        entries, broken, size = list[Entry](), 0, 0
        for row in rows:
            try:
                found = None if row is None else _checked(parse(row, cursor.state))
            except (AttributeError, LookupError, TypeError, ValueError, OverflowError, UserError):
                row = found = None
            broken += row is None
            cursor.strange_rows += found is None
            cursor.known_rows += found is not None
            entries += found or ()
            size += sum(len(entry.message.text) for entry in found or () if isinstance(entry, Said))
            if len(entries) >= _BATCH or size >= _BATCH_CHARACTERS:
                self.store(entries, cursor, path, part, broken)
                entries, broken, size = [], 0, 0
        self.store(entries, cursor, path, part, broken)

    def store(self, entries: Sequence[Entry], cursor: Cursor, path: Path, part: str = "", broken: int = 0) -> None:
        cursor.has_messages |= any(isinstance(entry, Said | Skipped) for entry in entries)
        with self.library.db.write():
            counts = self._apply(entries)
            self.mark(path, part, cursor, cursor.problem)
            times = [entry.message.time or 0 for entry in entries if isinstance(entry, Said)]
            self.library.db.run(
                """UPDATE hosts SET last_read = ?, last_message = nullif(max(coalesce(last_message, 0), ?), 0),
                       kept = kept + ?, skipped = skipped + ?, broken = broken + ? WHERE name = ?""",
                (self.library.clock.now(), max(times, default=0), counts["kept"], counts["skipped"], broken)  # noqa: RUF005
                + (self.connection.name,),
            )
        self.kept += counts["kept"]

    def mark(self, path: Path, part: str, cursor: Cursor, problem: str | None) -> None:
        """Store a transcript's cursor, and why it cannot be read if it cannot. With no change, write nothing."""
        row = (self.connection.name, str(path), part, _stem(path), msgspec.json.encode(cursor).decode(), problem)
        same = "host = ? AND path = ? AND part = ? AND stem = ? AND cursor = ? AND problem IS ?"
        if not self.library.db.row(f"SELECT 1 FROM transcripts WHERE {same}", row):
            self.library.db.run("REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?)", row)

    def mark_unreadable(self, path: Path, reason: str) -> None:
        """With no stamp, the file is tried again even if it has not changed."""
        self.mark(path, "", msgspec.structs.replace(self.cursor(path) or Cursor(), stamp=""), reason)

    def _apply(self, entries: Sequence[Entry]) -> Counter[str]:
        counts = Counter(skipped=sum(isinstance(entry, Skipped) for entry in entries))
        replaying = history = False
        for key, run in groupby(_without_stale_fills(entries), self._batch_key):
            if key:
                scope, thread, history = key
                recorded = self._record(
                    scope, thread, history, [said.message for said in run if isinstance(said, Said)]
                )
                counts.update(kept=recorded.recorded, skipped=recorded.skipped)
                replaying = recorded.duplicates > 0 and not recorded.recorded
                continue
            for entry in run:
                if isinstance(entry, Fill):
                    threads.set_fill(self.library, *entry)
                    self.library.wake.set()
                elif isinstance(entry, Dropped) and not replaying:
                    threads.context_dropped(self.library, entry.thread)
                    if history:
                        threads.request_save(self.library, entry.thread, "import")
        return counts

    def _batch_key(self, entry: Entry) -> tuple[str, str, bool] | None:
        if not isinstance(entry, Said):
            return None
        return entry.scope, entry.message.thread, (entry.message.time or self._history_ends) < self._history_ends

    def _record(self, scope: str, thread: str, history: bool, messages: list[Incoming]) -> journal.Recorded:
        since = self.connection.since
        wanted = [
            message
            for message in messages
            if (message.time or since) >= since and len(message.text) <= limits.MESSAGE_CHARACTERS
        ]
        recorded = journal.record(self.library, scope, wanted, journal.IMPORT if history else self.connection.name)
        recorded.skipped += len(messages) - len(wanted)
        if history:
            threads.request_save(self.library, thread, "import", scope)
        elif not self.connection.caught_up:
            # The thread goes on, so its own triggers decide.
            sql = "UPDATE threads SET requested = NULL WHERE scope = ? AND thread = ? AND requested = 'import'"
            self.library.db.run(sql, (scope, thread))
        return recorded


def _checked(entries: Iterable[Entry] | None) -> list[Entry] | None:
    """Fail on values of the wrong type now, while it is known which row they came from."""
    if entries is None:
        return None
    found = list(entries)
    for entry in found:
        if isinstance(entry, Said):
            msgspec.convert(msgspec.structs.asdict(entry.message), Incoming)
        elif isinstance(entry, Fill) and not all(0 <= (number or 0) < 2**53 for number in entry[1:]):
            raise ValueError(entry)
    return found


def _without_stale_fills(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Keep each thread's last fill, with the last window given, so that runs of messages are stored together."""
    fills: dict[str, Fill] = {}
    for entry in entries:
        if isinstance(entry, Fill):
            earlier = fills.get(entry.thread, entry)
            tokens = earlier.tokens if entry.tokens is None else entry.tokens
            fills[entry.thread] = Fill(entry.thread, tokens, entry.window or earlier.window)
        elif not isinstance(entry, Skipped):
            if isinstance(entry, Dropped) and entry.thread in fills:
                fills[entry.thread] = fills[entry.thread]._replace(tokens=None)
            yield entry
    yield from fills.values()


def _stem(path: Path) -> str:
    return path.name.partition(".")[0]
