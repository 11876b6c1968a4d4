"""Transcripts in an agent's SQLite database, from OpenClaw 2026.7.2. Its credentials are never read."""

import sqlite3
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from core import limits
from core.hosts.databases import open_read_only
from core.hosts.intake import Intake
from core.hosts.openclaw.events import EventParser
from core.hosts.openclaw.senders import Chat
from core.hosts.openclaw.sessions import Session, fill_of, session_from
from core.hosts.transcripts import UNKNOWN_FORMAT, Cursor, Row, UnreadableError
from core.text.strings import json_object

DATABASE = "openclaw-agent.sqlite"
DATABASES = f"agents/*/agent/{DATABASE}"
_NEEDED = {
    "transcript_events": {"session_id", "seq", "event_json"},
    "session_windows": {"session_id", "session_key"},
    "session_nodes": {"session_key", "current_session_id", "entry_json"},
}
_FIRST_SCHEMA_WITH_TRANSCRIPTS = 4
_NEWEST_SCHEMA_KNOWN = 23
_PAGE = 200


def read_database(intake: Intake, path: Path) -> None:
    if path.stat().st_size == 0:
        return
    with open_read_only(path) as link:
        store = _Store(link, path)
        if store.holds_transcripts():
            stamps = intake.stamps(path)
            for listed in store.sessions():
                stamp = f"{listed['generation']} {listed['last']} {listed['tokens']}"
                if stamp != stamps.get(listed["session_id"]):
                    _read_session(intake, store, listed, stamp)
    intake.mark(path, "", Cursor(), None)


def _read_session(intake: Intake, store: "_Store", listed: sqlite3.Row, stamp: str) -> None:
    thread, generation = str(listed["session_id"]), str(listed["generation"])
    cursor = intake.cursor(store.path, thread)
    if cursor is None or cursor.check != generation or cursor.position > listed["last"] + 1:
        cursor = Cursor(check=generation)
    session = store.session(listed)
    parser = EventParser(intake, thread, lambda _thread: session, cache(store.chat))
    intake.take(store.events(thread, cursor), parser, cursor, store.path, thread)
    parser.note_chats()
    cursor.stamp = stamp
    fill = fill_of(session, cursor.state.get("thread", thread), cursor.state) if listed["current"] else []
    intake.store(fill, cursor, store.path, thread)


class _Store:
    """The schema changes often, so it is judged by its tables and columns."""

    def __init__(self, link: sqlite3.Connection, path: Path) -> None:
        self._link, self.path = link, path

    def holds_transcripts(self) -> bool:
        if all(needed <= self._columns(table) for table, needed in _NEEDED.items()):
            return True
        # The database is older than the transcripts' move into it.
        schema = self._link.execute("PRAGMA user_version").fetchone()[0]
        has_files = any(self.path.parent.parent.glob("sessions/*.jsonl"))
        early = schema < _FIRST_SCHEMA_WITH_TRANSCRIPTS and self._columns("auth_profile_store")
        if not self._columns("transcript_events") and (early or (has_files and schema < _NEWEST_SCHEMA_KNOWN)):
            return False
        raise UnreadableError(UNKNOWN_FORMAT, self.path)

    def sessions(self) -> list[sqlite3.Row]:
        """Each session that has events, oldest first, with what tells whether it has changed."""
        generation = "(SELECT generation FROM transcript_rewrite_watermarks WHERE session_id = windows.session_id)"
        return self._link.execute(
            f"""SELECT windows.session_id, windows.session_key, current_session_id = windows.session_id AS current,
                    {generation if self._columns("transcript_rewrite_watermarks") else "NULL"} AS generation,
                    (SELECT max(seq) FROM transcript_events WHERE session_id = windows.session_id) AS last,
                    CASE WHEN current_session_id = windows.session_id AND json_valid(entry_json) THEN
                        json_extract(entry_json, '$.totalTokens', '$.totalTokensFresh', '$.contextTokens') END AS tokens
                FROM session_windows AS windows LEFT JOIN session_nodes USING (session_key)
                WHERE last IS NOT NULL ORDER BY windows.rowid"""
        ).fetchall()

    def session(self, listed: sqlite3.Row) -> Session:
        key = str(listed["session_key"])
        node = self._link.execute("SELECT entry_json FROM session_nodes WHERE session_key = ?", (key,)).fetchone()
        return session_from(key, (node and json_object(node[0] or "")) or {})

    def chat(self, reference: str) -> Chat | None:
        if not {"conversation_id", "channel", "kind", "peer_id"} <= self._columns("conversations"):
            return None
        sql = "SELECT channel, peer_id, kind FROM conversations WHERE conversation_id = ?"
        row = self._link.execute(sql, (reference,)).fetchone()
        return Chat(row["channel"], row["peer_id"], row["kind"] != "direct") if row else None

    def events(self, thread: str, cursor: Cursor) -> Iterator[Row | None]:
        """Read a page at a time, as a long reading would keep the host from tidying its log."""
        packed = "event_zstd" if "event_zstd" in self._columns("transcript_events") else "NULL"
        sql = f"SELECT seq, event_json, {packed} FROM transcript_events WHERE session_id = ? AND seq >= ? ORDER BY seq"
        while page := self._link.execute(f"{sql} LIMIT {_PAGE}", (thread, cursor.position)).fetchall():
            for seq, plain, compressed in page:
                cursor.position = seq + 1
                yield json_object(plain or _unpack(compressed or b""))

    def _columns(self, table: str) -> set[str]:
        return {name for (name,) in self._link.execute("SELECT name FROM pragma_table_info(?)", (table,))}


def _unpack(compressed: bytes) -> bytes:
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(compressed).read(limits.REQUEST_BYTES)
    except zstandard.ZstdError:
        return b""
