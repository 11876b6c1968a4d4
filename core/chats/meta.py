"""meta.json, which people edit and the WhatsApp skill often wrote as invalid JSON."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from core.store.files import edit_text, read_text
from core.text.strings import json_object

Meta = dict[str, Any]
_LOOSE_FIELD = re.compile(
    r"""(?:^|[{,]) \s{0,80} "?(type|jid|phone|name|created|scope|relationship)"? \ ?:\ ? "?(.{0,1000}?)"?
        (?= ,\s{0,80}"?\w{1,40}"?\ ?: | ,?\s{0,80}}\s*+\Z | ,?$ )  # the next key, or the end of the object or line
    """,
    re.MULTILINE | re.VERBOSE,
)


def read_meta(path: Path) -> Meta:
    """Return what the file holds; of one that is not valid JSON, the plain fields that can be made out."""
    text = read_text(path)
    strict = parse_meta(text)
    return dict(reversed(_LOOSE_FIELD.findall(text[:10_000]))) if strict is None else strict


def parse_meta(text: str) -> Meta | None:
    return json_object(text.strip() or "{}")


def edit_meta(path: Path, change: Callable[[Meta], Meta]) -> bool:
    """Change the file, keeping keys that people added. One that is not valid JSON is left alone, and gives False."""
    valid = True

    def rewrite(text: str) -> str:
        nonlocal valid
        before = parse_meta(text)
        valid = before is not None
        if before is None or (after := change(before)) == before:
            return text
        return json.dumps(after, ensure_ascii=False, indent=2) + "\n"

    edit_text(path, rewrite)
    return valid


def entries(meta: Meta, key: str) -> list[Meta]:
    """A list of people or assistants. By hand, a name alone will do for one."""
    listed = meta.get(key)
    return [each if isinstance(each, dict) else {"name": str(each)} for each in listed] if type(listed) is list else []
