"""Take messages, or parts of them, out of the journal. Call these inside a transaction."""

from collections.abc import Collection, Sequence

from core.changes import log_changes
from core.journal import sessions, threads
from core.journal.cuts import cut_out
from core.journal.messages import Message, select_messages
from core.library import Library
from core.store.database import AMONG, among
from core.text.sentences import Span


def delete_messages(library: Library, messages: Sequence[Message]) -> None:
    ids = [message.id for message in messages]
    library.db.run(f"DELETE FROM messages WHERE id {AMONG}", (among(ids),))
    log_changes(library, ids, "erased")
    for scope, thread in {(message.scope, message.thread) for message in messages}:
        threads.recount_unsaved(library, scope, thread)
        sessions.shrink_session(library, scope, thread)


def delete_empty_threads(library: Library, named: Collection[tuple[str, str]]) -> None:
    """Of these threads, each a scope and a name, delete those that hold no message."""
    this = "WHERE scope = ?1 AND thread = ?2"
    for table in ("threads", "unjudged"):
        library.db.run_many(f"DELETE FROM {table} {this} AND NOT EXISTS (SELECT 1 FROM messages {this})", named)


def cut_message(library: Library, message: Message, extents: Sequence[Span]) -> None:
    if (text := cut_out(message.text, extents)) != message.text:
        library.db.run("UPDATE messages SET text = ? WHERE id = ?", (text, message.id))
        log_changes(library, [message.id], "cut")


def delete_scope(library: Library, scope: str) -> list[str]:
    """Delete a scope's messages and threads, and return the messages' ids."""
    ids = library.db.column("DELETE FROM messages WHERE scope = ? RETURNING id", (scope,))
    log_changes(library, ids, "erased")
    for table in ("threads", "sessions", "unjudged"):
        library.db.run(f"DELETE FROM {table} WHERE scope = ?", (scope,))
    return ids


def barred_messages(library: Library) -> list[Message]:
    """The messages that are here although they were forgotten, or their chat erased."""
    forgotten = select_messages(library, "WHERE id IN (SELECT key FROM forgotten)")
    erased = """WHERE seq IN (SELECT messages.seq FROM gaps CROSS JOIN messages USING (scope)
                              WHERE start = 0 AND time < stop)"""
    return forgotten + select_messages(library, erased)
