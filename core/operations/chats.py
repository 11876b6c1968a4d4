"""Each chat's own memory. `id` is a WhatsApp number or group id, or a whole scope such as telegram:12345."""

from contextlib import suppress
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from core import limits
from core.chats import listing, profiles
from core.chats.assistants import Assistant, Label, listed_assistants, tidied
from core.chats.folders import FileName
from core.chats.ids import ChatType
from core.errors import UserError
from core.events import add_event
from core.jobs import removals
from core.journal import gaps
from core.library import Library
from core.operations.arguments import Count, Limit, Name, Text
from core.operations.registry import ANYONE, Result, operation
from core.scopes import View
from core.views import briefing, chat_files

File = FileName | Literal["context", "decisions", "people", "notes"]


@operation(ANYONE)
def chat_init(
    library: Library, view: View, *, type: ChatType | None = None, id: Name | None = None, name: Label = ""
) -> Result:
    """Start a chat's memory, or rename it. What it already holds is kept."""
    chat = listing.named_chat(library, view, id, type)
    chat = chat_files.update_meta(library, chat, {"name": profiles.clean(name)} if name.strip() else {})
    return listing.describe_chat(library, view, chat)


@operation(ANYONE)
def chat_log(
    library: Library,
    view: View,
    *,
    type: ChatType | None = None,
    id: Name | None = None,
    content: Text,
    file: File = "context.md",
) -> Result:
    """Note a decision, task, person or preference in a chat's memory."""
    chat = listing.named_chat(library, view, id, type)
    if not content.strip():
        raise UserError("There is nothing to note.", "Give the `content`.")
    if gaps.gap_is_open(library, chat.scope) or (gaps.gap_is_open(library) and not view.in_person):
        raise UserError("Nothing is being kept of this chat.", "The owner has excluded it, or has paused capture.")
    path, line = chat_files.log_line(library, chat, f"{file.removesuffix('.md')}.md", content)
    return {"scope": chat.scope, "file": path.name, "line": line}


@operation(ANYONE, reads_only=True)
def chat_context(
    library: Library, view: View, *, type: ChatType | None = None, id: Name | None = None, lines: Count = 20
) -> Result:
    """Read a chat's recent lines, decisions, people and notes."""
    chat = listing.named_chat(library, view, id, type)
    return {"scope": chat.scope, "text": briefing.context_text(library, chat, lines)}


@operation(ANYONE, reads_only=True)
def chat_search(
    library: Library, view: View, *, query: Text, limit: Annotated[int, Meta(ge=1, le=2000)] = 20
) -> Result:
    """Search the chats' messages and notes. Inside a chat, only that chat is searched."""
    from core.recall.engine import Recall
    from core.recall.hits import describe_hit

    reach, recall = view.widened(), library.part(Recall)
    # A line that was logged or typed a moment ago must be found, however many files there are.
    recall.files_changed()
    # A fragment that the owner shared is no part of this chat.
    hits = [hit for hit in recall.search(reach, query, limit, chats_only=True) if reach.lists(hit.scope)]
    names = {scope: profiles.chat_name(library, scope) for scope in {hit.scope for hit in hits}}
    return {"results": [describe_hit(library, hit) | {"name": names[hit.scope]} for hit in hits]}


@operation(ANYONE, reads_only=True)
def chat_list(library: Library, view: View, *, limit: Limit = 100, offset: Count = 0) -> Result:
    """List chats, the latest first."""
    chats = listing.chats_by_activity(library, view)
    described = [
        listing.describe_chat(library, view, chat) | {"active": library.clock.iso(active) if active else None}
        for chat, active in chats[offset : offset + limit]
    ]
    return {"chats": described, "total": len(chats)}


@operation(ANYONE, reads_only=True)
def chat_digest(library: Library, view: View, *, days: Annotated[int, Meta(ge=1, le=3660)] = 7) -> Result:
    """Sum up the last week in each chat that was active."""
    return briefing.digest(library, view, days)


@operation(reads_only=True)
def chat_view(library: Library, view: View, *, id: Name | None = None) -> Result:
    """Show a chat with its people, its assistants, and each file's `text` and `version`."""
    chat = listing.known_chat(library, view, id)
    return listing.describe_chat(library, view, chat) | {"files": chat_files.describe_files(chat)}


@operation()
def chat_file_update(
    library: Library,
    view: View,
    *,
    id: Name | None = None,
    file: Name,
    text: Annotated[str, Meta(max_length=limits.MARKDOWN_BYTES)],
    version: Name | None = None,
) -> Result:
    """Replace one of a chat's files. With `version`, from `chat_view`, a file that changed meanwhile is refused."""
    return chat_files.replace_file(library, listing.known_chat(library, view, id), file, text, version)


@operation()
def chat_update(
    library: Library,
    view: View,
    *,
    id: Name | None = None,
    name: Label | None = None,
    relationship: Label | None = None,
    assistants: Annotated[list[Assistant], Meta(max_length=100)] | None = None,
) -> Result:
    """Set a chat's name, its relationship to the owner, or its assistants.

    An assistant has a `name`, and may have an `id`, an `owner`, `topics`, and `mine` for the one that memtray serves.
    """
    chat = listing.named_chat(library, view, id)
    labels = {"name": name, "relationship": relationship}
    changes: Result = {key: profiles.clean(label) for key, label in labels.items() if label is not None}
    gone = []
    if assistants is not None:
        if sum(each.mine for each in assistants) > 1:
            raise UserError("Only one assistant can be marked `mine`.", "Mark the one that this memtray serves.")
        wanted = [tidied(chat.scope, each) for each in assistants]
        changes["assistants"] = msgspec.to_builtins(wanted)
        # A list that cannot be read is being mended. One that is no shorter was edited.
        with suppress(UserError):
            before = listed_assistants(library, chat.scope)
            gone = [each for each in before if each not in wanted and len(wanted) < len(before)]
    described = listing.describe_chat(library, view, chat_files.update_meta(library, chat, changes))
    return described | ({"removal": removals.note_assistants(library, chat.scope, gone)} if gone else {})


@operation()
def chat_exclude(
    library: Library, view: View, *, type: ChatType | None = None, id: Name | None = None, excluded: bool = True
) -> Result:
    """Store nothing more of a chat, or with `excluded` false start again. What it already holds is kept."""
    scope = listing.named_chat(library, view, id, type).scope
    with library.db.write():
        if gaps.set_gap(library, excluded, scope):
            add_event(library, "chat_excluded" if excluded else "chat_included", scope)
    return {"scope": scope, "excluded": excluded}


@operation(destroys=True)
def chat_erase(
    library: Library, view: View, *, type: ChatType | None = None, id: Name | None = None, allow_import: bool = False
) -> Result:
    """Erase a chat for good. Unless `allow_import` is given, its past is never read or imported again."""
    from core.jobs.erase_chat import erase_chat

    chat = listing.known_chat(library, view, id, type)
    return {"scope": chat.scope} | erase_chat(library, chat, allow_import=allow_import)
