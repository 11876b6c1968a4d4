"""Read a query: its terms and their weights, the days that it names, and what kind of answer it wants."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from core.clock import DAY, Clock
from core.recall import topics
from core.recall.entries import days, family, phrases
from core.recall.need import Needs, is_about_a_reply
from core.text import words
from core.text.dates import find_dates
from core.text.strings import well_formed

# Of a longer text, the start and the end say what it is about.
_CHARACTERS_FROM_EACH_END = 400
_MOST_TERMS, _MOST_PHRASES = 200, 30
_WORD, _PART_OF_WORD, _LONE_CHARACTER, _CHARACTER, _BETWEEN_WORDS, _FAMILY = 1.0, 0.7, 0.7, 0.3, 0.2, 0.3
_PARTICLES = frozenset("的了着是在有和与也都就还又很把被我你您他她它们这那哪谁啥几吗呢吧啊呀哦嗯啦嘛么什怎不没个一")
_WITHIN_DATE, _LIGHT, _TOPIC = 0.4, 0.5, 0.15
_LIGHT_TERMS = frozenset(
    term for word in words.LIGHT_WORDS for term in words.terms(word) if len(term) > 1 or term == word
)
_YEARS_TRIED, _MOST_DATES = 5, 4

_WANTS = {
    "time": re.compile(
        r"(?i)\bwhen\b|\bhow long\b|\b(?:what|which) (?:time|day|date|month|year)"
        r"|什么时候|啥时|何时|哪[一]?[天年]|几[月号点]|周几|星期几|多久"
    ),
    "number": re.compile(r"(?i)\bhow (?:many|much|old|often)\b|\bnumber\b|多少|几|多[大高重]|号码"),
    "name": re.compile(r"(?i)\b(?:who|where|which|name[ds]?|called)\b|谁|哪[里儿个家本部]|在哪|叫什么|名字"),
}
_QUESTION = re.compile(
    r"(?i)[?？]|\b(?:what|when|where|who|whose|which|why|how)\b|\A(?:do|does|did|is|are|was|were)\b|[吗呢啥谁哪几]|什么|多少|怎么"
)
_PERSONAL = re.compile(
    r"(?i)\b(?:my|our|mine|we|us|myself|you (?:said|told|\w+ed)|did you|for me|me an?(?! joke))\b"
    r"|(?<!how do )(?<!how can )(?<!like )\bi\b|(?<![帮给诉])我|咱|上次|之前"
    # Advice and plans depend on who asks.
    r"|\b(?:recommend|suggest|remind me|tonight|tomorrow|(?:this|next|last) (?:week|weekend|month|time))\b"
    r"|推荐|[帮给]我[挑选订买点安约规找想]|适合|今晚|明天|昨天|周末|[这下上]周"
)
_CAPITALISED = re.compile(r"(?<![A-Za-z])[A-Z][a-z]+")


class Period(Struct, frozen=True):
    """From `start` until `stop`. `certainty` is lower for another year's 8 May, where no year was given."""

    start: float
    stop: float
    certainty: float


class Synonym(Struct, frozen=True):
    """A text that has all the terms of an alternative counts as having the phrase's `terms`."""

    terms: list[str]
    alternatives: list[list[str]]


class Query(Struct, frozen=True):
    """`words` are the terms that make a match by themselves; the other `weights` only add to one.

    `topics` are among the `weights` too, but faintly. `is_personal` is a query about the one who asks it,
    and `is_to_assistant` one about what the assistant said or did. `toward_answers` is the judge's, if there is one.
    """

    text: str
    weights: dict[str, float]
    topics: dict[str, float]
    phrases: list[str]
    words: list[str]
    synonyms: list[Synonym]
    periods: list[Period]
    days: list[str]
    wants: set[str]
    is_question: bool
    is_personal: bool
    is_to_assistant: bool
    names: dict[str, int]
    need: Needs
    toward_answers: NDArray[np.float32] | None = None


def is_light(term: str) -> bool:
    return term in _LIGHT_TERMS or (term.isdigit() and len(term) < 3)


def is_a_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def both_ends(text: str) -> str:
    text = text.strip()
    if len(text) > 2 * _CHARACTERS_FROM_EACH_END:
        text = f"{text[:_CHARACTERS_FROM_EACH_END]} {text[-_CHARACTERS_FROM_EACH_END:]}"
    return well_formed(text)


