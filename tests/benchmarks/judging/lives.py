"""Read the lives and cards in tests/data/judge: statements by subject, and the prompts that need them."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from core.models.verdicts import NEEDS
from core.text.sentences import sentence_spans
from tests.benchmarks.judging import examples

# Every so many lives never train the judge. The ranking and the weighing of changes are fitted to them.
HELD_OUT_EVERY = 6
PROMPT = re.compile(rf"({'|'.join(NEEDS)}) \|([\w ]*)\| (.+)")


class Statement(NamedTuple):
    """`line` numbers its exchange in the life. `relation` is what it does to `previous`, the last on its subject."""

    text: str
    sentence: str
    span: examples.Span
    line: int
    previous: int | None


class Question(NamedTuple):
    need: str
    subjects: list[str]
    text: str


class Life(NamedTuple):
    language: str
    talk: list[list[examples.Said]]
    statements: list[Statement]
    questions: list[Question]


def lives(*, held_out):
    written = []
    for language, _, line in examples.lines("lives"):
        if line.startswith("== "):
            written.append((language, line, []))
        else:
            written[-1][2].append(line)
    return [
        _life(language, lines)
        for language, title, lines in written
        if (sum(title.encode()) % HELD_OUT_EVERY == 0) == held_out
    ]


def cards():
    """By language, the cards, each with its lines by their label."""
    found = defaultdict(list)
    for language, _, line in examples.lines("cards"):
        if line.startswith("== "):
            found[language].append(defaultdict(list))
        else:
            label, text = line.split(": ", 1)
            found[language][-1][label].append(text)
    return found


@cache
def scraps(language):
    """Short messages with nothing in them to remember, of which a real life has many."""
    talks = (examples.parse_talk(line) for each, _, line in examples.lines("talk") if each == language)
    said = (turn for turns in talks for turn in turns if turn.role == "user" and turn.only("-"))
    return sorted({turn.text for turn in said if len(turn.text.encode()) < 40})


def _life(language, lines):
    asked = [found for line in lines if (found := PROMPT.fullmatch(line))]
    questions = [Question(each[1], each[2].split(), each[3].replace("\\n", "\n")) for each in asked]
    talk = [examples.parse_talk(line) for line in lines if not PROMPT.fullmatch(line)]
    statements, latest = [], {}
    for number, turns in enumerate(talk):
        for span, sentence in (each for turn in turns for each in _with_sentences(turn) if each[0].subject):
            statements.append(Statement(span.text.strip(" ,，、;；"), sentence, span, number, latest.get(span.subject)))
            latest[span.subject] = len(statements) - 1
    return Life(language, talk, statements, questions)


def _with_sentences(turn):
    """Each span, with the sentence that holds most of it."""
    start, sentences = 0, sentence_spans(turn.text)
    for span in turn.spans:
        end = start + len(span.text)
        first, last = max(sentences, key=lambda each: min(each[1], end) - max(each[0], start), default=(0, 0))
        yield span, turn.text[first:last]
        start = end
