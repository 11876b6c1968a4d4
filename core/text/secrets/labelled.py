"""Secrets that are known by a label. The farther a value is from its label, the more it must look like a secret."""

import re
from collections.abc import Iterator
from itertools import pairwise

from core.text.secrets import MASK, Span, tables
from core.text.secrets.keys import end_of_wrapped
from core.text.secrets.labels import Label
from core.text.secrets.ties import CHANGE, ENDS_CLAUSE, ENDS_SENTENCE, Tie, gives_secret, tie_of
from core.text.secrets.values import (
    FUNCTION_WORDS,
    SIGNED_WORD,
    Look,
    Value,
    is_commit,
    is_description,
    value_at,
    values_in,
)

_FLAGS = re.VERBOSE | re.IGNORECASE | re.ASCII
# How many characters may stand between a label and its value.
REACH = 60
_SEED_WORDS = 12
# A label reaches to the end of its sentence, or into the next where that goes straight on to the value.
_CLAUSE = re.compile(r"(?:[^\n。;；?？！.]|[.?](?![ \n])|[.?](?= (?:Mine|It)\b))*")
# What may stand between a label and a weak value, as in "password on the router to x" or 密码我发你：x.
_LEADS_UP = re.compile(
    r"""(?: [ ](?:for|on|of|at|from)\b[^,]*(?:\b(?:is|it['’]s|to)[ ]|[:：][ ]?|\w[ ]?/[ ]?)
          | [从由][!-~ ]*[改换]成[ ]? | [我发给告如还][^，\x00-\x7f]{0,8}[:：是][ ]?
          | [^，\x00-\x7f]{0,6}[改换设][成为]了?[ ]? )\Z""",
    _FLAGS,
)
_BEFORE_LABEL = re.compile(
    r"""(?<![!-~])([!-~]{6,200}+)
    (?:[ ](?:is|as|(for))[ ](?:my|the|our|your)(?:[ ][\w-]{1,20}){0,3}[ ] | [ ，]?[这就]?是[^\s，。]{0,10}[ ]?)\Z""",
    _FLAGS,
)
_USER_AND = re.compile(r"(?:with |as |分别[是为])?([A-Za-z][\w.@-]{0,40})( ?/ ?|[:和 ])(?!/)", re.ASCII)
_ACCOUNT = re.compile(
    r"""(?:\b(?:admin|root|user(?:name)?|account)\b|账号|帐号|用户名) [:：是]? (?:[ ]?[\w.@-]{1,40})? [ ,，/]{1,3}\Z
    | \bp:[ ]?\Z""",
    _FLAGS,
)
_PASSWORD_FOLLOWS = re.compile(r"[^\n.。;；]{0,40}(?:password|密码)", re.IGNORECASE)
_NEXT_IN_LIST = re.compile(r", ?| ?/ ?|\r?\s")
_WORDS = re.compile(
    r"(?:\d\d?[.)] ?)?[a-z]{3,12}+(?:(?:,? |\r?\n)(?:\d\d?[.)] ?)?[a-z]{3,12}+){2,23}(?![\w-])", re.ASCII
)
_CHINESE_DIGITS = re.compile(
    r"(?:[一二两三四五六七八九\d]个[零一二三四五六七八九\d]){1,3}(?!\w)|[零〇幺一二三四五六七八九]{4,}"
)
_NAMES_NO_KEY = re.compile(r"(?i)commit|hash|sha\d|fingerprint|digest|\bid\b|uuid|address|contract|提交|哈希|地址|指纹")


def find(text: str, labels: list[Label]) -> Iterator[Span]:
    if "\n" in text and any(label.is_head for label in labels):
        yield from tables.find(text)
    if re.search(r"[!@#$%^&*]", text):
        yield from _beside_accounts(text)
    covered = 0
    for label, following in pairwise([*labels, None]):
        if not label or label.start < covered:
            continue
        stop = min(label.end + REACH, following.start if following else len(text))
        for span in (*_before(text, label), *(_linked(text, label) or _nearby(text, label, stop))):
            covered = max(covered, span[1])
            yield span


def _beside_accounts(text: str) -> Iterator[Span]:
    """A value with letters, digits and a sign needs no more than an account before it, or "password" after it."""
    for found in SIGNED_WORD.finditer(text):
        value = value_at(text, found.start())
        after_account = _ACCOUNT.search(text, max(0, value.start - REACH), value.start)
        if value.look >= Look.PASSWORD and (after_account or _PASSWORD_FOLLOWS.match(text, value.end)):
            yield value.start, value.end


def _before(text: str, label: Label) -> Iterator[Span]:
    """As in "x is my password"."""
    lead_in = text[max(0, label.start - REACH) : label.start]
    if not (label.is_head and label.kind != "login" and re.search(r" (?:is|as|for) (?:my|the|y?our) |是", lead_in)):
        return
    if found := _BEFORE_LABEL.search(text, max(0, label.start - 4 * REACH), label.start):
        value = value_at(text, found.start(1))
        least = Look.RANDOM if label.kind != "password" else Look.PASSWORD if found[2] else Look.NUMBER
        if value.look >= least and not is_commit(value.text):
            yield value.start, min(value.end, found.end(1))


