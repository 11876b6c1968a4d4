"""Small things done to text, in the same way everywhere."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

_COMMENT, _ESCAPED_COMMENT = "<!--", "<\\!--"


def well_formed(text: str) -> str:
    """Replace half an emoji, which JSON can carry and SQLite cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def markdown_line(text: str) -> str:
    """One line, which cannot pass for another entry or for one of memtray's marks, or hide what follows."""
    return " ".join(text.split()).replace(_COMMENT, _ESCAPED_COMMENT)


def hex_digest(text: str, size: int) -> str:
    """A digest of `size` bytes."""
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=size).hexdigest()


def json_object(text: str | bytes) -> dict[str, Any] | None:
    """None if the text is anything else."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def map_texts(change: Callable[[str], str], value: Any) -> Any:
    """Apply `change` to every text in a JSON value, keys included."""
    if isinstance(value, dict):
        return {change(key): map_texts(change, each) for key, each in value.items()}
    if isinstance(value, list):
        return [map_texts(change, each) for each in value]
    return change(value) if isinstance(value, str) else value


def line_key(text: str, day: object) -> str:
    """What identifies a line of memtray's in any file, without its text. It is also the id of a hot entry."""
    return f"hot_{hex_digest(text, 10)}_{day or ''}"
