"""A training case: an input with what the judge should answer, in one of the ways that people write."""

import random
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from opencc import OpenCC

from core.models import judge, windows
from tests.benchmarks.judging.examples import LETTERS

TRADITIONAL = OpenCC("s2twp")
PAUSE = re.compile(r"[,.!?;:](?=\s|$)|[，。！？；：、]")
FIRST_PERSON = re.compile(r"(?i)\b(i|im|ive|my|we|our)\b|我")
PLACES = {"": 0, "@a": 1, "@p": 2}
# The tokenizer numbers its tokens from the commonest to the rarest.
UNKNOWN, COMMON_TOKENS = 0, 8000
LASTING_WEIGHT = 1.5


class Search(NamedTuple):
    """The centred vectors of a text and of some statements, and which of those the text is to find."""

    query: np.ndarray
    among: np.ndarray
    wanted: np.ndarray


class Case(NamedTuple):
    window: windows.Window
    each: np.ndarray
    weights: np.ndarray
    whole: np.ndarray
    lasting_somewhere: bool = False
    search: Search | None = None


def blank(window):
    length = len(window.roles)
    shapes = [(length, judge.TOKEN_COLUMNS), length, judge.NEWS_COLUMNS.stop]
    return Case(window, *(np.zeros(shape, np.float32) for shape in shapes))


class CaseMaker:
    def __init__(self, encoder, seed):
        self.encoder, self.chance = encoder, random.Random(seed)

    def noise(self, language):
        """A way of writing: as it is, dictated, without capitals, or in Traditional Chinese."""
        steps = []
        if self.maybe(0.16):
            gap = self.chance.choice(["", " "]) if language == "zh" else ""
            steps.append(lambda text: PAUSE.sub(gap, text))
        if language == "en" and self.maybe(0.15):
            steps.append(lambda text: text.lower().replace("'", ""))
        elif language == "en" and self.maybe(0.15):
            steps.append(lambda text: re.sub(r"^[a-z]|\bi\b", lambda found: found[0].upper(), text))
        if language == "zh" and self.maybe(0.1):
            steps.append(lambda text: text.replace("，", ","))
        if language == "zh" and self.maybe(0.12):
            steps.append(TRADITIONAL.convert)

        def change(text):
            for step in steps:
                text = step(text)
            return text

        return change

    def maybe(self, share):
        return self.chance.random() < share

    def times(self, mean):
        return int(mean) + self.maybe(mean % 1)

    def answered(self, window, columns):
        case = blank(window)
        case.whole[columns] = 1
        return case

    def smudged(self, window):
        """With a few tokens unreadable, so that no line can be known by one rare word."""
        ids = [UNKNOWN if each > COMMON_TOKENS and self.maybe(0.15) else each for each in window.ids]
        return window._replace(ids=ids)

    def marked(self, window, said):
        case = blank(self.smudged(window) if self.maybe(0.5) else window)
        ends = np.cumsum([len(span.text) for span in said.spans])
        rows = defaultdict(list)
        for row, token in enumerate(window.judged, window.first):
            if token.end > token.start:
                rows[int(np.searchsorted(ends, token.end))].append(row)
        for number, among in rows.items():
            span = said.spans[number]
            case.each[np.ix_(among, [list(LETTERS).index(letter) for letter in span.letters])] = 1
            # A long span counts for more than a short one, but not in proportion.
            case.weights[among] = min(len(among) / 12, 3) ** 0.5 / len(among) * (LASTING_WEIGHT if span.lasting else 1)
            if span.lasting and span.flag != "?":
                case.each[among, judge.APPLIES_COLUMNS.start + PLACES[span.place]] = 1
                case.each[among, judge.CORE_COLUMN] = 1 if span.flag else -1
            if span.shares_subject is not None or (span.lasting and FIRST_PERSON.search(span.text[:12])):
                case.each[among, judge.SUBJECT_COLUMN] = 1 if span.shares_subject else -1
            if span.letters not in ("", "-h", "-hr", "-l"):
                case.each[among[1:], judge.FRESH_COLUMN] = -1
            if number - 1 in rows and (span.lasting or span.letters != said.spans[number - 1].letters):
                case.each[among[0], judge.FRESH_COLUMN] = 1
        return case
