"""Bytes to text and back, such that what is not edited keeps its bytes."""

import codecs
import re
import sys
from typing import NamedTuple

from core.errors import UserError

_IN_ORDER = ("utf-8", "gb18030", "cp1252")
# Most accents are valid GBK too ("für" is "f黵"), so GBK is offered only for bytes that stand as Chinese does.
_CHINESE = re.compile(
    rb"(?<![A-Za-z\x80-\xff])[\xa1-\xf7][\xa1-\xfe]|[\xa1-\xf7][\xa1-\xfe](?![A-Za-z])"
    rb"|[\x81-\xfe]{4}|[\x81-\x84\x90-\x95]\d[\x81-\xfe]\d"
)
_EMPTY = {b"": "utf-8", codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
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
    """Go by the BOM, or else take the first of UTF-8, GBK and Windows-1252 that fits."""
    if data in _EMPTY:
        return Decoded("", _EMPTY[data], data)
    from bs4.dammit import UnicodeDammit

    read = UnicodeDammit(data, user_encodings=_IN_ORDER, exclude_encodings=[] if _CHINESE.search(data) else ["gb18030"])
    text, encoding = read.unicode_markup or "", read.original_encoding or ""
    is_binary = encoding != "utf-8" and "\0" in text
    if encoding not in (*_IN_ORDER, *_EMPTY.values()) or read.contains_replacement_characters or is_binary:
        raise UserError("{path} is not a text file.", "Save it as UTF-8.", path=name)
    bom = data[: len(data) - len(read.markup)]
    return Decoded(_REFERENCE.sub(_referred_to, text) if encoding == "cp1252" else text, encoding, bom)


def newline_of(text: str) -> str:
    """The line end that most lines have."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def _referred_to(reference: re.Match[str]) -> str:
    """Undo `Decoded.encode`."""
    character = chr(min(int(reference[1]), sys.maxunicode))
    written_so = character.isprintable() and character.encode("cp1252", "xmlcharrefreplace") == reference[0].encode()
    return character if written_so else reference[0]
