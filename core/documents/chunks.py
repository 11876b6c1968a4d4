"""Cut a long Markdown text into chunks that can be read one by one. An edit changes only the chunk that it is in."""

import re
import zlib
from typing import NamedTuple

from core.text.markdown import fenced_lines

# Front matter and short files are never cut.
_FIRST_CUT_LINE, _LINES_A_CHUNK = 200, 64
_HEADING = re.compile(r"(#{1,6})\s")
_TURN = re.compile(r"(?:user|assistant):(?: |$)")
_ITEM = re.compile(r"#{1,6} |[-*+] |\d{1,3}[.)] ")
# No line of a private key starts so.
_PARAGRAPH = re.compile(r"[^\W\d]\w* \w|[^\x00-\x7f]")


class Chunk(NamedTuple):
    """`text` starts with `preamble` lines that repeat the headings and the turn in force. `offset` lines precede it."""

    text: str
    preamble: int
    offset: int


def chunks(text: str) -> list[Chunk]:
    """Whether a line starts a chunk depends on its own words, so cuts stay where they are when others move."""
    lines = text.split("\n")
    if len(lines) <= _FIRST_CUT_LINE:
        return [Chunk(text, 0, 0)]
    fenced = {number for inside in fenced_lines(lines) for number in range(inside.start, inside.stop + 1)}
    found, start, preamble = list[Chunk](), 0, list[str]()
    headings, turn, previous = dict[int, str](), "", ""
    for number, line in enumerate(lines):
        if number in fenced or not line.strip():
            continue
        is_picked = number >= _FIRST_CUT_LINE and not zlib.crc32(line.encode(errors="replace")) % _LINES_A_CHUNK
        if is_picked and _stands_apart(line, previous, not lines[number - 1].strip()):
            found.append(Chunk("\n".join([*preamble, *lines[start:number]]), len(preamble), start))
            start, preamble = number, [*headings.values(), turn, "…", ""]
        if heading := _HEADING.match(line):
            level = len(heading[1])
            headings = {outer: each for outer, each in headings.items() if outer < level} | {level: line}
        elif speaking := _TURN.match(line):
            turn = speaking[0]
        previous = line
    return [*found, Chunk("\n".join([*preamble, *lines[start:]]), len(preamble), start)]


def _stands_apart(line: str, previous: str, after_blank: bool) -> bool:
    """What follows a heading or a colon belongs to it, as a password may."""
    if previous.startswith("#") or previous.rstrip().endswith((":", "：", "=")):
        return False
    return bool(_ITEM.match(line) or (after_blank and _PARAGRAPH.match(line)))
