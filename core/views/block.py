"""memtray's block in MEMORY.md, as text. Whatever a person typed in it is written back as they typed it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from core.errors import UserError
from core.facts.records import Section as Kind
from core.language import Translate, later, translator
from core.store.encodings import decode, newline_of
from core.store.files import read_bytes
from core.text.dates.stamps import day_in
from core.text.markdown import fenced_lines
from core.text.strings import line_key
from core.views.lines import one_line
from core.views.workspace import SECTIONS, memory_file

START, END = "<!-- memtray:hot:start -->", "<!-- memtray:hot:end -->"
TITLE = later("Hot memory")
TITLES: dict[Kind, str] = {
    "profile": later("About the user"),
    "major": later("Major events"),
    "learning": later("Lessons"),
    "daily": later("Daily stream"),
}

_MARKER = re.compile(r"\s*+<!--\s*+memtray:hot")
# Tells a block that a person edited from an old copy that another program wrote back.
_REVISION = re.compile(r"\s*+<!-- revision (\d{1,15}) -->\s*+$")
_HEADING = re.compile(r"(#{1,6})[ \t]++(.*)")
_ENTRY = re.compile(r"\s*+(?:[-*+](?:\s++|$))?(?:(\d{4}-\d\d-\d\d) )?")
_NO_ENTRY = re.compile(r"[-*+_=`~]*+\s*+$|\s*+<!--.*-->\s*+$|<{7} |>{7} |\|{7} ")


@dataclass
class Item:
    """An entry with the indented lines below it or, with no `text`, something else. `number` counts from 0."""

    raw: list[str]
    text: str = ""
    day: date | None = None
    number: int = 0
    is_dated: bool = False

    @property
    def key(self) -> str:
        return line_key(self.text, self.day)

    @property
    def numbers(self) -> range:
        return range(self.number, self.number + len(self.raw))


@dataclass
class Section:
    """A heading and its lines. `kind` is None under a heading of the user's own."""

    heading: str | None
    kind: Kind | None = None
    day: date | None = None
    lines: list[Item] = field(default_factory=list)

    @property
    def usual_kind(self) -> Kind:
        """The kind of a line that the user writes here."""
        return self.kind or ("daily" if self.day else "major")


@dataclass
class Block:
    sections: list[Section]
    revision: int | None
    newline: str

    @classmethod
    def empty(cls, translate: Translate, newline: str) -> "Block":
        """A block older than any entry."""
        sections = [Section(f"### {translate(TITLES[kind])}", kind) for kind in SECTIONS]
        return cls([Section(f"## {translate(TITLE)}"), *sections], -1, newline)

    def entries(self) -> Iterator[tuple[Section, Item]]:
        return ((section, line) for section in self.sections for line in section.lines if line.text)

    def add(self, kind: Kind, day: date, text: str, translate: Translate) -> None:
        if not (section := self._section(kind, None)):
            first = next((at for at, each in enumerate(self.sections) if each.kind), len(self.sections))
            section = Section(f"### {translate(TITLES[kind])}", kind)
            self.sections.insert(first if kind == "profile" else len(self.sections), section)
        if kind == "daily":
            section = self._section("daily", day) or self._add_day(day)
        position = len(section.lines)
        while position and (section.lines[position - 1].day or day) > day:
            position -= 1
        section.lines.insert(position, Item([f"- {text}" if section.day else f"- {day} {text}"], text, day))

    def _section(self, kind: Kind, day: date | None) -> Section | None:
        return next((each for each in self.sections if each.kind == kind and each.day == day), None)

    def _add_day(self, day: date) -> Section:
        earlier = [at for at, each in enumerate(self.sections) if each.kind == "daily" and (each.day or day) <= day]
        self.sections.insert(earlier[-1] + 1, section := Section(f"#### {day}", "daily", day))
        return section

    def tidy(self, translate: Translate) -> None:
        """Drop an empty day or profile, and put memtray's own headings in the user's language."""
        self.sections = [
            each
            for each in self.sections
            if not (each.day or each.kind == "profile") or any("".join(line.raw) for line in each.lines)
        ]
        for section in self.sections:
            marks, _, title = (section.heading or "").partition(" ")
            if english := _english_title(title):
                section.heading = f"{marks} {translate(english)}"

    def render(self) -> str:
        lines = [START, f"<!-- revision {self.revision} -->"]
        for section in self.sections:
            lines += [*filter(None, [section.heading]), *(raw for line in section.lines for raw in line.raw)]
        return self.newline.join([*lines, END])

    def plain(self) -> str:
        """The entries under their headings, with no markers and no empty section."""
        lines = list[str]()
        for section in self.sections:
            if entries := [raw for line in section.lines if line.text for raw in line.raw]:
                lines += [*filter(None, [section.heading]), *entries]
        return "\n".join(lines)

    def has_own_text(self) -> bool:
        """Whether a person wrote a heading or a comment in it."""
        titles = (each.heading.partition(" ")[2] for each in self.sections if each.heading and not each.day)
        others = (line for section in self.sections for line in section.lines if not line.text)
        return not all(map(_english_title, titles)) or any("".join(line.raw).strip() for line in others)

    def file_size(self) -> int:
        return self.size(self.render())

    def size(self, *lines: str) -> int:
        """The bytes that lines take in this block."""
        return sum(len((line + self.newline).encode()) for line in lines)