def _linked(text: str, label: Label) -> list[Span]:
    """The value that follows its label directly, as in "password: x" or 密码是x, or the mask that stands there."""
    tie = tie_of(text, label)
    if text.startswith(MASK, tie.value.start):
        return [(tie.value.start, tie.value.start + len(MASK))]
    if span := _spelled_out(text, tie) or _after_user(text, tie):
        return [span]
    if not gives_secret(tie):
        return []
    spans = [_span(text, tie.value)]
    # Recovery codes come in lists, and an access key comes with its secret.
    least = Look.NUMBER if label.word.startswith("code") else Look.RANDOM
    while label.kind in ("key", "token") and (gap := _NEXT_IN_LIST.match(text, spans[-1][1])):
        other = value_at(text, gap.end())
        if other.look < least or "=" in other.text.rstrip("=") or is_commit(other.text):
            break
        spans.append((other.start, other.end))
    return spans


def _span(text: str, value: Value) -> Span:
    return value.start, end_of_wrapped(text, value.end) if value.look == Look.RANDOM else value.end


def _spelled_out(text: str, tie: Tie) -> Span | None:
    """A seed phrase, a passphrase of several words, a mail app's four groups of letters, or digits in Chinese."""
    label, start = tie.label, tie.value.start
    if label.kind in ("password", "pin") and (digits := _CHINESE_DIGITS.match(text, start)):
        return digits.span()
    if label.kind not in ("password", "key", "words"):
        return None
    if not (found := _WORDS.match(text, start + (label.kind == "words" and tie.value.quoted))):
        return None
    words = re.findall("[a-z]+", found[0])
    grammar = sum(word in FUNCTION_WORDS for word in words)
    if label.kind == "words":
        return found.span() if len(words) >= _SEED_WORDS and grammar <= 1 else None
    groups = re.match(r"[a-z]{4}(?: [a-z]{4}){3}\b", found[0])
    if groups and not grammar and (tie.is_stated or tie.lead_in.lower().endswith("app ")):
        return start, start + groups.end()
    phrase = re.split(r"[,\r\n]", found[0])[0]
    words = phrase.split()
    is_phrase = len(words) >= 3 if label.word == "passphrase" else len(words) >= 4 and tie.link["said"]
    is_plain = not any(is_description(word) for word in words if word != "correct")
    ends = ENDS_SENTENCE.match(text, start + len(phrase))
    return (start, start + len(phrase)) if tie.is_stated and is_phrase and is_plain and ends else None


def _after_user(text: str, tie: Tie) -> Span | None:
    """The second half of a pair, as in "login: admin / x" or 账号密码是admin/x."""
    label = tie.label
    names_user = label.kind == "password" and re.search(r"[账帐]|用户名|(?i:user)", tie.lead_in[-14:] + label.word)
    names_pair = names_user or (label.kind == "login" and label.word != "pass")
    if not (names_pair and (user := _USER_AND.match(text, tie.value.start))) or tie.value.text.count("/") > 1:
        return None
    if value_at(user[1], 0).look >= (Look.NAME if user[2] == " " else Look.PASSWORD):
        return None
    value = value_at(text, user.end())
    least = Look.PASSWORD if user[2] == " " and label.word.isascii() else Look.NUMBER
    return (value.start, value.end) if value.look >= least else None


def _nearby(text: str, label: Label, stop: int) -> list[Span]:
    """Values later in the clause, as in "I changed the password on the router to x" or 密码从x改成y."""
    clause = _CLAUSE.match(text, label.end, stop)
    stop = clause.end() if clause else label.end
    if (masked := text.find(MASK, label.end, stop + len(MASK))) >= 0:
        stop = masked
    values = (value for value in values_in(text, label.end, stop) if not is_commit(value.text))
    return [_span(text, value) for value in values if _is_near_secret(text, label, value)]


def _is_near_secret(text: str, label: Label, value: Value) -> bool:
    between = text[label.end : value.start]
    if value.look == Look.RANDOM:
        if _NAMES_NO_KEY.search(between) or label.word.startswith(("log", "sess", "basic", "seed", "auth")):
            return False
        # Hexadecimal is as often an id or a digest.
        return label.is_head or not re.fullmatch(r"(?i)(?:0x)?[0-9a-f-]+", value.text)
    if value.look == Look.PASSWORD:
        return label.kind == "password" or (label.kind == "login" and bool(re.search(r"[!@#$%^&*]", value.text)))
    if label.kind not in ("password", "pin") or not label.is_head or len(value.text) < 4:
        return False
    is_changed = not between.endswith("to ") or CHANGE.search(text, max(0, label.start - REACH), value.start)
    return bool(_LEADS_UP.match(between) and is_changed and ENDS_CLAUSE.match(text, value.end))
