"""Write an export, as a folder or a zip. It appears under its name only once it is whole."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

import msgspec

from core.chats.folders import chats_on_disk
from core.chats.owners import owner_scopes
from core.documents.listing import workspace_documents
from core.errors import UserError
from core.events import add_event
from core.exporting import layout, readable
from core.fragments.records import select_fragments
from core.heartbeat.entries import select_entries
from core.journal.messages import COLUMNS, Message
from core.library import Library
from core.store.files import make_private_folder, read_text, write_bytes
from core.text.secrets import holds_secret, mask_secrets


def export(library: Library, target: Path) -> dict[str, Any]:
    _check_target(library, target)
    with tempfile.TemporaryDirectory(dir=make_private_folder(target.parent), prefix=".memtray-") as scratch:
        draft = make_private_folder(Path(scratch) / "export")
        counts = _write(library, draft)
        for path in draft.rglob("*"):
            path.chmod(0o700 if path.is_dir() else 0o600)
        if target.suffix.lower() == ".zip":
            draft = Path(shutil.make_archive(str(draft), "zip", draft))
            draft.chmod(0o600)
        if target.is_dir():
            target.rmdir()
        draft.replace(target)
    # An export to another disk is how one gets away from a full one.
    with suppress(sqlite3.OperationalError):
        add_event(library, "exported", path=str(target))
    return {"path": str(target), **counts}


def _check_target(library: Library, target: Path) -> None:
    if target.is_file() or (target.is_dir() and any(target.iterdir())):
        raise UserError("{path} already exists.", "Give a new folder, or a new name that ends in .zip.", path=target)
    if target.resolve().is_relative_to(library.workspace.resolve()):
        raise UserError(
            "{path} is in the workspace, where an agent could show it to other people.",
            "An export holds every chat, so put it somewhere else.",
            path=target,
        )


def _write(library: Library, folder: Path) -> dict[str, int]:
    with library.db.reading():
        # The first read fixes what this transaction sees, so the rows agree with the files copied under the same lock.
        with library.lock("files"):
            fragments = select_fragments(library, "ORDER BY seq")
            files = sum(_copy(source, folder / name) for source, name in _files(library))
        messages = (Message(*row) for row in library.db.run(f"SELECT {COLUMNS} FROM messages ORDER BY seq"))
        counts = {
            "messages": _write_rows(folder, "messages", messages),
            "fragments": _write_rows(folder, "fragments", fragments),
            "files": files,
        }
        for table, row in layout.TABLES.items():
            rows = library.db.run(f"SELECT {', '.join(row.__struct_fields__)} FROM {table}")
            _write_rows(folder, table, map(dict, rows))
        _write_rows(folder, "hot_entries", select_entries(library, "ORDER BY rowid"))
        readable.write_markdown(library, folder, fragments)
    now = library.clock.iso(library.clock.now())
    manifest = layout.Manifest("memtray", layout.VERSION, now, sorted(owner_scopes(library)))
    (folder / layout.MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
    return counts


def _write_rows(folder: Path, table: str, rows: Iterable[object]) -> int:
    make_private_folder(folder / layout.DATA)
    with (folder / layout.table_file(table)).open("wb") as file:
        return sum(bool(file.write(msgspec.json.encode(row) + b"\n")) for row in rows)


def _files(library: Library) -> Iterator[tuple[Path, PurePath]]:
    """Each file to copy, with its name in the export."""
    places, workspace = library.places, library.workspace
    yield places.settings, PurePath(layout.SETTINGS)
    yield places.synonyms, PurePath(layout.SYNONYMS)
    for document in workspace_documents(library):
        yield document.path, layout.WORKSPACE / document.path.relative_to(workspace).as_posix()
    for chat in chats_on_disk(library):
        for path in (chat.meta, *chat.markdown()):
            yield path, layout.CHATS / path.relative_to(places.home).as_posix()


def _copy(source: Path, target: Path) -> bool:
    """Copy byte for byte, unless someone wrote a secret in the file."""
    if not source.is_file():
        return False
    make_private_folder(target.parent)
    shutil.copy2(source, target)
    with suppress(UserError):
        if holds_secret(text := read_text(target)):
            write_bytes(target, mask_secrets(text).encode())
    return True
