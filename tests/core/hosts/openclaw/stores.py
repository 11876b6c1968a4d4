"""Invented OpenClaw transcripts, in each generation's form."""

import json
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import zstandard

OWNER, BOB, GROUP = "+15550000001", "+15550000002", "120363408613668489@g.us"
MAIN, GROUP_KEY = "agent:main:main", f"agent:main:whatsapp:group:{GROUP}"
# The tests' clock stands at 01:00 UTC that day.
NOW, LONG_AGO = "2026-03-10T01:00:00.000Z", "2025-06-01T08:00:00.000Z"
_ids = count()


def event(type, time=NOW, **fields):
    return {"type": type, "id": f"e{next(_ids)}", "timestamp": time} | fields


def user(text, time=NOW, **fields):
    return event("message", time, message={"role": "user", "content": text} | fields)


def assistant(text, time=NOW, **fields):
    return event("message", time, message={"role": "assistant", "content": [{"type": "text", "text": text}]} | fields)


def sent_by(sender, text, chat=None, owner=None):
    """A user row as today's version writes it."""
    marks = {"senderId": sender, "senderName": "Odile", "senderIsOwner": sender == OWNER if owner is None else owner}
    return user(
        text, __openclaw=marks | {"transport": {"channel": "whatsapp", "conversationRef": f"c{chat or sender}"}}
    )


def block(label, /, **fields):
    return f"{label} (untrusted metadata):\n```json\n{json.dumps(fields, indent=2)}\n```\n\n"


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


class Stores:
    def __init__(self, environ):
        self.folder = Path(environ["HOME"]) / ".openclaw"
        self.sessions = self.folder / "agents" / "main" / "sessions"
        self.database = self.folder / "agents" / "main" / "agent" / "openclaw-agent.sqlite"
        self.configure({"commands": {"ownerAllowFrom": [OWNER]}})

    def configure(self, config):
        self.folder.mkdir(exist_ok=True)
        (self.folder / "openclaw.json").write_text(json.dumps(config))

    def append(self, *rows, session="s1", data=b""):
        self.sessions.mkdir(parents=True, exist_ok=True)
        path = self.sessions / f"{session}.jsonl"
        header = [] if path.exists() else [{"type": "session", "version": 3, "id": session, "timestamp": LONG_AGO}]
        with path.open("ab") as file:
            file.write(lines(*header, *rows) + data)
        return path

    def index(self, key=MAIN, session="s1", **entry):
        self.sessions.mkdir(parents=True, exist_ok=True)
        (self.sessions / "sessions.json").write_text(json.dumps({key: {"sessionId": session} | entry}))

    def sql(self, script, *values):
        self.database.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.database, isolation_level=None)) as link:
            link.execute("PRAGMA journal_mode = WAL")
            link.execute("PRAGMA synchronous = OFF")
            link.execute(script, values) if values else link.executescript(script)

    def insert(self, *rows, session="s1", key=MAIN, **entry):
        self.sql(f"""PRAGMA user_version = 23;
            CREATE TABLE IF NOT EXISTS transcript_events
                (session_id, seq, event_json, event_zstd, PRIMARY KEY (session_id, seq));
            CREATE TABLE IF NOT EXISTS session_windows (session_id PRIMARY KEY, session_key);
            CREATE TABLE IF NOT EXISTS session_nodes (session_key PRIMARY KEY, current_session_id, entry_json);
            CREATE TABLE IF NOT EXISTS transcript_rewrite_watermarks (session_id PRIMARY KEY, generation);
            CREATE TABLE IF NOT EXISTS conversations (conversation_id PRIMARY KEY, channel, kind, peer_id);
            REPLACE INTO conversations VALUES ('c{OWNER}', 'whatsapp', 'direct', '{OWNER}'),
                ('c{BOB}', 'whatsapp', 'direct', '{BOB}'), ('c{GROUP}', 'whatsapp', 'group', '{GROUP}');
            INSERT OR IGNORE INTO transcript_rewrite_watermarks VALUES ('{session}', 'first');
            REPLACE INTO session_windows VALUES ('{session}', '{key}');""")
        self.sql("REPLACE INTO session_nodes VALUES (?, ?, ?)", key, session, json.dumps(entry))
        for row in rows:
            body = row if isinstance(row, str) else json.dumps(row, ensure_ascii=False)
            stored = (body, None) if len(body) < 1024 else (None, zstandard.compress(body.encode()))
            sql = (
                "INSERT INTO transcript_events SELECT ?1, count(*), ?2, ?3 FROM transcript_events WHERE session_id = ?1"
            )
            self.sql(sql, session, *stored)


def journal(call):
    """Read what is new, and return every message's text by scope."""
    call("check")
    found = {}
    for message in call("messages", scope="all")["messages"]:
        found.setdefault(message["scope"], []).append(message["text"])
    return found


def status(call):
    return next(host for host in call("hosts")["hosts"] if host["name"] == "openclaw")


def connect(call, **wishes):
    return call("connect", host="openclaw", read_only=True, **wishes)
