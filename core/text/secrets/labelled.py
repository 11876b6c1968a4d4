"""Secrets that have no shape of their own, and are known by a label such as "password" or 密钥.

The looser the tie between a label and a value, the more the value must look like a secret.
"""

import re
from collections.abc import Iterator

from core.text.secrets import values

MASK = "[secret]"

Span = tuple[int, int]
_FLAGS = re.VERBOSE | re.IGNORECASE | re.ASCII
# How many characters may stand between a label and its value.
_REACH = 60
_HINT = re.compile(r"pas|pw|pin|cv[vc]|key|secret|token|credential|auth|sig=|id=|phrase|mnemonic|[密钥令]|授权|助记")
_LABEL = re.compile(
    r"""(?:
        (?P<password>
            (?:(?<!1)pass?(?:words?|wd|wort|phrase|code) | (?<![a-z])(?:pwd|pw) | (?<=_)pass)
            (?![ ](?:manager|polic|hash|length|rule|field|page|reset(?![ ]to)))
          | (?<!达芬奇)(?<!摩尔斯)(?<!摩斯|财富|流量|基因|遗传|生命)密[ ]?[码碼](?![学學器本]|管理|长度) [锁箱]?
          | 口令)
      | (?P<pin>(?<![a-z])(?<!gpio[ ])(?:pin(?:[ ](?:code|number)|码)? | cv[vc] | pass(?=[ ]?[:=：])))
      | (?P<key>(?:api|access|secret|private|license|app|auth|bot|client)[ _-]?(?:key|token|secret)
          | [密秘私]钥 | 授权码)
      | (?P<token>(?<!\[)secret | token | credentials? | 令牌)
      | (?P<words>(?:seed|recovery)[ ]phrase | mnemonic | 助记词)
      | (?<!public[ _])(?<!primary[ _])(?<!cache[ _])key | (?<![a-z])auth | (?:sig|appid|sessionid)(?==)
    )(?:(?<![a-z]) | (?![a-z])) (?:\d(?=[ ]?[:=]) | (?:_[a-z0-9]{1,20}){1,3}(?==))?""",
    _FLAGS,
)
_CHANGED_TO = r"(?:[更修]?[改换设新][置定]?[成为為了]{1,2}|重置[为成]|更新[为成])"
_LINK = re.compile(
    rf"""(?:\\?["'`*](?!s[ ])){{0,2}}
    (?:(?:[ ](?:for|to|of|on|at)(?:[ ][\w'.@-]{{1,40}}){{1,6}}? | [ ]?[(（][^()（）\n]{{1,30}}[)）])
       (?=[ ]is\b|[ ]was\b|[:：]))?
    (?: (?P<assigned>[ \t]{{0,3}}(?::[ ]?str(?:ing)?[ ]=|=>|:=|[:=：＝]) | >(?=[^<\s]{{1,200}}</))
      | (?P<said>
            (?:[ ](?:is|was|are|has[ ]been|(?:will|should)[ ]be|now|still|just|actually|probably)\b){{1,4}}
            (?:[ ](?:changed|set|reset)[ ]to\b)?[:,]? | ['’]s(?=[ ])
          | [ ]?(?:现在|已经|应该|好像|统一|默认|的话|[已我还也就都]){{0,3}}(?:[是为為係]|{_CHANGED_TO})[:：]?)
      | (?P<to>(?:[ ](?:changed|set|reset))?[ ](?:to|as)\b)
    )? [ \t*]{{0,4}} (?:(?<![a-z])(?:\r?\n){{1,2}}(?:```\w{{0,10}}\r?\n)?[ \t]{{0,3}})?""",
    _FLAGS,
)
_VALUE = re.compile(
    r"""(?P<quoted>\\?"(?![,)])[^"\n]{1,200}" | '(?![,)])[^'\n]{1,200}' | `[^`\n]{1,200}`
        | [“‘「『【][^”’」』】\n]{1,200}[”’」』】])
    | \d{3,4}(?:[ ]\d{3,4}){1,3}(?![!-~]) | [A-Za-z]{3,20}[ ]\d{2,6}[!@#$%^&*]?(?=[.,]?(?:\n|\Z))
    | [!-~¡-ɏ]{1,200}+(?:[\u4e00-\u9fff]{1,4}[0-9!@#$%^&*][!-~]{0,200}+(?![\u4e00-\u9fff]))?""",
    re.VERBOSE,
)
_REST_OF_VALUE = re.compile(r"[!-~]*+")
_WORDS = re.compile(r"[A-Za-z]{1,20}+(?: [A-Za-z]{1,20}+){2,23}(?=[.,;!，。\r\n]|$)")
_CHINESE_VALUE = re.compile(r"[^\W_\x00-ɏ][^\s，。！？；,]{1,40}")
_CHANGE = re.compile(r"(?i)\b(?:chang|set|reset|updat|switch)")
# A label reaches to the end of its clause, or into the next where that goes straight on to the value.
_CLAUSE = re.compile(r"(?:[,，]|\?(?= [Ii]t))?(?:(?! and \w+ed |的[^话])[^\n,，。;；?？！.]|\.(?! ))*")
_LOOSE_LINK = re.compile(
    r"""(?P<firm>\b(?:is|was|be|to|it['’]s)[ ] | [是为為成][ ]?)
    | \b(?:from|and)[ ] | [:=：→|，,用从（\t][ ]? | (?<=\w)[和/] | [ ](?:->?|/)[ ] | \][ ]""",
    _FLAGS,
)
_BEFORE_LABEL = re.compile(
    r"""(?<![!-~])([!-~]{6,60}+)
    (?:[ ](?:is|as)[ ](?:my|the|our|your)(?:[ ][\w-]{1,20}){0,2}[ ] | [ ]?[这就]?是[^\s，。]{0,10})\Z""",
    _FLAGS,
)
_NOUN_GOES_ON = re.compile(r" (?!(?:for|to|on|at|and|now|if|so|btw)\b)[a-z]|的")
_CLOSING = ".,;:?)]}>\"'`"


