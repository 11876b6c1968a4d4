"""Everything that must go when an item is forgotten."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from core.forgetting.finding import InFile, Item
from core.fragments.history import versions
from core.fragments.records import Fragment, associations_of, select_fragments
from core.journal.messages import Message, select_messages
from core.library import Library
from core.store.database import AMONG

Record = TypeVar("Record", Message, Fragment)
# An equal text that is shorter than this many bytes, such as "ok", is a coincidence and no copy.
_DISTINCTIVE = 12


class Reach(NamedTuple):
    """What goes from one scope. `texts` is all its wording, that of earlier revisions included."""

    scope: str
    messages: Sequence[Message] = ()
    fragments: Sequence[Fragment] = ()
    passages: Sequence[InFile] = ()
    texts: Sequence[str] = ()


def reach_of(library: Library, scope: str, items: Sequence[Item]) -> Reach:
    """A message takes its fragments with it; a fragment, its source and every message that said it again.

    Other facts from those messages stay, so that forgetting a salary does not lose the allergy told in the same breath.
    """
    passages = [item for item in items if isinstance(item, InFile)]
    said = [item.text for item in items if isinstance(item, Message)] + [item.passage.text for item in passages]
    messages = _distinct(_saying(library, scope, said), [item for item in items if isinstance(item, Message)])
    named = [item for item in items if isinstance(item, Fragment)]
    fragments = _distinct(named, _kept_from(library, messages), *(_on_one_subject(library, each) for each in named))
    fragments = _with_copies(library, scope, fragments, said)
    contents = [version.fragment.content for each in fragments for version in versions(library, each)]
    messages = _distinct(messages, _sources(library, fragments))
    messages = _distinct(messages, _saying(library, scope, [*contents, *(each.text for each in messages)]))
    texts = dict.fromkeys([*contents, *said, *(each.text for each in messages)])
    return Reach(scope, messages, fragments, passages, list(texts))


def distinctive(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if len(text.encode()) >= _DISTINCTIVE]


def ids_of(items: Iterable[Message | Fragment]) -> str:
    """The parameter for `AMONG`."""
    return json.dumps([item.id for item in items])


def _distinct(*groups: Iterable[Record]) -> list[Record]:
    return list({record.id: record for group in groups for record in group}.values())


def _saying(library: Library, scope: str, texts: Sequence[str]) -> list[Message]:
    wanted = distinctive(texts)
    return select_messages(library, f"WHERE scope = ? AND text {AMONG}", (scope, json.dumps(wanted))) if wanted else []


def _kept_from(library: Library, messages: Sequence[Message]) -> list[Fragment]:
    repeated = f"SELECT fragment FROM fragment_repeats WHERE message {AMONG}"
    return select_fragments(library, f"WHERE message {AMONG} OR id IN ({repeated})", [ids_of(messages)] * 2)


def _on_one_subject(library: Library, fragment: Fragment) -> list[Fragment]:
    """The fragments from the same message that share a word with this one, and so may give it away."""
    words = set(associations_of(fragment.content))
    siblings = select_fragments(library, "WHERE message = ?", (fragment.message,))
    return [each for each in siblings if words.intersection(associations_of(each.content))]


def _with_copies(library: Library, scope: str, fragments: list[Fragment], said: list[str]) -> list[Fragment]:
    """Add fragments in the same words, and those that compaction merged with these, in either direction."""
    while True:
        contents = json.dumps([*distinctive(said), *(each.content for each in fragments)])
        keepers = json.dumps([each.superseded_by for each in fragments if each.state == "archived"])
        copies = select_fragments(
            library,
            f"WHERE scope = ? AND (content {AMONG} OR id {AMONG} OR state = 'archived' AND superseded_by {AMONG})",
            (scope, contents, keepers, ids_of(fragments)),
        )
        if len(copies) <= len(fragments):
            return fragments
        fragments = copies


def _sources(library: Library, fragments: Sequence[Fragment]) -> list[Message]:
    repeats = f"SELECT message FROM fragment_repeats WHERE fragment {AMONG}"
    first = json.dumps([fragment.message for fragment in fragments])
    return select_messages(library, f"WHERE id {AMONG} OR id IN ({repeats})", (first, ids_of(fragments)))
