"""The words that name a secret, such as "password", `API_KEY` or 密钥."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from core.text.secrets.values import is_random

# A `key` is surely a secret, while a `token` may as well be a map's key or a parser's token.
# A `login` only now and then has a password with it. `words` are a seed phrase.
Kind = Literal["password", "login", "pin", "key", "token", "words"]


class Label(NamedTuple):
    """`is_head` is false where the word only qualifies another: "password reset", `TOKEN_URL`, 密码模块."""

    kind: Kind
    word: str
    start: int
    end: int
    is_head: bool


_WORD = re.compile(
    r"""pass?(?:words?|wd|wort|phrase|code) | pass | pwd? | p/w | psk | pin(?:[ ]?(?:code|number|码)|(?!g))
    | cv[vc]2? | keys?
    | secret | tokens? | cred(?:ential)?s | credential | auth(?:orization)? | bearer | basic | log[ ]?in | cookie
    | sess(?:ion)?_?id | session | sig(?==) | appid(?==) | ak\b | sk\b
    | code(?:(?<=recovery.code)|(?<=backup.code))s?
    | salt | pepper | pat(?<=_pat) | seed | mnemonic | recovery[ ](?:phrase|words)
    | kennwort | wachtwoord | contraseña | senha | mot[ ]de[ ]passe | пароль | パスワード | 비밀번호
    | 密[ ]?[码碼] | 口令 | 账密 | 帐密 | [密秘私][钥鑰] | 令牌 | 授权码 | 激活码 | 恢复码 | 安全码 | 助记词""",
    re.VERBOSE | re.ASCII,
)
_KINDS: dict[Kind, str] = {
    "login": r"pass|log ?in|creds|credentials",
    "pin": r"pin.*|cv.*|安全码",
    "words": r"seed|mnemonic|recovery.*|助记词",
    "key": r".[钥鑰]|授权码|激活码|恢复码|bearer|codes?",
    "token": r"keys?|secret|tokens?|credential|auth.*|basic|salt|pepper|pat|cookie|sess.*|sig|appid|ak|sk|令牌",
    "password": r".*",
}
_MAKES_SECRET = re.compile(
    r"""(?:api|access|secret|private|priv|master|encryption|signing|licen[cs]e|product|app|auth|client|account|bot|jwt
        |recovery|backup|2fa|totp|deploy|stream|shared|webhook|refresh|admin|service|subscription
        |activation)[ _-]?\Z""",
    re.VERBOSE,
)
# Phrases that end in a label, and name no secret.
_NO_SECRET = re.compile(
    r"""(?: (?<![a-z])
        (?: (?:public|pub|publishable|primary|foreign|cache|idempotency|host|partition|sort|object|s3|routing|row
              |dedupe?|lookup|map|issue|jira|site)[ _-]?keys?
          | (?:page|next|continuation|cursor|sync)[ _-]?tokens?
          | (?:gpio|postal)[ _]pin.* | (?:boarding|ski|bus)[ ]pass )
      | (?<![a-z0-9])1password | (?:达芬奇|摩尔?斯|财富|流量|基因|遗传|生命)密码 | \[secret )\Z""",
    re.VERBOSE,
)
# These may end a longer word, as in PGPASSWORD, apikey and requirepass.
_JOINS = re.compile(r"(?:pass(?:word|wd|phrase)|secret|token|pwd|sess\w*id)")
_JOINED_TO = re.compile(r"(?:require|store|key|db|ssh|master|root|bind|user)\Z")
_REST_OF_NAME = re.compile(r"(?:[_-][A-Za-z0-9]{1,20}|[A-Z][a-z]{1,20}|\d(?=[\"']? ?[:=])){0,4}")
_VARIANT = re.compile(r"(?:[_-]?(?:prod\w*|dev|stag\w+|test|live|old|new|base|data|value|key|token|secret|\d))*")
_NAMES_NO_SECRET = re.compile(r"(?:id|hash|sha\d*|digest|name|fingerprint|ur[li]|file|path|arn|address)$")
_PHRASE_GOES_ON = re.compile(
    r"""[ ](?!(?:is|was|are|were|has|had|will|would|should|might|must|for|to|on|at|of|in|as|from|and|or|but|so|if
        |i|we|you|he|she|they|that|which|it|now|still|again|please|pls|here|btw|too|then
        |changed|set|reset[ ]to|phrase|words|ist|est?)\b)
        [a-z]{2,}+(?![\d!@#$%^&*_-])
    | (?![是为為係就都也还已我你他她统默应好现目改换设重更修从用的分发给被有告多来呢吗啊吧和跟锁箱如：]
        |初始|暂时|一直|依然|仍然|一般)
      [\u4e00-\u9fff] | 的(?!话) | 重置(?![为成]) | 修改(?![为成]) | 有[效问] | 设置(?![为成])""",
    re.VERBOSE,
)
_QUALIFIER_REACH = 16


def labels_in(text: str) -> Iterator[Label]:
    # Only İ grows when it is lowered, which would move every later place.
    lowered = text.replace("İ", "I").lower()
    start = 0
    while found := _WORD.search(lowered, start):
        start = found.start() + 1
        if label := _label(text, found):
            start = found.end()
            yield label


def _label(text: str, found: re.Match[str]) -> Label | None:
    word, (start, end), lowered = found[0], found.span(), found.string
    before = lowered[max(0, start - _QUALIFIER_REACH) : start]
    if word.isascii() and not _stands_apart(text, found, before):
        return None
    is_sure = _MAKES_SECRET.search(before)
    if _NO_SECRET.search(before + word) or (before.endswith(":") and text.startswith("@", end)):
        return None
    rest = _REST_OF_NAME.match(text, end)
    tail = rest[0].lower() if rest and word.isascii() else ""
    if _NAMES_NO_SECRET.search(tail):
        return None
    kind = next(kind for kind, words in _KINDS.items() if re.fullmatch(words, word))
    end += len(tail)
    is_head = bool(_VARIANT.fullmatch(tail)) and (before.endswith("--") or not _PHRASE_GOES_ON.match(text, end))
    return Label("key" if kind == "token" and is_sure else kind, word, start, end, is_head)


def _stands_apart(text: str, found: re.Match[str], before: str) -> bool:
    """Whether it is a whole word, or a whole part of a name in camel case."""
    start, end = found.span()
    following, previous = text[end : end + 1], text[start - 1 : start]
    if following.isascii() and following.isalpha() and (following.islower() or text[end - 1].isupper()):
        return False
    if not (previous.isascii() and previous.isalnum()):
        return True
    # A long key holds such letters by chance.
    if len(before) == _QUALIFIER_REACH and before.isalnum() and is_random(text[start - len(before) : start]):
        return False
    begins_part = not previous.isupper() and text[start].isupper()
    return bool(begins_part or _JOINS.fullmatch(found[0]) or _JOINED_TO.search(before) or _MAKES_SECRET.search(before))
