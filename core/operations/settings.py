"""Reading and changing settings. Both work while the file has a bad value, so that it can be mended."""

from typing import Any

import msgspec

from core.library import Library
from core.operations.registry import Result, operation
from core.problems import clear_problem, list_problems
from core.settings import Settings, change_settings, inspect_settings
from core.store.files import read_bytes
from core.views.sync import sync


@operation(reads_only=True)
def settings_view(library: Library) -> Result:
    """List every setting with its value, default, type, range and description, and the file's `problems`."""
    _, sections = msgspec.json.schema_components([Settings])
    settings, written, faults = inspect_settings(library.places.settings)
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
    faults = {problem["error"] for problem in settings_view(library)["problems"]}
    with library.lock("files"):
        change_settings(library.places.settings, changes, _own_port(library))
    if not (listed := settings_view(library))["problems"]:
        # Each background job that tripped over a fault reported it, and would only clear it on its next turn.
        for problem in (each for each in list_problems(library) if each["error"] in faults):
            clear_problem(library, problem["key"])
        # A new workspace gets memtray's lines at once.
        sync(library)
        library.wake.set()
    return listed


def _own_port(library: Library) -> int | None:
    port: int | None = msgspec.json.decode(read_bytes(library.places.app_info) or b"{}").get("port")
    return port if library.resident else None
