"""How a label is tied to the value right after it, and whether that makes the value a secret."""

import re
from typing import NamedTuple

from core.text.secrets.labels import Label
from core.text.secrets.values import Look, Value, is_commit, is_uuid, value_at

_FLAGS = re.VERBOSE | re.IGNORECASE | re.ASCII
_CHANGED_TO = r"(?:[更修]?[改换设新][置定]?[成为為了的]{1,2}是?|重置[为成]|更新[为成])"
_LINK = re.compile(
    rf"""(?:[ ](?:phrase|words)|[锁箱])? (?:\\?["'`*\]】](?!s[ ])){{0,2}}
    (?:(?:[ ](?:for|to|of|on|at|in|i|we|you|that)(?:[ ][\w'’.@-]{{1,40}}){{1,7}}? | [ ]?[(（][^()（）\n]{{1,30}}[)）])
       (?=[ ]is\b|[ ]was\b|[:：](?![/\d])|[ ][-=]))?
    (?: (?P<assigned>[ \t]{{0,20}}(?::[ ]?str(?:ing)?[ ]=|=>|:=|=(?!=)|[:：＝])(?:[ ][|>]-?(?=\r?\n))?
          | >(?=[^<\s]{{1,200}}</) | \s{{1,20}}value[ ]?[:=])
      | (?P<said>
            (?:[ ](?:is|was|are|has[ ]been|(?:will|should|might)[ ]be|now|still|just|actually
                |probably|ist|es|est)\b){{1,4}}
            (?:[ ](?:changed|set|reset)[ ]to\b)?[:,]? | ['’]s(?=[ ]) | \?[ ]it(?:['’]?s|[ ]is)
          | [ ]?(?:现在|目前|已经|应该|好像|统一|默认|初始|暂时|一直|依然|仍然|的话|[已我还也就都]){{0,3}}
            (?:[是为為係は]|如下|有|{_CHANGED_TO})[:：]?)
      | (?P<to>(?:[ ](?:changed|set|reset))?[ ](?:to|as)\b)
      | (?P<mark>[ ](?:->?|[→|—–])(?=[ ]) | \t | [(,，（](?:it['’]s)? | 用)
    )? (?:\*\*(?=\s))? (?:(?:(?<![a-z])|(?<=codes))[ ]?(?:\r?\n){{1,2}}(?:```\w{{0,10}}\r?\n)?)? [ \t]{{0,20}}""",
    _FLAGS,
)
ENDS_CLAUSE = re.compile(
    r"""[ ]{0,3}(?:[^\w \t(=+?-]|\Z|[(-][ a-z]|(?:and|but|so|if|btw|now|for|on|then|please|all|with|until|from|in|or)\b)
    | [ ]?[^\x00-\x7f] | [ ]--?\w""",
    _FLAGS,
)
ENDS_SENTENCE = re.compile(r"""[ ]{0,3}(?:[.,;!"'`)}|，。\r\n]|\Z|</|\#|(?:btw|if|all[ ]lower)\b)""", _FLAGS)
CHANGE = re.compile(r"(?i)\b(?:chang|set|reset|updat|switch)")
_LEAD_IN = 40
_SHORTEST_NUMBER = 4
_SHORTEST_KEY = 8


class Tie(NamedTuple):
    """A label, the words or signs that follow it, and the value after those."""

    label: Label
    link: re.Match[str]
    value: Value

    @property
    def is_stated(self) -> bool:
        """Whether the text says outright that this is the value."""
        return bool(self.link["assigned"] or self.link["said"])

    @property
    def lead_in(self) -> str:
        return self.link.string[max(0, self.label.start - _LEAD_IN) : self.label.start]

    @property
    def written(self) -> str:
        """The label in its own case."""
        return self.link.string[self.label.start : self.label.end]

    def is_followed_by(self, pattern: re.Pattern[str] | str) -> bool:
        return bool(re.compile(pattern).match(self.link.string, self.value.end))


def tie_of(text: str, label: Label) -> Tie:
    link = _LINK.match(text, label.end)
    assert link, "every part of a link is optional"
    return Tie(label, link, value_at(text, link.end()))


def gives_secret(tie: Tie) -> bool:
    match tie.label.kind:
        case "password":
            return _gives_password(tie)
        case "login":
            return _gives_login(tie)
        case "pin":
            return _gives_pin(tie)
        case _:
            return _gives_key(tie)


def _gives_password(tie: Tie) -> bool:
    label, link, value = tie
    if label.word == "pwd" and "/" in value.text:
        return False
    if value.look >= Look.PASSWORD:
        return True
    if label.is_head and link["said"] and value.quoted and re.fullmatch(r"[a-z]+(?: [a-z]+){2,}", value.text):
        return "password" not in value.text
    if not (label.is_head and value.look):
        return False
    if value.look == Look.WORD:
        return _gives_quoted_word(tie) if value.quoted else _gives_word(tie)
    if len(value.text) < _SHORTEST_NUMBER:
        return bool(link["said"]) and not label.word.isascii() and tie.is_followed_by(ENDS_SENTENCE)
    if tie.is_stated or value.quoted:
        return True
    if link["to"]:
        return bool(CHANGE.search(tie.lead_in + link["to"]))
    may_be_phone = value.look == Look.NUMBER and link["mark"] and len(value.text) > 9
    return tie.is_followed_by(ENDS_CLAUSE) and not (may_be_phone or is_commit(value.text))


