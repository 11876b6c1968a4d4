"""Reading and changing settings."""

from typing import Any

import msgspec

from core.library import Library
from core.operations.registry import Result, operation
from core.settings import Settings, change_settings
from core.views.sync import sync


@operation(reads_only=True)
def settings_view(library: Library) -> Result:
    """List every setting with its value, default, type, range and description."""
    _, sections = msgspec.json.schema_components([Settings])
    listed = [
        {"name": f"{section}.{key}", "value": value} | sections[section.title()]["properties"][key]
        for section, values in msgspec.to_builtins(library.settings).items()
        for key, value in values.items()
    ]
    for setting in listed:
        setting["description"] = library.translate(setting["description"])
    return {"settings": listed, "path": str(library.places.settings)}


@operation()
def settings_update(library: Library, *, changes: dict[str, Any]) -> Result:
    """Change settings, given as `{"triggers.messages": 30}`. If one is bad, none changes."""
    with library.lock("files"):
        change_settings(library.places.settings, changes)
    # A new workspace gets memtray's lines at once.
    sync(library)
    library.wake.set()
    return settings_view(library)
