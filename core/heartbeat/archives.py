"""The three archives: a file for each kind and month, with a line for each entry."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from core.documents.listing import ARCHIVE_FOLDERS
from core.heartbeat.block import TITLES, Line, dated_line, read_line
from core.heartbeat.changes import edit_own_file, note_change
from core.heartbeat.entries import KINDS, Entry, Kind, get_entry
from core.library import Library
from core.store.files import append_lines, read_text

MARK = "<!-- memtray:archive -->"
MONTH = r"\d{4}-\d\d"
_DATED = re.compile(rf"- {MONTH}-\d\d ")


def archive_path(workspace: Path, kind: Kind, month: str) -> Path:
    return workspace / "memory" / ARCHIVE_FOLDERS[kind] / f"{month}.md"


def archive_files(workspace: Path) -> list[tuple[Kind, Path]]:
    """Newest month first."""
    found = [(kind, path) for kind in KINDS for path in archive_path(workspace, kind, "").parent.glob("*.md")]
    monthly = [(kind, path) for kind, path in found if re.fullmatch(MONTH, path.stem) and path.is_file()]
    return sorted(monthly, key=lambda each: each[1].stem, reverse=True)


def archive_lines(text: str) -> Iterator[Line]:
    lines = (read_line([raw], number) for number, raw in enumerate(text.split("\n")) if _DATED.match(raw))
    return (line for line in lines if line.day and line.text)


def describe_archives(workspace: Path) -> list[dict[str, Any]]:
    return [
        {"kind": kind, "month": path.stem, "file": path.relative_to(workspace).as_posix(), "bytes": path.stat().st_size}
        | {"entries": sum(1 for raw in read_text(path).split("\n") if _DATED.match(raw))}
        for kind, path in archive_files(workspace)
    ]


def read_archive(library: Library, kind: Kind, path: Path) -> list[Entry]:
    """The entries that the file holds now, whoever wrote them."""
    return [
        get_entry(library, line.id) or Entry(line.id, kind, line.day, line.text, place="archive", filed=True)
        for line in archive_lines(read_text(path))
        if line.day
    ]


def file_entries(library: Library, entries: Iterable[Entry]) -> None:
    """Append each entry to the archive of its month, unless it is there."""
    for path, group in _by_file(library, entries).items():
        _file(library, path, group)


def unfile_entries(library: Library, entries: list[Entry]) -> None:
    ids = {entry.id for entry in entries}
    # The entry may have been given another kind on its way out.
    for month in {f"{entry.day:%Y-%m}" for entry in entries}:
        for kind in KINDS:
            remove_lines(library, archive_path(library.workspace, kind, month), lambda line: line.id in ids)


def remove_lines(library: Library, path: Path, unwanted: Callable[[Line], bool]) -> None:
    def change(text: str) -> str:
        numbers = {line.number for line in archive_lines(text) if unwanted(line)}
        return "\n".join(raw for number, raw in enumerate(text.split("\n")) if number not in numbers)

    edit_own_file(library, path, change)


def _by_file(library: Library, entries: Iterable[Entry]) -> dict[Path, list[Entry]]:
    groups, workspace = defaultdict[Path, list[Entry]](list), library.workspace
    for entry in sorted(entries, key=lambda entry: entry.day):
        groups[archive_path(workspace, entry.kind, f"{entry.day:%Y-%m}")].append(entry)
    return groups


def _file(library: Library, path: Path, entries: list[Entry]) -> None:
    def compose(text: str) -> list[str]:
        present = set(text.split("\n"))
        title = [] if text.strip() else [f"# {library.translate(TITLES[entries[0].kind])} {path.stem} {MARK}", ""]
        return title + [line for line in dict.fromkeys(map(dated_line, entries)) if line not in present]

    note_change(library, path)
    append_lines(path, compose)
