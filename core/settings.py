"""Every setting, with its default, range and description, and the TOML file that holds them."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from core.errors import UserError
from core.language import later
from core.store.files import edit_text, named_path, read_text
from core.validation import explain


def _about(description: str, low: float | None = None, high: float | None = None) -> Meta:
    return Meta(description=description, ge=low, le=high)


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class General(Section, frozen=True):
    language: Annotated[Literal["auto", "en", "zh"], _about(later("Language; auto follows the system"))] = "auto"
    theme: Annotated[
        Literal["auto", "light", "dark"], _about(later("Colours of the web UI; auto follows the system"))
    ] = "auto"
    workspace: Annotated[str, _about(later("Folder for MEMORY.md and memory/; empty lets memtray choose"))] = ""
    port: Annotated[int, _about(later("Port of the web UI; 0 picks a free one"), 0, 65535)] = 0
    notifications: Annotated[bool, _about(later("Show desktop notifications"))] = True


class Triggers(Section, frozen=True):
    auto_save: Annotated[bool, _about(later("Save when a trigger fires; otherwise only notify"))] = True
    fill: Annotated[float, _about(later("Share of the context that triggers a save"), 0.05, 1)] = 0.75
    window: Annotated[int, _about(later("Context size in tokens, where the host gives none"), 1000)] = 200_000
    messages: Annotated[int, _about(later("Unsaved messages that trigger a save"), 1)] = 20
    idle_minutes: Annotated[int, _about(later("Minutes since the last save that trigger another"), 1)] = 60
    idle_messages: Annotated[int, _about(later("Unsaved messages that the time trigger needs"), 1)] = 5
    phrases: Annotated[tuple[str, ...], _about(later("What the owner can say to trigger a save"))] = (
        "save memory",
        "保存记忆",
    )


class Recall(Section, frozen=True):
    semantic: Annotated[bool, _about(later("Search by meaning as well as by keyword"))] = True
    budget: Annotated[int, _about(later("Tokens of memory handed back before a reply"), 50, 8000)] = 800


class Heartbeat(Section, frozen=True):
    hour: Annotated[int, _about(later("Local hour from which the nightly job runs"), 0, 23)] = 22
    stream_days: Annotated[int, _about(later("Age in days at which a daily entry is archived"), 1, 3650)] = 8
    major_entries: Annotated[int, _about(later("Major events kept in MEMORY.md"), 1)] = 30
    learning_entries: Annotated[int, _about(later("Lessons kept in MEMORY.md"), 1)] = 30
    block_bytes: Annotated[int, _about(later("Largest size of memtray's block in MEMORY.md"), 1024)] = 4096
    git: Annotated[bool, _about(later("Commit what memtray changed each night"))] = True
    backups: Annotated[int, _about(later("Nightly database backups to keep"), 1, 365)] = 7


class Chats(Section, frozen=True):
    duplicate_minutes: Annotated[int, _about(later("Minutes in which the same text is not sent again"), 0)] = 10
    patience_seconds: Annotated[int, _about(later("Seconds to wait for a better responder"), 0, 600)] = 30
    assistant_exchanges: Annotated[int, _about(later("Turns that assistants may take with no person between"), 0)] = 3


class Settings(Section, frozen=True):
    general: General = field(default_factory=General)
    triggers: Triggers = field(default_factory=Triggers)
    recall: Recall = field(default_factory=Recall)
    heartbeat: Heartbeat = field(default_factory=Heartbeat)
    chats: Chats = field(default_factory=Chats)


def read_settings(path: Path) -> Settings:
    return _parse(read_text(path), path)


def change_settings(path: Path, changes: Mapping[str, object]) -> None:
    """Set values named as `section.setting`, keeping the file's comments. A bad value changes nothing."""
    import tomlkit

    def change(text: str) -> str:
        _parse_toml(text, path)
        document = tomlkit.parse(text)
        for name, value in changes.items():
            section, _, key = name.partition(".")
            _validate({section: {key: value}}, path)
            document.setdefault(section, tomlkit.table())[key] = value
        changed = tomlkit.dumps(document)
        named_path(_parse(changed, path).general.workspace)
        return changed

    edit_text(path, change)


def _parse(text: str, path: Path) -> Settings:
    return _validate(_parse_toml(text, path), path)


def _parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UserError("{path} is not valid TOML: {reason}", "Correct that line.", path=path, reason=error) from None


def _validate(values: dict[str, Any], path: Path) -> Settings:
    try:
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        reason = explain(error, Settings)
        raise UserError("Bad setting: {reason}", "Settings are in {path}.", reason=reason, path=path) from None
