"""Reading the journal as a person does: a page of a conversation at a time, and who has spoken."""

import threading

from core.journal.finding import last_seq
from core.journal.messages import Message, select_messages
from core.library import Library
from core.scopes import View
from core.store.database import AMONG, among


class Transcript:
    """One thread's messages in the order stored or, with no thread, a whole scope's in order of time."""

    def __init__(self, library: Library, scope: str, thread: str | None) -> None:
        self._library, self._thread = library, thread
        self._where = "scope = ?" if thread is None else "scope = ? AND thread = ?"
        self._parameters = (scope,) if thread is None else (scope, thread)
        self._order = "time, seq" if thread is None else "seq"

    def __len__(self) -> int:
        return self._count("1")

    def page(self, offset: int, limit: int) -> list[Message]:
        # Skipping rows in the index alone is many times quicker than in the table.
        page = f"SELECT seq FROM messages WHERE {self._where} ORDER BY {self._order} LIMIT ? OFFSET ?"
        clauses = f"WHERE seq IN ({page}) ORDER BY {self._order}"
        return select_messages(self._library, clauses, (*self._parameters, limit, offset))

    def first_from(self, time: float) -> Message | None:
        clauses = f"WHERE {self._where} AND time >= ? ORDER BY {self._order} LIMIT 1"
        return next(iter(select_messages(self._library, clauses, (*self._parameters, time))), None)

    def position_of(self, message: Message) -> int:
        """How many messages come before this one."""
        if self._thread is None:
            return self._count("(time, seq) < (?, ?)", message.time, message.seq)
        return self._count("seq < ?", message.seq)

    def _count(self, test: str, *values: object) -> int:
        sql = f"SELECT count(*) FROM messages WHERE {self._where} AND {test}"
        return int(self._library.db.value(sql, (*self._parameters, *values)))


class Speakers:
    """Who has spoken in each scope. No index has that, so it is read once and then only from the new messages."""

    def __init__(self, library: Library) -> None:
        self._library, self._lock = library, threading.Lock()
        self._read_upto = 0
        self._latest: dict[tuple[str, str], int] = {}

    def names(self, view: View) -> list[str]:
        """Whoever spoke last comes first."""
        with self._lock:
            self._catch_up()
            latest_first = sorted(self._latest, key=self._latest.__getitem__, reverse=True)
        return list(dict.fromkeys(speaker for scope, speaker in latest_first if view.lists(scope)))

    def _catch_up(self) -> None:
        db, newest = self._library.db, last_seq(self._library)
        kept = db.rows(f"SELECT scope, speaker, seq FROM messages WHERE seq {AMONG}", (among(self._latest.values()),))
        # A message was erased, or a backup restored: a name must not outlive its messages.
        if newest < self._read_upto or {(scope, speaker): seq for scope, speaker, seq in kept} != self._latest:
            self._read_upto, self._latest = 0, {}
        sql = """SELECT scope, speaker, max(seq) FROM messages NOT INDEXED
                 WHERE seq > ? AND seq <= ? AND speaker IS NOT NULL AND role = 'user' GROUP BY 1, 2"""
        self._latest |= {(scope, speaker): seq for scope, speaker, seq in db.rows(sql, (self._read_upto, newest))}
        self._read_upto = newest
