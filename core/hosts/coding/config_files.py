"""Edit a host's JSON or TOML settings, leaving the user's own as they are."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.hosts.coding import json_text
from core.hosts.connections import Connection
from core.hosts.host import Change, file_change
from core.store.encodings import newline_of
from core.store.files import edit_text, read_text

Config = dict[str, Any]
Edit = Callable[[Config], object]


def read_config(path: Path) -> Config:
    return _parse(path, read_text(path))


def planned_edit(connection: Connection, path: Path, text: str, edit: Edit) -> list[Change]:
    """Return the change that makes an edit, or none if the file is so already.

    A file that memtray created is removed when an edit leaves it empty.
    """
    before = read_text(path)
    if _edited(path, edit, before) == before:
        return []
    existed = connection.details.setdefault(str(path), {"existed": path.exists()})["existed"]

    def apply() -> None:
        edit_text(path, partial(_edited, path, edit))
        if not existed and not read_config(path):
            path.unlink(missing_ok=True)

    return [file_change(path, text, apply)]


def drop_member(config: Config, table: str, key: str) -> None:
    """Remove a member, and its table if nothing else is in it."""
    del config[table][key]
    if not config[table]:
        del config[table]


def _edited(path: Path, edit: Edit, text: str) -> str:
    plain = text.replace("\r\n", "\n")
    config = _parse(path, plain)
    try:
        edit(config)
    except (AttributeError, TypeError) as error:
        raise _unreadable(path, error) from None
    if path.suffix == ".toml":
        import tomlkit

        written = tomlkit.dumps(config)
    else:
        written = json_text.rewritten(plain, config)
    return text if written == plain else written.replace("\n", newline_of(text))


def _parse(path: Path, text: str) -> Config:
    import tomlkit

    try:
        config = tomlkit.parse(text) if path.suffix == ".toml" else json_text.loads(text)
    except (ValueError, RecursionError) as error:
        raise _unreadable(path, error) from None
    if not isinstance(config, dict):
        raise _unreadable(path, type(config).__name__)
    return config


def _unreadable(path: Path, reason: object) -> UserError:
    return UserError(
        "The settings in {path} cannot be read: {reason}",
        "Correct the file, then try again. It was not changed.",
        path=path,
        reason=reason,
    )
