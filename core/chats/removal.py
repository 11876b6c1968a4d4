"""Erasing a whole chat."""

import shutil
from contextlib import suppress
from pathlib import Path

from core.chats.folders import SHELVES, Chat
from core.documents.hiding import hide
from core.documents.listing import documents
from core.documents.passages import passages
from core.errors import UserError
from core.events import add_event
from core.forgetting import remaining
from core.forgetting.erasing import Erased, erase_scope
from core.library import Library


def erase_chat(library: Library, chat: Chat, *, allow_import: bool) -> Erased:
    """Files go first, so that after a failure the chat is still listed, and can be erased again."""
    with library.lock("save"):
        with library.lock("files"), library.db.write():
            _delete_folder(chat)
            for table in ("chat_lines", "chat_turns"):
                library.db.run(f"DELETE FROM {table} WHERE scope = ?", (chat.scope,))
        notes = _hide_hosts_notes(library, chat.scope)
        erased = erase_scope(library, chat.scope, bar=not allow_import)
    add_event(library, "chat_erased", messages=erased.counts["messages"])
    return Erased(erased.counts, [*remaining.in_files(library, notes), *erased.remaining])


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
