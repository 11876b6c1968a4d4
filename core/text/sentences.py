"""Cut text into sentences and clauses, in English and Chinese. Spans are character offsets, and time is linear."""

import re
from collections.abc import Iterable, Iterator

Span = tuple[int, int]

# A Chinese character counts as three, since it says about as much as three letters do.
LONGEST_SENTENCE = 420

_HAN = "\u3400-\u9fff"
_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_FENCE = re.compile(r"[ \t]*+(`{3,}+(?=[^`]*+$)|~{3,}+)")
_LINE_MARK = re.compile(r"\s*+(?:(?:[-*+•·]\s++(?:\[[ xX]\]\s)?|\d{1,3}(?:[.)]\s++|[、）])|#{1,6}\s++)\s*+)?")
_WORDY = re.compile(r"[^\W_]")
_UNBROKEN = (
    r'"[^"\n]{0,200}[^"\n.!?。！？]"|“[^“”\n]{0,200}[^“”\n.!?。！？]”|「[^「」\n]{1,100}」|《[^《》\n]{1,60}》'
    r"|`[^`\n]{1,200}`|\([^()\n]{0,120}[^()\n.!?]\)|（[^（）\n]{1,60}）"
)
_ABBREVIATION = (
    r"\b(?i:mrs?|ms|dr|prof|vs|e\.g|i\.e|incl|approx|cf)\.|\b(?:St|Mt|[A-HJ-Z])\.(?=\s[A-Z])(?!\s(?:I|My|We|The|It)\b)"
    r"|\b(?i:etc|[ap]\.m|u\.[sk]|inc|ltd|jr|sr|st|no|fig|jan|feb|aug|sept?|oct|nov|dec)\.(?=\s[a-z\d(])"
)
_CLOSERS = r"[\"'”’)）」』*]*+"
_SENTENCE_END = re.compile(
    rf"{_UNBROKEN}|{_ABBREVIATION}|(?P<end>[。！？][。！？!?]*+[”’)）」』]*+"
    rf"|[.!?…]++{_CLOSERS}(?=\s|$)|[!?]++(?=[{_HAN}])|(?<=[{_HAN}])[.!?]++(?![a-z\d]))|[.!?…]++"
)
_CLAUSE_END = re.compile(
    rf"{_UNBROKEN}|(?P<end>[，；：]|——|[,;:](?=\s|[{_HAN}])|\s[-–—]{{1,2}}(?=\s)|—|(?<=[{_HAN}])\s(?=[{_HAN}]))"
)
# Where to cut a sentence that is too long, best first.
_PAUSES = (
    re.compile(r"[;；]"),
    re.compile(rf"[,:]\s|[，：]|(?<=[{_HAN}])[\s,]"),
    re.compile(r"\s(?=(?:and|but|so|also|anyway|because|then|oh|um)\s)|(?=然后|但是|所以|还有|另外|对了)|、"),
    re.compile(r"\s"),
)


def sentence_spans(text: str) -> list[Span]:
    """The sentences in order, without bullets, heading marks or the space around them.

    No sentence crosses a line break, except in a code fence, whose lines are grouped. Text with no punctuation is cut
    at a pause, to at most `LONGEST_SENTENCE`. A stretch with no letter or digit is left out.
    """
    spans: list[Span] = []
    position = 0
    for start, end in fence_spans(text):
        spans += _prose(text, position, start)
        spans += _code(text, start, end)
        position = end
    return [*spans, *_prose(text, position, len(text))]


def clause_spans(text: str, start: int, end: int) -> list[Span]:
    """The parts of the sentence `text[start:end]`, each with the comma, colon or dash that ends it."""
    return list(_trimmed(text, _cut(_CLAUSE_END, text, start, end)))


def fence_spans(text: str) -> list[Span]:
    """Markdown code fences, with their opening and closing lines. One that is never closed runs to the end."""
    if "```" not in text and "~~~" not in text:
        return []
    spans, opened, opener = [], 0, ""
    for line in _LINE.finditer(text):
        if not opener:
            if fence := _FENCE.match(text, *line.span()):
                opened, opener = line.start(), fence[1]
        elif line[0].rstrip().endswith(opener):
            spans.append((opened, line.end()))
            opener = ""
    return [*spans, (opened, len(text))] if opener else spans


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch or overlap made one."""
    whole = list[Span]()
    for start, stop in sorted(spans):
        if whole and start <= whole[-1][1]:
            whole[-1] = whole[-1][0], max(stop, whole[-1][1])
        else:
            whole.append((start, stop))
    return whole


def _prose(text: str, start: int, end: int) -> Iterator[Span]:
    for line in _LINE.finditer(text, start, end):
        mark = _LINE_MARK.match(text, *line.span())
        for sentence in _cut(_SENTENCE_END, text, mark.end() if mark else line.start(), line.end()):
            yield from _trimmed(text, _bounded(text, *sentence))


def _code(text: str, start: int, end: int) -> Iterator[Span]:
    groups: list[Span] = []
    for line in _LINE.finditer(text, start, end):
        if _FENCE.match(text, *line.span()):
            continue
        if groups and line.end() - groups[-1][0] <= LONGEST_SENTENCE:
            groups[-1] = (groups[-1][0], line.end())
        else:
            groups.append(line.span())
    for group in groups:
        yield from _trimmed(text, _bounded(text, *group))


def _cut(endings: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Span]:
    for found in endings.finditer(text, start, end):
        if found["end"]:
            yield start, found.end()
            start = found.end()
    yield start, end


def _bounded(text: str, start: int, end: int) -> Iterator[Span]:
    while (limit := _reach(text, start, end)) < end:
        middle = start + (limit - start) // 3
        cuts = ([found.end() for found in pause.finditer(text, middle, limit)] for pause in _PAUSES)
        cut = next((places[-1] for places in cuts if places), limit)
        yield start, cut
        start = cut
    yield start, end


def _reach(text: str, start: int, end: int) -> int:
    """The furthest that a sentence from `start` may run."""
    if end - start <= LONGEST_SENTENCE // 3:
        return end
    longest = text[start : min(end, start + LONGEST_SENTENCE)].encode(errors="replace")[:LONGEST_SENTENCE]
    return start + len(longest.decode(errors="ignore"))


def _trimmed(text: str, spans: Iterator[Span]) -> Iterator[Span]:
    for start, end in spans:
        if _WORDY.search(text, start, end):
            piece = text[start:end]
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
