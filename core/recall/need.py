"""What a prompt needs from memory."""

import re

from core.library import Library
from core.models.model import Model
from core.models.verdicts import NEEDS, Need
from core.text import words

Needs = dict[Need, float]

_LONGEST_SMALL_TALK = 100
_SUM = re.compile(
    r"(?i)(?:what(?: is|'s) )?[\d (.]++(?:[+*×÷^加减乘除]|times|plus|minus|divided by)以?[\d ().+*×÷^/=-]++"
    r"(?:等于几|等于多少|是多少)?[?？]?"
)
_ABOUT_THE_PAST = re.compile(
    r"(?i)\b(?:asked|did \w+ ask|used? to|previous(?:ly)?|before|originally)\b|问过|问了|让你|以前|之前|原来|曾经"
)
_ABOUT_A_REPLY = re.compile(
    r"(?i)\b(?:did you|you (?:said|told|gave|found|wrote|\w+[^e]ed))\b|你.{0,6}(?:说|推荐|建议|给|写).{0,2}[的过了]"
)


def need_of(library: Library, prompt: str) -> Needs:
    """The probability of each need. With no judge, a few forms of words tell `none`, `history` and `said` apart."""
    if judge := library.part(Model).judge:
        return judge.need(prompt)
    return need_by_rule(prompt)


def likeliest(need: Needs) -> Need:
    return max(need, key=need.__getitem__)


def wants_advice(need: Needs) -> bool:
    """Whether the prompt asks for something to be suggested or done, rather than for a memory."""
    return need["advice"] + need["none"] >= 0.5


def is_small_talk(text: str) -> bool:
    """Whether the text is no more than a greeting, a nod or a sum."""
    if len(text) > _LONGEST_SMALL_TALK:
        return False
    said = (word for run, spaced in words.pieces(text) for word in (words.cut(run) if run else [spaced]))
    idle = all(word in words.SMALL_TALK or word in words.STOP_WORDS or not word.isalnum() for word in said)
    return idle or bool(_SUM.fullmatch(text.strip()))


def is_about_a_reply(text: str) -> bool:
    return bool(_ABOUT_A_REPLY.search(text))


def need_by_rule(prompt: str) -> Needs:
    end = prompt[-1000:]
    need: Need = "said" if is_about_a_reply(end) else "history" if _ABOUT_THE_PAST.search(end) else "recall"
    return dict.fromkeys(NEEDS, 0.0) | {"none" if is_small_talk(prompt) else need: 1.0}
