"""Blank out what hosts and plugins put in Markdown that nobody said. Every line keeps its number."""

import re

from core.text.speech import METADATA_BLOCK, WRAPPERS

_DREAM = re.compile(
    r"<!-- openclaw:dreaming:[\w:-]{1,60}:start -->(?>(?:(?!<!-- openclaw:dreaming:).)*)"
    r"<!-- openclaw:dreaming:[\w:-]{1,60}:end -->",
    re.DOTALL,
)
_WRAPPED = [
    re.compile(f"{opening}(?>(?:(?!{opening}|{closing}).)*){closing}", re.DOTALL)
    for opening, closing in (map(re.escape, pair) for pair in WRAPPERS)
]
_SESSION_FIELD = re.compile(r"^- \*\*(?:Session Key|Session ID|Source)\*\*:.*", re.MULTILINE)
# The host promotes lines of notes to MEMORY.md with their scores, and now and then its own dreams too.
_PROMOTION = re.compile(r"^- (?:- )?Candidate: .*| ?\[score=[\d.]+ [^\[\]\n]{1,300}\]", re.MULTILINE)
# What the host puts before a person's words: its own notices, the message's id and the sender's.
_ENVELOPE = re.compile(
    r"^(?:user: )?(?:System: \[[^\]\n]{8,60}\].*|\[message_id: [^\]\n]{1,100}\] ?|o[un]_\w{1,64}: )", re.MULTILINE
)
_TURN = re.compile(r"(?:user|assistant):")


def is_transcript(text: str) -> bool:
    """Whether the host wrote this note as a record of a conversation."""
    return text.lstrip().startswith("# Session: ")


def without_noise(text: str) -> str:
    for pattern in (_DREAM, *_WRAPPED, METADATA_BLOCK, _PROMOTION):
        text = pattern.sub(_blank, text)
    return _ENVELOPE.sub(_without_envelope, _SESSION_FIELD.sub("", text)) if is_transcript(text) else text


def _without_envelope(found: re.Match[str]) -> str:
    return "user: " * found[0].startswith("user: ")


def _blank(found: re.Match[str]) -> str:
    turn = _TURN.match(found[0])
    return (turn[0] if turn else "") + "\n" * found[0].count("\n")
