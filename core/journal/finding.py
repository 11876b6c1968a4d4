"""The questions that other rooms ask about the journal."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from core.journal.messages import COLUMNS, Message, messages_after, messages_before, select_messages
from core.journal.overlap import twins_elsewhere
from core.library import Library
from core.store.database import AMONG, among

# An assistant may answer in several messages.
_LONGEST_REPLY = 3
_HOLDS = "(text LIKE ? ESCAPE '\\')"
_LONGEST_PART = 200


def replies_to(library: Library, message: Message) -> list[Message]:
    """The assistant's messages that directly follow a person's."""
    following = messages_after(library, message.scope, message.thread, message.seq, _LONGEST_REPLY)
    return list(takewhile(lambda each: each.role == "assistant", following)) if message.role == "user" else []


def answered_by(library: Library, reply: Message) -> Message | None:
    """The person's message to which this is one of the `replies_to`."""
    earlier = messages_before(library, reply, _LONGEST_REPLY) if reply.role == "assistant" else []
    return next((each for each in reversed(earlier) if each.role == "user"), None)


def surroundings(library: Library, message: Message, count: int) -> list[Message]:
    """The message, with up to `count` of its thread on each side."""
    after = messages_after(library, message.scope, message.thread, message.seq, count)
    return [*messages_before(library, message, count), message, *after]


def first_reply_between(library: Library, scope: str, thread: str | None, start: float, stop: float) -> Message | None:
    clauses = """INDEXED BY messages_by_time WHERE scope = ? AND time BETWEEN ? AND ? AND thread = ?
                 AND role = 'assistant' ORDER BY time LIMIT 1"""
    return next(iter(select_messages(library, clauses, (scope, start, stop, thread))), None)


def last_messages(library: Library, scope: str, thread: str, count: int) -> list[Message]:
    """The end of a thread, oldest first."""
    clauses = "WHERE scope = ? AND thread = ? ORDER BY seq DESC LIMIT ?"
    return select_messages(library, clauses, (scope, thread, count))[::-1]


def first_messages_between(
    library: Library, scope: str, thread: str, start: float, stop: float, count: int
) -> list[Message]:
    clauses = (
        "INDEXED BY messages_by_time WHERE scope = ? AND time BETWEEN ? AND ? AND thread = ? ORDER BY time LIMIT ?"
    )
    return select_messages(library, clauses, (scope, start, stop, thread, count))


def last_time_before(library: Library, scope: str, thread: str, start: float, stop: float) -> float | None:
    """When the thread was last talked in, from `start` until just before `stop`."""
    sql = """SELECT time FROM messages INDEXED BY messages_by_time
             WHERE scope = ? AND time >= ? AND time < ? AND thread = ? ORDER BY time DESC LIMIT 1"""
    time: float | None = library.db.value(sql, (scope, start, stop, thread))
    return time


def first_still_in_context(library: Library, scope: str, thread: str) -> str | None:
    """The id of the thread's oldest message that the host has not compacted away."""
    sql = """SELECT id FROM threads CROSS JOIN messages USING (scope, thread)
             WHERE scope = ? AND thread = ? AND seq > dropped_seq ORDER BY seq LIMIT 1"""
    id: str | None = library.db.value(sql, (scope, thread))
    return id


def copies_elsewhere(library: Library, message: Message) -> list[Message]:
    """The same message as a chat's export, or its host, has brought it into another scope."""
    twins = twins_elsewhere(library, message.scope, message.thread, message.time, message.text)
    return select_messages(library, f"WHERE seq {AMONG}", (among(seq for _, seq in twins),)) if twins else []


def messages_saying(library: Library, scope: str, texts: Sequence[str]) -> list[Message]:
    return select_messages(library, f"WHERE scope = ? AND text {AMONG}", (scope, among(texts))) if texts else []


def messages_holding(library: Library, scope: str, parts: Sequence[str], least: int) -> Iterator[Message]:
    """The messages that hold at least so many of these runs of letters, whatever their case. Reads the whole scope."""
    least, patterns = max(least, 1), sorted(map(_pattern, parts), key=len, reverse=True)
    # A message that holds enough of them holds one of these, and most are ruled out without trying the rest.
    first = patterns[: len(patterns) - least + 1]
    any_first, holds = " OR ".join([_HOLDS] * len(first)) or "0", " + ".join([_HOLDS] * len(parts)) or "0"
    sql = f"SELECT {COLUMNS} FROM messages NOT INDEXED WHERE scope = ? AND ({any_first}) AND {holds} >= ?"
    return (Message(*row) for row in library.db.rows(sql, (scope, *first, *patterns, least)))


def holding_if_few(library: Library, scope: str, part: str, most: int) -> list[Message] | None:
    """The messages that hold a run of letters. None, and soon, if there are more than `most`."""
    clauses = f"NOT INDEXED WHERE scope = ? AND {_HOLDS} LIMIT ?"
    found = select_messages(library, clauses, (scope, _pattern(part), most + 1))
    return found if len(found) <= most else None


def _pattern(part: str) -> str:
    return "%" + re.sub(r"[\\%_]", r"\\\g<0>", part[:_LONGEST_PART]) + "%"


def last_seq(library: Library) -> int:
    """The highest `seq` that any message has had."""
    return int(library.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'messages'") or 0)


def messages_from(library: Library, after: int, upto: int, count: int, characters: int) -> list[Message]:
    """The next messages of any thread, at most `count`, stopping once they have so many characters."""
    sql = """SELECT max(seq) FROM (
                 SELECT seq, sum(size) OVER (ORDER BY seq) - size AS earlier
                 FROM (SELECT seq, length(text) AS size FROM messages WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?)
             ) WHERE earlier < ?"""
    last = library.db.value(sql, (after, upto, count, characters))
    return select_messages(library, "WHERE seq > ? AND seq <= ? ORDER BY seq", (after, last))


def every_message(library: Library, *, by_time: bool = False) -> Iterator[Message]:
    """In the order stored, or by scope and time."""
    order = "scope, time, seq" if by_time else "seq"
    return (Message(*row) for row in library.db.run(f"SELECT {COLUMNS} FROM messages ORDER BY {order}"))


def message_count(library: Library, scope: str | None = None) -> int:
    where, parameters = ("WHERE scope = ?", [scope]) if scope else ("", [])
    return int(library.db.value(f"SELECT count(*) FROM messages {where}", parameters))


def last_said(library: Library, scope: str) -> float | None:
    time: float | None = library.db.value("SELECT max(time) FROM messages WHERE scope = ?", (scope,))
    return time


def speakers_since(library: Library, scope: str, since: float) -> dict[str | None, int]:
    """How many messages each speaker has sent since then, the most first."""
    sql = "SELECT speaker, count(*) FROM messages WHERE scope = ? AND time >= ? GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(map(tuple, library.db.run(sql, (scope, since))))


def scope_activity(library: Library) -> dict[str, float]:
    """When each scope that has a thread was last active."""
    return dict(map(tuple, library.db.run("SELECT scope, max(active) FROM threads GROUP BY scope")))
