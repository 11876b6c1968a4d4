"""Any id that search returns names a message, a fragment, or a passage of a file."""

from typing import Any, NamedTuple

from core.documents.passages import find_passage, passages
from core.documents.records import Document, Passage
from core.errors import UserError
from core.fragments.describing import describe_fragments
from core.fragments.records import Fragment, get_fragment, select_fragments
from core.journal import messages as journal
from core.journal.messages import Message
from core.library import Library
from core.scopes import View


class InFile(NamedTuple):
    document: Document
    passage: Passage

    @property
    def scope(self) -> str:
        return self.document.scope


Item = Message | Fragment | InFile


def find_item(library: Library, view: View, id: str) -> Item:
    """Return what the id names. What the view may not read gets the same error as what does not exist."""
    fragment = get_fragment(library, id)
    if fragment and view.opens(fragment.scope, fragment.shared and fragment.state == "active"):
        return fragment
    if message := journal.find_message(library, view, id):
        return message
    if found := find_passage(library, view, id):
        return InFile(*found)
    raise unknown_id(id)


def unknown_id(id: str) -> UserError:
    return UserError(
        "Nothing here has the id `{id}`.",
        "Use the `id` of a search result; it begins with msg_, frag_ or doc_.",
        id=id[:80],
    )


def describe_item(library: Library, view: View, item: Item, around: int) -> dict[str, Any]:
    """The item with its surroundings: `around` messages or passages on each side."""
    nothing: dict[str, Any] = {"message_id": None, "fragments": [], "conversation": [], "passages": []}
    if isinstance(item, InFile):
        return nothing | _describe_in_file(library, view, item, around)
    if isinstance(item, Message):
        fragments = select_fragments(library, "WHERE message = ? AND state != 'trashed' ORDER BY seq", (item.id,))
        return (
            nothing
            | journal.describe_message(library, item)
            | {"kind": "message", "fragments": describe_fragments(library, view, fragments)}
            | {"conversation": _conversation(library, item, around)}
        )
    (described,) = describe_fragments(library, view, [item])
    source = journal.find_message(library, view, item.message or "")
    return (
        nothing
        | {name: described[name] for name in ("id", "time", "scope", "message_id", "role", "speaker")}
        | {"kind": "fragment", "text": item.content, "fragments": [described]}
        | {"conversation": _conversation(library, source, around) if source else []}
    )


def neighbours(library: Library, message: Message, count: int) -> list[Message]:
    """The message, with up to `count` of its thread on each side."""
    after = journal.messages_after(library, message.scope, message.thread, message.seq, count)
    return [*journal.messages_before(library, message, count), message, *after]


def _conversation(library: Library, message: Message, around: int) -> list[dict[str, Any]]:
    return [
        journal.describe_message(library, each) | {"focus": each.id == message.id}
        for each in neighbours(library, message, around)
    ]


def _describe_in_file(library: Library, view: View, item: InFile, around: int) -> dict[str, Any]:
    document, passage = item
    whole = passages(library, document)
    place = sum(each.line < passage.line for each in whole)
    return {
        "id": passage.id,
        "kind": document.kind,
        "text": passage.text,
        "time": library.clock.iso(passage.time),
        "scope": document.scope,
        # A folder's name can give away the owner's user name, or another chat's.
        "path": document.path.name if view.in_chat else str(document.path),
        "line": passage.line,
        "heading": passage.heading,
        "passages": [
            {"id": each.id, "text": each.text, "line": each.line, "focus": each.id == passage.id}
            for each in whole[max(0, place - around) : place + around + 1]
        ],
    }