def read_query(text: str, clock: Clock, synonyms: dict[str, list[str]], need: Needs) -> Query:
    weights = _weights(text) | {term: _WORD for phrase in synonyms for term in _required(phrase)}
    matching = [term for term, weight in weights.items() if weight >= _LONE_CHARACTER]
    periods, named_days, undated = _dates(text, clock)
    if undated != text:
        outside = dict(_weighted(undated))
        weights = {term: outside.get(term, weight * _WITHIN_DATE) for term, weight in weights.items()}
    weights = {term: weight * (_LIGHT if is_light(term) else 1) for term, weight in weights.items()}
    about = topics.asked(weights)
    return Query(
        text=text,
        weights=weights | {topic: _TOPIC * weight for topic, weight in about.items()},
        topics=about,
        phrases=phrases(words.terms(text))[-_MOST_PHRASES:],
        words=matching,
        synonyms=[_synonym(phrase, alternatives) for phrase, alternatives in synonyms.items()],
        periods=periods,
        days=named_days,
        wants={kind for kind, pattern in _WANTS.items() if pattern.search(text)},
        is_question=is_a_question(text),
        is_personal=bool(_PERSONAL.search(text)),
        is_to_assistant=is_about_a_reply(text),
        names=_names(text, weights),
        need=need,
    )


def _dates(text: str, clock: Clock) -> tuple[list[Period], list[str], str]:
    """The periods that the text names, their days as terms, and the text without them."""
    periods, named_days, undated = list[Period](), list[str](), text
    for mention in find_dates(text, clock.today())[:_MOST_DATES]:
        written = text[mention.start : mention.end]
        undated = undated.replace(written, " ")
        certain = mention.relative or re.search(r"\d{4}|年", written)
        periods += _periods(clock, mention.first, mention.last, 1 if certain else _YEARS_TRIED)
        named_days += days(mention)
    return periods, named_days, undated


def _synonym(phrase: str, alternatives: list[str]) -> Synonym:
    return Synonym([*_weights(phrase), *_required(phrase)], [terms for terms in map(_required, alternatives) if terms])


def _weights(text: str) -> dict[str, float]:
    """Stop words count only in a query that has nothing else."""
    weights: dict[str, float] = {}
    for term, weight in _weighted(text):
        weights[term] = max(weight, weights.get(term, 0))
    weights = weights or dict.fromkeys(_required(text), _WORD)
    return dict(sorted(weights.items(), key=lambda each: -each[1])[:_MOST_TERMS])


def _names(text: str, weights: dict[str, float]) -> dict[str, int]:
    """The terms that look like names, and how often each is written."""
    found = [words.stem(word.lower()) for word in _CAPITALISED.findall(text)]
    unknown = (word for run, _ in words.pieces(text) for word in words.cut(run) if run and not words.commonness(word))
    found += [word[-2:] for word in unknown if len(word) > 1]
    return Counter(term for term in found if weights.get(term, 0) >= _PART_OF_WORD)


def _required(phrase: str) -> list[str]:
    return [term for run, word in words.pieces(phrase) for term in words.pairs(run) or [run or words.stem(word)]]


def _weighted(text: str) -> Iterator[tuple[str, float]]:
    for run, word in words.pieces(text):
        if run:
            yield from _weighted_chinese(run)
        elif word not in words.STOP_WORDS:
            term = words.stem(word)
            yield term, _WORD
            if related := family(term):
                yield related, _FAMILY


def _weighted_chinese(run: str) -> Iterator[tuple[str, float]]:
    previous = ""
    for word in words.cut(run):
        if previous and (weight := _weight_between(previous, word)):
            yield previous[-1] + word[0], weight
        previous = word
        if word in words.STOP_WORDS:
            continue
        for pair in words.pairs(word):
            if pair not in words.STOP_WORDS:
                yield pair, _WORD if pair == word else _PART_OF_WORD
        meaningful = [character for character in word if character not in words.STOP_WORDS]
        for character in meaningful:
            yield character, _LONE_CHARACTER if len(word) == 1 else _CHARACTER


def _weight_between(first: str, second: str) -> float:
    """Two lone characters side by side are often a word that the dictionary lacks, even if one is a stop word."""
    stops = [word for word in (first, second) if word in words.STOP_WORDS]
    if len(first) == len(second) == 1 and len(stops) < 2 and _PARTICLES.isdisjoint(stops):
        return _PART_OF_WORD
    return 0 if stops else _BETWEEN_WORDS


def _periods(clock: Clock, first: date, last: date, years: int) -> Iterator[Period]:
    if first.year - years > 1971 and last.year < 2999:
        length = clock.end_of(last) - clock.start_of(first)
        for back in range(years):
            start = clock.start_of(date(first.year - back, first.month, 1)) + (first.day - 1) * DAY
            yield Period(start, start + length, 0.8 if back else 1.0)
