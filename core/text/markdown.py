"""Cut Markdown into pieces. markdown-it says what each line is; whatever it does not name is kept as prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_inline import StateInline

from core.text.tokens import count_tokens

_FENCE = re.compile(r"[\s>]*+(?:(?:[-*+]|\d{1,3}[.)]|user:|assistant:) ++)?(`{3,}+|~{3,}+)([^`]*+)$")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])[ \t]++|\d{1,3}、|(?=\[\d{4}-\d\d-\d\d \d\d:\d\d\] )")
_RULE = re.compile(r"[-*_=\s]*+$")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_TURN = re.compile(r"(user|assistant):(?: |$)")
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(?:.++\n){1,50}?(?=---$)", re.MULTILINE)
_PIECE_TOKENS = 150
_HEADING_CHARACTERS = 200
# A heading with nothing under it is itself the note, if it says this much.
_TELLING_HEADING_TOKENS = 8
_HOSTS_HEADING = "Promoted From Short-Term Memory"

_Kind = Literal["prose", "code", "heading", "columns", "row", "markup"]


class Piece(NamedTuple):
    """`headings` are those above it, outermost first. `role` is set within a turn of a conversation."""

    text: str
    line: int
    last_line: int
    headings: tuple[str, ...]
    role: str | None
    is_code: bool = False


@dataclass(slots=True)
class _Line:
    """`role` is set on the empty line that stands for the start of a turn."""

    number: int
    text: str
    kind: _Kind = "prose"
    role: str | None = None


def pieces(text: str) -> list[Piece]:
    """Return the paragraphs, list items with their sub-items, table rows and blocks of code. Lines end in `\\n`.

    Front matter counts as code. HTML comments are left out, unless they stand in code.
    """
    lines = list(_lines(text))
    _classify(lines)
    return _Cutter().cut(lines)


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


def _lines(text: str) -> Iterator[_Line]:
    """Settle what CommonMark would misread: front matter, turns, and fences, which in real notes often never close."""
    lines = text.split("\n")
    code = {index for inside in fenced_lines(lines) for index in inside}
    if front := _FRONT_MATTER.match(text):
        code.update(range(1, front[0].count("\n")))
    for index, line in enumerate(lines):
        if index in code:
            yield _Line(index + 1, line.rstrip(), "code")
            continue
        # A shell that kept the backslashes leaves a whole section on one line.
        for part in line.split("\\n") if "\\n\\n" in line or "\\n- " in line else (line,):
            if turn := _TURN.match(part):
                yield _Line(index + 1, "", "markup", turn[1])
                part = part[turn.end() :]
            is_fence = (fence := _FENCE.match(part)) and len(fence[2].split()) < 2
            yield _Line(index + 1, "" if is_fence else part.rstrip())


def _classify(lines: list[_Line]) -> None:
    """Set each line's kind, and take the comments out of its text."""
    source = "\n".join(line.text if line.kind == "prose" else "" for line in lines).replace("\r", " ")
    for token in _parser().parse(source, {"last_closing": source.rfind("-->")}):
        if not token.map:
            continue
        start, end = token.map
        first = lines[start]
        if token.type == "code_block":
            for line in lines[start:end]:
                line.kind = "code"
        elif token.type == "heading_open" and first.text.lstrip().startswith("#"):
            first.kind = "heading"
        elif token.type == "thead_open":
            first.kind, lines[end].kind = "columns", "markup"
        elif token.type == "tr_open" and first.kind == "prose" and "|" in first.text:
            first.kind = "row"
        elif token.type in ("inline", "html_block") and "<!--" in token.content:
            _blank_comments(lines[start:end])


@cache
def _parser() -> MarkdownIt:
    # Left as prose: text above `---`, which is seldom meant as a heading; links' definitions; and quotations, whose
    # rule takes quadratic time on lines that alternate.
    parser = MarkdownIt("zero").enable(["list", "code", "heading", "hr", "table", "html_block"])
    parser.enable(["escape", "backticks"]).disable("inline")
    parser.block.ruler.at("html_block", _comment_block, {"alt": ["paragraph", "blockquote"]})
    parser.inline.ruler.push("comment", _comment_span)
    parser.options["html"] = True
    return parser


def _comment_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """CommonMark's rule for HTML, kept to comments that close: other tags would hide the Markdown after them."""
    at = state.bMarks[start] + state.tShift[start]
    return state.src.startswith("<!--", at) and at < state.env["last_closing"] and html_block(state, start, end, silent)


def _comment_span(state: StateInline, silent: bool) -> bool:
    if not state.src.startswith("<!--", state.pos) or state.pos + 2 > state.env["last_closing"]:
        return False
    start, state.pos = state.pos, state.src.index("-->", state.pos + 2) + len("-->")
    state.env["comments"].append((start, state.pos))
    return True


def _blank_comments(block: list[_Line]) -> None:
    text, comments = "\n".join(line.text for line in block), list[tuple[int, int]]()
    _parser().inline.parse(text, _parser(), {"comments": comments, "last_closing": text.rfind("-->")}, [])
    kept, position = [], 0
    for start, end in comments:
        kept.append(text[position:start] + "\n" * text.count("\n", start, end))
        position = end
    for line, rest in zip(block, ("".join(kept) + text[position:]).split("\n"), strict=True):
        line.text = rest.rstrip()


def _cells(line: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in _CELL_EDGE.split(line.strip().removeprefix("|"))]


class _Cutter:
    def __init__(self) -> None:
        self._pieces: list[Piece] = []
        self._headings: dict[int, str] = {}
        self._bare_heading: Piece | None = None
        self._role: str | None = None
        self._columns: list[str] = []
        self._open: list[str] = []
        self._open_line = self._last_line = self._open_tokens = 0
        self._in_item = self._in_code = False

    def cut(self, lines: list[_Line]) -> list[Piece]:
        for line, following in zip(lines, [*lines[2:], None, None], strict=False):
            if (line.kind == "code") != self._in_code:
                self._close()
                self._in_code = line.kind == "code"
            if self._in_code:
                self._add(line.text, line.number)
            elif line.kind == "prose" and not _RULE.match(line.text):
                self._read_prose(line.text, line.number)
            else:
                self._close()
                self._read_structure(line, following is not None and following.kind == "row")
        self._end_section(0)
        return self._pieces

    def _read_structure(self, line: _Line, has_rows: bool) -> None:
        self._role = line.role or self._role
        if line.kind == "heading":
            title = line.text.lstrip().lstrip("#")
            self._start_section(len(line.text.lstrip()) - len(title), title.strip(), line.number)
        elif line.kind == "columns":
            self._columns = _cells(line.text)
            if not has_rows:
                self._read_row([], line)
        elif line.kind == "row":
            self._read_row(self._columns, line)

    def _read_row(self, columns: list[str], line: _Line) -> None:
        names = iter(columns)
        named = [(next(names, "")[:_HEADING_CHARACTERS], cell) for cell in _cells(line.text)]
        self._add("; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell), line.number)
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
