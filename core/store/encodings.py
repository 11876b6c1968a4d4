"""Bytes to text and back, such that what is not edited keeps its bytes."""

import codecs
import re
import sys
from contextlib import suppress
from typing import NamedTuple

from core.errors import UserError

_MARKS = {codecs.BOM_UTF8: "utf_8", codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
# A common Chinese character that is not inside a Latin word, any two in a row, or a four-byte character.
# Statistical detectors take a few Chinese words among English ones for Western accents.
_GB_BYTES = re.compile(
    rb"(?<![A-Za-z\x80-\xff])[\xa1-\xf7][\xa1-\xfe]|[\xa1-\xf7][\xa1-\xfe](?![A-Za-z])"
    rb"|[\x81-\xfe]{4}|[\x81-\x84\x90-\x95]\d[\x81-\xfe]\d"
)
_REFERENCE = re.compile(r"&#([1-9]\d{2,6});")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_WIDE_CHARACTER = re.compile("[\u0800-\ud7ff\ue000-\U0010ffff]")


class Decoded(NamedTuple):
    """A file's text, with its line ends as they are, and what turns text back into the file's own form."""

    exact: str
    encoding: str
    bom: bytes = b""

    @property
    def text(self) -> str:
        """`exact`, fit to store or show."""
        return printable(self.exact)

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding, "xmlcharrefreplace" if self.encoding == "cp1252" else "surrogateescape")


def decode(data: bytes, name: object = "") -> Decoded:
    """Read UTF-8, UTF-16, GBK or Windows-1252. Only what has no BOM and is not UTF-8 is guessed at."""
    bom = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    encoding = _MARKS.get(bom, "utf_8")
    try:
        return Decoded(data[len(bom) :].decode(encoding), encoding, bom)
    except UnicodeDecodeError:
        if guessed := encoding == "utf_8" and b"\0" not in data and _guess(data[len(bom) :], bom):
            return guessed
    raise UserError("{path} is not a text file.", "Save it as UTF-8.", path=name)


def printable(text: str) -> str:
    """Replace the stand-ins for bytes that were no character."""
    return _STRAY_BYTE.sub("\ufffd", text)


def newline_of(text: str) -> str:
    """The line end that most lines have."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def _guess(data: bytes, bom: bytes) -> Decoded | None:
    # Output that was cut off in the middle of a character must not turn a whole UTF-8 file into another encoding.
    escaped = data.decode("utf_8", "surrogateescape")
    if bom or len(_WIDE_CHARACTER.findall(escaped)) > len(_STRAY_BYTE.findall(escaped)):
        return Decoded(escaped, "utf_8", bom)
    with suppress(UnicodeDecodeError):
        if _GB_BYTES.search(data):
            return Decoded(data.decode("gb18030"), "gb18030")
    with suppress(UnicodeDecodeError):
        return Decoded(_REFERENCE.sub(_referred_to, data.decode("cp1252")), "cp1252")
    return None


def _referred_to(reference: re.Match[str]) -> str:
    """Undo `Decoded.encode`, which writes what Windows-1252 lacks as a character reference."""
    character = chr(min(int(reference[1]), sys.maxunicode))
    written_so = character.isprintable() and character.encode("cp1252", "xmlcharrefreplace") == reference[0].encode()
    return character if written_so else reference[0]
