"""Fragments as operations give them."""

import json
from collections.abc import Sequence
from typing import Any

from core.fragments.records import Fragment, associations_of
from core.fragments.searching import Match
from core.fragments.strength import current_weight
from core.fragments.synonyms import Synonyms
from core.library import Library
from core.scopes import OWNER, View
from core.store.database import AMONG

_PUBLIC = ("id", "content", "category", "layer", "source", "role", "speaker", "shared", "state")
_PRIVATE = ("scope", "importance", "project", "superseded_by", "revision", "uses", "extra")


def describe_fragments(library: Library, view: View, fragments: Sequence[Fragment]) -> list[dict[str, Any]]:
    sql = f"SELECT id, message_id FROM messages WHERE id {AMONG}"
    rows = library.db.rows(sql, (json.dumps([fragment.message for fragment in fragments]),))
    message_ids = {row["id"]: row["message_id"] for row in rows}
    return [_describe(library, view, fragment, message_ids) for fragment in fragments]


def describe_fragment(library: Library, view: View, fragment: Fragment) -> dict[str, Any]:
    return describe_fragments(library, view, [fragment])[0]


def describe_matches(library: Library, view: View, matches: Sequence[Match]) -> list[dict[str, Any]]:
    described = describe_fragments(library, view, [match.fragment for match in matches])
    return [each | {"relevance": round(match.relevance, 3)} for each, match in zip(described, matches, strict=True)]


def _describe(library: Library, view: View, fragment: Fragment, message_ids: dict[str | None, str]) -> dict[str, Any]:
    clock = library.clock
    public = {name: getattr(fragment, name) for name in _PUBLIC}
    public |= {"weight": round(current_weight(fragment, clock.now()), 3), "time": clock.iso(fragment.time)}
    if not view.changes(fragment.scope):
        # The owner shared these words, not the chat, message or associations behind them.
        return public | {"scope": OWNER, "message_id": None, "associations": associations_of(fragment.content)}
    return (
        public
        | {name: getattr(fragment, name) for name in _PRIVATE}
        | {
            "message": fragment.message if fragment.message in message_ids else None,
            "message_id": message_ids.get(fragment.message),
            "associations": _with_synonyms(library, view, fragment),
            "created": clock.iso(fragment.created),
            "last_used": fragment.last_used and clock.iso(fragment.last_used),
        }
    )


def _with_synonyms(library: Library, view: View, fragment: Fragment) -> list[str]:
    matches = library.part(Synonyms).matches(" | ".join([fragment.content, *fragment.associations]), view)
    return list(dict.fromkeys([*fragment.associations, *(word for words in matches.values() for word in words)]))
