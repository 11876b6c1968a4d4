"""Put what a reader finds into the journal, in the same transaction as the reader's place."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import msgspec

from core import limits
from core.clock import DAY
from core.errors import UserError
from core.hosts.connections import Connection, note_reading
from core.hosts.transcripts import Cursor, Dropped, Entry, Fill, Parser, Row, Said, Skipped, Worked
from core.journal import messages as journal
from core.journal import threads
from core.journal.messages import Incoming
from core.journal.work import Work, note_work
from core.library import Library

_BATCH = 500
_BATCH_CHARACTERS = 4_000_000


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
        newest = max((entry.message.time or 0 for entry in entries if isinstance(entry, Said)), default=0)
        with self.library.db.write():
            counts = self._apply(entries)
            self.mark(path, part, cursor, cursor.problem)
            note_reading(self.library, self.connection.name, newest, counts["kept"], counts["skipped"], broken)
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
                messages = [said.message for said in run if isinstance(said, Said)]
                recorded = self._record(scope, thread, history, messages)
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
        # After the messages, as a thread with none keeps no work.
        for entry in entries:
            if isinstance(entry, Worked) and entry.work.time >= self.connection.since:
                note_work(self.library, *entry)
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
            threads.withdraw_request(self.library, thread, "import", scope)
        return recorded


def _checked(entries: Iterable[Entry] | None) -> list[Entry] | None:
    """Fail on values of the wrong type now, while it is known which row they came from."""
    if entries is None:
        return None
    found = list(entries)
    for entry in found:
        if isinstance(entry, Said):
            msgspec.convert(msgspec.structs.asdict(entry.message), Incoming)
        elif isinstance(entry, Worked):
            msgspec.convert(list(entry.work), Work)
        elif isinstance(entry, Fill) and not all(0 <= (number or 0) < 2**53 for number in entry[1:]):
            raise ValueError(entry)
    return found


def _without_stale_fills(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Yield messages and drops, then each thread's last fill and window, so that messages are stored in runs."""
    fills: dict[str, Fill] = {}
    for entry in entries:
        if isinstance(entry, Fill):
            earlier = fills.get(entry.thread, entry)
            tokens = earlier.tokens if entry.tokens is None else entry.tokens
            fills[entry.thread] = Fill(entry.thread, tokens, entry.window or earlier.window)
        elif isinstance(entry, Said | Dropped):
            if isinstance(entry, Dropped) and entry.thread in fills:
                fills[entry.thread] = fills[entry.thread]._replace(tokens=None)
            yield entry
    yield from fills.values()


def _stem(path: Path) -> str:
    return path.name.partition(".")[0]
