"""Read and write files that people and other programs also write."""

import errno
import os
import stat
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from core.errors import UserError
from core.store.encodings import decode, newline_of

_EDIT_ATTEMPTS = 20
_DRAFT_SUFFIX = ".memtray-draft"
_WRITER_SECONDS = 2.0
_PAUSE_SECONDS = 0.002
_GRACE_SECONDS = 0.02
_BUSY_WRITER_SECONDS = 0.2


def named_path(text: str) -> Path:
    """Return the absolute path that a user wrote, which may begin with `~`."""
    with suppress(RuntimeError):
        if "\0" not in text:
            return Path(text).expanduser().absolute()
    raise UserError("`{path}` is not a path.", "Check the path.", path=text[:80].replace("\0", "\\0"))


def read_bytes(path: Path) -> bytes:
    """Return the file's bytes; a missing file is empty."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def read_text(path: Path) -> str:
    """Return the file's text, in whatever encoding it was saved, with `\\n` line ends; a missing file is empty."""
    return decode(read_bytes(path), path).text.replace("\r\n", "\n").replace("\r", "\n")


def make_private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def write_bytes(path: Path, data: bytes) -> None:
    """Replace a file atomically, through a symlink and keeping its mode. A new file is private."""
    target = path.resolve()
    with _draft(target, data) as draft:
        draft.replace(target)
    _sync_folder(target.parent)


def edit_text(path: Path, change: Callable[[str], str]) -> bool:
    """Rewrite a file in its own encoding, and say whether it changed. Hold `Library.lock("files")` around this.

    `change` gets the text with its own line ends, and runs again if another program rewrites the file meanwhile.
    What another program appends meanwhile is kept.
    """
    target = path.resolve()
    for _ in range(_EDIT_ATTEMPTS):
        before = read_bytes(target)
        file = decode(before, path)
        if (after := change(file.text)) == file.text:
            return False
        with _draft(target, file.bom + file.encode(after)) as draft:
            if _swap(draft, target, before):
                _sync_folder(target.parent)
                return True
    raise _busy(path)


def append_lines(path: Path, compose: Callable[[str], list[str]]) -> None:
    """Add the lines that `compose` makes, given the present text, in the file's own encoding and line ends.

    A true append, so that another program's append is never lost. Hold `Library.lock("files")` around this.
    """
    file = decode(read_bytes(path), path)
    if not (lines := compose(file.text.replace("\r\n", "\n"))):
        return
    newline = newline_of(file.text)
    start = newline if file.text and not file.text.endswith("\n") else ""
    make_private_folder(path.parent)
    _refuse_read_only(path)
    _append(path, file.encode(start + "".join(line + newline for line in lines)))


def remove_drafts(folder: Path) -> None:
    """Clear away what a writer that was killed left behind. Hold `Library.lock("files")` around this."""
    for draft in folder.glob(f".*{_DRAFT_SUFFIX}"):
        draft.unlink(missing_ok=True)


def _append(path: Path, data: bytes) -> None:
    with FileIO(path, "a", opener=_private) as out:
        written = out.write(data)
        if written < len(data):
            out.truncate(out.tell() - written)
            raise UserError("The disk that holds {path} is full.", "Free some space, then try again.", path=path)
        os.fsync(out.fileno())


def _private(name: str, flags: int) -> int:
    return os.open(name, flags | os.O_CREAT, 0o600)


@contextmanager
def _draft(target: Path, data: bytes) -> Iterator[Path]:
    _refuse_read_only(target)
    handle, name = tempfile.mkstemp(_DRAFT_SUFFIX, f".{target.name}.", make_private_folder(target.parent))
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            Path(name).chmod(stat.S_IMODE(target.stat().st_mode))
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


def _refuse_read_only(path: Path) -> None:
    """A rename needs no leave from the file itself, and so would undo the user's choice."""
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))


def _swap(draft: Path, target: Path, before: bytes) -> bool:
    """Put the draft in the target's place, unless the target was rewritten since it held `before`.

    Other writers take no lock, and one that opened the file just before the rename writes to the old file after it.
    So the old file stays open here, and whatever still reaches it is carried over.
    """
    with FileIO(target, "r", opener=_private) as old:
        if not _wait_for_writers(old):
            raise _busy(target)
        seen = old.readall()
        # An empty file may have been halfway through a rewrite, so what came after is no append.
        if not seen.startswith(before) or (seen and not before):
            return False
        with draft.open("ab") as file:
            file.write(seen[len(before) :])
        if not os.path.samestat(os.fstat(old.fileno()), target.stat()):
            return False
        if sys.platform == "win32":
            old.close()
            return _replace_unless_open(draft, target, len(seen))
        draft.replace(target)
        if seen != before:
            # A busy writer may be inside `open`, having found the old file, where no lease can see it yet.
            time.sleep(_BUSY_WRITER_SECONDS)
        _wait_for_writers(old)
        old.seek(0)
        last = old.readall()
    if not last.startswith(seen):
        write_bytes(target, last)
        return False
    if late := last[len(seen) :]:
        _append(target, late)
    return True


def _replace_unless_open(draft: Path, target: Path, size: int) -> bool:
    """Windows itself refuses to replace a file that any program has open."""
    with suppress(PermissionError):
        if target.stat().st_size == size:
            draft.replace(target)
            return True
    time.sleep(_GRACE_SECONDS)
    return False


def _wait_for_writers(file: FileIO) -> bool:
    """Wait until no program has the file open for writing. Where the system cannot tell, give one a moment."""
    deadline = time.monotonic() + _WRITER_SECONDS
    while writing := _has_writer(file):
        if time.monotonic() > deadline:
            return False
        time.sleep(_PAUSE_SECONDS)
    if writing is None:
        time.sleep(_GRACE_SECONDS)
    return True


def _has_writer(file: FileIO) -> bool | None:
    """Linux grants a read lease only on a file that nobody is writing."""
    if sys.platform != "linux":
        return None
    import fcntl
    import signal

    try:
        # A writer's arrival is signalled, by default with a signal that would end this process.
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError) or None
    return False


def _sync_folder(folder: Path) -> None:
    """Make a rename outlast a power cut. Windows and some network drives cannot."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _busy(path: Path) -> UserError:
    return UserError("Another program keeps writing {path}.", "Try again in a moment.", path=path)
