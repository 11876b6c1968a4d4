"""Fetch the items that the index's rows stand for."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from core.documents.records import Passage
from core.facts.records import facts_with_ids
from core.journal.messages import messages_with_ids
from core.library import Library
from core.recall.index import Index
from core.recall.paged import DamagedIndexError
from core.store.database import AMONG, among


class StoredPassage(NamedTuple):
    path: str
    scope: str
    kind: str
    passage: Passage


def stored_passages(index: Index, ids: Sequence[str]) -> dict[str, StoredPassage]:
    """A passage that a file has twice is given where it first stands."""
    sql = f"""SELECT group_concat('[' || offset || ',' || passage || ']') FROM passages
              CROSS JOIN chunks ON digest = chunk WHERE id {AMONG}"""
    listed = index.db.value(sql, (among(ids),))
    try:
        found = msgspec.json.decode(f"[{listed or ''}]", type=list[tuple[int, StoredPassage]])
    except msgspec.DecodeError as error:
        raise DamagedIndexError("passages") from error
    return {
        each.passage.id: each._replace(passage=each.passage._replace(line=each.passage.line + offset))
        for offset, each in sorted(found, key=lambda pair: -pair[0])
    }


def texts_of(library: Library, index: Index, ids: Sequence[str]) -> dict[str, str]:
    return (
        {id: message.text for id, message in messages_with_ids(library, ids).items()}
        | {fragment.id: fragment.content for fragment in facts_with_ids(library, ids)}
        | {id: stored.passage.text for id, stored in stored_passages(index, ids).items()}
    )
