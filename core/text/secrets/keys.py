"""Secrets with a shape of their own: private keys, providers' tokens, and credentials in URLs and headers."""

import re
from collections.abc import Iterator

from core.text.secrets import Span
from core.text.secrets.values import Look, is_random, look_of

_PRIVATE_KEY = re.compile(
    r"""-----BEGIN[ ][A-Z0-9 ]{0,30}PRIVATE[ ]KEY(?:[ ]BLOCK)?-----
    (?: (?:[\s>"',+]|\\[rn]){0,40} (?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n]{0,100}|[A-Za-z0-9+/=]{14,}+) )+
    (?: [\s>"',A-Za-z0-9+/=\\]{0,200}+ -----END[ ][A-Z0-9 ]{0,30}PRIVATE[ ]KEY(?:[ ]BLOCK)?----- )?""",
    re.VERBOSE,
)
# A long word, or a short one that the next line may go on with.
_CANDIDATE = re.compile(
    r"(?<![\w.+-])(?:[\w.:+-]{20,}+|(?=\w{0,9}[-_]|[A-Z]{2}|eyJ)[\w.:-]{3,19}+(?=[ \\]{0,2}\r?\n))", re.ASCII
)
_PREFIX = re.compile(
    r"""(?:^|(?<=[:.])|(?<=^n)) (?:
        sk-(?:proj-|ant-|or-v1-|svcacct-)? | gh[pousr]_ | github_pat_ | gl(?:pat|dt|rt|ft|ptt|cbt|oas|soat|agent)-
      | xox[abeoprs][-.] | xapp-\d- | whsec_ | sq0(?:csp|atp)- | ya29\. | GOCSPX- | hv[sbr]\. | SG\. | dp\.(?:pt|st)\.
      | (?:hf|npm|gsk|r8|do[opr]_v1|shp(?:at|ss|ca)|ntn|sbp|secret|glsa|glc|pcsk|figd|sntry[su]|nfp|pul|jina|re)_
      | (?:pypi|xai|pplx|tvly|nvapi|fc|key|PMAK|xkeysib|tskey|AGE-SECRET-KEY|bce-v3)-
      | (?:[a-z]{2,8}_){0,2}(?:[sr]k_(?:live|test)|sk|pat|api|key|token)_
      | AIza | LTAI | AKID | AKLT | AKCp | ATATT | dapi | A(?:KIA|SIA|BIA|CCA)(?=[0-9A-Z]{16}$)
      | (?:bot)?\d{8,10}:(?=AA|[\w-]{35}$)
      | (?=eyJ[\w-]{8,}+(?:\.[\w-]{8}|$) | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27}
          | [0-9a-f]{32}(?:\.[A-Za-z0-9]{16}|-us\d\d?)$)
    )""",
    re.VERBOSE | re.ASCII,
)
_PREFIX_REACH = 100
_SHORTEST_BODY = 12
_AWS_SECRET = re.compile(r"[\s,:/|]{1,3}[A-Za-z0-9/+]{40}(?![A-Za-z0-9/+])")
_NEXT_LINE = re.compile(
    r"""(?:["']?[ +\\]{0,3})\r?\n[ \t>+]{0,16}["']?([\w+/=.-]*[\w+/=-])
    (?P<ends>(?=["'`,;.)]{0,3}[ \\]{0,2}(?:\r?\n|\Z)))?""",
    re.VERBOSE | re.ASCII,
)
_IN_URL = re.compile(
    r"""://(?: [^\s/:@]{0,100}:(?P<password>[^\s/]{1,200}|(?!\d{1,5}/)[^\s@]{1,100})@(?=[\w\[])
             | (?P<token>\w{20,100})@
             | (?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|[\w.]{1,40}/open-apis/bot/v2/hook)
               /(?P<hook>[\w/-]{20,}+) )""",
    re.VERBOSE | re.ASCII,
)
_STAND_IN_PASSWORD = re.compile(r"(?i)(?:\w*pass(?:word|wd)?|pwd?|secret|token|x+|\W+|[$<{%\[].*[A-Za-z>}%\])]|密码)$")


def find(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text:
        yield from (found.span() for found in _PRIVATE_KEY.finditer(text))
    if "://" in text:
        yield from _in_urls(text)
    start = 0
    while word := _CANDIDATE.search(text, start):
        start = word.end()
        if span := _provider_key(word):
            yield span
            start = max(start, span[1])


def end_of_wrapped(text: str, end: int) -> int:
    """Return where a key ends that reaches `end`, and may go on in the next lines."""
    while line := _next_line(text, end):
        end = line.end()
    return end


def _next_line(text: str, end: int) -> re.Match[str] | None:
    """The start of the next line, if it reads as more of a key. A short scrap must be all that the line holds."""
    line = _NEXT_LINE.match(text, end)
    if not line or re.search(r"=[^=]|^[A-Z_]{4,}=$", part := line[1]):
        return None
    is_scrambled = part.isalnum() and re.search(r"[a-z][A-Z]{2}|\d[A-Za-z]|[a-z][A-Z].?[A-Z\d]", part)
    is_scrap = is_scrambled or look_of(part) >= Look.PASSWORD or re.fullmatch(r"[\w+/]*==?|[0-9a-f]{6,}", part)
    return line if is_random(part) or (is_scrap and line["ends"] is not None) else None


def _provider_key(word: re.Match[str]) -> Span | None:
    text, key = word.string, word[0].rstrip(".:")
    if not (prefix := _PREFIX.search(key[:_PREFIX_REACH])):
        return None
    start, end, body = word.start() + prefix.start(), word.start() + len(key), key[prefix.end() :]
    if prefix[0] in ("AKIA", "ASIA") and (secret := _AWS_SECRET.match(text, end)):
        return start, secret.end()
    if line := _next_line(text, end):
        body += line[1]
    if len(body) < _SHORTEST_BODY or body.lower().startswith("xxxx"):
        return None
    # After so telling a prefix, one unbroken run is enough. Any other needs a random body.
    is_telling = prefix[0].startswith(("sk-", "gh", "xox", "AKIA")) and re.search(r"[A-Za-z0-9]{16}", body)
    return (start, end_of_wrapped(text, end)) if is_telling or is_random(prefix[0][-4:] + body) else None


def _in_urls(text: str) -> Iterator[Span]:
    for found in _IN_URL.finditer(text):
        part = found.lastgroup or ""
        if not _STAND_IN_PASSWORD.match(found[part]) if part == "password" else is_random(found[part]):
            yield found.span(part)
