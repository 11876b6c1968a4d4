"""Bytes to text and back, such that what is not edited keeps its bytes."""

import codecs
import re
import sys
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from core.errors import UserError

_BOMS = {codecs.BOM_UTF8: "utf_8", codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
_USUAL = ("gb18030", "cp1252", "big5hkscs")
# These are considered only where there is enough text to tell them by.
_OTHER_SCRIPTS = ("cp932", "cp949", "cp1251", "cp1253", "cp1255", "cp1256", "cp874")
_OTHER_LATIN = ("cp1250", "cp1254")
_BYTES_OF_A_SCRIPT, _ACCENTS_OF_A_LANGUAGE = 8, 8
_BEYOND_ASCII, _RUN_BEYOND_ASCII = re.compile(rb"[\x80-\xff]"), re.compile(rb"[\x80-\xff]{4}")
# Any of these bytes may be the second of a Chinese character.
_WORD_BEYOND_ASCII = re.compile(rb"(?<![0-9@-\xff])[0-9@-\x7f]*+[\x80-\xff][0-9@-\xff]*+")
_SAMPLE_WORDS = 2000
_WHOLE_FOR_EACH_BROKEN = 4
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
    """Read what the BOM names, or else UTF-8, or else the likeliest code page. Anything else raises UserError."""
    bom = next(filter(data.startswith, _BOMS), b"")
    encoding = _BOMS.get(bom, "utf_8")
    with suppress(UnicodeDecodeError):
        return Decoded(data[len(bom) :].decode(encoding), encoding, bom)
    for encoding in () if bom or b"\0" in data or _is_damaged_utf_8(data) else (*_likeliest(data), "gb18030", "cp1252"):
        with suppress(UnicodeError):
            if (text := data.decode(encoding)).encode(encoding) == data:
                return Decoded(_REFERENCE.sub(partial(_referred_to, encoding), text), encoding, b"")
    raise UserError("{path} is not a text file.", "Save it as UTF-8.", path=name)


def newline_of(text: str) -> str:
    """The line end that most lines have."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def _is_damaged_utf_8(data: bytes) -> bool:
    """Whether nearly all beyond ASCII is valid UTF-8, which text in a code page is not by chance."""
    text = data.decode(errors="replace")
    broken = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - broken > _WHOLE_FOR_EACH_BROKEN * broken


def _likeliest(data: bytes) -> list[str]:
    """Plain ASCII reads alike in all, and a page of English would outweigh a Chinese name, so it is left out."""
    words = b" ".join(word[0] for word in islice(_WORD_BEYOND_ASCII.finditer(data), _SAMPLE_WORDS))
    beyond, runs = _BEYOND_ASCII.findall(words), len(_RUN_BEYOND_ASCII.findall(words))
    if len(set(beyond)) >= _BYTES_OF_A_SCRIPT and runs > 1 and len(beyond) * 2 > len(words):
        return _detected(words, (*_USUAL, *_OTHER_SCRIPTS))
    if len(beyond) >= _ACCENTS_OF_A_LANGUAGE and len(beyond) * 2 < len(words):
        # Only the words around an accented letter tell one Latin code page from another.
        lines = islice((line for line in data.split(b"\n") if not line.isascii()), _SAMPLE_WORDS)
        if (latin := _detected(b"\n".join(lines), (*_USUAL, *_OTHER_LATIN))) and latin[0] in _OTHER_LATIN:
            return latin
    return _detected(words, _USUAL)


def _detected(sample: bytes, among: tuple[str, ...]) -> list[str]:
    import chardet

    found = chardet.detect(sample, include_encodings=among, no_match_encoding=None, compat_names=False)["encoding"]
    # Windows has its own variant of Big5, which chardet does not tell from Hong Kong's.
    return ["cp950", found] if found == "big5hkscs" else [found] if found else []


def _referred_to(encoding: str, reference: re.Match[str]) -> str:
    """Undo `Decoded.encode`."""
    character = chr(min(int(reference[1]), sys.maxunicode))
    written_so = character.isprintable() and character.encode(encoding, "xmlcharrefreplace") == reference[0].encode()
    return character if written_so else reference[0]
