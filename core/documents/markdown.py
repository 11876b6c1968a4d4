"""Cut Markdown into pieces, in one pass.

A CommonMark parser would take all that follows an unclosed fence as code, and real notes are full of those.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core.text.tokens import count_tokens

_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)([^`]*+)$")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]++(.*)")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])[ \t]++|\d{1,3}、|(?=\[\d{4}-\d\d-\d\d \d\d:\d\d\] )")
_RULE = re.compile(r"[-*_=\s]*+$")
_TABLE_RULE = re.compile(r"(?=.*\|)[\s|:]*+-[\s|:-]*+$")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_TURN = re.compile(r"(user|assistant):(?: |$)")
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(?:.*+\n){1,50}?---$", re.MULTILINE)
_PIECE_TOKENS = 150
_HEADING_CHARACTERS = 200
# A heading with nothing under it is itself the note, if it says this much.
_TELLING_HEADING_TOKENS = 8
_HOSTS_HEADING = "Promoted From Short-Term Memory"


class Piece(NamedTuple):
    """`headings` are those above it, outermost first. `role` is set within a turn of a conversation."""

    text: str
    line: int
    last_line: int
    headings: tuple[str, ...]
    role: str | None
    is_code: bool = False


def pieces(text: str) -> list[Piece]:
    """Return the paragraphs, list items with their sub-items, table rows and blocks of code. Lines end in `\\n`."""
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    return _Cutter(text.split("\n")).cut()


def fenced_lines(lines: list[str]) -> Iterator[range]:
    """The lines inside each fence that closes."""
    start, mark = 0, ""
    for index, line in enumerate(lines):
        if (fence := _FENCE.match(line)) and fence[1].startswith(mark):
            if mark and not fence[2].strip():
                yield range(start + 1, index)
                mark = ""
            else:
                start, mark = index, fence[1]


def _cells(line: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in _CELL_EDGE.split(line.strip().removeprefix("|"))]


class _Cutter:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._pieces: list[Piece] = []
        self._headings: dict[int, str] = {}
        self._bare_heading: Piece | None = None
        self._role: str | None = None
        self._columns: list[str] = []
        self._open: list[str] = []
        self._open_line = self._last_line = self._open_tokens = 0
        self._in_item = self._in_code = False

    def cut(self) -> list[Piece]:
        code = {index for inside in fenced_lines(self._lines) for index in inside}
        for index, line in enumerate(self._lines):
            if (index in code) != self._in_code:
                self._close()
                self._in_code = index in code
            if self._in_code:
                self._add(line.rstrip(), index + 1)
            elif "|" in line and index + 1 < len(self._lines) and _TABLE_RULE.match(self._lines[index + 1]):
                self._close()
                self._columns = _cells(line)
            else:
                # A shell that kept the backslashes leaves a whole section on one line.
                for part in line.split("\\n") if "\\n\\n" in line or "\\n- " in line else (line,):
                    self._read(part.rstrip(), index + 1)
        self._end_section(0)
        return self._pieces

    def _read(self, line: str, number: int) -> None:
        if turn := _TURN.match(line):
            self._close()
            self._role, self._columns, line = turn[1], [], line[turn.end() :]
        if "|" not in line:
            self._columns = []
        if heading := _HEADING.match(line):
            self._start_section(len(heading[1]), heading[2].strip(), number)
        elif self._columns:
            self._read_row(line, number)
        elif _RULE.match(line) or _FENCE.match(line):
            self._close()
        else:
            self._read_prose(line, number)

    def _read_row(self, line: str, number: int) -> None:
        if not _TABLE_RULE.match(line):
            names = iter(self._columns)
            named = [(next(names, "")[:_HEADING_CHARACTERS], cell) for cell in _cells(line)]
            self._add("; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell), number)
            self._close()

    def _read_prose(self, line: str, number: int) -> None:
        bare = line.lstrip().removeprefix("> ").removeprefix(">")
        bullet = _BULLET.match(bare)
        if not (self._in_item and line[0].isspace()) and (bullet or self._in_item):
            self._close()
        if bullet and not self._open:
            self._in_item, bare = True, bare[bullet.end() :]
        self._add(bare, number)

    def _start_section(self, level: int, title: str, number: int) -> None:
        self._end_section(level)
        self._headings = {outer: text for outer, text in self._headings.items() if outer < level}
        if count_tokens(title) >= _TELLING_HEADING_TOKENS and level > 1 and not title.startswith(_HOSTS_HEADING):
            self._bare_heading = Piece(title, number, number, tuple(self._headings.values()), self._role)
        self._headings[level] = title[:_HEADING_CHARACTERS]

    def _end_section(self, next_level: int) -> None:
        self._close()
        if self._bare_heading and next_level <= max(self._headings):
            self._pieces.append(self._bare_heading)
        self._bare_heading = None

    def _add(self, line: str, number: int) -> None:
        if self._open_tokens > _PIECE_TOKENS:
            self._close()
        if not self._open:
            self._open_line = number
        self._open.append(line)
        self._last_line = number
        self._open_tokens += count_tokens(line)

    def _close(self) -> None:
        if text := "\n".join(self._open).strip():
            headings = tuple(self._headings.values())
            self._pieces.append(Piece(text, self._open_line, self._last_line, headings, self._role, self._in_code))
            self._bare_heading = None
        self._open, self._open_tokens, self._in_item = [], 0, False
