"""Mask secrets before text is stored or shown. Every pattern runs in time linear in the text."""

import re

from core.text.secrets.labelled import MASK, awaits_password, is_bare_password, mask_labelled

__all__ = ["LONGEST_REPLY", "MASK", "holds_secret", "mask_reply", "mask_secrets", "may_hold_secret"]

# `mask_reply` leaves a longer message as it is, so a caller need not look up the one before it.
LONGEST_REPLY = 60

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?>(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n]{0,100}|[A-Za-z0-9+/=\s\\])*)"
    r"(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?"
)
# Chinese runs straight into a key, so `\b` would not see its edge.
_PROVIDER_KEY = re.compile(
    r"""(?:(?<![A-Za-z0-9_-])|(?<=\\n))(?:
        sk-(?=[\w-]{0,60}?(?:[A-Za-z0-9]{16}|[a-z][0-9A-Z]|\d{5})|proj-|ant-)[\w-]{16,}+
      | [sr]k_(?:live|test)_\w{10,}+ | whsec_\w{20,}+
      | gh[pousr]_\w{20,}+ | github_pat_\w{20,}+ | gl(?:pat|dt|rt)-[\w.-]{20,}+
      | xox[abeprs]-[\w-]{10,}+ | xapp-[\w-]{10,}+
      | (?:AKIA|ASIA)[0-9A-Z]{16}(?:[\s,:/]{1,3}[A-Za-z0-9/+]{40}(?!\w))?
      | LTAI[0-9A-Za-z]{12,}+ | AKID[0-9A-Za-z]{28,}+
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
# Each of these keeps its one group and masks the rest.
_IN_CONTEXT = re.compile(
    r"""(://[^\s/:@]{0,100}:)(?:[^\s/]{1,200}|(?!\d{1,5}/)[^\s@]{1,100})(?=@)
    | (://)\w{20,100}(?=@)
    | (
        \b(?:[Bb]earer|[Aa]uthorization:\ ?Basic)\ (?=[\w.~+/-]{0,60}[0-9=])
      | hooks\.slack\.com/services/ | discord(?:app)?\.com/api/webhooks/ | /open-apis/bot/v2/hook/
    )[\w.~+/=-]{12,}+
    | (
        --(?:password|passwd|token|api-key)(?:=|\ (?!(?:flag|option|argument|switch|is|and|or|to)\b))
      | \bsshpass\ -p\ ? | \bmysql\w{0,5}\ (?:[!-~]{1,60}+\ ){0,8}?-p | \bredis-cli\ (?:[!-~]{1,60}+\ ){0,8}?-a[ ]
      | \b(?i:log\ ?in(?:\ with|\ as|\ is)?|creds|credentials):?\ [\w.@-]{1,40}\ ?/\ ?
        (?=[!-.:-~]{0,30}\d)(?=[!-.0-~]{6})
      | \bcurl\ (?:[!-~]{1,200}+\ ){0,8}?(?:-u|--user)\ ["']?[\w.@-]{1,60}:
    )(?![-$<\[])[!-~]++""",
    re.VERBOSE | re.ASCII,
)


def mask_secrets(text: str) -> str:
    """Return the text with each secret replaced by MASK. Masking twice changes nothing more."""
    # A mask is shorter than most secrets, and so may bring the next one within reach of its label.
    while (masked := _mask_once(text)) != text:
        text = masked
    return text


def holds_secret(text: str) -> bool:
    return _mask_once(text) != text


def may_hold_secret(text: str) -> bool:
    """The strictest test, for text that can be left out at no loss. Text that was masked counts too."""
    return MASK in text or holds_secret(text)


def mask_reply(previous_text: str, text: str) -> str:
    """Mask a secret that is known only by the message before it, which asks for it or announces it."""
    return MASK if is_bare_password(text) and awaits_password(previous_text) else text


def _mask_once(text: str) -> str:
    if "PRIVATE KEY" in text:
        text = _PRIVATE_KEY.sub(MASK, text)
    text = _PROVIDER_KEY.sub(MASK, text)
    return mask_labelled(_IN_CONTEXT.sub(lambda found: found[found.lastindex or 0] + MASK, text))
