"""The changes that memtray makes to OpenClaw's settings, and their undoing."""

from collections.abc import Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from core.hosts.openclaw.config import Config, merged, setting
from core.hosts.openclaw.plugin import ENTRY, ID
from core.language import later


class Wish(NamedTuple):
    """With `joins`, the value is one item of a list that is the user's."""

    name: str
    value: Any
    why: str
    joins: bool = False

    def holds(self, config: Config) -> bool:
        present = setting(config, self.name)
        return self.value in (present or ()) if self.joins else bool(present == self.value)


def wishes(config: Config, plugin: Path) -> list[Wish]:
    """What a full connection needs and these settings lack."""
    return [wish for wish in _wishes(config, plugin) if not wish.holds(config)]


def _wishes(config: Config, plugin: Path) -> Iterator[Wish]:
    load = later("Load the plugin")
    yield Wish("plugins.load.paths", str(plugin), load, joins=True)
    yield Wish(f"{ENTRY}.enabled", True, load)
    if setting(config, "plugins.allow"):
        yield Wish("plugins.allow", ID, load, joins=True)
    yield Wish(
        f"{ENTRY}.hooks.allowConversationAccess", True, later("Let it read conversations and add memories to prompts")
    )
    offer = later("Offer its tools to the model")
    if setting(config, "tools.allow"):
        yield Wish("tools.allow", ID, offer, joins=True)
    elif setting(config, "tools.profile") not in (None, "full"):
        yield Wish("tools.alsoAllow", ID, offer, joins=True)
    if setting(config, "session.dmScope") in (None, "main"):
        yield Wish(
            "session.dmScope", "per-channel-peer", later("Give each person's DM, yours too, a new thread of its own")
        )
    yield Wish("agents.defaults.startupContext.enabled", False, later("Keep daily notes out of a chat's first turn"))


def patch_for(config: Config, wanted: list[Wish]) -> Config:
    return _nested(
        {wish.name: [*(setting(config, wish.name) or ()), wish.value] if wish.joins else wish.value for wish in wanted}
    )


def undo_records(config: Config, wanted: list[Wish]) -> dict[str, Any]:
    """For each setting: memtray's value, the one before it, and the sections made to hold it."""
    return {
        wish.name: {
            "value": wish.value,
            "before": setting(config, wish.name),
            "made": [section for section in _sections(wish.name) if setting(config, section) is None],
        }
        for wish in wanted
    }


def undoing_patch(config: Config, plugin: Path, records: Mapping[str, Any]) -> Config:
    """Remove every mention of the plugin, and put back what is still as memtray set it. None removes a key."""
    values: dict[str, Any] = {ENTRY: None} if setting(config, ENTRY) is not None else {}
    listed = {"plugins.load.paths": str(plugin)} | dict.fromkeys(
        ("plugins.allow", "tools.allow", "tools.alsoAllow"), ID
    )
    for name, ours in listed.items():
        if ours in (items := setting(config, name) or ()):
            values[name] = [item for item in items if item != ours] or None
    for name, record in records.items():
        if not name.startswith(ENTRY) and setting(config, name) == record["value"]:
            values[name] = record["before"]
    return _without_made_sections(config, values, records)


def restoring_patch(config: Config, records: Mapping[str, Any]) -> Config:
    """Put back the settings of one patch, which was made just now."""
    return _without_made_sections(config, {name: record["before"] for name, record in records.items()}, records)


def _without_made_sections(config: Config, values: dict[str, Any], records: Mapping[str, Any]) -> Config:
    for section in sorted({made for record in records.values() for made in record["made"]}, key=len, reverse=True):
        keys = [f"{section}.{key}" for key in setting(config, section) or ()]
        if keys and all(key in values and values[key] is None for key in keys):
            values = {name: value for name, value in values.items() if name not in keys} | {section: None}
    return _nested(values)


def _sections(name: str) -> list[str]:
    return [name[:index] for index, character in enumerate(name) if character == "."]


def _nested(values: Mapping[str, Any]) -> Config:
    branches = (
        reduce(lambda inner, key: {key: inner}, reversed(name.split(".")), value) for name, value in values.items()
    )
    patch: Config = reduce(merged, branches, {})
    return patch
