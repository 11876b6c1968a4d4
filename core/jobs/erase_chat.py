"""Erasing a whole chat."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.chats.folders import SHELVES, Chat
from core.chats.turns import delete_turns
from core.documents.hiding import hide
from core.documents.listing import documents
from core.documents.passages import passages
from core.errors import UserError
from core.events import add_event, delete_events_of
from core.facts.finding import facts_in_scope
from core.facts.records import delete_facts
from core.facts.retired import delete_retired
from core.facts.spans import delete_spans
from core.jobs.backups.copies import backups
from core.jobs.forget import remaining
from core.jobs.forget.erasing import clear_leftovers
from core.jobs.forget.traces import note_traces
from core.journal import erasing, gaps
from core.library import Library
from core.recall.given import clear_given
from core.views import ledger


def erase_chat(library: Library, chat: Chat, *, allow_import: bool) -> dict[str, Any]:
    """Files go first, so that after a failure the chat is still listed, and can be erased again."""
    with library.lock("save"):
        with library.lock("files"):
            _delete_folder(chat)
            notes = _hide_hosts_notes(library, chat.scope)
            with library.db.write():
                counts = _erase_records(library, chat.scope)
                if not allow_import:
                    gaps.bar_the_past(library, chat.scope)
                add_event(library, "chat_erased", messages=counts["messages"])
        left = remaining.in_files(library, notes) + clear_leftovers(library, [])
    # With no bar, nothing tells a backup what to drop.
    left += remaining.in_backups(library, backups(library.places) if allow_import else [])
    return {"erased": counts, "remaining": remaining.described(left)}


def _erase_records(library: Library, scope: str) -> dict[str, int]:
    facts, messages = [fact.id for fact in facts_in_scope(library, scope)], erasing.delete_scope(library, scope)
    delete_facts(library, facts, "erased")
    delete_spans(library, facts=facts, sources=messages)
    delete_retired(library, scope=scope)
    ledger.delete_scope(library, scope)
    delete_turns(library, scope)
    clear_given(library, scope)
    delete_events_of(library, scope)
    note_traces(library)
    return {"messages": len(messages), "fragments": len(facts), "passages": 0}


def _delete_folder(chat: Chat) -> None:
    for folder in (chat.folder.parent.with_name(shelf) / chat.folder.name for shelf in SHELVES.values()):
        if folder.is_symlink():
            folder.unlink()
        elif folder.exists():
            shutil.rmtree(folder)


def _hide_hosts_notes(library: Library, scope: str) -> list[Path]:
    """What the host wrote about the chat in its workspace is not memtray's to delete."""
    notes = [document for document in documents(library) if document.scope == scope]
    for note in notes:
        with suppress(UserError):
            hide(library, scope, [passage.text for passage in passages(library, note)])
    return [note.path for note in notes]
