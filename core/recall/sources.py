"""Fetch the items that the index's rows stand for."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from core.documents.records import Passage
from core.fragments.records import Fragment, fragments_with_ids, select_fragments
from core.journal.messages import Message, select_messages
from core.library import Library
from core.recall.index import Index
from core.recall.paged import DamagedIndexError
from core.store.database import AMONG


class StoredPassage(NamedTuple):
    path: str
    scope: str
    kind: str
    passage: Passage


def messages_with_ids(library: Library, ids: Sequence[str]) -> dict[str, Message]:
    return {message.id: message for message in select_messages(library, f"WHERE id {AMONG}", (json.dumps(ids),))}


def fragments_by_message(library: Library, ids: Sequence[str]) -> dict[str, list[Fragment]]:
    found: dict[str, list[Fragment]] = {id: [] for id in ids}
    for fragment in select_fragments(library, f"WHERE message {AMONG} ORDER BY seq", (json.dumps(ids),)):
        found[fragment.message or ""].append(fragment)
    return found


def stored_passages(index: Index, ids: Sequence[str]) -> dict[str, StoredPassage]:
    listed = index.db.value(f"SELECT group_concat(passage) FROM passages WHERE id {AMONG}", (json.dumps(ids),))
    try:
        return {each.passage.id: each for each in msgspec.json.decode(f"[{listed or ''}]", type=list[StoredPassage])}
    except msgspec.DecodeError as error:
        raise DamagedIndexError("passages") from error


def texts_of(library: Library, index: Index, ids: Sequence[str]) -> dict[str, str]:
    return (
        {id: message.text for id, message in messages_with_ids(library, ids).items()}
        | {fragment.id: fragment.content for fragment in fragments_with_ids(library, ids)}
        | {id: stored.passage.text for id, stored in stored_passages(index, ids).items()}
    )
