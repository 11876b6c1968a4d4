"""Finding a chat by what a caller typed, and listing chats."""

import re
from typing import Any

from core.chats.folders import Chat, chats_on_disk, locate
from core.chats.ids import WHATSAPP, ChatType, chat_scope
from core.chats.meta import entries, read_meta
from core.chats.profiles import clean, name_in
from core.errors import UserError
from core.facts.finding import scopes_with_facts
from core.journal import gaps
from core.journal.finding import last_said, message_count, scope_activity
from core.library import Library
from core.scopes import OWNER, View
from core.text.strings import map_texts

_WHOLE_SCOPE = re.compile(r"(?!group:|tel:)([a-z][\w-]*):(.+)", re.IGNORECASE | re.DOTALL)


def named_chat(library: Library, view: View, id: str | None, type: ChatType | None = None) -> Chat:
    """`id` is a WhatsApp id or a whole scope. From inside a chat there is only that chat, whatever is named."""
    if view.in_chat:
        return locate(library, view.scope)
    if id is None:
        raise UserError("No chat was named.", "Give its `id`; `memtray chat list` shows them.")
    whole = _WHOLE_SCOPE.fullmatch(id.strip())
    return locate(library, chat_scope(whole[1], whole[2], type) if whole else chat_scope(WHATSAPP, id, type), type)


def known_chat(library: Library, view: View, id: str | None, type: ChatType | None = None) -> Chat:
    chat = named_chat(library, view, id, type)
    if not chat.folder.is_dir() and chat.scope not in _last_stored(library):
        raise UserError("There is no chat {scope}.", "`memtray chat list` shows the chats.", scope=chat.scope)
    return chat


def chats_by_activity(library: Library, view: View) -> list[tuple[Chat, float]]:
    """Return the chats that the view may look through, each with when it was last active, the latest first."""
    reach, stored = view.widened(), _last_stored(library)
    chats = {chat.scope: chat for chat in chats_on_disk(library)}
    chats |= {scope: locate(library, scope) for scope in stored.keys() - chats.keys()}
    active = [
        (chat, stored.get(scope) or _last_written(chat)) for scope, chat in sorted(chats.items()) if reach.lists(scope)
    ]
    return sorted(active, key=lambda each: -each[1])


def describe_chat(library: Library, view: View, chat: Chat) -> dict[str, Any]:
    meta = map_texts(clean, read_meta(chat.meta))
    channel, _, id = chat.scope.partition(":")
    last = last_said(library, chat.scope)
    return {
        "scope": chat.scope,
        "channel": channel,
        "type": chat.type,
        "id": id,
        "name": name_in(meta, chat.scope),
        "relationship": str(meta.get("relationship") or ""),
        "participants": entries(meta, "participants"),
        "assistants": entries(meta, "assistants"),
        "messages": message_count(library, chat.scope),
        "last_message": last and library.clock.iso(last),
        "excluded": gaps.gap_is_open(library, chat.scope),
        "folder": str(chat.folder) if view.in_person else None,
    }


def _last_written(chat: Chat) -> float:
    return max((path.stat().st_mtime for path in chat.markdown()), default=0)


def _last_stored(library: Library) -> dict[str, float]:
    """When each chat that the database knows was last active. An excluded one is listed, so that it can be let in."""
    known = dict.fromkeys([*scopes_with_facts(library), *gaps.excluded_scopes(library)], 0.0) | scope_activity(library)
    return {scope: active for scope, active in known.items() if scope != OWNER}
