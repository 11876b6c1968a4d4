"""What the user pointed at: a file, a folder or a zip, seen as a list of files."""

import os
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import IO, NamedTuple

from core import limits
from core.errors import UserError

_HEAD_BYTES = 2**16
# Pictures and other media are never read, so they count toward no limit.
_READ = (".json", ".jsonl", ".md", ".toml", ".txt")
_ENCRYPTED = 0x1


class File(NamedTuple):
    """`path` is the name within the zip or the folder."""

    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]
    modified: float
    is_packed: bool = False

    def head(self) -> bytes:
        """The first 64 KB, which is all that recognising a format should read."""
        with self.open() as stream:
            return stream.read(_HEAD_BYTES)


class Source(NamedTuple):
    """`files` are the one file, the files directly in the folder, or all in the zip, shallowest first."""

    path: Path
    files: list[File]

    @property
    def is_zip(self) -> bool:
        return any(file.is_packed for file in self.files[:1])

    @property
    def is_folder(self) -> bool:
        """Whether there may be more below it than `files`."""
        return self.path.is_dir() and not self.is_zip

    def find(self, name: str) -> File | None:
        return next((file for file in self.files if file.path.name == name), None)

    def with_suffix(self, suffix: str) -> list[File]:
        return [file for file in self.files if file.path.suffix.lower() == suffix]


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    """Nothing is unpacked to disk, so a name in a zip leads nowhere."""
    if path.is_dir():
        yield Source(path, [on_disk(each) for each in sorted(path.iterdir()) if each.is_file()])
        return
    if not path.is_file():
        raise UserError("There is no file or folder at {path}.", "Check the path.", path=path)
    file = on_disk(path)
    if not file.size:
        raise UserError("{path} is empty.", "Download or export it again.", path=path)
    if not file.head().startswith((b"PK\3\4", b"PK\5\6")):
        check_size(path, file.size)
        yield Source(path, [file])
        return
    with file.open() as stream, files_in_zip(path, stream) as files:
        yield Source(path, files)


@contextmanager
def files_in_zip(path: PurePath, stream: IO[bytes]) -> Iterator[list[File]]:
    try:
        with zipfile.ZipFile(stream) as archive:
            yield _members(path, archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise UserError(
            "The zip {path} is damaged: {reason}.", "Download or export it again.", path=path, reason=error
        ) from error


def workspace_in(source: Source) -> PurePosixPath:
    """Where `memory/` is. A zip usually holds the workspace's own folder, and may hold the folders above it."""
    paths = [file.path for file in source.files]
    shared = len(
        list(takewhile(lambda names: len(set(names)) == 1, zip(*(path.parts for path in paths), strict=False)))
    )
    notes = (path for path in paths if "memory" in path.parts[:-1] and path.suffix.lower() == ".md")
    roots = dict.fromkeys(PurePosixPath(*path.parts[: path.parts.index("memory")]) for path in notes)
    with_memory = {path.parent for path in paths if path.name.lower() == "memory.md"}
    return next((root for root in roots if len(root.parts) <= max(shared, 1) or root in with_memory), PurePosixPath())


def files_under(source: Source, folder: PurePosixPath) -> Iterator[File]:
    """Every file below `folder`, named relative to it. Links, hidden names and names that could lead out are left."""
    found = _walk(source.path, folder) if source.is_folder else source.files
    for file in found:
        if file.path.is_relative_to(folder):
            name = file.path.relative_to(folder)
            if name.parts and all(map(is_plain, name.parts)):
                yield file._replace(path=name)


def is_plain(part: str) -> bool:
    return not part.startswith((".", "/")) and "\\" not in part and not PureWindowsPath(part).drive


def _walk(root: Path, folder: PurePosixPath) -> Iterator[File]:
    for parent, folders, names in os.walk(root / folder):
        folders[:] = sorted(filter(is_plain, folders))
        for path in sorted(Path(parent, name) for name in names):
            if path.is_file() and not path.is_symlink():
                name = PurePosixPath(path.relative_to(root).as_posix())
                yield on_disk(path)._replace(path=name)


def check_size(path: object, size: int) -> None:
    if size > limits.IMPORT_BYTES:
        raise UserError(
            "{path} holds {size} MB of text, which is past the size limit of {limit} MB for one import.",
            "Unpack it, and import its files one at a time.",
            path=path,
            size=size // 2**20,
            limit=limits.IMPORT_BYTES // 2**20,
        )


def on_disk(path: Path) -> File:
    found = path.stat()
    return File(PurePosixPath(path.name), found.st_size, lambda: path.open("rb"), found.st_mtime)


def _members(path: PurePath, archive: zipfile.ZipFile) -> list[File]:
    members = [
        each
        for each in archive.infolist()
        if not each.filename.endswith(("/", "\\")) and "__MACOSX/" not in each.filename
    ]
    # `zipfile` never gives more than the size that a member declares.
    check_size(path, sum(each.file_size for each in members if each.filename.lower().endswith(_READ)))
    if any(each.flag_bits & _ENCRYPTED for each in members):
        raise UserError("The zip {path} has a password.", "Unpack it, then import the folder.", path=path)
    files = [
        File(
            # Windows PowerShell writes its own separator.
            PurePosixPath(each.filename.replace("\\", "/")),
            each.file_size,
            partial(archive.open, each),
            _modified(each),
            is_packed=True,
        )
        for each in members
    ]
    return sorted(files, key=lambda file: len(file.path.parts))


def _modified(member: zipfile.ZipInfo) -> float:
    return time.mktime((*member.date_time, 0, 0, -1))
