"""Facts as operations give them."""

from collections.abc import Sequence
from typing import Any

from core.facts.records import Fact, associations_of
from core.facts.strength import current_weight
from core.facts.synonyms import Synonyms
from core.journal.messages import messages_with_ids
from core.library import Library
from core.scopes import OWNER, View

_PUBLIC = ("id", "content", "category", "layer", "source", "role", "speaker", "shared", "state")
_PRIVATE = (
    "scope",
    "importance",
    "pinned",
    "project",
    "applies",
    "truth",
    "superseded_by",
    "amended_by",
    "confidence",
    "revision",
    "uses",
    "extra",
)


def describe_facts(library: Library, view: View, facts: Sequence[Fact]) -> list[dict[str, Any]]:
    said = messages_with_ids(library, [fact.message for fact in facts if fact.message])
    message_ids: dict[str | None, str | None] = {id: message.message_id for id, message in said.items()}
    return [_describe(library, view, fact, message_ids) for fact in facts]


def describe_fact(library: Library, view: View, fact: Fact) -> dict[str, Any]:
    return describe_facts(library, view, [fact])[0]


def _describe(library: Library, view: View, fact: Fact, message_ids: dict[str | None, str | None]) -> dict[str, Any]:
    clock = library.clock
    public = {name: getattr(fact, name) for name in _PUBLIC}
    public |= {"weight": round(current_weight(fact, clock.now()), 3), "time": clock.iso(fact.time)}
    if not view.changes(fact.scope):
        # The owner shared these words, not the chat, message or associations behind them.
        return public | {"scope": OWNER, "message_id": None, "associations": associations_of(fact.content)}
    return (
        public
        | {name: getattr(fact, name) for name in _PRIVATE}
        | {
            "message": fact.message if fact.message in message_ids else None,
            "message_id": message_ids.get(fact.message),
            "associations": _with_synonyms(library, view, fact),
            "created": clock.iso(fact.created),
            "last_used": fact.last_used and clock.iso(fact.last_used),
        }
    )


def _with_synonyms(library: Library, view: View, fact: Fact) -> list[str]:
    matches = library.part(Synonyms).matches(" | ".join([fact.content, *fact.associations]), view)
    return list(dict.fromkeys([*fact.associations, *(word for words in matches.values() for word in words)]))