def mask_labelled(text: str) -> str:
    if not _HINT.search(text.lower()):
        return text
    parts, copied, label = [], 0, _LABEL.search(text)
    while label:
        for start, end in _secrets(label):
            if start >= copied and not text.startswith(MASK, start):
                parts += [text[copied:start], MASK]
                copied = end
        label = _LABEL.search(text, max(copied, label.end()))
    return "".join(parts) + text[copied:]


def is_bare_password(text: str) -> bool:
    """Whether a whole message could be the password that the one before it spoke of."""
    return len(text) <= _REACH and text.isascii() and values.is_unmistakable_password(text.strip())


def awaits_password(text: str) -> bool:
    """Whether a message ends by asking for a password or announcing one."""
    ending = text[-_REACH:]
    return MASK not in ending and any(label["password"] for label in _LABEL.finditer(ending))


def _secrets(label: re.Match[str]) -> Iterator[Span]:
    text, start = label.string, label.start()
    ends_phrase = label["password"] and not _NOUN_GOES_ON.match(text, label.end())
    before = ends_phrase and _BEFORE_LABEL.search(text, max(0, start - _REACH), start)
    if before and values.is_unmistakable_password(before[1]):
        yield before.span(1)
    if (link := _LINK.match(text, label.end())) and (span := _linked_secret(label, link)):
        yield span
    if not (label["pin"] or label["words"]):
        yield from _secrets_in_reach(label)


def _linked_secret(label: re.Match[str], link: re.Match[str]) -> Span | None:
    """The value that follows its label directly, as in "password: x" or 密码是x."""
    text, start = label.string, link.end()
    lead_in = text[max(0, label.start() - _REACH // 2) : label.start()]
    stated = bool(link["assigned"] or link["said"] or (link["to"] and _CHANGE.search(lead_in + link["to"])))
    if stated and (label["password"] or label["words"]):
        if (words := _WORDS.match(text, start)) and values.is_phrase(words[0], seed=bool(label["words"])):
            return words.span()
        if label["password"] and not label[0].isascii() and (said := _CHINESE_VALUE.match(text, start)):
            return said.span() if values.is_chinese_password(said[0]) else None
    value, end = _value_at(text, start)
    after = text[end : end + _REACH]
    if label["words"] or values.is_placeholder(value, after) or (link["assigned"] and values.is_code(value)):
        return None
    if label["password"] and stated:
        found = values.is_stated_password(value, after) and not (label[0].lower() == "pwd" and value[0] in "/~")
    elif label["password"]:
        found = values.is_password(value) or (not link["to"] and values.is_number(value))
    elif label["pin"]:
        found = values.is_pin(value) if stated else label[0].isupper() and values.is_number(value)
    else:
        is_setting = bool(link["assigned"]) and (label[0].isupper() or lead_in.endswith("_"))
        found = values.is_random(value) or (stated and _is_stated_key(label, value, is_setting))
    return (start, end) if found else None


def _is_stated_key(label: re.Match[str], value: str, is_setting: bool) -> bool:
    if label["key"] or (label["token"] and is_setting):
        return values.is_key(value, digits_needed=not (is_setting or "_" in label[0]))
    return bool(label["token"]) and values.is_token(value)


def _secrets_in_reach(label: re.Match[str]) -> Iterator[Span]:
    """Values later in the clause, as in "the password I use at work is x" or 密码从x改成y."""
    text, start = label.string, label.end()
    clause = _CLAUSE.match(text, start, start + _REACH)
    stop = clause.end() if clause else start
    following = _LABEL.search(text, start, stop)
    for link in _LOOSE_LINK.finditer(text, start, following.start() if following else stop):
        value, end = _value_at(text, link.end())
        if not label["password"]:
            found = values.is_random(value)
        else:
            found = values.is_password(value) or (bool(link["firm"]) and values.is_number(value, longest=9))
        if found and not (values.is_placeholder(value, text[end : end + _REACH]) or values.is_commit(value)):
            yield link.end(), end


def _value_at(text: str, start: int) -> tuple[str, int]:
    """The value, and where it ends. A long one is judged by its beginning, so that no text is read over and over."""
    if not (found := _VALUE.match(text, start)):
        return "", start
    if found["quoted"]:
        return found[0], found.end()
    value = found[0].partition("</")[0]
    if len(value) >= values.LONGEST_JUDGED and values.is_random(value) and (rest := _REST_OF_VALUE.match(text, start)):
        return value, max(rest.end(), found.end())
    value = value.rstrip(_CLOSING)
    return value, start + len(value)
