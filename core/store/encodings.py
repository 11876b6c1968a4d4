"""Bytes to text and back, such that what is not edited keeps its bytes."""

import codecs
import math
import re
import sys
from contextlib import suppress
from string import ascii_letters
from typing import TYPE_CHECKING, NamedTuple

from core.errors import UserError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_BOMS = {codecs.BOM_UTF8: "utf_8", codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
_LEGACY = ["gb18030", "cp1252"]
_REFERENCE = re.compile(r"&#([1-9]\d{2,6});")


class Decoded(NamedTuple):
    """A file's text, with its line ends as they are, and what turns text back into the file's own form."""

    text: str
    encoding: str
    bom: bytes

    def encode(self, text: str) -> bytes:
        """What the encoding lacks is written as a character reference, which Markdown shows as the character."""
        return text.encode(self.encoding, "xmlcharrefreplace")


def decode(data: bytes, name: object = "") -> Decoded:
    """Read what the BOM names, or else UTF-8, GB18030 or Windows-1252. Anything else raises UserError."""
    bom = next(filter(data.startswith, _BOMS), b"")
    encoding = _BOMS.get(bom, "utf_8")
    with suppress(UnicodeDecodeError):
        return Decoded(data[len(bom) :].decode(encoding), encoding, bom)
    from charset_normalizer import from_bytes

    if bom or b"\0" in data or not (readings := from_bytes(data, cp_isolation=_LEGACY, threshold=math.inf)):
        raise UserError("{path} is not a text file.", "Save it as UTF-8.", path=name)
    best = min(readings, key=_oddness)
    text = data.decode(best.encoding)
    return Decoded(_REFERENCE.sub(_referred_to, text) if best.encoding == "cp1252" else text, best.encoding, b"")


def newline_of(text: str) -> str:
    """The line end that most lines have."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def _oddness(reading: "CharsetMatch") -> tuple[float, int, bool]:
    """The library's measure. Short texts tie on it, and its own choice would then read "für" as "f黵"."""
    letters = sum(map(str(reading).count, ascii_letters))
    return round(reading.chaos, 1), -letters, reading.encoding == "cp1252"


def _referred_to(reference: re.Match[str]) -> str:
    """Undo `Decoded.encode`."""
    character = chr(min(int(reference[1]), sys.maxunicode))
    written_so = character.isprintable() and character.encode("cp1252", "xmlcharrefreplace") == reference[0].encode()
    return character if written_so else reference[0]
