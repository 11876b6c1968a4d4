"""When a thread is due for a save."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal

from msgspec import Struct

from core.settings import Triggers

Reason = Literal["tokens", "compaction", "phrase", "messages", "time", "manual", "nightly", "import"]

_REFUSAL = r"(?:n't|not|never|how (?:to|do \w+|does \w+|can \w+)|不要|不用|不必|无需|别|怎么|如何|会)\W{0,2}"
_OF_REMEMBERING = re.compile(r"(?i)forget|remember|record|memory|save|store|[记記忘删刪存]")
_PURPOSE = r"(?:\b(?:to|will|would|can|could|should|might|may|and|that|which|helps?) )"


class Thread(Struct):
    """One scope's part of a conversation, and its progress toward the triggers."""

    scope: str
    thread: str
    source: str
    active: float
    unsaved: int
    saved_seq: int
    waiting_since: float | None
    last_save: float | None
    tokens: int | None
    window: int | None
    token_trigger_armed: bool
    requested: Reason | None
    notified: Reason | None
    dropped_seq: int


def due_reason(thread: Thread, rules: Triggers, now: float) -> Reason | None:
    """Return the most urgent reason to save this thread, if there is one."""
    if not thread.unsaved:
        return None
    # Saving does not shrink the host's context, so this fires once for each fill.
    if thread.token_trigger_armed and fill(thread, rules) >= rules.fill:
        return "tokens"
    if thread.requested:
        return thread.requested
    if thread.unsaved >= rules.messages:
        return "messages"
    if thread.unsaved >= rules.idle_messages and seconds_waited(thread, now) > rules.idle_minutes * 60:
        return "time"
    return None


def fill(thread: Thread, rules: Triggers) -> float:
    return (thread.tokens or 0) / (thread.window or rules.window)


def seconds_waited(thread: Thread, now: float) -> float:
    # After the clock is put back, the last save lies in the future; waiting for it could take years.
    return 0 if thread.waiting_since is None else abs(now - thread.waiting_since)


def asks_to_save(text: str, phrases: Sequence[str]) -> bool:
    """Whether the owner asks for a save, as opposed to "use generators to save memory" or 不要保存记忆."""
    if not (wanted := _phrase_pattern(tuple(phrases))):
        return False
    for found in wanted.finditer(text):
        before = text[max(0, found.start() - 24) : found.start()]
        polite = re.search(r"(?i)\b(?:(?:can|could|would|will) you|you to|remember to|ahead and|time to) $", before)
        if polite or not re.search(f"(?i)(?:{_REFUSAL}|{_PURPOSE})$", before):
            return True
    return False


def asks_to_forget(text: str) -> bool:
    """Whether a message may ask to have something forgotten or not remembered, which should not wait for a trigger."""
    if not _OF_REMEMBERING.search(text):
        return False
    from core.models.statements import read_message
    from core.models.verdicts import Turn

    reading = read_message(None, Turn("user", text), [])
    return bool(reading.off_record or reading.forget)


@cache
def _phrase_pattern(phrases: tuple[str, ...]) -> re.Pattern[str] | None:
    wanted = "|".join(re.escape(phrase.strip()) for phrase in phrases if phrase.strip())
    return (
        re.compile(rf"(?<![a-z])(?:{wanted})(?![a-z]| (?:by|usage|when|on|in|with)\b)", re.IGNORECASE)
        if wanted
        else None
    )
