"""Tell what someone said from what a host or a memory plugin wrapped around it."""

import re

from core.text.strings import hex_digest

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
# `<stdin>` counts only on a line of its own, as tracebacks name it too.
_HANDOVER = re.compile(r'<pasted_content( id="[^"<>\n]{0,100}")?>|^<stdin>\r?$', re.MULTILINE)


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


def as_handed_over(text: str) -> str:
    """Mark the speech in `text` as not typed by its sender: the result is one handed-over span, or empty."""
    if not (speech := spoken(text)):
        return ""
    if handed_over_spans(speech) == [(0, len(speech))] and spoken(speech) == speech:
        return speech
    # A text cannot hold its own digest, so no tag in it can close the wrapper.
    label = f' id="{hex_digest(speech, 5)}"' if "<" in speech else ""
    return f"<pasted_content{label}>\n{speech}\n</pasted_content{label}>"


def handed_over_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each part, tags included, that is marked as pasted, piped in or sent by a program.

    A wrapper that is never closed runs to the end of the text.
    """
    spans, position = [], 0
    while opening := _HANDOVER.search(text, position):
        if opening[0].startswith("<stdin>"):
            # Codex does not escape piped input, so only the last closing tag is its own.
            closing = "</stdin>"
            end = text.rfind(closing, opening.end())
        else:
            closing = f"</pasted_content{opening[1] or ''}>"
            end = text.find(closing, opening.end())
        position = len(text) if end < 0 else end + len(closing)
        spans.append((opening.start(), position))
    return spans


def _without(text: str, opening: str, closing: str) -> str:
    kept, position = [], 0
    while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start)) >= 0:
        kept.append(text[position:start])
        position = end + len(closing)
    return "".join(kept) + text[position:]
