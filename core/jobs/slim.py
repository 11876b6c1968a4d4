"""Shorten MEMORY.md on request: move whole sections to topic files, and leave a linked heading in the place of each.

The headings are the index, and all that `undo` needs. No copy of the text is kept, so what is forgotten stays so.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from core.documents.owners import note_scope
from core.errors import UserError
from core.library import Library
from core.problems import watched
from core.scopes import OWNER
from core.store.encodings import decode, newline_of
from core.store.files import edit_text, read_bytes, write_bytes
from core.text.dates.stamps import day_in
from core.text.markdown import fenced_lines
from core.text.secrets import mask_secrets
from core.views import overflow
from core.views.block import find_block, with_block, without_block
from core.views.committing import commit_changes, note_change
from core.views.sync import sync, updating
from core.views.workspace import is_skipped, memory_file

TOPICS = "memory/topics"
_MARK = "<!-- memtray:moved -->"
_POINTER = re.compile(rf"(?m)^#+ \[(.*)\]\(({TOPICS}/[\w-]+\.md)\) {_MARK}[ \t]*(?:\r?\n|\Z)")
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*?)[ \t#]*\r?\n?\Z")
# The share of the host's limit that the user's own text is brought under, which leaves it room to grow.
_TARGET_SHARE = 0.4
_MOST_FILES, _LONGEST_TITLE, _LONGEST_NAME, _SHORTEST_MOVED = 40, 60, 40, 200


class Section(NamedTuple):
    """A stretch of whole lines of MEMORY.md, under a heading of this `level`."""

    start: int
    stop: int
    level: int
    title: str


class Move(NamedTuple):
    """`file` is a path in the workspace, and `text` the section as it stands."""

    file: str
    title: str
    text: str


def slim(library: Library, keep: Collection[str], *, dry_run: bool) -> dict[str, Any]:
    """Move the longest sections, but for those whose titles are in `keep`, until the file is well within the limit."""
    with updating(library, strict=True):
        before = overflow.memory_text(library)
        after, moves = _slimmed(library, before, keep)
        report = _report(library, before, after, moves, dry_run)
        if dry_run or not moves:
            return report
        # The topic files come first, so that a kill leaves a section in two places and never in none.
        for move in moves:
            note_change(library, library.workspace / move.file)
            write_bytes(library.workspace / move.file, move.text.encode())
        try:
            _replace(library, before, after)
        except (OSError, UserError):
            if overflow.memory_text(library).count(_MARK) == before.count(_MARK):
                _delete(library, moves)
            raise
    return _finish(library, report, library.translate("Move sections of MEMORY.md to topic files"))


def undo(library: Library, files: Collection[str], *, dry_run: bool) -> dict[str, Any]:
    """Put the text that these topic files, or all of them, hold now back in the place of their headings."""
    with updating(library, strict=True):
        before, moves = overflow.memory_text(library), list[Move]()

        def restored(pointer: re.Match[str]) -> str:
            path = library.workspace / pointer[2]
            if (files and pointer[2] not in files) or not path.is_file() or any(x.file == pointer[2] for x in moves):
                return pointer[0]
            moves.append(Move(pointer[2], pointer[1], text := decode(read_bytes(path), path).text))
            return text if text.endswith("\n") or pointer.end() == len(before) else text + newline_of(before)

        after = _POINTER.sub(restored, before)
        report = _report(library, before, after, moves, dry_run)
        if dry_run or not moves:
            return report
        _replace(library, before, after)
        _delete(library, moves)
    return _finish(library, report, library.translate("Move sections back into MEMORY.md"))


def moved_files(text: str) -> list[str]:
    return [pointer[2] for pointer in _POINTER.finditer(text)]


def _slimmed(library: Library, text: str, keep: Collection[str]) -> tuple[str, list[Move]]:
    kept = {title.strip().casefold() for title in keep}
    movable = [x for x in _sections(text) if x.title.casefold() not in kept and _can_move(library, text[x[0] : x[1]])]
    excess = overflow.host_length(without_block(text)) - overflow.host_limit(library) * _TARGET_SHARE
    chosen = []
    for section in sorted(_bundled(movable), key=lambda each: (each.start - each.stop, -each.start)):
        if excess > 0 and section.stop - section.start >= _SHORTEST_MOVED:
            chosen.append(section)
            excess -= section.stop - section.start - len(_pointer(section, f"{TOPICS}/{_slug(section.title)}.md"))
    parts, moves, place = list[str](), list[Move](), 0
    for section in sorted(chosen):
        said = text[section.start : section.stop]
        file = _free_name(library.workspace, section.title, {move.file for move in moves})
        moves.append(Move(file, section.title, said))
        parts += [text[place : section.start], _pointer(section, file) + newline_of(text) * said.endswith("\n")]
        place = section.stop
    return "".join([*parts, text[place:]]), moves


def _sections(text: str) -> Iterator[Section]:
    """Divide the text at the highest level that has several headings. memtray's block ends a section."""
    lines = re.findall(r".*\n|.+", text)
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line))
    block = find_block(text) or slice(len(text), len(text))
    fenced = {number for inside in fenced_lines([line.rstrip("\r\n") for line in lines]) for number in inside}
    headings = {
        starts[number]: (len(found[1]), found[2])
        for number, line in enumerate(lines)
        if number not in fenced and not block.start <= starts[number] < block.stop and (found := _HEADING.match(line))
    }
    levels = sorted(level for level, _ in headings.values())
    level = next((first for first, second in pairwise(levels) if first == second), max(levels, default=2))
    after_block = next((start for start in starts if start >= block.stop), len(text))
    cuts = {0, len(text), text.rfind("\n", 0, block.start) + 1 if block.start < len(text) else 0, after_block}
    cuts |= {start for start, (own, title) in headings.items() if own <= level or _MARK in title}
    cuts |= {pointer.end() for pointer in _POINTER.finditer(text)}
    for start, stop in pairwise(sorted(cuts)):
        if not start <= block.start < stop:
            yield Section(start, stop, *headings.get(start, (level, text[start:stop].strip().partition("\n")[0])))


