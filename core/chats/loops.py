"""The five loop rules: echo, duplicate, one responder, no silent proxy, and patience."""

import math
import re
from collections.abc import Sequence
from itertools import chain
from typing import Literal, NamedTuple

from core.chats.assistants import (
    Assistant,
    Ranked,
    assistants_of,
    author_among,
    is_spoken_to,
    rank,
    wants_answer,
)
from core.chats.likeness import nearly_same, sketch
from core.chats.profiles import Participant, clean, note_chat, person_id, told_apart
from core.chats.turns import SENT, Turn, last_turn, select_turns, store_turn, turns_within
from core.chats.verdicts import GROUNDS, Verdict
from core.clock import DAY
from core.library import Library
from core.scopes import OWNER
from core.text.tokens import count_tokens

_HOUR = 3600
_AN_ANSWER = f"(kind = 'assistant' OR {SENT})"
# After this, an owner who types the assistant's own "Done" means it.
_SHORT_ECHO_SECONDS = 120
_SHORT_ANSWER_TOKENS = 60
_SHORT_ECHO_TOKENS = 6
_ASKS_TO_REPEAT = re.compile(
    r"(?i)\b(?:repeat (?:that|it|the)|resend|(?:say|send|post) (?:\w+ ){0,3}again)\b|再[说发說發]一?[遍次下]|重[发發]"
)


class Arrival(NamedTuple):
    """An incoming message, as the host's metadata describes it."""

    text: str
    message_id: str | None
    sender: str
    sender_name: str
    from_self: bool
    from_owner: bool
    from_assistant: bool
    mentioned: bool
    reply_to: str | None


def judge_incoming(library: Library, scope: str, message: Arrival) -> Verdict:
    """Whether to answer. After `wait`, ask again with the same message id."""
    sender = message.sender and person_id(scope, message.sender)
    message = message._replace(sender=sender, sender_name=clean(message.sender_name))
    assistants = assistants_of(library, scope)
    turn = Turn(scope=scope, time=library.clock.now(), kind="person", message_id=message.message_id)
    turn.sender, turn.sender_name = message.sender, message.sender_name
    turn.asks, turn.sketch = _asks(message.text), sketch(message.text)
    with library.db.write():
        # An id may come again with other words: the message was edited, or the channel started counting afresh.
        known = last_turn(library, scope, "message_id = ? AND sketch = ?", turn.message_id, turn.sketch)
        turn = known or _attributed(library, turn, message, assistants)
        verdict = _judge(library, turn, message, assistants)
        _conclude(library, turn, verdict, message.text)
    if turn.kind == "person":
        note_chat(library, scope, participants=[told_apart(library, scope, Participant(message.sender_name, sender))])
    return verdict


def judge_outgoing(
    library: Library, scope: str, text: str, reply_to: str | None, on_behalf_of: str
) -> tuple[Verdict, str]:
    """Whether to send, and the text to send. A message that is allowed counts as sent."""
    principal = clean(on_behalf_of)
    if principal and not re.search(rf"(?i)(?:on behalf of |代表?|替){re.escape(principal)}", text):
        text += "\n\n" + library.translate("(Sent by an assistant on behalf of {name}.)", name=principal)
    with library.db.write():
        named = last_turn(library, scope, "message_id = ?", reply_to)
        prompt = named or last_turn(library, scope, "kind IN ('person', 'assistant') AND action = 'allow'")
        turn = Turn(scope=scope, time=library.clock.now(), kind="out", sketch=sketch(text))
        turn.answers = prompt.seq if prompt else None
        verdict = (
            (named and _beaten_to_it(library, named))
            or _repeated(library, turn, prompt, short=count_tokens(text) <= _SHORT_ANSWER_TOKENS)
            or Verdict("proxy" if principal else "clear", principal)
        )
        _conclude(library, turn, verdict, text)
    return verdict, text


def _conclude(library: Library, turn: Turn, verdict: Verdict, text: str) -> None:
    turn.action, turn.why, turn.other = GROUNDS[verdict.why].action, verdict.why, verdict.other
    store_turn(library, turn, text)


def _asks(text: str) -> Literal["", "answer", "repeat"]:
    return "repeat" if _ASKS_TO_REPEAT.search(text) else "answer" if wants_answer(text) else ""


def _attributed(library: Library, turn: Turn, message: Arrival, assistants: Sequence[Assistant]) -> Turn:
    """Settle whether a new message is an echo or another assistant's and, if the latter, what it answers."""
    scope, author = turn.scope, author_among(assistants, message.sender, message.sender_name)
    if message.from_self or (author and author.mine):
        # In self-chat mode the owner writes from the assistant's number, so only the text tells them apart.
        if not (message.from_owner or scope == OWNER) or _was_just_sent(library, turn, message.text):
            turn.kind = "echo"
    elif author or message.from_assistant:
        turn.kind = "assistant"
        if author:
            turn.sender, turn.sender_name = author.key, author.name
        answered = last_turn(library, scope, "message_id = ?", message.reply_to) or _open_question(library, turn)
        turn.answers = answered.seq if answered else None
    return turn


