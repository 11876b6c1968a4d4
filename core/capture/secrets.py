"""Mask secrets before text is stored or shown. Every pattern runs in time linear in the text."""

import re

MASK = "[secret]"

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?>(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n]{0,100}|[A-Za-z0-9+/=\s\\])*)"
    r"(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?"
)
# Chinese runs straight into a key, so `\b` would not see its edge.
_PROVIDER_KEY = re.compile(
    r"""(?:(?<![A-Za-z0-9_-])|(?<=\\n))(?:
        sk-(?=[\w-]{0,60}[0-9A-Z]|[a-z]{20}|proj-|ant-)[\w-]{16,}+
      | [sr]k_(?:live|test)_\w{10,}+ | whsec_\w{20,}+
      | gh[pousr]_\w{20,}+ | github_pat_\w{20,}+ | gl(?:pat|dt|rt)-[\w.-]{20,}+
      | xox[abeprs]-[\w-]{10,}+ | xapp-[\w-]{10,}+
      | (?:AKIA|ASIA)[0-9A-Z]{16} | LTAI[0-9A-Za-z]{12,}+ | AKID[0-9A-Za-z]{28,}+
      | AIza[\w-]{30,}+ | ya29\.[\w.-]{20,}+ | GOCSPX-[\w-]{20,}+
      | (?:hf|npm|gsk|r8|dop_v1|shpat|lin_api|ntn|sbp|secret)_[A-Za-z0-9]{28,}+
      | (?:pypi|xai|pplx|tvly|nvapi)-(?=[\w-]{0,60}[0-9A-Z])[\w-]{28,}+
      | SG\.[\w-]{16,}+\.[\w-]{16,}+
      | AGE-SECRET-KEY-1[0-9A-Z]{50,}+
      | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+
      | (?:bot)?\d{8,10}:AA[\w-]{30,}+
      | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}+
      | [0-9a-f]{32}\.[A-Za-z0-9]{16}(?![A-Za-z0-9])
    )""",
    re.VERBOSE | re.ASCII,
)
# Each of these keeps its first group and masks the rest.
_IN_CONTEXT = re.compile(
    r"""(
        ://[^\s/:@]{0,100}:(?=[^\s/]{1,200}@)
    )[^\s/]{1,200}(?=@)
    | (
        \b(?:Bearer|Authorization:\ ?Basic)\ (?=[\w.~+/-]{0,60}[0-9=])
      | hooks\.slack\.com/services/ | discord(?:app)?\.com/api/webhooks/
    )[\w.~+/=-]{12,}+
    | (--(?:password|passwd|token|api-key)[ =] | \bsshpass\ -p\ ?)(?![-$<\[])[!-~]++""",
    re.VERBOSE | re.ASCII,
)
_LABELLED = re.compile(
    r"""(?:
        (?P<password>(?<!1)pass(?:word|wd|phrase|code) | (?<![a-z])(?:pwd|pw|pin(?:\ (?:code|number))?|pass(?=[:=]))
                     | 密码(?![学器本锁箱]|管理) | 密碼(?![學器]|管理) | 口令 | pin码)
      | (?:api|access|secret|private|license)[\ _-]?key | secret | token | credentials? | 密钥 | 秘钥 | 令牌 | 授权码
    )(?![a-z])["'`*]{0,2}
    (?:\ (?:for|to|of|on|at)(?:\ [\w'.@-]{1,40}){1,4}?(?=\ is\b|\ was\b|:))?
    (?P<link>
        [ \t]{0,3}(?:[:=：＝]|=>|:=)[ \t*]{0,4}(?:\r?\n[ \t]{0,3})?
      | (?:\ (?:is|was|has\ been|will\ be|changed|set|reset|now|still|to|as)\b){1,4}:?\s{1,3} | 's[ ]
      | \ ?(?:现在|已经|已|我|还|也|就){0,2}(?:是|为|為|[改换设]置?[成为了]{1,2}|重置为)[:：]?\ ?
      | \ ?
    )
    (?P<value>"[^"\n]{1,200}" | '[^'\n]{1,200}' | `[^`\n]{1,200}` | “[^”\n]{1,200}” | 「[^」\n]{1,200}」
              | [!-~]++(?:[\u4e00-\u9fff]{1,4}[0-9!@#$%^&*][!-~]*+(?![\u4e00-\u9fff]))?)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_CHINESE_PASSWORD = re.compile(
    r"(密[码碼](?:是|为|[:：]|改[成为])\s?)(?![^\s，。！？；,]{0,8}(?:什么|多少|啥|哪|不是|几|谁|怎么|吗|[的了呢吧](?!\w)))"
    r"([^\W_\x00-\x7f][^\s，。！？；,]{1,40})"
)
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
    """.split()
)
_CLOSING = ".,;:?)]}>\"'`"
_QUOTES = "\"'`“”「」"
_NO_VALUE = re.compile(r"\[secret|\$[{(]|\$[A-Z_]+$|<[\w -]*>?$|\{\{|os\.|process\.env")
_WORDS_TO_THE_END = re.compile(r"[A-Za-z]++(?: [A-Za-z]++){2,7}(?=[.,;!\r\n]|$)")
_SHORTEST_TOKEN = 12
_HINT = re.compile(r"pass|pw|pin|key|secret|token|credential|密[码碼钥]|秘钥|口令|令牌|授权码")


