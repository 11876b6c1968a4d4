"""The `[YYYY-MM-DD HH:MM] text` lines of a chat's files. Times are UTC, and a file is kept in time order."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path

from core.store.encodings import newline_of
from core.store.files import append_lines, edit_text, read_text
from core.text.secrets import mask_secrets
from core.text.strings import markdown_line, well_formed

_STAMP = re.compile(r"\[(?:19[7-9]|2\d\d)\d-\d\d-\d\d\s\d\d:\d\d\]")
_STAMP_LENGTH = len("[2026-03-10 08:30]")


def stamp(time: float) -> str:
    return f"[{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M}]"


def stamped(time: float, text: str) -> str:
    return f"{stamp(time)} {markdown_line(mask_secrets(well_formed(text)))}"


def text_of(line: str) -> str:
    return (line[_STAMP_LENGTH:] if _STAMP.match(line) else line).strip()


def time_of(line: str) -> float | None:
    try:
        return datetime.fromisoformat(f"{line[1:17]}Z").timestamp() if _STAMP.match(line) else None
    except ValueError:
        return None


def add_lines(path: Path, lines: Sequence[str]) -> None:
    """Add those that the file lacks, each at its place in time. Hold `Library.lock("files")` around this."""
    wanted, earlier = sorted(dict.fromkeys(lines), key=stamp_of), list[str]()

    def to_append(text: str) -> list[str]:
        # Only the end is looked at, or a long history would be reread for each of its batches.
        tail = set(takewhile(lambda line: not "" < stamp_of(line) < stamp_of(wanted[0]), _backwards(text)))
        new = [line for line in wanted if line not in tail]
        if new and max(map(stamp_of, tail), default="") > stamp_of(new[0]):
            earlier.extend(new)
            return []
        return new

    if wanted:
        append_lines(path, to_append)
    if earlier:
        edit_text(path, lambda text: merged(text, earlier))


def append_line(path: Path, line: str, replacing: Callable[[str], bool]) -> None:
    """Put a line at the end, in place of any that it repeats. Hold `Library.lock("files")` around this."""
    if not any(replacing(other.rstrip()) for other in read_text(path).split("\n")):
        append_lines(path, lambda _: [line])
        return

    def move(text: str) -> str:
        rest = _without(text, replacing)
        return rest + _ending(rest) + line + newline_of(text)

    edit_text(path, move)


def remove_lines(path: Path, unwanted: Callable[[str], bool]) -> bool:
    """Say whether any went. Hold `Library.lock("files")` around this."""
    return edit_text(path, lambda text: _without(text, unwanted))


def stamp_of(line: str) -> str:
    return line[:_STAMP_LENGTH] if _STAMP.match(line) else ""


def _backwards(text: str) -> Iterator[str]:
    end = len(text)
    while end >= 0:
        start = text.rfind("\n", 0, end)
        yield text[start + 1 : end].rstrip()
        end = start


def _with_ends(text: str) -> list[str]:
    return re.findall(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++", text)


def _without(text: str, unwanted: Callable[[str], bool]) -> str:
    return "".join(line for line in _with_ends(text) if not unwanted(line.rstrip()))


def _ending(text: str) -> str:
    return newline_of(text) if text and not text.endswith("\n") else ""


def merged(text: str, new: Sequence[str]) -> str:
    """The text with the new lines, which are in order, each at its place in time."""
    newline = newline_of(text)
    waiting, lines = [line + newline for line in reversed(new)], []
    for line in _with_ends(text + _ending(text)):
        while waiting and waiting[-1][:_STAMP_LENGTH] < stamp_of(line):
            lines.append(waiting.pop())
        lines.append(line)
    return "".join(lines + waiting[::-1])
