"""Edit a host's JSON or TOML settings, leaving the user's own as they are."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.store.encodings import newline_of
from core.store.files import edit_text, read_text

Config = dict[str, Any]


def read_config(path: Path) -> Config:
    return _parse(path, read_text(path))


def edit_config(path: Path, change: Callable[[Config], object]) -> None:
    def rewrite(text: str) -> str:
        config = _parse(path, text)
        change(config)
        if path.suffix == ".toml":
            import tomlkit

            written = tomlkit.dumps(config).replace("\r\n", "\n")
        else:
            written = json.dumps(config, indent=2, ensure_ascii=False) + "\n"
        return written.replace("\n", newline_of(text))

    edit_text(path, rewrite)


def _parse(path: Path, text: str) -> Config:
    import tomlkit

    try:
        config = tomlkit.parse(text) if path.suffix == ".toml" else json.loads(text.strip() or "{}")
    except ValueError as error:
        raise unreadable(path, error) from None
    if not isinstance(config, dict):
        raise unreadable(path, type(config).__name__)
    return config


def unreadable(path: Path, reason: object) -> UserError:
    return UserError(
        "The settings in {path} cannot be read: {reason}",
        "Correct the file, then try again. It was not changed.",
        path=path,
        reason=reason,
    )
