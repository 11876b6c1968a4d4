"""A save: distil a thread's unsaved messages into fragments, and write them where people can read them."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

from core.capture.daily_notes import touch_notes, write_notes
from core.chats.routing import file_in_chat
from core.distil.absorb import Kept, absorb
from core.distil.distiller import distil
from core.errors import UserError
from core.events import add_event
from core.fragments.records import Fragment
from core.heartbeat.following import follow_fragments
from core.journal import messages as journal
from core.journal import threads
from core.journal.triggers import Reason, Thread, due_reason
from core.library import Library
from core.problems import as_user_errors, clear_problem, report_problem
from core.scopes import OWNER, View
from core.store.backups import is_damage

Save = dict[str, Any]
Due = tuple[Thread, Reason]
_BATCH = 200
_EARLIER = 2
# The app saves old history this many messages at a time, so that live threads do not wait for it.
_HISTORY_SPELL = 1000
_FRAGMENT_IDS_IN_EVENT = 50
_PROBLEM = "save"


def save_threads(library: Library, view: View, reason: Reason, name: str | None = None) -> list[Save]:
    """Save whatever is unsaved. If a thread fails, the others are still saved before the error is raised."""
    saves, failure = _save_each(library, [(thread, reason) for thread in threads.unsaved_threads(library, view, name)])
    if failure:
        raise failure
    return saves


def due_threads(library: Library, view: View, name: str | None = None) -> list[Due]:
    rules, now = library.settings.triggers, library.clock.now()
    reasons = ((thread, due_reason(thread, rules, now)) for thread in threads.unsaved_threads(library, view, name))
    return [(thread, "import" if thread.source == journal.IMPORT else reason) for thread, reason in reasons if reason]


def run_triggers(library: Library, due: Sequence[Due]) -> list[Save]:
    """Save each thread that is due or, with auto-save off, tell the user once. A failure is shown in `status`."""
    if library.settings.triggers.auto_save:
        return _save_each(library, due)[0]
    for thread, reason in due:
        if reason != "import" and (thread.notified is None or reason in ("tokens", thread.requested)):
            with library.db.write():
                threads.mark_notified(library, thread, reason)
                add_event(library, "due", thread.scope, reason=reason, thread=thread.thread, messages=thread.unsaved)
    return []


def save_ended(library: Library, view: View, name: str) -> list[Save]:
    """The host is about to compact, reset or end this thread."""
    threads.context_dropped(library, name)
    return run_triggers(library, due_threads(library, view, name))


def _save_each(library: Library, work: Sequence[Due]) -> tuple[list[Save], UserError | None]:
    saves, failure = list[Save](), None
    for thread, reason in work:
        try:
            with as_user_errors():
                if save := _save(library, thread, reason):
                    saves.append(save)
        except UserError as error:
            if is_damage(error):
                raise
            failure = error
    if saves:
        follow_fragments(library)
    if failure:
        # On a full disk even this fails, and the caller still learns why.
        with suppress(sqlite3.OperationalError):
            report_problem(library, _PROBLEM, failure)
    elif saves:
        clear_problem(library, _PROBLEM)
    return saves, failure


def _save(library: Library, seen: Thread, reason: Reason) -> Save | None:
    """Save in batches, so that a long backlog holds neither the database nor other saves for long."""
    tally = _Tally()
    while True:
        with library.lock("save"):
            thread = next(iter(threads.unsaved_threads(library, View(seen.scope), seen.thread)), None)
            if thread is None or (not tally.messages and _was_answered(seen, thread, reason)):
                return None
            batch = journal.messages_after(library, thread.scope, thread.thread, thread.saved_seq, _BATCH)
            items = distil(library, batch, journal.messages_before(library, batch[0], _EARLIER)) if batch else []
            # Files are written before the commit, and skip what they hold, so a failure or a kill loses nothing.
            with library.lock("files"), ExitStack() as once_committed, library.db.write():
                _write_out(library, thread.scope, tally.add(batch, absorb(library, items)), once_committed)
                if threads.mark_saved(library, thread, batch[-1].seq if batch else thread.saved_seq):
                    if not (library.resident and reason == "import" and tally.messages >= _HISTORY_SPELL):
                        continue
                    threads.request_save(library, thread.thread, reason, thread.scope)
                save = {"thread": thread.thread, "reason": reason} | tally.describe()
                add_event(library, "saved", thread.scope, **save)
                return save | {"scope": thread.scope}


def _was_answered(seen: Thread, now: Thread, reason: Reason) -> bool:
    """Whether another process has answered this trigger meanwhile. What is asked for outright is saved anyway."""
    return reason not in ("manual", "nightly") and now.saved_seq != seen.saved_seq


def _write_out(library: Library, scope: str, fragments: Sequence[Fragment], once_committed: ExitStack) -> None:
    if scope == OWNER:
        write_notes(library, fragments)
        once_committed.callback(touch_notes, library, fragments)
    else:
        file_in_chat(library, scope, fragments)


class _Tally:
    """What one save has done so far."""

    def __init__(self) -> None:
        self.messages = 0
        self._new_ids: list[str] = []
        self._outcomes: Counter[str] = Counter()

    def add(self, batch: Sequence[journal.Message], kept: Sequence[Kept]) -> list[Fragment]:
        """Count a batch, and return the fragments that are new."""
        new = [each.fragment for each in kept if each.outcome != "repeated"]
        self.messages += len(batch)
        self._new_ids += [fragment.id for fragment in new]
        self._outcomes.update(each.outcome for each in kept)
        return new

    def describe(self) -> Save:
        return {
            "messages": self.messages,
            "fragments": len(self._new_ids),
            "repeated": self._outcomes["repeated"],
            "changed": self._outcomes["changed"],
            "kept": self._new_ids[:_FRAGMENT_IDS_IN_EVENT],
        }
