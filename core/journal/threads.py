"""The counters behind the triggers."""

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from core.journal.triggers import Reason, Thread, due_reason, fill, seconds_waited
from core.library import Library
from core.scopes import EVERY_SCOPE, View

_NEWEST_SEQ = "(SELECT coalesce(max(seq), 0) FROM messages WHERE scope = threads.scope AND thread = threads.thread)"


def count_messages(library: Library, scope: str, thread: str, source: str, times: Sequence[float]) -> None:
    now = library.clock.now()
    library.db.run(
        """INSERT INTO threads (scope, thread, source, active, unsaved, waiting_since) VALUES (?, ?, ?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET source = excluded.source, active = max(active, excluded.active),
               unsaved = unsaved + excluded.unsaved, waiting_since = coalesce(waiting_since, excluded.waiting_since)""",
        (scope, thread, source, min(max(times), now), len(times), min(*times, now)),
    )


def set_fill(library: Library, thread: str, tokens: int | None, window: int | None = None) -> None:
    """Note how full a thread's context is, for every scope in it. A drop re-arms the token trigger."""
    rules = library.settings.triggers
    library.db.run(
        """UPDATE threads SET tokens = coalesce(:tokens, tokens), window = coalesce(:window, window),
               token_trigger_armed = token_trigger_armed
                   OR coalesce(:tokens, tokens, 0) < :fill * coalesce(:window, window, :default)
           WHERE thread = :thread
               AND (tokens IS NOT coalesce(:tokens, tokens) OR window IS NOT coalesce(:window, window))""",
        {"thread": thread, "tokens": tokens, "window": window, "fill": rules.fill, "default": rules.window},
    )


def request_save(library: Library, thread: str, reason: Reason, scope: str = EVERY_SCOPE) -> None:
    visible, parameters = View(scope).listing()
    library.db.run(
        f"UPDATE threads SET requested = ? WHERE thread = ? AND unsaved > 0 AND {visible}",
        (reason, thread, *parameters),
    )
    library.wake.set()


def withdraw_request(library: Library, thread: str, reason: Reason, scope: str) -> None:
    sql = "UPDATE threads SET requested = NULL WHERE scope = ? AND thread = ? AND requested = ?"
    library.db.run(sql, (scope, thread, reason))


def context_dropped(library: Library, thread: str) -> None:
    """The host compacted, reset or ended this thread: ask for a save, and let recall offer its messages again."""
    with library.db.write():
        request_save(library, thread, "compaction")
        library.db.run(f"UPDATE threads SET dropped_seq = {_NEWEST_SEQ} WHERE thread = ?", (thread,))
        set_fill(library, thread, 0)


def select_threads(library: Library, view: View, name: str | None, clauses: str = "", *values: object) -> list[Thread]:
    """Return the visible threads, or those with this name, narrowed and ordered by the SQL `clauses`."""
    visible, parameters = view.listing()
    if name is not None:
        visible, parameters = f"{visible} AND thread = ?", [*parameters, name]
    rows = library.db.rows(f"SELECT * FROM threads WHERE {visible} {clauses}", (*parameters, *values))
    return [Thread(*row) for row in rows]


def unsaved_threads(library: Library, view: View, name: str | None = None) -> list[Thread]:
    return select_threads(library, view, name, "AND unsaved > 0 ORDER BY waiting_since")


def recent_threads(library: Library, view: View, limit: int) -> list[Thread]:
    return select_threads(library, view, None, "ORDER BY active DESC LIMIT ?", limit)


