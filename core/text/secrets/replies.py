"""A secret that is sent by itself, after the message that asks for it or announces it."""

import re
from collections.abc import Iterator

from core.text.secrets import MASK, Span
from core.text.secrets.labels import Label, labels_in
from core.text.secrets.values import Look, Value, is_commit, values_in

_ENDING = 100
_FILLER = re.compile(
    r"(?i)(?:\b(?:ok|okay|sure|yes|yeah|oh|try|use|here|you|go|it|is|its|s|should|be|i|think|thanks|still)\b"
    r"|[好的嗯哦就还是试用吧啊]|\W)*"
)
_ASKS_SOMETHING_ELSE = re.compile(
    r"""\b(?:(?:which|what)[ ](?!is\b|was\b|pass|pin\b)\w+ | how[ ](?:many|much|long|often|old)
        | when | where | who | why)\b
    | \bwhat(?:['’]s|[ ]is|[ ]was)[ ](?:the|your)[ ](?:\w+[ ]){1,2}(?:of|for|on|in)[ ]
    | 哪 | 几 | 多[久长] | 多少[位次天] | 什么时候 | 谁""",
    re.VERBOSE | re.IGNORECASE,
)


def secrets_in_reply(previous_text: str, text: str) -> Iterator[Span]:
    ending = previous_text[-_ENDING:]
    if MASK in ending:
        return
    if labels := [label for label in labels_in(ending) if label.is_head]:
        for value in values_in(text, 0, len(text)):
            stands_alone = bool(_FILLER.fullmatch(text[: value.start] + " " + text[value.end :]))
            if not is_commit(value.text) and any(_answers(ending, label, value, stands_alone) for label in labels):
                yield value.start, value.end


def _answers(ending: str, label: Label, value: Value, stands_alone: bool) -> bool:
    if label.kind not in ("password", "pin"):
        return value.look == Look.RANDOM and stands_alone and label.word not in ("session", "seed", "basic", "auth")
    if value.look >= Look.PASSWORD:
        return True
    sentence = re.split(r"[.!?。！？]\s*", ending[: label.start])[-1]
    is_asked = not _ASKS_SOMETHING_ELSE.search(sentence) and not re.search(
        "哪|几|多[久长]|多少[位次天]", ending[label.end :]
    )
    fits = value.look == Look.NAME or (value.look == Look.NUMBER and 4 <= len(value.text) <= 10)
    return fits and stands_alone and is_asked
