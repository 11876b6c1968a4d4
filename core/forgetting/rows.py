"""Erasing from the database."""

from collections.abc import Sequence

from core.forgetting.reach import ids_of
from core.fragments.records import Fragment, revise_fragment, select_fragments
from core.journal import gaps
from core.journal.messages import Message, select_messages
from core.library import Library
from core.store.database import AMONG

_OF_A_FRAGMENT = ("fragment_revisions", "fragment_repeats", "note_lines", "chat_lines")


def delete_rows(library: Library, messages: Sequence[Message], fragments: Sequence[Fragment]) -> None:
    with library.db.write():
        _hand_on_superseded(library, fragments)
        for table in _OF_A_FRAGMENT:
            library.db.run(f"DELETE FROM {table} WHERE fragment {AMONG}", (ids_of(fragments),))
        library.db.run(f"DELETE FROM fragments WHERE id {AMONG}", (ids_of(fragments),))
        library.db.run(f"DELETE FROM fragment_repeats WHERE message {AMONG}", (ids_of(messages),))
        library.db.run(f"DELETE FROM messages WHERE id {AMONG}", (ids_of(messages),))
        for scope, thread in {(message.scope, message.thread) for message in messages}:
            recount_unsaved(library, scope, thread)


def _hand_on_superseded(library: Library, erased: Sequence[Fragment]) -> None:
    """What an erased fragment had superseded passes to that one's own successor or, with none, is current again."""
    successors = {fragment.id: fragment.superseded_by for fragment in erased}
    for older in select_fragments(library, f"WHERE state = 'outdated' AND superseded_by {AMONG}", (ids_of(erased),)):
        newer = older.superseded_by
        for _ in successors:
            if newer not in successors:
                break
            newer = successors[newer]
        if newer is None or newer in successors:
            revise_fragment(library, older, "uncovered", state="active", superseded_by=None)
        else:
            revise_fragment(library, older, "superseded", superseded_by=newer)


def recount_unsaved(library: Library, scope: str, thread: str) -> None:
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


def is_barred(library: Library, scope: str, id: str, text: str, time: float) -> bool:
    """Whether an imported record was forgotten here, or belongs to the past of a chat that was erased."""
    erased = library.db.row("SELECT 1 FROM gaps WHERE scope = ? AND start = 0 AND stop > ?", (scope, time))
    return erased is not None or gaps.is_forgotten(library, time, id, gaps.text_key(scope, text))


def reapply(library: Library) -> None:
    """Erase again from a restored database whatever was forgotten, and every chat erased, since it was copied."""
    forgotten = "id IN (SELECT key FROM forgotten)"
    in_erased_chat = "EXISTS (SELECT 1 FROM gaps WHERE gaps.scope = {0}.scope AND start = 0 AND {0}.time < stop)"
    with library.db.write():
        messages = select_messages(library, f"WHERE {forgotten} OR {in_erased_chat.format('messages')}")
        fragments = select_fragments(library, f"WHERE {forgotten} OR {in_erased_chat.format('fragments')}")
        delete_rows(library, messages, fragments)
