"""Text as words: the terms of the index, and the keywords that people read."""

import hashlib
import re
import sys
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import resources
from typing import Any

import Stemmer

from assets import FOLDER

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
_LONGEST_WORD = 64
_PIECES = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]{{1,{_LONGEST_WORD}}}(?:\\+\\+|#(?!\\w))?|[{_EMOJI}])")
_ASCII_WORD = re.compile(f"[a-z0-9]{{1,{_LONGEST_WORD}}}(?:\\+\\+|#(?!\\w))?")
_TOKEN = re.compile(f"(?<![\\w-])-(?=\\d)|[^\\W_{_UNSPACED}]+|[^\\s_-]")
_ACCENTS = re.compile("[\u0300-\u036f]")
# jieba's search for unknown words takes quadratic time on an unbroken run.
_LONGEST_RUN = 200
_stemmers = threading.local()


def listed(name: str) -> str:
    return (FOLDER / "recall" / name).read_text(encoding="utf-8")


STOP_WORDS = frozenset(listed("stop_words.txt").split())
# Words that say little about a topic, and words that make a prompt no more than a greeting or a nod.
LIGHT_WORDS = frozenset(listed("light_words.txt").split())
SMALL_TALK = frozenset(listed("small_talk.txt").split())
_BASE_FORMS = {form: forms[0] for forms in map(str.split, listed("irregular.txt").splitlines()) for form in forms}


def pieces(text: str) -> list[tuple[str, str]]:
    """Split into `(run, "")` for a script without spaces and `("", word)` for the rest, ignoring case and width."""
    return _PIECES.findall(_folded(text))


def tokens(text: str) -> list[str]:
    """Each word, Chinese character and sign in order, ignoring case, width, spaces and hyphens."""
    return _TOKEN.findall(_folded(text))


def token_spans(text: str) -> list[tuple[str, int, int]]:
    """`tokens`, each with where it starts and stops in the text."""
    return [(token, *found.span()) for found in _TOKEN.finditer(text) for token in tokens(found[0])]


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """The form in which a word is indexed: cafés is cafe, and bought is buy."""
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    plain = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    return str(_stemmers.english.stemWord(_BASE_FORMS.get(plain, plain)))


def pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def terms(text: str) -> list[str]:
    """Index terms: stems, and each Chinese character and pair of characters, so that no word can be cut wrongly."""
    if text.isascii():
        return list(map(stem, _ASCII_WORD.findall(text.lower())))
    found: list[str] = []
    for run, word in pieces(text):
        if run:
            found += run
            found += pairs(run)
        else:
            found.append(stem(word))
    return found


def content_terms(text: str, least_characters: int = 1) -> set[str]:
    """Those of a text's `terms` that say what it is about, from Chinese words of at least so many characters."""
    found = set[str]()
    for run, spaced in pieces(text):
        for word in cut(run) if run else [spaced]:
            if word not in STOP_WORDS and word not in LIGHT_WORDS and (spaced or len(word) >= least_characters):
                found.update((pairs(word) or [word]) if run else [stem(word)])
    return found


def searchable_parts(text: str) -> list[str]:
    """The text's telling words without their endings, to look for inside other texts where there is no index."""
    telling = (word for word in keywords(text) if word not in LIGHT_WORDS)
    return list(dict.fromkeys(word[: max(4, len(word) - 2)] if word.isascii() else word for word in telling))


@lru_cache(maxsize=16384)
def term_digest(term: str) -> int:
    """A number that stands for a term wherever its letters must not be stored."""
    return int.from_bytes(hashlib.blake2b(term.encode(errors="replace"), digest_size=8).digest(), signed=True)


def spellings(text: str, wanted: set[str]) -> Iterator[str]:
    """The parts of a text whose terms are among those wanted."""
    for run, word in _PIECES.findall(text):
        if word and stem(word.casefold()) in wanted:
            yield word
        elif run:
            paired = [False, *(pair in wanted for pair in pairs(run)), False]
            kept = (each if each in wanted or paired[at] or paired[at + 1] else " " for at, each in enumerate(run))
            yield from "".join(kept).split()


def keywords(text: str) -> list[str]:
    """Chinese words of two or more characters and English words, once each, without stop words."""
    words = (word for run, spaced in pieces(text) for word in (cut(run) if run else [spaced]))
    return list(dict.fromkeys(word for word in words if len(word) > 1 and word not in STOP_WORDS))


def cut(run: str) -> list[str]:
    """Split Chinese into words."""
    starts = range(0, len(run), _LONGEST_RUN)
    return [word for start in starts for word in _cut_short(run[start : start + _LONGEST_RUN])]


@lru_cache(maxsize=256)
def _cut_short(run: str) -> tuple[str, ...]:
    return tuple(_segmenter().cut(run))


def commonness(word: str) -> float:
    """The share of ordinary Chinese text that is this word; 0 for an unknown one."""
    segmenter = _segmenter()
    return float((segmenter.FREQ.get(word) or 0) / segmenter.total)


class _Frequencies:
    """jieba's dictionary, searched where it lies: 5 MB and no wait, where its own table takes 60 MB and a second."""

    TOTAL = 60_101_967

    def __init__(self, lines: bytes) -> None:
        self._by_initial: dict[bytes, bytes] = {}
        for group in re.finditer(rb"(...).*\n(?:\1.*\n)*", lines):
            self._by_initial[group[1]] = self._by_initial.get(group[1], b"\n") + group[0]
        self.get = lru_cache(maxsize=8192)(self._count)

    def _count(self, word: str) -> int | None:
        """0 for what only begins a word, as in jieba's table."""
        key = word.encode()
        lines = self._by_initial.get(key[:3], b"")
        if (start := lines.find(b"\n" + key)) < 0:
            return None
        if (start := lines.find(b"\n" + key + b" ", start)) < 0:
            return 0
        start += len(key) + 2
        return int(lines[start : lines.index(b" ", start)])

    def __contains__(self, word: str) -> bool:
        return self.get(word) is not None

    def __getitem__(self, word: str) -> int | None:
        return self.get(word)


@cache
def _segmenter() -> Any:
    # Where this is installed, jieba would load it only to find its files, which takes 5 MB and 40 ms.
    sys.modules.setdefault("pkg_resources", None)  # type: ignore[arg-type]
    import jieba

    segmenter = jieba.Tokenizer()
    segmenter.FREQ = _Frequencies(resources.files(jieba).joinpath("dict.txt").read_bytes())
    segmenter.total, segmenter.initialized = _Frequencies.TOTAL, True
    return segmenter
