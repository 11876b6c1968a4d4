"""Words for family, friends and pets in Chinese and English, and whose they are in a sentence."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from assets import FOLDER


class Relation(NamedTuple):
    """`path` runs from the general to the exact, as in `sister/elder`. assets/person/relations.txt explains `use`."""

    path: str
    gender: str
    use: str

    @property
    def family(self) -> str:
        return self.path.partition("/")[0]

    def fits(self, other: "Relation") -> bool:
        """Whether one person can be both: the two are the same, or one is the more exact."""
        return f"{self.path}/".startswith(f"{other.path}/") or f"{other.path}/".startswith(f"{self.path}/")


class Related(NamedTuple):
    """A relation's word in a text. `own` is true for the speaker's, false for another's, and None if unclear."""

    start: int
    end: int
    word: str
    relation: Relation
    own: bool | None


_WORD = re.compile(r"[a-zé]+(?:-[a-z]+)*")
_LONGEST_PHRASE = 3
_DESCRIBING = (
    r"(?:(?:little|wee|new|old|dear|lovely|poor|late|twin|only|middle|eldest|oldest|youngest|older|younger|teenage"
    r"|good|close|own|rescue|\d+[ -]?(?:yo|y/o|(?:year|yr|month)[ -]old)) ){0,2}"
)
_MINE = re.compile(rf"(?:\b(?:my|our|(?:i|we)(?: have|['’]?ve)(?: got)? (?:an?|one)) {_DESCRIBING}|我们?的? ?)\Z")
_THEIRS = re.compile(rf"(?:\b(?:his|her|their|your|whose)|[a-z]['’]s|s['’]) {_DESCRIBING}\Z")
_THE = re.compile(rf"\bthe {_DESCRIBING}\Z")
_ANYONES = re.compile(r"\b(?:an?|no|any|every|this|that|as|single|other|another|some|two|three) (?:[a-z]+ )?\Z")
_MINE_IN_CHINESE = re.compile(
    r"[我俺咱][们們]?家?(?:的|那个|那只|有个|有一个|养了一?[只条])?(?:新|小|大|亲|大学|高中)?\Z"
)
_THEIRS_IN_CHINESE = re.compile(r"(?:[他她你您][们們]?家?|的|人家|别人)\Z")
_ANYONES_IN_CHINESE = re.compile(r"(?:[个位名只条当做找]|全职|单亲|新手)\Z")
# These hold a relation's word, and mean something else.
_OTHER_WORDS = "姐妹 兄弟 妈呀 妈的 妈耶 大姨妈 姑且 娘家 熊猫 天猫 猫眼 热狗 狗血 老婆饼 老板娘 娃娃".split()


def listed(name: str) -> list[str]:
    """The lines of one of this room's lists, less its comments."""
    lines = (FOLDER / "person" / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


@cache
def _relations() -> dict[str, Relation]:
    rows = (line.split(": ") for line in listed("relations.txt"))
    return {word: Relation(*head.split()) for head, words in rows for word in words.split(", ")}


@cache
def _chinese() -> re.Pattern[str]:
    words = [*(word for word in _relations() if word[0] > "\u3000"), *_OTHER_WORDS]
    return re.compile("|".join(sorted(words, key=len, reverse=True)))


@cache
def _phrase_starts() -> frozenset[str]:
    firsts = {word.split()[0] for word in _relations()}
    return frozenset(firsts | {f"{word}s" for word in firsts})


def relation_called(word: str) -> Relation | None:
    return _relations().get(word.casefold())


def folded(text: str) -> str:
    """The text in lower case, with every character in its place."""
    lower = text.lower()
    return lower if len(lower) == len(text) else "".join(each.lower()[0] for each in text)


def find_relations(text: str) -> list[Related]:
    """In the order of the text."""
    lower = folded(text)
    return sorted([*_in_english(lower), *(() if text.isascii() else _in_chinese(lower))])


def _in_english(text: str) -> Iterator[Related]:
    if _phrase_starts().isdisjoint(_WORD.findall(text)):
        return
    words, taken = list(_WORD.finditer(text)), 0
    for number, first in enumerate(words):
        for last in reversed(words[number : number + _LONGEST_PHRASE]) if first[0] in _phrase_starts() else ():
            start, end = first.start(), last.end()
            # People leave out the apostrophe in "mums birthday".
            word = text[start:end] if text[start:end] in _relations() else text[start:end].removesuffix("s")
            if start >= taken and (relation := _relations().get(word)):
                taken = end
                yield Related(start, end, word, relation, _whose_in_english(text[max(0, start - 40) : start], relation))


def _whose_in_english(before: str, relation: Relation) -> bool | None:
    if _MINE.search(before):
        return True
    if _THEIRS.search(before):
        return False
    if _THE.search(before):
        return relation.use == "house" or None
    return (relation.use == "kin" and not _ANYONES.search(before)) or None


def _in_chinese(text: str) -> Iterator[Related]:
    previous = -1
    for found in _chinese().finditer(text):
        if relation := _relations().get(found[0]):
            before, own = text[max(0, found.start() - 8) : found.start()], None
            if _MINE_IN_CHINESE.search(before):
                own = True
            elif found.start() == previous or _THEIRS_IN_CHINESE.search(before):
                own = False
            elif not _ANYONES_IN_CHINESE.search(before):
                # One character alone is too often part of another word, or of a name such as 王姐.
                alone = len(found[0]) > 1 or not before[-1:].isalnum()
                own = (alone and relation.use in ("kin", "house")) or None
            if own is not None or len(found[0]) > 1:
                previous = found.end()
                yield Related(*found.span(), found[0], relation, own)
