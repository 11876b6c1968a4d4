"""Bytes to text and back, such that what is not edited keeps its bytes."""

import codecs
import re
import sys
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from core.errors import UserError

_BOMS = {codecs.BOM_UTF8: "utf_8", codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
_LEGACY = ("gb18030", "cp1252")
# Any of these bytes may be the second of a Chinese character.
_WORD_BEYOND_ASCII = re.compile(rb"(?<![0-9@-\xff])[0-9@-\x7f]*+[\x80-\xff][0-9@-\xff]*+")
_SAMPLE_WORDS = 2000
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
    for encoding in () if bom or b"\0" in data else (_likelier(data), *_LEGACY):
        with suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            return Decoded(_REFERENCE.sub(_referred_to, text) if encoding == "cp1252" else text, encoding, b"")
    raise UserError("{path} is not a text file.", "Save it as UTF-8.", path=name)


def newline_of(text: str) -> str:
    """The line end that most lines have."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def _likelier(data: bytes) -> str:
    """Plain ASCII reads alike in both, and a page of English would outweigh a Chinese name, so it is left out."""
    import chardet

    sample = b" ".join(word[0] for word in islice(_WORD_BEYOND_ASCII.finditer(data), _SAMPLE_WORDS))
    found = chardet.detect(sample, include_encodings=_LEGACY, no_match_encoding=None, compat_names=False)
    return found["encoding"] or _LEGACY[0]


def _referred_to(reference: re.Match[str]) -> str:
    """Undo `Decoded.encode`."""
    character = chr(min(int(reference[1]), sys.maxunicode))
    written_so = character.isprintable() and character.encode("cp1252", "xmlcharrefreplace") == reference[0].encode()
    return character if written_so else reference[0]
