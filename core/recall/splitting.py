"""Cut a text into passages, which are ranked, and those into sentences, which are encoded and shown."""

from typing import NamedTuple

from core.text.sentences import LONGEST_SENTENCE, Span, sentence_spans
from core.text.tokens import count_tokens

# About what the encoder reads at once.
PASSAGE_TOKENS = 150
# The index keeps a byte for each passage and property, with a bit for each sentence.
MOST_SENTENCES = 8


class Stretch(NamedTuple):
    """A passage, and the sentences in it. The passages of a text leave none of it out."""

    start: int
    stop: int
    sentences: list[Span]


def split(text: str, *, by_sentence: bool = True) -> list[Stretch]:
    """Without `by_sentence`, each passage counts as one sentence."""
    groups, size = [list[Span]()], 0
    for start, stop in sentence_spans(text) or [(0, min(len(text), LONGEST_SENTENCE))]:
        tokens = count_tokens(text[start:stop])
        if size and (size + tokens > PASSAGE_TOKENS or (by_sentence and len(groups[-1]) == MOST_SENTENCES)):
            groups.append([])
            size = 0
        groups[-1].append((start, stop))
        size += tokens
    ends = [0, *(group[-1][1] for group in groups[:-1]), len(text)]
    return [
        Stretch(start, stop, group if by_sentence else [(group[0][0], group[-1][1])])
        for start, stop, group in zip(ends, ends[1:], groups, strict=False)
    ]
