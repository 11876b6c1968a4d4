"""Whether the value beside a label is a secret, or only something said about one."""

import re

QUOTES = "\\\"'`“”‘’「」『』【】"
LONGEST_JUDGED = 200

_ORDINARY_WORDS = frozenset(
    """
    a an the my your his her our their its it this that not no too so very also still now just always never in on at
    of for to with by from and or but as being what where how which same different wrong right correct incorrect
    invalid valid required optional missing empty blank weak strong long short safe secure insecure expired expiring
    stored saved kept written hidden hashed encrypted protected changed reset set unset shared sent lost forgotten
    unknown needed working broken fine ok okay good bad easy hard simple important there here somewhere under inside
    only none null true false str string text yes done ready locked disabled enabled compromised leaked rejected
    accepted manager managers case-sensitive about going supposed probably really getting taped printed
    something anything nothing one some please thanks now btw if when so because then great i you we me
    mandatory necessary must should click see ask use enter check old new out up down due known visible private
    annoying useless terrible complicated confidential available whatever like all both often over behind
    """.split()
)
_PLACEHOLDER = re.compile(
    r"""\[secret | \$[{(] | \$[A-Z_]+$ | <[\w -]*>?$ | \{\{ | os\. | process\.env | [\[{]["'] | \W*$
    | \d{4}-\d\d-\d\d$ | v?\d{1,2}(?:\.\d{1,2}){1,2}$ | https?:// | [A-Z]+(?:_[A-Z]+)+$
    | (?i:1password|sha-?\d+|argon2\w*|pbkdf2|base64|o?auth\d|aes-?\d+|bcrypt[\w-]*)$""",
    re.VERBOSE,
)
_UNIT = re.compile(r"(?i) ?(?:(?:char|digit|letter|day|month|time|bit|byte)(?:acter)?s\b|[位天次年]|个[字月])")
_CODE = re.compile(
    r"""[A-Za-z_.]+[(\[](?:["'):]|[a-z_,]*$)
    | (?:self|this|req|request|config|settings|args|user)\.[a-z_.]+$
    | (?:[a-z]+_)*(?:passw(?:or)?d|token|secret|key)$""",
    re.VERBOSE,
)
# An email address, a ticket, a path, a file, an attribute or a call.
_NAME_OF_SOMETHING = re.compile(
    r"[\w.+-]+@[\w-]+(?:\.[a-z]+)+$|(?:[A-Z]+-|#)\d+$|[~.]?/|[\w/-]+\.[a-z]{2,4}$|[a-z]+=|.*[(\[]"
)
_DESCRIBES = re.compile(r"[a-z]{3,}(?:ed|ly|ing|able)")
_CHINESE_DESCRIPTION = re.compile(
    r"什么|多少|啥|哪|不是|不能|不对|几|谁|怎么|吗|很|必[填须]|至少|需要|^空|错误|加密|明文|保存|存在|一[样种]|位(?:数|以)|字母|"
    r"[的了呢吧]$"
)
_ONE_KIND = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SEED_WORDS = 12


def is_placeholder(value: str, after: str) -> bool:
    """Whether it stands for a secret, or is a date, a version, an amount or a well-known name."""
    return bool(_PLACEHOLDER.match(value.strip(QUOTES)) or (value.isdigit() and _UNIT.match(after)))


def is_code(value: str) -> bool:
    return bool(_CODE.match(value))


def is_commit(value: str) -> bool:
    """Hexadecimal of a commit's length, but not "abc12345" or a plain number, which people do use as passwords."""
    return bool(re.fullmatch(r"[0-9a-f]{7,12}|[0-9a-f]{40}", value) and re.search(r"\d[a-f]", value))


def is_stated_password(value: str, after: str) -> bool:
    """After "the password is", anything is one, unless it reads as the rest of a sentence."""
    goes_on = re.match(r" (?!and\b|but\b|so\b)\w", after)
    return value.lower().rstrip("!") not in _ORDINARY_WORDS and not (goes_on and _DESCRIBES.fullmatch(value))


def is_password(value: str) -> bool:
    """Letters with digits or signs, as no word has."""
    bare = value.strip(QUOTES)
    mixed = re.search(r"[A-Za-z]", bare) and re.search(r"\d|[!@#$%^&*]\w", bare)
    return len(bare) >= 5 and bool(mixed) and " " not in bare and not _NAME_OF_SOMETHING.match(bare)


def is_unmistakable_password(value: str) -> bool:
    return (is_password(value) or is_number(value, longest=9)) and not (is_placeholder(value, "") or is_commit(value))


def is_number(value: str, longest: int = 20) -> bool:
    return 4 <= len(digits := value.strip(QUOTES + "#*").replace(" ", "")) <= longest and digits.isdigit()


def is_pin(value: str) -> bool:
    return is_password(value) or bool(re.fullmatch(r"\d[\d #-]{2,}", value.strip(QUOTES)))


def is_phrase(words: str, *, seed: bool) -> bool:
    """Whether these words are all one secret, such as "correct horse battery staple"."""
    each = words.lower().split()
    ordinary = sum(word in _ORDINARY_WORDS for word in each if word != "correct")
    return len(each) >= _SEED_WORDS and ordinary * 3 <= len(each) if seed else not ordinary


def is_chinese_password(said: str) -> bool:
    return not _CHINESE_DESCRIPTION.search(said)


def is_key(value: str, *, digits_needed: bool) -> bool:
    bare = value.strip(QUOTES)
    if len(bare) < 8 or " " in bare or bare.lower() in _ORDINARY_WORDS or _NAME_OF_SOMETHING.match(bare):
        return False
    return not digits_needed or is_token(bare) or bool(re.search(r"\d{3}|\d[A-Za-z]", bare))


def is_token(value: str) -> bool:
    """Long, and not words joined by hyphens."""
    bare = value.strip(QUOTES)
    pieces = set(re.findall(r"[A-Za-z0-9]{6,}", bare))
    unlike_words = any(piece.isdigit() or not _ONE_KIND.fullmatch(piece) for piece in pieces)
    return len(bare) >= 12 and " " not in bare and "(" not in bare and (unlike_words or bool(_UUID.match(bare)))


def is_random(value: str) -> bool:
    """Whether it has a long run that keeps changing between digits, capitals and small letters."""
    runs = re.findall(r"[A-Za-z0-9+/]{16,}", value[:LONGEST_JUDGED])
    return any(len(_ONE_KIND.findall(run)) * 3.5 > len(run) and not run.replace("/", "").isalpha() for run in runs)