def mask_secrets(text: str) -> str:
    """Return the text with each secret replaced by MASK. Masking twice changes nothing more."""
    if "PRIVATE KEY" in text:
        text = _PRIVATE_KEY.sub(MASK, text)
    text = _PROVIDER_KEY.sub(MASK, text)
    text = _IN_CONTEXT.sub(lambda found: (found[1] or found[2] or found[3]) + MASK, text)
    if _HINT.search(text.lower()):
        text = _CHINESE_PASSWORD.sub(rf"\1{MASK}", _mask_labelled(text))
    return text


def holds_secret(text: str) -> bool:
    return mask_secrets(text) != text


def _mask_labelled(text: str) -> str:
    parts, copied, position = [], 0, 0
    while found := _LABELLED.search(text, position):
        value, start = found["value"], found.start("value")
        if value[0] not in _QUOTES:
            value = value.rstrip(_CLOSING) or value
        label, link = (found["password"] or "").lower(), found["link"].strip()
        if (
            link
            and label.startswith("pass")
            and (words := _WORDS_TO_THE_END.match(text, start))
            and _is_phrase(words[0])
        ):
            value = words[0]
        if _is_secret(value, link, label):
            parts += [text[copied:start], MASK]
            copied = position = start + len(value)
        else:
            # A short value may hold the next label, as in "token password=x"; rereading a long one would be quadratic.
            position = start if len(value) < 200 else found.end()
    return "".join(parts) + text[copied:]


def _is_phrase(words: str) -> bool:
    """Whether these words are all one password, such as "correct horse battery staple"."""
    return _ORDINARY_WORDS.intersection(words.lower().split()) <= {"correct"}


def _is_secret(value: str, link: str, password_label: str) -> bool:
    bare = value.strip(_QUOTES)
    if not bare.strip("*•.:=") or _NO_VALUE.match(bare) or (password_label == "pwd" and bare.startswith(("/", "~"))):
        return False
    has_digit = any(character.isdigit() for character in bare)
    if not link:
        shortest = 4 if password_label not in ("", "pin") else _SHORTEST_TOKEN * 2
        return has_digit and len(bare) >= shortest and bare[0].isalnum() and not re.search(r"[=:(]", bare[:20])
    if password_label.startswith(("pin", "pass")) and len(password_label) < len("passwd"):
        return has_digit
    if password_label:
        return bare != value or bare.lower().rstrip("!") not in _ORDINARY_WORDS
    looks_random = has_digit or (bare.lower() != bare and bare.upper() != bare and "(" not in bare)
    return looks_random and len(bare) >= _SHORTEST_TOKEN and " " not in bare
