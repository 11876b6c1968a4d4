"""Read one value out of a text, and say how much it looks like a secret."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from core.text.secrets import MASK


class Look(IntEnum):
    """From what is never a secret to what can hardly be anything else."""

    OTHER = 0  # a placeholder, code, a path, a date, an amount, a description
    WORD = 1  # swordfish, correct horse battery
    NUMBER = 2  # 135790
    NAME = 3  # hunter2, but also release2024
    PASSWORD = 4  # Tiger!2026, pgS3cret
    RANDOM = 5  # long, and made by a machine


class Value(NamedTuple):
    """`text` is without the quotes, which `start` and `end` take in."""

    text: str
    start: int
    end: int
    quoted: bool
    look: Look


_LONGEST_JUDGED = 200
_SHORTEST_RANDOM = 16
_VALUE = re.compile(
    r"""\\?"(?![,)])([^"\n]{1,200}?)\\?" | '(?![,)])([^'\n]{1,200})'(?![a-z]) | `([^`\n]{1,200})`
    | [“‘「『【]([^”’」』】\n]{1,200})[”’」』】] | \*\*([^*\s]{1,200})\*\*
    | (?: \d{3,4}(?:[ ]\d{3,4}){1,3}(?![\w:/-])
        | [A-Z][a-z]{2,20}[ ]\d{2,6}[!@#$%^&*](?![!-~])
        | [!#-&(-_a-~¡-ɏЀ-ӿ０-９]{1,200}+ (?:[\u4e00-\u9fff]{1,4}\d{2}[!-~]{0,200}+(?![\u4e00-\u9fff]))? )""",
    re.VERBOSE,
)
_VALUE_START = re.compile(r"[!-~¡-ɏЀ-ӿ０-９“‘「『【]")
_MORE_THAN_WORDS = re.compile(r"\d|\w[!@#$%^&*?~+]\w|[A-Za-z]{16}")
_REST_OF_KEY = re.compile(r"[A-Za-z0-9+/=_%.~-]*[A-Za-z0-9+/=_-]|")
_NEXT_FIELD = re.compile(r"</|[&;,][A-Za-z_]{2,30}=|;[A-Z][a-z]+$|\\n|" + re.escape(MASK))
_STANDS_IN = re.compile(
    r"""\$[{(] | \$\w+(?:\[|->) | \$[A-Za-z_:]+$ | \$\d$ | %\w+%$ | %\(?\w*\)?s$ | <[^<>]*>?$
    | \{[{%\w] | \} | [\[{(]+["'] | \[[\w -]*\]?$
    | [\W_]*$ | .*(?:\.\.\.|…|\*{3}|[xX]{4}) | --?[a-z-]+(?:=|$) | ![a-z]+$
    | (?i: [a-z_ -]{0,40}(?:password2?|passwd|secret|token|(?:\b|_|api|secret)key)(?:[_ -](?:goes[_ -])?here)?$
         | (?:your|replace|change|insert|enter)[_ -] | changeme$ | 你的 | 您的 | 请输入 )""",
    re.VERBOSE,
)
_CODE = re.compile(
    r"""(?:[A-Za-z_$][\w$]*+\??(?:\.|::|->))*(?:[A-Z][a-z_]|[a-z_])\w*+[(\[<]
      (?:["'):\]]|[A-Za-z_][\w.]*+(?:[,=()\[\]>]|$)|\d*[,)]|\d*$)
    | (?:self|this|req|request|config|settings|args|user|os|process|env|var|data|form|secrets|props|e)\.[A-Za-z_.]+!?$
    | [A-Z]+\(\d+\)?$ | [A-Z][A-Z0-9]*(?:_[A-Z]+\d?)+$ | [a-z_]+=[A-Za-z]*$ | \^ | .*\[(?:a-z|A-Z|0-9)""",
    re.VERBOSE,
)
_NAMES_SOMETHING = re.compile(
    r"""[a-z][a-z0-9+]{1,12}:// | arn: | (?i:sha\d*|md5|pbkdf2\w*|scrypt)[:$-] | \$(?:2[aby]|argon2\w*)\$
    | [\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}$ | @?[a-z][a-z/-]*@[\^~v]?\d+\.\d
    | @[a-z_]+\d*$ | [a-z][\w.-]*:\d{2,5}(?:/|$)
    | (?:~|\.\.?|[A-Z]:)[/\\] | /[a-z_.-]+\d?(?:/|$) | (?:[a-z_.-]+\d?/){2}
    | [\w/.-]+\.(?:[a-z]{2,3}|json|yaml|toml|html|conf|java|kdbx|xlsx|docx|local|p12)(?::\d+)*$
    | (?:[A-Z]{2,10}-|(?i:pr|issue|bug|gh|task|ticket)?\#|(?:MR|PR)!)\d{1,4}$
    | [vV]?\d{1,3}(?:\.(?:\d{1,3}|x)){1,3}(?:[:/]\d+|-[a-z]+\d*)?$
    | \d{4}[-/.]\d\d?(?:[-/.]\d\d?(?:T[\d:.Z+-]+)?)?$ | \d\d?[-/.]\d\d?[-/.]\d{2,4}$ | \d\d?:\d\d
    | [$£€¥][\d,.]+[kKmM]?(?:/\w+)?$ | \d{1,3}(?:,\d{3})+$ | \d\d?-\d{1,3}$
    | \d{1,4}\+?(?:-[a-z-]{3,}|st|nd|rd|th|[ap]m|ms|min|px|[kKMG]i?[bB]|bits?|chars?|days?|[smhdx%])$""",
    re.VERBOSE,
)
# Standards that are spoken of in the same breath as passwords and keys.
_STANDARD = re.compile(
    r"""(?:1password|sha|md|argon|pbkdf|[bs]crypt|base|o?auth|aes|rsa|des|sm|ed|x|[hre]s|hmac|tls|ssl|utf|wpa|fido|pkcs
        |rfc|iso|cve|gpio|varchar|u?int|ntlm|saml|ecdsa|secp|chacha|http|ipv|win(?:dows)?|erc)
    [-_v]?\d{0,5}(?:id|[idk]1?|\.\d)?(?:[-_/+][a-z]*\d{0,5}){0,3}$""",
    re.VERBOSE | re.IGNORECASE,
)
_UNIT = re.compile(
    r"""[ ]?(?:(?:char|character|digit|letter|second|sec|minute|hour|day|week|month|year|time|bit|byte|round|iteration
        |attempt|user|file|test|line|token|item|row)s\b
    | ms\b | % | [位天次年秒条元行]|个[字月]|分钟|小时|端口|错误)""",
    re.VERBOSE | re.IGNORECASE,
)
FUNCTION_WORDS = frozenset(
    """a an the my your his her our their its it this that these those not no too so very also still now just always
    never in on at of for to with by from and or but as is are was were be been being what where when how which who
    if i you we me he she they must should can cannot will do does have has please""".split()
)
# What is said of a password, or is its type. Shorter words, and those with an adjective's ending, need no listing.
_DESCRIPTIONS = frozenset(
    """incorrect correct invalid strong secure insecure unsafe simple complex random unique secret private public hidden
    unknown forgotten written stolen broken chosen frozen unset somewhere elsewhere inside outside upstairs downstairs
    behind attached default enough better longer shorter weaker stronger easier harder garbage rubbish stupid lengthy
    tricky plaintext cleartext lowercase uppercase mismatch overdue obsolete insane unclear string boolean number object
    varchar undefined nothing something whatever history policy manager changeme bcrypt scrypt""".split()
)
_DESCRIBING_END = re.compile(
    r"(?:ed|ing|[^f]ly|[ai]ble|ive|ous|ful|less|[ae]nt|[nci]al|ic|[ao]ry|tion|proof|free|only)$"
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_PRONOUNCEABLE = re.compile(r"(?i)(?!.*(?:[^aeiouy]{5}|q[^ul]|[jvx][^aeiouyptc]))(?=[^aeiouy]{0,3}[aeiouy]).{3}")
_SIGN = re.compile(r"[!@#$%^&*?~+]")
# One word of letters, digits and the signs that passwords are asked to have, with at least one of each.
SIGNED_WORD = re.compile(
    r"(?<![!#-&*-.0-9=?-Z\\^_a-z])(?=[A-Za-z0-9]{1,30}+[!@#$%^&*])(?=[^\s\d]{0,30}+\d)(?=[^\sa-z]{0,30}+[a-z])"
    r"(?![^\s*]{0,40}+\*\*)[A-Za-z0-9!@#$%^&*]{8,40}+(?![=/(_\\-]|\.\w)"
)
_LEET = re.compile(r"[A-Za-z]\d{1,2}[a-z]|[a-z]\d[A-Z]\d|\d[a-z]\d")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def value_at(text: str, start: int) -> Value:
    """A long value is judged by its beginning, so that no text is read over and over."""
    if not (found := _VALUE.match(text, start)):
        return Value("", start, start, False, Look.OTHER)
    if found.lastindex:
        return Value(found[found.lastindex], start, found.end(), True, look_of(found[found.lastindex]))
    bare = _NEXT_FIELD.split(found[0], maxsplit=1)[0]
    if len(bare) < _LONGEST_JUDGED and not bare.endswith("..."):
        bare = bare.rstrip(".,;:?)]}>|\\").removesuffix("**")
    look, end = look_of(bare), start + len(bare)
    if look == Look.RANDOM and len(bare) >= _LONGEST_JUDGED and (rest := _REST_OF_KEY.match(text, end)):
        end = rest.end()
    return Value(bare, start, end, False, Look.OTHER if look == Look.NUMBER and _UNIT.match(text, end) else look)


def values_in(text: str, start: int, stop: int) -> Iterator[Value]:
    """Yield each value that begins between two places and is more than a word."""
    if not _MORE_THAN_WORDS.search(text, start, stop + _SHORTEST_RANDOM):
        return
    while found := _VALUE_START.search(text, start, stop):
        start = found.end()
        if found[0] not in "(<[{,:;=|)}@-" and (value := value_at(text, found.start())).text:
            if value.look > Look.WORD:
                yield value
            start = start if value.quoted and value.look < Look.NUMBER else value.end


def look_of(value: str) -> Look:
    if len(value) < 3 or MASK in value or _STANDS_IN.match(value):
        return Look.OTHER
    if re.fullmatch(r"[*#]?\d[\d -]*\d[*#]?", value):
        return Look.OTHER if _NAMES_SOMETHING.match(value) else Look.NUMBER
    if " " in value:
        return _look_of_words(value.split())
    if _CODE.match(value) or _NAMES_SOMETHING.match(value) or _STANDARD.match(value):
        return Look.OTHER
    if is_random(value):
        return Look.RANDOM
    has_digit, has_sign = re.search(r"\d", value), _SIGN.search(value.rstrip("!?*").lstrip("*#@"))
    if not (has_digit or has_sign):
        if len(value) >= 10 and _is_scrambled(value):
            return Look.PASSWORD
        return Look.WORD if len(value.encode()) >= 6 and not is_description(value) else Look.OTHER
    if len(value) >= 7 and (_is_scrambled(value) or (has_digit and _SIGN.search(value.lstrip("*")))):
        return Look.PASSWORD
    return Look.NAME if len(value) >= 5 else Look.OTHER


def _look_of_words(words: list[str]) -> Look:
    if any(word.lower() in FUNCTION_WORDS or re.search(r"(?i)password|[:：。，]|[.?]$", word) for word in words):
        return Look.OTHER
    return Look.OTHER if is_description(words[-1]) else Look.WORD


def _is_scrambled(value: str) -> bool:
    """Whether digits stand inside its words, or its case changes where no word begins."""
    if is_commit(value) or re.fullmatch(r"[a-z0-9]+(?:[-_./:][a-z0-9]+)+", value):
        return False
    return bool(_LEET.search(value)) or (
        value.isalnum() and len(_PIECE.findall(value)) >= 4 and _word_share(value) < 0.4
    )


def is_description(word: str) -> bool:
    """Whether a word is one that would be said about a password."""
    word = word.lower().rstrip("!")
    return word in _DESCRIPTIONS or word in FUNCTION_WORDS or bool(_DESCRIBING_END.search(word))


def is_commit(value: str) -> bool:
    """Hexadecimal of a commit's length, but not "abc12345" or a plain number, which people do use as passwords."""
    return bool(re.fullmatch(r"[0-9a-f]{7,12}|[0-9a-f]{40}", value) and re.search(r"\d[a-f]", value))


def is_uuid(value: str) -> bool:
    return bool(_UUID.fullmatch(value))


def is_random(value: str) -> bool:
    """Whether it is long, and little of it can be read as words."""
    value = value[:_LONGEST_JUDGED]
    runs = re.findall(r"[A-Za-z0-9]+", value)
    if sum(map(len, runs)) < _SHORTEST_RANDOM or not re.search(r"[A-Za-z]", value):
        return False
    if re.fullmatch(r"(?:0x)?[0-9a-fA-F-]+|[A-Z0-9]{4,6}(?:-[A-Z0-9]{4,6}){3,}|[A-Z2-7]+", value):
        return bool(re.search(r"\d", value))
    long_runs = (run for run in runs if len(run) >= _SHORTEST_RANDOM)
    return any(_word_share(run) < 0.55 for run in long_runs) or (
        _word_share(value) < 0.45 and len(_PIECE.findall(value)) > 2 * len(runs)
    )


def _is_word(piece: str) -> bool:
    if len(piece) < _SHORTEST_RANDOM:
        return bool(_PRONOUNCEABLE.match(piece))
    # Words that are run together are mostly made of the commonest letters.
    return sum(letter in "etaoinsrhldcu" for letter in piece.lower()) > 0.7 * len(piece)


def _word_share(value: str) -> float:
    """The share of its letters and digits that are in words. Three letters often make a syllable by chance."""
    pieces = _PIECE.findall(value)
    words = (len(piece) for piece in pieces if _is_word(piece))
    return sum(length if length > 3 else 1.5 for length in words) / max(1, sum(map(len, pieces)))
