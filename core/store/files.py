"""Read and write files that people and other programs also write."""

import codecs
import os
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from core.errors import UserError

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_EDIT_ATTEMPTS = 20


class Decoded(NamedTuple):
    """A file's text, with its line ends as they are, and what turns text back into the file's own form."""

    text: str
    encoding: str
    bom: bytes

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding, "xmlcharrefreplace")


def decode(data: bytes, name: object = "") -> Decoded:
    import charset_normalizer

    guess = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    if (best := guess.best()) is None:
        raise UserError("{path} is not a text file.", "Save it as UTF-8.", path=name)
    if best.encoding == "utf_16":
        return Decoded(str(best), "utf_16_le" if data.startswith(codecs.BOM_LE) else "utf_16_be", data[:2])
    return Decoded(str(best), best.encoding, "\ufeff".encode(best.encoding) if best.bom else b"")


def read_bytes(path: Path) -> bytes:
    """Return the file's bytes; a missing file is empty."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def read_text(path: Path) -> str:
    """Return the file's text, in whatever encoding it was saved, with `\\n` line ends; a missing file is empty."""
    data = read_bytes(path)
    return decode(data, path).text.replace("\r\n", "\n") if data else ""


def make_private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def write_bytes(path: Path, data: bytes, *, only_if: Callable[[], bool] = lambda: True) -> bool:
    """Replace a file atomically, through a symlink and keeping its mode. A new file is private."""
    target = path.resolve()
    handle, draft = tempfile.mkstemp(dir=make_private_folder(target.parent), prefix=f".{target.name}.", suffix=".tmp")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            Path(draft).chmod(stat.S_IMODE(target.stat().st_mode))
        if not only_if():
            return False
        Path(draft).replace(target)
        return True
    finally:
        Path(draft).unlink(missing_ok=True)


def edit_text(path: Path, change: Callable[[str], str]) -> bool:
    """Rewrite a file in its own encoding, and say whether it changed. Hold `Library.lock("files")` around this.

    `change` gets the text with its own line ends, and runs again if another program writes meanwhile.
    """
    for _ in range(_EDIT_ATTEMPTS):
        before = read_bytes(path)
        file = decode(before, path)
        after = change(file.text)
        if after == file.text:
            return False
        if write_bytes(path, file.bom + file.encode(after), only_if=lambda seen=before: read_bytes(path) == seen):  # type: ignore[misc]
            return True
    raise UserError("Another program keeps writing {path}.", "Try again in a moment.", path=path)


def append_lines(path: Path, compose: Callable[[str], list[str]]) -> None:
    """Add the lines that `compose` makes, given the present text, in the file's own encoding and line ends.

    A true append, so that another program's append is never lost. Hold `Library.lock("files")` around this.
    """
    file = decode(read_bytes(path), path)
    if not (lines := compose(file.text.replace("\r\n", "\n"))):
        return
    start = file.newline if file.text and not file.text.endswith("\n") else ""
    data = file.encode(start + "".join(line + file.newline for line in lines))
    make_private_folder(path.parent)
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as out:
        written = out.write(data)
        if written < len(data):
            out.truncate(out.tell() - written)
            raise UserError("The disk that holds {path} is full.", "Free some space, then try again.", path=path)
        os.fsync(out.fileno())
