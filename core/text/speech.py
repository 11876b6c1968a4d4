"""Tell what someone said from what a host or a memory plugin wrapped around it."""

import re

CONTEXT_TAG = "memtray-context"

WRAPPERS = (
    (f"<{CONTEXT_TAG}", f"</{CONTEXT_TAG}>"),
    ("<relevant-memories>", "</relevant-memories>"),
    ("<system-reminder>", "</system-reminder>"),
    ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"),
)
METADATA_BLOCK = re.compile(
    r"^[^\n]{1,80}(?:\(untrusted[^\n]{0,60}\):|⟦openclaw:ctx⟧)[ \t]*+\r?\n```json\r?\n(?>(?:(?!```)[^\n]*+\n)*)```\s*+",
    re.MULTILINE,
)
_HOST_TIMESTAMP = re.compile(r"\A\s*+\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)? [^\]\n]{1,20}\] ?")
_REPLY_TAG = re.compile(r"\[\[ ?(?:reply_to_current|reply_to ?:[^\]\n]{1,100}|audio_as_voice) ?\]\] ?")
_SILENCES = frozenset({"", "NO_REPLY", "HEARTBEAT_OK"})


def spoken(text: str) -> str:
    """Return the speech in a message, word for word; empty if there is none."""
    bare = text
    for opening, closing in WRAPPERS:
        if opening in bare:
            bare = _without(bare, opening, closing)
    if "```json" in bare:
        bare = METADATA_BLOCK.sub("", bare)
    if "[" in bare:
        bare = _REPLY_TAG.sub("", _HOST_TIMESTAMP.sub("", bare))
    if bare.strip() in _SILENCES:
        return ""
    return text if bare == text else bare.strip()


def _without(text: str, opening: str, closing: str) -> str:
    kept, position = [], 0
    while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start)) >= 0:
        kept.append(text[position:start])
        position = end + len(closing)
    return "".join(kept) + text[position:]