def mark_saved(library: Library, thread: Thread, upto_seq: int) -> int:
    """Move the thread's mark past a saved batch, and return how many messages are still unsaved."""
    key = {"scope": thread.scope, "thread": thread.thread, "seq": upto_seq, "now": library.clock.now()}
    newer = "FROM messages WHERE scope = :scope AND thread = :thread AND seq"
    # Counting the batch, not the rest, keeps a long backlog linear. Forgetting may have emptied it meanwhile.
    library.db.run(
        f"""UPDATE threads SET saved_seq = max(saved_seq, :seq), last_save = :now, waiting_since = :now,
                notified = NULL, unsaved = CASE WHEN EXISTS (SELECT 1 {newer} > :seq)
                    THEN max(1, unsaved - (SELECT count(*) {newer} > saved_seq AND seq <= :seq)) ELSE 0 END
            WHERE scope = :scope AND thread = :thread""",
        key,
    )
    left: int = library.db.value("SELECT unsaved FROM threads WHERE scope = :scope AND thread = :thread", key) or 0
    if not left:
        _settle(library, thread)
    return left


def mark_notified(library: Library, thread: Thread, reason: Reason) -> None:
    library.db.run(
        "UPDATE threads SET notified = ? WHERE scope = ? AND thread = ?", (reason, thread.scope, thread.thread)
    )
    _settle(library, thread)


def _settle(library: Library, thread: Thread) -> None:
    """The high-priority triggers have been answered."""
    rules = library.settings.triggers
    library.db.run(
        """UPDATE threads SET requested = NULL, token_trigger_armed = token_trigger_armed AND ?
           WHERE scope = ? AND thread = ?""",
        (fill(thread, rules) < rules.fill, thread.scope, thread.thread),
    )


def clear_counters(library: Library, view: View, name: str | None) -> int:
    """Start counting afresh, without saving. The journal is kept."""
    visible, parameters = view.listing()
    return library.db.run(
        f"""UPDATE threads SET unsaved = 0, saved_seq = {_NEWEST_SEQ}, waiting_since = NULL, tokens = NULL,
                token_trigger_armed = 1, requested = NULL, notified = NULL
            WHERE {visible} AND thread = coalesce(?, thread)""",
        (*parameters, name),
    ).rowcount


def describe_thread(library: Library, thread: Thread) -> dict[str, Any]:
    rules, clock = library.settings.triggers, library.clock
    return {
        "thread": thread.thread,
        "scope": thread.scope,
        "source": thread.source,
        "unsaved": thread.unsaved,
        "tokens": thread.tokens or 0,
        "window": thread.window or rules.window,
        "fill": round(fill(thread, rules), 4),
        "minutes_waited": int(seconds_waited(thread, clock.now()) // 60),
        "due": due_reason(thread, rules, clock.now()),
        "active": clock.iso(thread.active),
        "last_save": thread.last_save and clock.iso(thread.last_save),
    }


def recount_unsaved(library: Library, scope: str, thread: str) -> None:
    """Set the counters right after messages were deleted, or added other than by `record`."""
    key = {"scope": scope, "thread": thread}
    this = "scope = :scope AND thread = :thread"
    unsaved = f"FROM messages WHERE {this} AND seq > saved_seq"
    library.db.run(
        f"""UPDATE threads SET unsaved = (SELECT count(*) {unsaved}),
            waiting_since = coalesce(waiting_since, (SELECT min(time) {unsaved})) WHERE {this}""",
        key,
    )
    library.db.run(
        f"UPDATE threads SET requested = NULL, notified = NULL, waiting_since = last_save WHERE {this} AND unsaved = 0",
        key,
    )


def adopt_thread(library: Library, theirs: Thread) -> None:
    """Take in another home's thread once its messages are here. Those that it had not saved are saved here."""
    newest = "SELECT seq FROM messages WHERE scope = ? AND thread = ? ORDER BY seq DESC LIMIT 1 OFFSET ?"
    last, saved = (library.db.value(newest, (theirs.scope, theirs.thread, skip)) for skip in (0, theirs.unsaved))
    if last is not None:
        # No host on this machine holds these messages in its context.
        row = structs.asdict(theirs) | {"saved_seq": saved or 0, "dropped_seq": last}
        library.db.insert("threads", row | {"requested": None, "notified": None}, "IGNORE")
        recount_unsaved(library, theirs.scope, theirs.thread)
