"""Follow a file of JSON lines that a host is still writing."""

import hashlib
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from core import limits
from core.hosts.intake import Intake
from core.hosts.transcripts import Cursor, Parser, Row
from core.store.stamps import file_stamp
from core.text.strings import json_object

Waits = Callable[[Row], bool]
_CHECKED_BYTES = 256
# The start of an object, with no line end yet. A last line that is whole is read without waiting for one.
_HALF_WRITTEN = re.compile(rb"(?:\xef\xbb\xbf)? *+\{[^\r\n]*+")


def follow_lines(intake: Intake, path: Path, parse: Parser, waits: Waits | None = None) -> Cursor:
    """Take in the rows added since last time. A file that was cut or rewritten is read again; `.zst` is unpacked.

    A row that `waits` is not parsed by itself: the next other row gets it in a list, under `before`.
    """
    stamp = file_stamp(path)
    cursor = intake.cursor(path)
    if stamp and cursor and cursor.stamp == stamp:
        return cursor
    cursor = cursor or intake.cursor_before_rename(path)
    with path.open("rb") as file:
        if path.suffix == ".zst":
            cursor = Cursor()
            rows = _unpacked_rows(file, cursor, stamp)
        else:
            if cursor is None or cursor.check != _check(file, cursor.position):
                cursor = Cursor()
            rows = _new_rows(file, cursor, stamp, waits)
        intake.take(rows, parse, cursor, path)
    return cursor


def _new_rows(file: IO[bytes], cursor: Cursor, stamp: str, waits: Waits | None) -> Iterator[Row | None]:
    file.seek(cursor.position)
    waiting = []
    for row in _rows(file):
        if row and waits and waits(row):
            waiting.append(row)
            continue
        if row and waiting:
            row["before"], waiting = waiting, []
        cursor.position = file.tell()
        cursor.check = _check(file, cursor.position)
        yield row
    cursor.stamp = stamp


def _unpacked_rows(file: IO[bytes], cursor: Cursor, stamp: str) -> Iterator[Row | None]:
    import zstandard

    try:
        yield from _rows(io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)))
    except zstandard.ZstdError:
        yield None
    cursor.stamp = stamp


def _rows(file: IO[bytes]) -> Iterator[Row | None]:
    while line := file.readline(limits.REQUEST_BYTES):
        row = json_object(line)
        while len(line) == limits.REQUEST_BYTES and not line.endswith(b"\n"):
            line, row = file.readline(limits.REQUEST_BYTES), None
        if row is None and _HALF_WRITTEN.fullmatch(line):
            return
        if row is not None or line.strip():
            yield row


def _check(file: IO[bytes], position: int) -> str:
    """Digest the bytes just before `position`, and leave the file there."""
    start = file.seek(max(0, position - _CHECKED_BYTES))
    return hashlib.blake2b(file.read(position - start), digest_size=8).hexdigest()
