"""How memtray's lines stand in each kind of file: the block, a daily note, an archive, and a chat's file."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from datetime import date
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from core.chats.folders import locate
from core.language import Translate, later
from core.library import Library
from core.scopes import OWNER
from core.store.encodings import newline_of
from core.store.files import append_lines
from core.text.dates.stamps import day_in
from core.text.strings import line_key, markdown_line
from core.views import chat_lines
from core.views.block import TITLES, Block, parse_block, with_block, without_block
from core.views.ledger import Row
from core.views.lines import Line, one_line
from core.views.workspace import ARCHIVE_FOLDERS, MEMORY, MONTH, OLD_NOTES

SAVED_MARK, ARCHIVE_MARK = "<!-- memtray:saved -->", "<!-- memtray:archive -->"
_SAVED_TITLE = later("Saved by memtray")
_REVISION = re.compile(r" ?<!-- revision (\d{1,15}) -->")
_TIMED = re.compile(r"\s*+[-*+] ++\d\d:\d\d ")
_BULLET = re.compile(r"\s*+(?:[-*+] ++)?")
_DATED = re.compile(rf"- ({MONTH}-\d\d) ")


class Contents(NamedTuple):
    """What a file holds. `revision` is the one that it carries; -1 where memtray's part of it is gone."""

    lines: list[Line]
    revision: int | None


class Redrawing(NamedTuple):
    """The keys to take out, and the lines to put in. `in_place_of` names the key whose place a new key takes."""

    drop: Set[str]
    add: Sequence[Line]
    in_place_of: Mapping[str, str]
    revision: int


class Layout:
    """One file's layout. `rows` are the sheet's, by which a line with no date is known."""

    # Whether the file says which revision it is.
    carries_revision = True
    # Whether the file is written anew when it is missing, as opposed to having been deleted on purpose.
    comes_back = True

    def __init__(self, name: str, translate: Translate, today: date) -> None:
        self.name, self._translate, self._today = name, translate, today

    def read(self, text: str, rows: Sequence[Row] = ()) -> Contents:
        raise NotImplementedError

    def write(self, text: str, change: Redrawing, rows: Sequence[Row] = ()) -> str:
        raise NotImplementedError

    def append(self, path: Path, lines: Sequence[Line]) -> bool:
        """Add lines without rewriting the file, and say whether this layout can."""
        return False

    def without_marks(self, text: str) -> str:
        """The text less memtray's headings, once its lines are out."""
        return text

    def without(self, text: str, unwanted: Callable[[Line], bool]) -> str:
        gone = {number for line in self.read(text).lines if unwanted(line) for number in line.numbers}
        return "\n".join(raw for number, raw in enumerate(text.split("\n")) if number not in gone)

    def _reworded(self, text: str, change: Redrawing) -> tuple[str, list[Line]]:
        """Drop lines, and put new ones in the places of those that they reword. Return those still to be added."""
        found, raws = self.read(text).lines, list[str | None](text.split("\n"))
        present = {line.key for line in found}
        waiting = {line.key: line for line in change.add if line.key not in present}
        successors = {old: new for new, old in change.in_place_of.items()}
        for line in (line for line in found if line.key in change.drop):
            new, number = waiting.pop(successors.get(line.key, ""), None), line.numbers[0]
            raws[number] = new and new.written + "\r" * (raws[number] or "").endswith("\r")
        return "\n".join(raw for raw in raws if raw is not None), list(waiting.values())


class BlockLayout(Layout):
    def read(self, text: str, rows: Sequence[Row] = ()) -> Contents:
        if (block := self._parsed(text, rows)) is None:
            return Contents([], -1)
        lines = [
            Line(each.key, each.text, f"- {each.day} " * each.is_dated, each.day, section.kind, each.numbers, True)
            for section, each in block.entries()
        ]
        return Contents(lines, block.revision)

    def write(self, text: str, change: Redrawing, rows: Sequence[Row] = ()) -> str:
        block = self.redrawn(text, change, rows)
        return with_block(text, block) if any(block.entries()) or parse_block(text) else text

    def redrawn(self, text: str, change: Redrawing, rows: Sequence[Row]) -> Block:
        block = self._parsed(text, rows) or Block.empty(self._translate, newline_of(text))
        sections, present = {line.key: line.section for line in change.add}, set[str]()
        for section in block.sections:
            in_place = (each for each in section.lines if section.kind in (None, sections.get(each.key, section.kind)))
            section.lines = [each for each in in_place if each.key not in change.drop]
            present.update(each.key for each in section.lines)
        for line in sorted(change.add, key=lambda line: line.day or self._today):
            if line.key not in present:
                block.add(line.section or "major", line.day or self._today, line.text, self._translate)
                present.add(line.key)
        block.tidy(self._translate)
        block.revision = change.revision
        return block

    def without_marks(self, text: str) -> str:
        return without_block(text)

    def _parsed(self, text: str, rows: Sequence[Row]) -> Block | None:
        """The block, with a day for each line that a person left undated: the one that it was given, or today."""
        block = parse_block(text)
        for _, line in block.entries() if block else ():
            if line.day is None:
                known = sorted((row for row in rows if row.key.startswith(line.key)), key=lambda row: row.is_shown)
                line.day = day_in(known[-1].key[len(line.key) :]) if known else self._today
        return block


