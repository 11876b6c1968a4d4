"""Find and mask secrets, in time linear in the text.

A wrong mask destroys the user's words, so a value is masked for how it looks, never only for the word before it.
The modules are imported on first use, since compiling their patterns takes longer than many a command.
"""

import re
from collections.abc import Iterable

MASK = "[secret]"
# `mask_reply` leaves a longer message as it is, so a caller need not look up the one before it.
LONGEST_REPLY = 200

Span = tuple[int, int]


def mask_secrets(text: str) -> str:
    """Return the text with each secret replaced by MASK. Masking twice changes nothing more."""
    # A mask changes what stands beside the next value.
    while spans := _secrets(text):
        text = _masked(text, spans)
    return text


def mask_reply(previous_text: str, text: str) -> str:
    """Mask a secret that is known only by the message before it, which asks for it or announces it."""
    from core.text.secrets.replies import secrets_in_reply

    return text if len(text) > LONGEST_REPLY else _masked(text, secrets_in_reply(previous_text, text))


def holds_secret(text: str) -> bool:
    """Return whether `mask_secrets` would change the text."""
    return bool(_secrets(text))


def may_hold_secret(text: str) -> bool:
    """The strictest test, for text that can be left out at no loss. MASK itself is no secret."""
    from core.text.secrets.doubts import is_doubtful

    return holds_secret(text) or is_doubtful(text)


def _secrets(text: str) -> list[Span]:
    from core.text.secrets import commands, keys, numbers
    from core.text.secrets.labels import labels_in

    found = [*keys.find(text), *numbers.find(text), *commands.find(text)]
    if (labels := list(labels_in(text))) or re.search(r"\w[!@#$%^&*]\w|\d[!@#$%^&*]", text):
        from core.text.secrets import labelled

        found += labelled.find(text, labels)
    return [(start, end) for start, end in found if not text.startswith(MASK, start)]


def _masked(text: str, spans: Iterable[Span]) -> str:
    parts, copied = [], 0
    for start, end in sorted(spans):
        if start >= copied:
            parts += [text[copied:start], MASK]
        copied = max(copied, end)
    return "".join(parts) + text[copied:]
