"""Reading and changing settings."""

from typing import Any

import msgspec

from core.library import Library
from core.operations.registry import Result, operation
from core.settings import Settings, change_settings
from core.store.files import read_bytes
from core.views.sync import sync


@operation(reads_only=True)
def settings_view(library: Library) -> Result:
    """List every setting with its value, default, type, range and description, and the file's `problems`."""
    _, sections = msgspec.json.schema_components([Settings])
    settings, written, faults, _ = library.settings_file
    listed = [
        {"name": f"{section}.{key}", "value": value} | sections[section.title()]["properties"][key]
        for section, values in msgspec.to_builtins(settings).items()
        for key, value in values.items()
    ]
    for setting in listed:
        setting["description"] = library.translate(setting["description"])
        if setting["name"] in faults:
            setting["value"] = written[setting["name"]]
    problems = [{"name": name} | fault.describe(library.translate) for name, fault in faults.items()]
    return {"settings": listed, "path": str(library.places.settings), "problems": problems}


@operation()
def settings_update(library: Library, *, changes: dict[str, Any]) -> Result:
    """Change settings, given as `{"triggers.messages": 30}`; null is the default. If one is bad, none changes."""
    with library.lock("files"):
        change_settings(library.places.settings, changes, _own_port(library))
    # A new workspace gets memtray's lines at once.
    sync(library)
    library.wake.set()
    return settings_view(library)


def _own_port(library: Library) -> int | None:
    port: int | None = msgspec.json.decode(read_bytes(library.places.app_info) or b"{}").get("port")
    return port if library.resident else None