def find_block(text: str) -> slice | None:
    """Where the block lies, markers included. Damaged or doubled markers raise UserError."""
    if "memtray:hot" not in text:
        return None
    lines = text.split("\n")
    markers = [number for number, line in enumerate(lines) if "memtray:hot" in line and _MARKER.match(line)]
    quoted = {
        number
        for inside in (fenced_lines(lines) if "```" in text or "~~~" in text else ())
        if not any(_REVISION.match(lines[number]) for number in inside)
        for number in inside
    }
    for candidates in ([number for number in markers if number not in quoted], markers):
        if not candidates:
            return None
        if [lines[number].strip() for number in candidates] == [START, END]:
            first, last = (sum(len(line) + 1 for line in lines[:number]) for number in candidates)
            return slice(first + lines[candidates[0]].index(START), last + len(lines[candidates[1]].rstrip()))
    raise UserError(
        "The markers of memtray's block in MEMORY.md are damaged or doubled (line {lines}), so it was not changed.",
        "Leave one {start} and, below it, one {end}, each on its own line. Or delete the block; it will come back.",
        lines=", ".join(str(number + 1) for number in markers[:10]),
        start=START,
        end=END,
    )


def parse_block(text: str) -> Block | None:
    """The block in a whole file's text."""
    if (span := find_block(text)) is None:
        return None
    block, kind = Block([Section(None)], None, newline_of(text)), None
    inside = [raw.removesuffix("\r") for raw in text[span].split("\n")[1:-1]]
    for number, raw in enumerate(inside, text.count("\n", 0, span.start) + 1):
        section = block.sections[-1]
        if revision := _REVISION.match(raw):
            # A merge that did not go through leaves two.
            block.revision = min(int(revision[1]), block.revision or int(revision[1]))
        elif heading := _HEADING.match(raw):
            day, title = day_in(heading[2]), _english_title(heading[2].strip())
            if title or not (day or len(heading[1]) > 3):
                kind = next((each for each in TITLES if TITLES[each] == title), None)
            block.sections.append(Section(raw, kind, day))
        elif raw[:1].isspace() and raw.strip() and section.lines and not _NO_ENTRY.match(section.lines[-1].raw[0]):
            section.lines[-1].raw.append(raw)
        else:
            section.lines.append(Item([raw], number=number))
    for section in block.sections:
        section.lines = [_read_item(line.raw, line.number, section.day) for line in section.lines]
    return block


def read_block(workspace: Path) -> Block | None:
    return parse_block(decode(read_bytes(path := memory_file(workspace)), path).text)


def with_block(text: str, block: Block) -> str:
    """The file's text with this block in place of the old one, or after everything else."""
    if span := find_block(text):
        return text[: span.start] + block.render() + text[span.stop :]
    gap = block.newline * (1 if text.endswith("\n") else 2) if text else ""
    return text + gap + block.render() + block.newline


def without_block(text: str) -> str:
    """Undo `with_block`."""
    if (span := find_block(text)) is None:
        return text
    before, after = text[: span.start], text[span.stop :]
    return re.sub(r"(?<=\n)\r?\n\Z", "", before) + re.sub(r"\A\r?\n", "", after)


def _read_item(raw: list[str], number: int, heading_day: date | None = None) -> Item:
    if _NO_ENTRY.match(raw[0]):
        return Item(raw, number=number)
    whole = " ".join(raw)
    start = _ENTRY.match(whole)
    assert start
    own_day = None if heading_day or not start[1] else day_in(start[1])
    text = whole[start.start(1) if start[1] and not own_day else start.end() :]
    return Item(raw, one_line(text), own_day or heading_day, number, own_day is not None)


def _english_title(title: str) -> str | None:
    chinese = translator("zh")
    return next((each for each in (TITLE, *TITLES.values()) if title in (each, chinese(each))), None)
