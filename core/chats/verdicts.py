"""What the loop rules can answer, and why."""

from typing import Any, NamedTuple

from core.chats.profiles import chat_name
from core.chats.turns import Action, Turn, select_turns
from core.language import later
from core.library import Library
from core.scopes import OWNER, View


class Ground(NamedTuple):
    action: Action
    rule: str | None
    reason: str


GROUNDS = {
    "clear": Ground("allow", None, later("No rule stands in the way.")),
    "echo": Ground("skip", "echo", later("This is the assistant's own message.")),
    "handled": Ground("skip", "duplicate", later("This message has already been answered.")),
    "repeat": Ground("skip", "duplicate", later("The same text went to this chat a short while ago.")),
    "asked_again": Ground("allow", "duplicate", later("A direct question may get the same answer again.")),
    "addressed": Ground("allow", "one_responder", later("This assistant is addressed.")),
    "responder": Ground("allow", "one_responder", later("This assistant is the one to answer.")),
    "answered": Ground("skip", "one_responder", later("{other} has already answered.")),
    "chatter": Ground("skip", "one_responder", later("Nothing is asked, and any reply is left to {other}.")),
    "unasked": Ground("skip", "one_responder", later("{other} is an assistant, and asked this one nothing.")),
    "capped": Ground("skip", "one_responder", later("The assistants have had their turns; a person speaks next.")),
    "proxy": Ground("allow", "proxy", later("The message says that it is sent for {other}.")),
    "patience": Ground("wait", "patience", later("{other} is better placed to answer.")),
    "stepping_in": Ground("allow", "patience", later("{other} did not answer in time.")),
}


class Verdict(NamedTuple):
    """`why` is a key of GROUNDS, and `other` the name that its reason mentions."""

    why: str
    other: str = ""
    wait_seconds: int = 0


def describe_verdict(library: Library, verdict: Verdict) -> dict[str, Any]:
    ground = GROUNDS[verdict.why]
    reason = library.translate(ground.reason, other=verdict.other or library.translate("Another assistant"))
    return {"action": ground.action, "rule": ground.rule, "reason": reason, "wait_seconds": verdict.wait_seconds}


def stopped(library: Library, view: View, limit: int, offset: int) -> dict[str, Any]:
    """Return the messages that were skipped or are waiting, the latest first."""
    visible, parameters = view.listing()
    where = f"WHERE {visible} AND action != 'allow'"
    turns = select_turns(library, f"{where} ORDER BY seq DESC LIMIT ? OFFSET ?", (*parameters, limit, offset))
    names = {scope: OWNER if scope == OWNER else chat_name(library, scope) for scope in {turn.scope for turn in turns}}
    total = library.db.value(f"SELECT count(*) FROM chat_turns {where}", parameters)
    return {"stopped": [_describe(library, turn) | {"name": names[turn.scope]} for turn in turns], "total": total}


def _describe(library: Library, turn: Turn) -> dict[str, Any]:
    return describe_verdict(library, Verdict(turn.why, turn.other)) | {
        "scope": turn.scope,
        "time": library.clock.iso(turn.time),
        "direction": "outgoing" if turn.kind == "out" else "incoming",
        "sender": turn.sender_name or turn.sender,
        "text": turn.excerpt,
    }
