"""A statement as a row of tagged words, in which synonyms and the spellings of a number or a day are one."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import groupby
from typing import NamedTuple

from core.distil.dating import STAMP
from core.distil.lexicon import has_han, lexicon, units
from core.text.dates import find_dates
from core.text.dates.chinese import read_number
from core.text.words import commonness, cut, stem

SCALARS = ("time", "daypart", "day", "number")
# Any day will do: it only has to give two spellings of a date the same word.
_SOME_DAY = date(2001, 7, 4)
_NUMERAL = re.compile(
    r"(?<![周期拜\d])(?:[一二两三四五六七八九十][零一二两三四五六七八九十百千万]{1,8}+(?!起)"
    r"|[二两三四五六七八九十](?=[点岁个只楼层号次年天台辆杯片人口周分秒小公斤])|一(?=[楼岁号片粒杯]|点[半钟开])|"
    r"(?<=[午晨])一(?=点))"
)
_HOURS = "one two three four five six seven eight nine ten eleven twelve".split()
_SPELT_HOUR = re.compile(rf"(?<=\bat )(?:{'|'.join(_HOURS)})\b", re.ASCII | re.IGNORECASE)
_SEPARATOR = re.compile(r"(?<=\d),(?=\d{3}\b)")
_CLOCK = re.compile(
    r"(?<![\w:.])(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b"
    r"|(?P<part>[早晚]上?|[上中下]午|凌晨)?(?<![\d:.])(?P<hour2>\d\d?)"
    r"(?:[:：](?P<minute2>\d\d)(?!\d)| ?点(?P<minute3>半|\d\d?)?[钟分]?)"
    r"|(?<=\bat )(?P<hour3>1[0-2]|[1-9])(?=[.,!]?"
    r"(?: (?:o'clock|[oi]n|from|now|every|each|these|instead|and|to\w+)\b|$))",
    re.ASCII | re.IGNORECASE,
)
_SURNAMES = (
    "王李张刘陈杨赵黄周吴徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜"
    "叶程苏魏吕丁沈姚卢姜崔钟谭陆汪范廖贾夏韦邹孟熊秦邱尹薛段雷侯陶贺顾郝龚邵钱戴"
)
_CHINESE_NAME = re.compile(f"[小老阿][{_SURNAMES}].?|[{_SURNAMES}].{{0,2}}")
_FIRST_MORNING_HOUR = 6
_BEFORE_THE_VERB_LIKE = frozenset(
    "i we they really also still do don't dont not doesn't now actually just longer only to".split()
)
_RARE = 2e-6
_NONE = frozenset[str]()


class Token(NamedTuple):
    word: str
    tags: frozenset[str] = _NONE
    # Mary and Marie have one stem.
    unstemmed: str | None = None

    @property
    def kind(self) -> str | None:
        """What this is a value of: `day`, `editor`, `name`…"""
        return _kind(self.tags)

    @property
    def measures(self) -> bool:
        """Whether it is a time, a number or a unit."""
        return self.kind in SCALARS or "unit" in self.tags

    @property
    def telling(self) -> bool:
        """Whether it says what the statement is about."""
        return self.tags.isdisjoint(("filler", "light", "pause", "when", "adding"))


@cache
def _kind(tags: frozenset[str]) -> str | None:
    return min((tag.removeprefix("kind:") for tag in tags if tag.startswith("kind:")), default=None)


def _value(word: str, kind: str) -> Token:
    return Token(word, frozenset({f"kind:{kind}"}))


# Ordinary words unless they have a capital.
_PROPER = {"A": _value("a", "name"), "Go": _value("golang", "code"), "Things": _value("things", "tracker")}


def tokens(text: str) -> list[Token]:
    stamps = [Token(stamp.strip(), frozenset({"when"})) for stamp in STAMP.findall(text)]
    text = _SEPARATOR.sub("", STAMP.sub("", text))
    found, position = list[Token](), 0
    for mention in find_dates(text, _SOME_DAY, "future"):
        written = text[mention.start : mention.end]
        if [token.kind for token in _words(written, opening=False)] != ["day"]:
            found += _words(text[position : mention.start], opening=not position)
            # "Last week" says when something changed, not what it changed to.
            incidental = mention.relative and mention.first <= _SOME_DAY and not 0 < (mention.last - _SOME_DAY).days < 3
            word = f"{mention.first}/{mention.last}"
            found.append(Token(word, frozenset({"when"})) if incidental else _value(word, "day"))
            position = mention.end
    return [*found, *_words(text[position:], opening=not position), *stamps]


def _words(text: str, opening: bool) -> list[Token]:
    text = _SPELT_HOUR.sub(lambda found: str(_HOURS.index(found[0].lower()) + 1), text)
    text = _CLOCK.sub(_clock, _NUMERAL.sub(lambda found: str(read_number(found[0])), text))
    found: list[Token] = []
    for unknown, run in groupby(_looked_up(units(text), opening), key=lambda token: "han" in token.tags):
        row = list(run)
        found += _chinese_words("".join(token.word for token in row)) if unknown else row
    return found


def _clock(found: re.Match[str]) -> str:
    hour = int(found["hour"] or found["hour2"] or found["hour3"])
    minute = found["minute"] or found["minute2"] or found["minute3"] or "0"
    # A bare "at 3" is nearly always in the afternoon.
    said = (found["half"] or found["part"] or ("p" if hour < _FIRST_MORNING_HOUR else "a"))[0].lower()
    hour += 12 if hour < 12 and (said in "p下晚" or (said == "中" and hour < _FIRST_MORNING_HOUR)) else 0
    return f" {hour}:{30 if minute == '半' else int(minute):02} "


def _looked_up(written: list[str], opening: bool) -> Iterator[Token]:
    concepts, words, position = lexicon("concepts"), [unit.lower() for unit in written], 0
    while position < len(words):
        word = words[position]
        if matches := list(concepts.at(words, position)):
            end, entry = matches[-1]
            proper = _PROPER.get(written[position]) if position and end == position + 1 else None
            if word != "like" or (position and words[position - 1] in _BEFORE_THE_VERB_LIKE):
                yield proper or Token(*entry)
            position = end
            continue
        if has_han(word):
            yield Token(word, frozenset({"han"}))
        elif word[-1].isalnum() or word[0].isalnum():
            yield _spaced_word(written[position], first=opening and not position)
        position += 1


def _spaced_word(written: str, first: bool) -> Token:
    word = written.lower().removesuffix("'s")
    if re.fullmatch(r"\d\d?:\d\d", word):
        return _value(word, "time")
    if re.fullmatch(r"\d\d?(?:st|nd|rd|th)", word):
        return _value(word[:-2], "number")
    if "@" in word or any(map(str.isdigit, word)):
        return _value(word, "number")
    for form in (word, stem(word), word.removesuffix("s")):
        for _, entry in lexicon("concepts").at([form], 0):
            if form == word or entry.tags.isdisjoint(("filler", "adding")):
                return Token(*entry)
    if not written.islower():
        return Token(stem(word), frozenset({"capital" if first else "kind:name"}), word)
    return Token(stem(word))


def _chinese_words(run: str) -> Iterator[Token]:
    for word in cut(run):
        if _CHINESE_NAME.fullmatch(word) and (len(word) == 1 or word[0] in "小老阿" or commonness(word) < _RARE):
            yield _value(word, "name")
        else:
            # jieba guesses at unknown words, and differently in each sentence.
            yield from map(Token, [word] if commonness(word) else word)