def _can_move(library: Library, text: str) -> bool:
    """A comment, another program's marked region and front matter must stay whole.

    As a note, a section that quotes a chat would no longer be recalled for the owner.
    """
    is_whole = text.rfind("<!--") <= text.rfind("-->") and text.count(":start -->") == text.count(":end -->")
    return is_whole and _MARK not in text and not text.startswith("---") and note_scope(library, text) == OWNER


def _bundled(sections: Sequence[Section]) -> list[Section]:
    """Join short neighbours, where there are so many that their headings alone would be too long."""
    if len(sections) <= _MOST_FILES:
        return list(sections)
    least, runs = sum(each.stop - each.start for each in sections) / _MOST_FILES, list[list[Section]]()
    for section in sections:
        if runs and runs[-1][-1].stop == section.start and section.start - runs[-1][0].start < least:
            runs[-1].append(section)
        else:
            runs.append([section])
    half = _LONGEST_TITLE // 2 - 2
    return [
        run[0]._replace(stop=run[-1].stop, title=f"{run[0].title[:half]} … {run[-1].title[:half]}")
        if run[1:]
        else run[0]
        for run in runs
    ]


def _pointer(section: Section, file: str) -> str:
    title = " ".join(re.sub(r"[\[\]<>]", " ", mask_secrets(section.title)).split())[:_LONGEST_TITLE]
    return f"{'#' * section.level} [{title}]({file}) {_MARK}"


def _slug(title: str) -> str:
    slug = "-".join(re.findall(r"[^\W_]+", mask_secrets(title).casefold()))[:_LONGEST_NAME].strip("-")
    # With a day in its name, the file would be taken for that day's note.
    slug = re.sub(r"\d+-?", "", slug).strip("-") if day_in(slug) else slug
    return slug if slug and not is_skipped(f"{slug}.md") else "notes"


def _free_name(workspace: Path, title: str, taken: Collection[str]) -> str:
    names = (f"{TOPICS}/{_slug(title)}{f'-{number}' * (number > 1)}.md" for number in count(1))
    return next(name for name in names if name not in taken and not (workspace / name).exists())


def _replace(library: Library, before: str, after: str) -> None:
    def change(text: str) -> str:
        if not text.startswith(before):
            raise UserError("Another program changed MEMORY.md meanwhile, so nothing was moved.", "Try again.")
        return after + text[len(before) :]

    note_change(library, path := memory_file(library.workspace))
    edit_text(path, change)


def _delete(library: Library, moves: Sequence[Move]) -> None:
    for move in moves:
        note_change(library, path := library.workspace / move.file)
        path.unlink(missing_ok=True)


def _report(library: Library, before: str, after: str, moves: Sequence[Move], dry_run: bool) -> dict[str, Any]:
    path, block = memory_file(library.workspace), overflow.planned_block(library, before)
    size, file = overflow.size_of(library, after, block), decode(raw := read_bytes(path), path)
    if moves and any(block.entries()):
        after = without_block(after) if size.too_long and not block.has_own_text() else with_block(after, block)
    sections = [{"title": mask_secrets(x.title), "file": x.file, "bytes": len(x.text.encode())} for x in moves]
    sizes = {"before": len(raw), "after": len(file.bom + file.encode(after)), "too_long": size.too_long}
    return sizes | {"sections": sections, "dry_run": dry_run, "commit": None}


def _finish(library: Library, report: dict[str, Any], subject: str) -> dict[str, Any]:
    """A commit that fails is shown in `status`, and made at night."""
    sync(library)
    report["after"] = len(read_bytes(memory_file(library.workspace)))
    with library.lock("heartbeat"), watched(library, "history"):
        report["commit"] = commit_changes(library, library.clock.today(), subject)
    return report
