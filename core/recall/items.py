"""Any id that search returns names a message, a fragment, or a passage of a file."""

import re
from typing import Any, NamedTuple

from core.documents.passages import find_passage, passages
from core.documents.records import Document, Passage
from core.errors import UserError
from core.facts.describing import describe_facts
from core.facts.marks import Excerpt, annotate
from core.facts.records import Fact, facts_with_ids, get_fact
from core.facts.spans import said_in
from core.journal import messages as journal
from core.journal.finding import surroundings
from core.journal.messages import Message
from core.library import Library
from core.scopes import View
from core.text.sentences import Span

_PART_ID = re.compile(r"(msg_\w+)((?:\.\d{1,9}-\d{1,9})+)")


class InFile(NamedTuple):
    document: Document
    passage: Passage

    @property
    def scope(self) -> str:
        return self.document.scope


Item = Message | Fact | InFile


def find_item(library: Library, view: View, id: str) -> Item:
    """Return what the id names. What the view may not read gets the same error as what does not exist."""
    fragment = get_fact(library, id)
    if fragment and view.opens(fragment.scope, fragment.shared and fragment.state == "active"):
        return fragment
    if message := journal.find_message(library, view, split_id(id)[0]):
        return message
    if found := find_passage(library, view, id):
        return InFile(*found)
    raise unknown_id(id)


def split_id(id: str) -> tuple[str, list[Span]]:
    """The id of the whole item, and the stretches of a message that an id such as `msg_1f.0-24.60-85` names."""
    if not (found := _PART_ID.fullmatch(id)):
        return id, []
    return found[1], [(int(start), int(stop)) for start, stop in re.findall(r"(\d+)-(\d+)", found[2])]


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
        said = [span.fact for span in said_in(library, [item.id])]
        fragments = [fact for fact in facts_with_ids(library, said) if not fact.deleted]
        return (
            nothing
            | journal.describe_message(library, item)
            | {"kind": "message", "fragments": describe_facts(library, view, fragments)}
            | {"conversation": _conversation(library, item, around)}
        )
    (described,) = describe_facts(library, view, [item])
    source = journal.find_message(library, view, item.message or "")
    return (
        nothing
        | {name: described[name] for name in ("id", "time", "scope", "message_id", "role", "speaker")}
        | {"kind": "fragment", "text": item.content, "fragments": [described]}
        | {"conversation": _conversation(library, source, around) if source else []}
    )


def _conversation(library: Library, message: Message, around: int) -> list[dict[str, Any]]:
    messages = surroundings(library, message, around)
    excerpts = [Excerpt.of(each) for each in messages]
    marks = [next((mark.why for mark in each.marks), None) for each in annotate(library, excerpts)]
    return [
        journal.describe_message(library, each) | {"focus": each.id == message.id, "mark": mark}
        for each, mark in zip(messages, marks, strict=True)
    ]


def _describe_in_file(library: Library, view: View, item: InFile, around: int) -> dict[str, Any]:
    document, passage = item
    whole = passages(library, document)
    place = sum(each.line < passage.line for each in whole)
    return {
        "id": passage.id,
        "kind": document.kind,
        "text": passage.text,
        "time": passage.time and library.clock.iso(passage.time),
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
