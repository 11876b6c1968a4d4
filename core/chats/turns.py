"""What the loop rules have seen and answered, kept in the database so that it survives a restart."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from core.chats.profiles import is_closed
from core.clock import DAY
from core.library import Library
from core.text.secrets import mask_secrets
from core.text.strings import well_formed

Action = Literal["allow", "skip", "wait"]
_KEPT_SECONDS = 30 * DAY
_EXCERPT_CHARACTERS = 160


class Turn(Struct, kw_only=True):
    """A message that came in from a `person`, another `assistant` or as an `echo`, or that went `out`.

    `answers` is the `seq` of the turn that it answers, and `responder` the key of the assistant that should.
    """

    seq: int | None = None
    scope: str
    time: float
    kind: Literal["person", "assistant", "echo", "out"]
    sender: str = ""
    sender_name: str = ""
    message_id: str | None = None
    answers: int | None = None
    asks: Literal["", "answer", "repeat"] = ""
    responder: str = ""
    sketch: str = ""
    excerpt: str = ""
    action: Action = "allow"
    why: str = ""
    other: str = ""


SENT = "kind = 'out' AND action = 'allow'"


def select_turns(library: Library, clauses: str, parameters: Sequence[object]) -> list[Turn]:
    return [Turn(**row) for row in library.db.run(f"SELECT * FROM chat_turns {clauses}", parameters)]


def last_turn(library: Library, scope: str, condition: str, *values: object) -> Turn | None:
    clauses = f"WHERE scope = ? AND {condition} ORDER BY seq DESC LIMIT 1"
    return next(iter(select_turns(library, clauses, (scope, *values))), None)


def turns_within(library: Library, scope: str, seconds: float, condition: str) -> list[Turn]:
    """The latest first. Turns that lie in the future, after the clock was put back, are not recent."""
    now = library.clock.now()
    clauses = f"WHERE scope = ? AND time > ? AND time <= ? AND {condition} ORDER BY seq DESC"
    return select_turns(library, clauses, (scope, now - seconds, now))


def store_turn(library: Library, turn: Turn, text: str) -> None:
    """Only of a message that was held back is any text kept, so that the owner can see what it was."""
    shown = turn.action != "allow" and not is_closed(library, turn.scope)
    turn.excerpt = " ".join(mask_secrets(well_formed(text)).split())[:_EXCERPT_CHARACTERS] if shown else ""
    library.db.insert("chat_turns", msgspec.structs.asdict(turn), "REPLACE")
    library.db.run("DELETE FROM chat_turns WHERE time < ?", (library.clock.now() - _KEPT_SECONDS,))


def clear_excerpts(library: Library, scope: str) -> None:
    library.db.run("UPDATE chat_turns SET excerpt = '' WHERE scope = ? AND excerpt != ''", (scope,))


def delete_turns(library: Library, scope: str) -> None:
    library.db.run("DELETE FROM chat_turns WHERE scope = ?", (scope,))