class NoteLayout(Layout):
    comes_back = False

    def read(self, text: str, rows: Sequence[Row] = ()) -> Contents:
        day, lines, revisions, under_mark = day_in(self.name), [], list[int | None](), False
        for number, raw in enumerate(text.split("\n")):
            if SAVED_MARK in raw or raw.startswith("#"):
                under_mark = SAVED_MARK in raw
                revisions += [_revision_in(raw)] * under_mark
            elif start := _TIMED.match(raw) or (under_mark and raw.strip() and _BULLET.match(raw)):
                said, prefix = markdown_line(raw[start.end() :]), start[0] * (start.re is _TIMED)
                lines.append(Line(line_key(said, day), said, prefix, day, None, range(number, number + 1), under_mark))
        return Contents(lines, max(filter(None, revisions), default=None) if revisions else -1)

    def write(self, text: str, change: Redrawing, rows: Sequence[Row] = ()) -> str:
        text, waiting = self._reworded(text, change)
        text = _followed_by(text, self._to_append(text, waiting))
        return re.sub(
            f"{SAVED_MARK}(?:{_REVISION.pattern})?", f"{SAVED_MARK} <!-- revision {change.revision} -->", text
        )

    def append(self, path: Path, lines: Sequence[Line]) -> bool:
        append_lines(path, lambda text: self._to_append(text, lines))
        return True

    def without_marks(self, text: str) -> str:
        text = re.sub(rf"(?m)(?:^\r?\n)?^.*{SAVED_MARK}.*\n?", "", text)
        return "" if text.strip() == f"# {day_in(self.name)}" else text

    def _to_append(self, text: str, lines: Sequence[Line]) -> list[str]:
        present = {raw.rstrip() for raw in text.split("\n")}
        new = [raw for raw in dict.fromkeys(line.written for line in lines) if raw not in present]
        if not new or SAVED_MARK in text.rpartition("\n#")[2].partition("\n")[0]:
            return new
        title = [] if text.strip() else [f"# {day_in(self.name)}"]
        return [*title, "", f"## {self._translate(_SAVED_TITLE)} {SAVED_MARK}", *new]


class ArchiveLayout(Layout):
    def read(self, text: str, rows: Sequence[Row] = ()) -> Contents:
        lines, section = [], ARCHIVE_FOLDERS.get(PurePosixPath(self.name).parent.name)
        for number, raw in enumerate(text.split("\n")):
            if (start := _DATED.match(raw)) and (day := day_in(start[1])) and (said := one_line(raw[start.end() :])):
                lines.append(Line(line_key(said, day), said, start[0], day, section, range(number, number + 1)))
        return Contents(lines, (_revision_in(text) or 0) if text.strip() else -1)

    def write(self, text: str, change: Redrawing, rows: Sequence[Row] = ()) -> str:
        text, waiting = self._reworded(text, change)
        if not text.strip():
            if not waiting:
                return text
            title = self._translate(TITLES[ARCHIVE_FOLDERS.get(PurePosixPath(self.name).parent.name, "daily")])
            text = _followed_by(text, [f"# {title} {PurePosixPath(self.name).stem} {ARCHIVE_MARK}", ""])
        revision = f"<!-- revision {change.revision} -->"
        if _REVISION.search(text):
            text = _REVISION.sub(lambda found: " " * found[0].startswith(" ") + revision, text)
        elif ARCHIVE_MARK in text:
            text = text.replace(ARCHIVE_MARK, f"{ARCHIVE_MARK} {revision}", 1)
        else:
            text = _followed_by(text, [revision])
        return _followed_by(text, [line.written for line in sorted(waiting, key=lambda line: line.prefix)])

    def without_marks(self, text: str) -> str:
        text = re.sub(rf"(?m)^{_REVISION.pattern}\r?\n?", "", text)
        return "" if ARCHIVE_MARK in text and "\n" not in text.strip() else text


class ChatLayout(Layout):
    carries_revision = comes_back = False

    def read(self, text: str, rows: Sequence[Row] = ()) -> Contents:
        lines = []
        for number, raw in enumerate(text.split("\n")):
            if said := markdown_line(chat_lines.text_of(raw)):
                prefix = f"{stamp} " if (stamp := chat_lines.stamp_of(raw)) else ""
                lines.append(
                    Line(line_key(said, None), said, prefix, numbers=range(number, number + 1), under_mark=True)
                )
        return Contents(lines, None)

    def write(self, text: str, change: Redrawing, rows: Sequence[Row] = ()) -> str:
        text, waiting = self._reworded(text, change)
        return chat_lines.merged(text, sorted(line.written for line in waiting)) if waiting else text

    def append(self, path: Path, lines: Sequence[Line]) -> bool:
        chat_lines.add_lines(path, [line.written for line in lines])
        return True


def layout_of(library: Library, scope: str, name: str) -> Layout:
    """The layout of a sheet, or of any other file of the workspace or a chat, by its path there."""
    kind: type[Layout] = NoteLayout
    if scope != OWNER:
        kind = ChatLayout
    elif name == MEMORY:
        kind = BlockLayout
    elif PurePosixPath(name).parent.name in ARCHIVE_FOLDERS:
        kind = ArchiveLayout
    return kind(name, library.translate, library.clock.today())


def path_of(library: Library, workspace: Path, scope: str, name: str) -> Path:
    """Where a sheet is. A daily note may have been moved among the old ones."""
    if scope != OWNER:
        return locate(library, scope).folder / name
    path = _joined(workspace, name)
    if name.count("/") == 1:
        with suppress(OSError):
            if not path.exists() and (moved := workspace / OLD_NOTES / path.name).exists():
                return moved
    return path


@lru_cache(maxsize=256)
def _joined(workspace: Path, name: str) -> Path:
    """Every search looks at each sheet, and making a path takes longer than that look."""
    return workspace / name


def _revision_in(text: str) -> int | None:
    return min(map(int, _REVISION.findall(text)), default=None)


def _followed_by(text: str, lines: Iterable[str]) -> str:
    newline = newline_of(text)
    added = "".join(line + newline for line in lines)
    return text + newline * bool(added and text and not text.endswith("\n")) + added
