"""A save: distil a thread's unsaved messages into facts, and show them where people can read them."""

import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from core.chats.profiles import Participant, note_chat
from core.errors import UserError
from core.events import add_event
from core.facts.cleaning import DEFAULT_CATEGORY
from core.facts.keeping import Kept, keep_added
from core.facts.records import Fact
from core.facts.revisions import revise
from core.jobs.compare import Outcome, compare_facts
from core.jobs.distil import keep_readings, read_messages
from core.journal import messages as journal
from core.journal import threads, unjudged
from core.journal.triggers import Reason, Thread, due_reason
from core.library import Library
from core.models.model import Model
from core.problems import as_user_errors, clear_problem, report_problem
from core.scopes import View
from core.store.backups import is_damage
from core.views.sync import refresh, sync

Save = dict[str, Any]
Due = tuple[Thread, Reason]
_BATCH = 100
# The app saves old history this many messages at a time, so that live threads do not wait for it.
_HISTORY_SPELL = 500
_FACT_IDS_IN_EVENT = 50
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
    if work:
        refresh(library, thorough=True)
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
        sync(library)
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
            is_done = not _save_batch(library, thread, batch, tally)
        if not is_done:
            if not (library.resident and reason == "import" and tally.messages >= _HISTORY_SPELL):
                continue
            threads.request_save(library, thread.thread, reason, thread.scope)
        save = {"thread": thread.thread, "reason": reason} | tally.describe()
        add_event(library, "saved", thread.scope, **save)
        return save | {"scope": thread.scope}


def _save_batch(library: Library, thread: Thread, batch: Sequence[journal.Message], tally: "_Tally") -> int:
    """Return how many of the thread's messages are still unsaved."""
    judge, upto = library.part(Model).judge, batch[-1].seq if batch else thread.saved_seq
    readings = read_messages(library, judge, batch)
    speakers = [
        Participant(each.message.speaker)
        for each in readings
        if each.reading.statements and each.message.role == "user"
    ]
    if speakers:
        note_chat(library, thread.scope, participants=speakers)
    with library.db.write():
        kept = keep_readings(library, readings)
        if batch and not judge:
            unjudged.add_stretch(library, unjudged.Stretch(thread.scope, thread.thread, thread.saved_seq, upto))
        left = threads.mark_saved(library, thread, upto)
    new = sum(each.is_new for each in kept)
    tally.add(len(batch), kept, compare_facts(library, new + _BATCH) if new else {})
    return left


def _was_answered(seen: Thread, now: Thread, reason: Reason) -> bool:
    """Whether another process has answered this trigger meanwhile. What is asked for outright is saved anyway."""
    return reason not in ("manual", "nightly") and now.saved_seq != seen.saved_seq


class _Tally:
    """What one save has done so far."""

    def __init__(self) -> None:
        self.messages = 0
        self._new_ids: list[str] = []
        self._outcomes: Counter[str] = Counter()

    def add(self, messages: int, kept: Sequence[Kept], compared: Mapping[str, Outcome]) -> None:
        self.messages += messages
        for fact, is_new in kept:
            outcome = "repeated" if not (fact and is_new) else compared[fact.id].kind if fact.id in compared else "new"
            self._outcomes[outcome] += 1
            self._new_ids += [fact.id] if fact and outcome != "repeated" else []

    def describe(self) -> Save:
        return {
            "messages": self.messages,
            "fragments": len(self._new_ids),
            "repeated": self._outcomes["repeated"],
            "changed": self._outcomes["changed"],
            "kept": self._new_ids[:_FACT_IDS_IN_EVENT],
        }


def add_fact(library: Library, new: Fact) -> Outcome:
    """Store a fact that was given outright, unless it repeats one. A repeat takes on what was given with it."""
    with library.lock("save"):
        refresh(library, thorough=True)
        with library.db.write():
            fact, is_new = keep_added(library, new)
        outcome = Outcome(fact, "new" if is_new else "repeated")
        if is_new:
            outcome = compare_facts(library, _BATCH, {fact.id}).get(fact.id, outcome)
        if outcome.kind == "repeated" and new.category != DEFAULT_CATEGORY:
            outcome = outcome._replace(fact=revise(library, outcome.fact, "edited", category=new.category))
        sync(library)
    return outcome
