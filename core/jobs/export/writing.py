"""Write an export, as a folder or a zip. It appears under its name only once it is whole."""

import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

import msgspec

from core.chats.folders import chats_on_disk
from core.chats.owners import owner_scopes
from core.documents.listing import workspace_documents
from core.errors import UserError
from core.events import add_event
from core.facts.records import every_fact
from core.jobs.backups.copies import note_outside_copy
from core.jobs.export import layout, readable
from core.library import Library
from core.store.files import make_private_folder, read_text, write_bytes
from core.store.tables import dump_table
from core.text.secrets import holds_secret, mask_secrets
from core.views.sync import refresh


def export(library: Library, target: Path) -> dict[str, Any]:
    _check_target(library, target)
    refresh(library, thorough=True)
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
        note_outside_copy(library, target, "export")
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
            facts = [fact for fact in every_fact(library) if not fact.is_entry]
            files = sum(_copy(source, folder / name) for source, name in _files(library))
        rows = {table: _write_rows(library, folder, table) for table in layout.TABLES[layout.VERSION]}
        counts = {"messages": rows["messages"], "fragments": len(facts), "files": files}
        readable.write_markdown(library, folder, facts)
    now = library.clock.iso(library.clock.now())
    manifest = layout.Manifest("memtray", layout.VERSION, now, sorted(owner_scopes(library)))
    (folder / layout.MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
    return counts


def _write_rows(library: Library, folder: Path, table: str) -> int:
    make_private_folder(folder / layout.DATA)
    rows = dump_table(library.db, table)
    rows = (row | {name: json.loads(row[name]) for name in layout.JSON_COLUMNS if name in row} for row in rows)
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