def _gives_login(tie: Tie) -> bool:
    """Of these labels, only "pass" can name a weak password, and only beside an account or in a setting."""
    if tie.value.look >= Look.PASSWORD:
        return "/" not in tie.value.text
    beside_account = re.search(r"(?i)user|log ?in|wi-?fi|ssid|account|admin|@", tie.lead_in)
    in_name = re.search(r"(?i)(?<!proxy_)(?<!first_)(?<!second_)(?<!num_)(?<=[\w-])\Z", tie.lead_in)
    is_assigned = tie.link["assigned"] and tie.value.look == Look.NAME
    return tie.label.word == "pass" and bool(beside_account or in_name or is_assigned) and _gives_password(tie)


def _gives_quoted_word(tie: Tie) -> bool:
    words = tie.value.text
    if not tie.link["assigned"]:
        return not tie.link["mark"]
    # A form's caption, or its translation.
    return words.isascii() and not (words[0].isupper() and (" " in words or tie.written.istitle()))


def _gives_word(tie: Tie) -> bool:
    """A plain word is a password only where it can be neither a variable nor the rest of a sentence."""
    word, assigned = tie.value.text, tie.link["assigned"] or ""
    if not (word.isascii() and word[0].isalpha()) or re.search(r"(?i)pass|pwd|hash|[(\[<{]", word):
        return False
    if "=" in assigned:
        is_setting = tie.written.isupper() or tie.lead_in.endswith((".", ";", "&", "-"))
        return is_setting and tie.link[0] == "=" and "." not in word
    if assigned and tie.label.word.isascii() and (re.search(r"[a-z][A-Z]|_", word) or tie.is_followed_by(r"[,;)]| \}")):
        return False
    if tie.lead_in.endswith("--") and not tie.is_stated:
        return tie.is_followed_by(r" -|\Z")
    return tie.is_stated and tie.is_followed_by(ENDS_SENTENCE)


def _gives_pin(tie: Tie) -> bool:
    label, link, value = tie
    if not label.is_head or value.look != Look.NUMBER or len(value.text) > 12:
        return False
    if not label.word.startswith("pin"):
        return len(value.text) <= _SHORTEST_NUMBER
    # India's postal code is a "PIN code" of six digits.
    if label.word.endswith("code") and len(value.text) == 6:
        return bool(re.search(r"(?i)card|bank|phone|sim|door", tie.lead_in))
    is_noun = tie.is_stated or tie.written.isupper() or re.search(r"(?i)(?:my|card|sim) \Z", tie.lead_in)
    stands_alone = not (link["to"] or link["mark"]) and tie.is_followed_by(ENDS_SENTENCE)
    return len(value.text) >= _SHORTEST_NUMBER and bool(is_noun or stands_alone)


def _gives_key(tie: Tie) -> bool:
    label, link, value = tie
    if value.look == Look.RANDOM and label.word.startswith("sess"):
        # Agents' sessions are known by a UUID, while a cookie's is the key to an account.
        return bool(link["assigned"]) and not is_uuid(value.text)
    if value.look == Look.RANDOM:
        return label.is_head or bool(link["assigned"]) or not is_commit(value.text)
    if not label.is_head or len(value.text) < _SHORTEST_KEY:
        return False
    if label.word.startswith("code"):
        return value.look >= Look.NUMBER
    if label.word == "auth" and link["assigned"] and re.fullmatch(r"\w+[/:]\w*\d\w*", value.text):
        return tie.written.isupper()
    if label.word == "basic":
        return value.look >= Look.NAME and tie.lead_in.endswith("ation: ")
    is_setting = bool(link["assigned"]) and (tie.written.isupper() or tie.lead_in.endswith("_"))
    if label.kind != "key" and not (is_setting and label.word in ("secret", "token")):
        return value.look == Look.PASSWORD and tie.is_stated and label.word in ("secret", "token", "key", "令牌")
    match value.look:
        case Look.WORD:
            is_literal = is_setting and (value.quoted or link[0] == "=")
            is_too_long_for_a_word = tie.is_stated and len(value.text) >= 16
            return bool(re.fullmatch("[a-z]+", value.text)) and (is_literal or is_too_long_for_a_word)
        case Look.NUMBER:
            return len(value.text) >= 12
        case Look.NAME:
            # Things are named by words and short numbers, as in tls-cert-2026.
            is_name = re.fullmatch(r"[a-z]+(?:[-_/](?:[a-z]+|v?\d{1,4}))+|[A-Z]+\d*/[A-Z]+\d*", value.text)
            return (tie.is_stated or label.word == "bearer") and not is_name
        case look:
            return look == Look.PASSWORD