def _was_just_sent(library: Library, turn: Turn, text: str) -> bool:
    seconds = _SHORT_ECHO_SECONDS if count_tokens(text) <= _SHORT_ECHO_TOKENS else _HOUR
    return turn.sketch in (sent.sketch for sent in turns_within(library, turn.scope, seconds, SENT))


def _open_question(library: Library, answer: Turn) -> Turn | None:
    """Which message an assistant answers when it quotes none.

    The latest that was meant for it; else the longest overdue; else the latest, unless that was put to this assistant.
    """
    unanswered = f"""kind = 'person' AND action != 'skip' AND NOT EXISTS (
        SELECT 1 FROM chat_turns AS later WHERE answers = chat_turns.seq AND {_AN_ANSWER})"""
    waiting = [turn for turn in turns_within(library, answer.scope, _HOUR, unanswered) if turn.why != "clear"]
    its_own = (turn for turn in waiting if turn.responder == answer.sender)
    overdue = answer.time - library.settings.chats.patience_seconds
    anyones = (turn for turn in reversed(waiting) if turn.action == "wait" and turn.time <= overdue)
    latest = (turn for turn in waiting if turn.why != "addressed" or turn.time <= overdue)
    return next(chain(its_own, anyones, latest), None)


def _judge(library: Library, turn: Turn, message: Arrival, assistants: Sequence[Assistant]) -> Verdict:
    if turn.kind == "echo":
        return Verdict("echo")
    if last_turn(library, turn.scope, f"answers = ? AND {SENT}", turn.seq):
        return Verdict("handled")
    if turn.kind == "person" and len(assistants) == 1:
        return _beaten_to_it(library, turn) or Verdict("clear")
    order = _responders(library, turn, message, assistants)
    place = next(index for index, each in enumerate(order) if each.assistant.mine)
    turn.responder = order[0].assistant.key
    if turn.kind == "assistant":
        return _toward_assistant(library, turn, addressed=place == 0 and is_spoken_to(order[0]))
    return _beaten_to_it(library, turn) or _toward_person(library, turn, order[0], place)


def _responders(library: Library, turn: Turn, message: Arrival, assistants: Sequence[Assistant]) -> list[Ranked]:
    mine = next(each for each in assistants if each.mine)
    spoken_to = [mine.key] if message.mentioned else []
    if quoted := last_turn(library, turn.scope, "message_id = ? AND kind != 'person'", message.reply_to):
        spoken_to.append(mine.key if quoted.kind == "echo" else quoted.sender)
    others = [each for each in assistants if each.mine or each.key != turn.sender]
    return rank(turn.scope, others, message.text, (message.sender, message.sender_name), spoken_to)


def _toward_assistant(library: Library, turn: Turn, addressed: bool) -> Verdict:
    if not (addressed and turn.asks):
        return Verdict("unasked", turn.sender_name)
    person = last_turn(library, turn.scope, "kind = 'person'")
    clauses = f"WHERE scope = ? AND seq > ? AND seq IS NOT ? AND time > ? AND {_AN_ANSWER} LIMIT ?"
    most = library.settings.chats.assistant_exchanges
    earlier = select_turns(library, clauses, (turn.scope, person.seq if person else 0, turn.seq, turn.time - DAY, most))
    return Verdict("capped" if len(earlier) + 1 >= most else "responder")


def _toward_person(library: Library, turn: Turn, best: Ranked, place: int) -> Verdict:
    if place == 0:
        return Verdict("addressed" if is_spoken_to(best) else "responder")
    if not turn.asks and not is_spoken_to(best):
        return Verdict("chatter", best.assistant.name)
    # Each assistant waits by its place in the order, so two never step in together.
    left = place * library.settings.chats.patience_seconds - abs(library.clock.now() - turn.time)
    return Verdict("patience" if left > 0 else "stepping_in", best.assistant.name, max(0, math.ceil(left)))


def _beaten_to_it(library: Library, prompt: Turn) -> Verdict | None:
    """Whether another assistant answered first. The later parts of an answer that has begun still go out."""
    clauses = f"WHERE scope = ? AND answers = ? AND {_AN_ANSWER} ORDER BY seq LIMIT 1"
    first = select_turns(library, clauses, (prompt.scope, prompt.seq))
    return Verdict("answered", first[0].sender_name) if first and first[0].kind == "assistant" else None


def _repeated(library: Library, turn: Turn, prompt: Turn | None, short: bool) -> Verdict | None:
    recent = turns_within(library, turn.scope, library.settings.chats.duplicate_minutes * 60, SENT)
    same = [sent for sent in recent if nearly_same(turn.sketch, sent.sketch)]
    if not same:
        return None
    if prompt and prompt.kind == "person" and all(sent.answers != prompt.seq for sent in same):
        return Verdict("asked_again" if prompt.asks == "repeat" or (prompt.asks and short) else "repeat")
    return Verdict("repeat")
