"""What may be a secret, but is too likely something else to be masked."""

import re

from core.text.secrets import MASK
from core.text.secrets.labelled import REACH
from core.text.secrets.labels import Label, labels_in
from core.text.secrets.numbers import passes_luhn
from core.text.secrets.ties import ENDS_SENTENCE, tie_of
from core.text.secrets.values import (
    FUNCTION_WORDS,
    SIGNED_WORD,
    Look,
    is_commit,
    is_description,
    is_random,
    is_uuid,
    look_of,
    values_in,
)

_URL = re.compile(r"(?:https?://|www\.)[!-~]++")
_LONG_RUN = re.compile(r"[A-Za-z0-9+/_-]{20,}+")
_DIGEST_LABEL = re.compile(r"(?i)commit|sha|md5|hash|digest|checksum|fingerprint|ssh-\w+ |提交|哈希|校验")
_ACCESS_CODE = re.compile(
    r"""(?: \b(?:door|gate|alarm|safe|lock|padlock|lockbox|keypad|garage|entry|access|unlock|security|verification|2fa)
            [ ](?:code|combination|combo) | \b(?:code|combination)[ ](?:for|to|on)[ ](?:the|my|our)[ ](?:\w+[ ])?
            (?:door|gate|alarm|safe|lock|padlock|lockbox|garage) | \botp\b | \biban\b | \b(?:bank[ ])?account[ ]number
          | 门禁码? | 验证码 | 开[门锁]码 | 银行账[号户] ) [^\n\d]{0,25} \d[\d -]{2,}\d
    | (?<!\d)[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX](?!\d)
    | PRIVATE[ ]KEY----- | security[ ](?:question|answer) | 密保""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_LONG_NUMBER = re.compile(r"(?<![\d+])[2-6]\d{3}(?:[ -]?\d){11,15}(?!\d)", re.ASCII)
_WORD_LIST = re.compile(r"(?<![A-Za-z])[a-z]{3,8}(?: [a-z]{3,8}){11,23}(?![A-Za-z])")
_SAID_ABOUT_IT = re.compile(r"什么|多少|啥|[不没很太个用在由]|必|保存|存|加密|错|对|空")


def is_doubtful(text: str) -> bool:
    if _ACCESS_CODE.search(text) or any(passes_luhn(re.sub(r"\D", "", each)) for each in _LONG_NUMBER.findall(text)):
        return True
    if any(FUNCTION_WORDS.isdisjoint(words.split()) for words in _WORD_LIST.findall(text)):
        return True
    text = _URL.sub(" ", text)
    return (
        any(_is_unexplained(run) for run in _LONG_RUN.finditer(text))
        or any(look_of(word) >= Look.PASSWORD for word in SIGNED_WORD.findall(text))
        or any(_has_value(text, label) for label in labels_in(text))
    )


def _is_unexplained(run: re.Match[str]) -> bool:
    """Whether it is random, and neither a commit, a UUID nor called a digest."""
    if _DIGEST_LABEL.search(run.string, max(0, run.start() - REACH // 2), run.start() + len("sha512")):
        return False
    parts = run[0].split("/")
    return is_random(run[0]) and not any(is_commit(part) or is_uuid(part[-36:]) for part in parts)


def _has_value(text: str, label: Label) -> bool:
    """Whether anything that could be its value is near a label."""
    if label.word in ("secret", "pass", "auth") and tie_of(text, label).value.look == Look.NAME:
        return True
    if label.kind in ("token", "words", "login") or not label.is_head:
        least = Look.PASSWORD
    else:
        least = Look.NUMBER
        if label.kind == "password" and _is_stated(text, label):
            return True
    if label.kind == "pin" and text[label.start].islower():
        return False
    nearby = values_in(text, label.end, label.end + REACH)
    return any(value.look >= least and _is_no_year_or_hash(value.text) for value in nearby)


def _is_no_year_or_hash(value: str) -> bool:
    return len(value) >= 4 and not (is_commit(value) or is_uuid(value) or re.fullmatch(r"20\d\d", value))


def _is_stated(text: str, label: Label) -> bool:
    """Whether the text goes on to say what the password is, in whatever words."""
    tie = tie_of(text, label)
    if not tie.is_stated or text.startswith(MASK, tie.value.start):
        return False
    if tie.link["assigned"] and tie.value.text and tie.value.text.isascii():
        return tie.value.look > Look.OTHER and tie.is_followed_by(ENDS_SENTENCE)
    if first := tie.value.text:
        return first.lower() in ("my", "our", "his", "her") or not is_description(first)
    return tie.value.start < len(text) and not _SAID_ABOUT_IT.match(text, tie.value.start)
