"""The judge: a small network on the encoder's lower layers, which answers the questions of meaning."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import numpy as np

from core.models.encoder import Encoder
from core.models.model_files import JUDGE_GRAPH
from core.models.runtime import Network, Vectors
from core.models.verdicts import APPLIES, MARKS, NEEDS, NEWS, RELATIONS, Clause, Need, News, Relation, Turn
from core.models.windows import (
    Token,
    Window,
    message_windows,
    pair_window,
    prompt_window,
    reply_window,
    statement_window,
)
from core.models.wording import may_cut
from core.text.sentences import Span, clause_spans, sentence_spans

__all__ = ["Judge", "Need", "Relation", "Turn"]

Label = TypeVar("Label")

# The columns of the graph's first two outputs: one row for each token, and one for the whole input.
MARK_COLUMNS = slice(0, len(MARKS))
APPLIES_COLUMNS = slice(len(MARKS), len(MARKS) + len(APPLIES))
CORE_COLUMN, FRESH_COLUMN, SUBJECT_COLUMN, TOKEN_COLUMNS = range(APPLIES_COLUMNS.stop, APPLIES_COLUMNS.stop + 4)
RELATION_COLUMNS = slice(0, len(RELATIONS))
NEED_COLUMNS = slice(len(RELATIONS), len(RELATIONS) + len(NEEDS))
NEWS_COLUMNS = slice(NEED_COLUMNS.stop, NEED_COLUMNS.stop + len(NEWS))

# Within a clause, as in dictation, only a likely start of something new makes a cut.
_FRESH_WORD = 0.5
_SHORTEST_CUT = 3
# Tokens further apart than this have marked or unread text between them.
_LONGEST_GAP = 3
# On text that is new to the judge, a part of its shift finds more than the whole.
_SHIFT_TRUSTED = np.float32(0.7)
# One reading of a text answers several questions, and a save reads a batch of statements ahead.
_CACHED_READINGS = 256


class Judge:
    """Deterministic, and safe to use from several threads at once."""

    def __init__(self, encoder: Encoder, graph: Path = JUDGE_GRAPH) -> None:
        self._encoder, self._network = encoder, Network(graph)
        self._read_alone = lru_cache(_CACHED_READINGS)(self._reading)

    def relate(self, earlier: str, later: str) -> dict[Relation, float]:
        """The probability of each thing that the later statement may do to the earlier."""
        whole = self._run(pair_window(self._encoder, earlier, later))[1]
        return _named(RELATIONS, _softmax(whole[RELATION_COLUMNS]))

    def news(self, statement: str) -> dict[News, float]:
        """The probability that a statement reports a change or an ending, whatever was said before it."""
        return _named(NEWS, _softmax(self._read_alone(statement_window, statement)[0][NEWS_COLUMNS]))

    def need(self, prompt: str) -> dict[Need, float]:
        """The probability of each thing that a prompt may need from memory. A long one is judged by its two ends."""
        return _named(NEEDS, _softmax(self._read_alone(prompt_window, prompt)[0][NEED_COLUMNS]))

    def toward_answers(self, prompt: str) -> Vectors:
        """Added to a prompt's centred vector, this turns it toward the statements that bear on it."""
        return _SHIFT_TRUSTED * self._read_alone(prompt_window, prompt)[1]

    def toward_earlier(self, statement: str) -> Vectors:
        """Added to a statement's centred vector, this turns it toward earlier ones on its subject."""
        return _SHIFT_TRUSTED * self._read_alone(statement_window, statement)[1]

    def weigh_message(self, message: Turn, earlier: Sequence[Turn], *, in_project: bool = False) -> list[Clause]:
        """The clauses of a user's message, but for marked text and the middle of a very long one."""
        return self._clauses(message.text, message_windows(self._encoder, message, earlier, in_project=in_project))

    def weigh_reply(self, text: str, most_tokens: int) -> list[Clause]:
        """The clauses within the first tokens of an assistant's turn."""
        return self._clauses(text, [reply_window(self._encoder, text, most_tokens)])

    def _reading(self, lay_out: Callable[[Encoder, str], Window], text: str) -> list[Vectors]:
        return self._run(lay_out(self._encoder, text))[1:]

    def _run(self, window: Window) -> list[Vectors]:
        return self._network.run(states=self._encoder.shared_states(window.ids), roles=np.array(window.roles, np.int64))

    def _clauses(self, text: str, windows: Sequence[Window]) -> list[Clause]:
        tokens = [token for window in windows for token in window.judged]
        if not tokens:
            return []
        scores = np.concatenate([self._run(window)[0][window.first :][: len(window.judged)] for window in windows])
        chances = 1 / (1 + np.exp(-scores))
        for columns in (MARK_COLUMNS, APPLIES_COLUMNS):
            chances[:, columns] = _softmax(scores[:, columns])
        clauses = []
        for sentence, clause, rows in _grouped(text, tokens):
            for first, last, part in _cut_where_fresh(text, tokens, sentence, clause, rows, chances[:, FRESH_COLUMN]):
                mean = chances[part].mean(axis=0)
                marks, applies = _named(MARKS, mean[MARK_COLUMNS]), _named(APPLIES, mean[APPLIES_COLUMNS])
                fresh, core = float(chances[part[0], FRESH_COLUMN]), float(mean[CORE_COLUMN])
                opening, shares = first == sentence[0], float(mean[SUBJECT_COLUMN])
                clauses.append(Clause(first, last, len(part), opening, fresh, marks, applies, core, shares))
        return clauses


def _grouped(text: str, tokens: Sequence[Token]) -> Iterator[tuple[Span, Span, list[int]]]:
    """For each clause that was read: its sentence, its span, and the numbers of its tokens."""
    written = [row for row, token in enumerate(tokens) if token.end > token.start]
    stretches: list[list[int]] = []
    for row in written:
        start, end = tokens[row].start, tokens[row].end
        if stretches and (start - stretches[-1][1] <= _LONGEST_GAP or text[stretches[-1][1] : start].isspace()):
            stretches[-1][1] = end
        else:
            stretches.append([start, end])
    spans = [
        ((offset + start, offset + end), clause)
        for offset, limit in stretches
        for start, end in sentence_spans(text[offset:limit])
        for clause in clause_spans(text, offset + start, offset + end)
    ]
    starts = [start for _, (start, _) in spans]
    for number, rows in groupby(written, lambda row: bisect_right(starts, tokens[row].end - 1) - 1):
        if number >= 0 and (inside := [row for row in rows if tokens[row].start < spans[number][1][1]]):
            yield (*spans[number], inside)


def _cut_where_fresh(
    text: str, tokens: Sequence[Token], sentence: Span, clause: Span, rows: list[int], fresh: Vectors
) -> Iterator[tuple[int, int, list[int]]]:
    (start, end), first = clause, 0
    for number in range(_SHORTEST_CUT, len(rows) - _SHORTEST_CUT + 1):
        row, place = rows[number], tokens[rows[number]].start
        between_words = text[place].isalnum() and (text[place - 1].isspace() or not text[place].isascii())
        likeliest = fresh[row] >= max(_FRESH_WORD, *fresh[row : row + _SHORTEST_CUT])
        if between_words and likeliest and number - first >= _SHORTEST_CUT and may_cut(text, sentence, place):
            yield start, start + len(text[start:place].rstrip()), rows[first:number]
            start, first = place, number
    yield start, end, rows[first:]


def _softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chances: Vectors = raised / raised.sum(axis=-1, keepdims=True)
    return chances


def _named(labels: Sequence[Label], chances: Vectors) -> dict[Label, float]:
    return dict(zip(labels, chances.tolist(), strict=True))
