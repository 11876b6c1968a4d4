"""Whether two messages say the same thing, judged from sketches that hold none of their text."""

import re
import unicodedata
import zlib

from core.text import words

_FILLERS = frozenset(
    """a an the is are am be has have been will just please oh ok okay so well hi hey hello again also really that
    fyi btw 的 了 啊 呀 哦 啦 呢 吧 哈 嗯 喔 哟 请""".split()
)
_TURNING = frozenset("? not no never cannot without nobody none 不 没 别 未 无 非 勿 ❌ ❎ ✖ 🚫 👎 ⛔".split())
_CONTRACTION = re.compile(r"(n)['’]t\b|['’](?:s|re|m|ve|ll)\b")
_MOST_TOKENS = 2000
# Marks a number, a negation or a question mark: a message that differs in one of those is another message.
_DECISIVE = "!"
_KEPT_WHEN_SHORTENED = 0.8
_KEPT_WHEN_LENGTHENED = 0.9


def sketch(text: str) -> str:
    """A checksum for each word or Chinese character that carries meaning, in order."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    said = words.tokens(_CONTRACTION.sub(lambda found: " not" if found[1] else "", plain))
    tokens = [token for token in said if token.isalnum() or (token in _TURNING and token != "?")]
    tokens = [token for token in tokens if token not in _FILLERS] or tokens or ["".join(plain.split())]
    tokens += ["?"] * plain.rstrip().endswith("?")
    marked = [_checksum(token, token[:1].isdigit() or token in _TURNING) for token in tokens[:_MOST_TOKENS]]
    rest = [_checksum(" ".join(tokens[_MOST_TOKENS:]), True)] if len(tokens) > _MOST_TOKENS else []
    return " ".join(marked + rest)


def nearly_same(new_sketch: str, old_sketch: str) -> bool:
    """A few words more or fewer make no new message. A word in another's place does: it may be a correction."""
    new, old = new_sketch.split(), old_sketch.split()
    shorter, longer = sorted((new, old), key=len)
    if len(shorter) < len(longer) * (_KEPT_WHEN_LENGTHENED if len(new) > len(old) else _KEPT_WHEN_SHORTENED):
        return False
    remaining = iter(longer)
    return all(token in remaining for token in shorter) and _decisive(new) == _decisive(old)


def _checksum(token: str, decisive: bool) -> str:
    return f"{_DECISIVE if decisive else ''}{zlib.crc32(token.encode(errors='replace')):x}"


def _decisive(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token.startswith(_DECISIVE)]
