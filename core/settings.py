"""Every setting, with its default, range and description, and the TOML file that holds them."""

import os
import re
import socket
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct, field, inspect

from core.errors import UserError, file_error
from core.language import later
from core.store.files import edit_text, named_path, read_text

_MOST_BACKUPS = 365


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
    port: Annotated[int, _about(later("Port of the web UI; 0 picks a free one and keeps it"), 0, 65535)] = 0
    notifications: Annotated[bool, _about(later("Show desktop notifications"))] = True
    morning_reminder: Annotated[bool, _about(later("Tell me in the morning when a plan or to-do is due"))] = True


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
    backups: Annotated[int, _about(later("Nightly database backups to keep"), 1, _MOST_BACKUPS)] = 7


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


class SettingsFile(NamedTuple):
    """A settings file as far as it can be used. A value at fault has a cautious stand-in in `settings`.

    `written` and `faults` are keyed by `section.setting`. A fault of the whole file has the key "".
    `doubtful` names the settings that have a stand-in.
    """

    settings: Settings
    written: dict[str, object]
    faults: dict[str, UserError]
    doubtful: set[str]


def read_settings(path: Path) -> SettingsFile:
    """Never raises. No fault turns on what the user may have meant to turn off."""
    text, written = None, {}
    try:
        written = _flattened(_parse_toml(text := read_text(path), path))
        faults = {name: fault for name, value in written.items() if (fault := _fault(name, value, path))}
    except (UserError, OSError) as error:
        faults = {"": file_error(error) if isinstance(error, OSError) else error}
    # Of a file that cannot be read at all, any value may have been changed.
    pairs = dict.fromkeys(_defaults()).items() if text is None else written.items() or _loose_pairs(text)
    values, doubtful = dict[str, object](), set[str]()
    for given, value in pairs:
        if name := given if given in _defaults() else _meant(given):
            if _fault(name, value, path):
                doubtful.add(name)
                value = _stand_in(name, value)
            # A switch that stands twice is on only if both say so.
            if values.get(name) is not False and (name == given or name not in values or value is False):
                values[name] = value
    sections = defaultdict[str, dict[str, object]](dict)
    for name, value in values.items():
        section, _, key = name.partition(".")
        sections[section][key] = value
    return SettingsFile(msgspec.convert(sections, Settings), written, faults, doubtful)


def _loose_pairs(text: str) -> Iterator[tuple[str, object]]:
    """Each `key = value` line of a text that is not valid TOML. A value that does not parse is given as it stands."""
    for key, raw in re.findall(r"(?m)^[ \t]*([\w.-]+)[ \t]*[=:＝：]?[ \t]*(.*)", text):
        try:
            yield key, tomllib.loads(f"value = {raw}")["value"]
        except tomllib.TOMLDecodeError:
            yield key, raw.partition("#")[0].strip() or None


def _meant(given: str) -> str | None:
    """The setting that a misspelt or misplaced name most resembles, if any. No two sections share a key."""
    names = {name.partition(".")[2]: name for name in _defaults()}
    return next(map(names.get, get_close_matches(given.rpartition(".")[2].lower()[:80], names)), None)


def _stand_in(name: str, bad: object) -> object:
    """A switch is off unless its value plainly means on. Anything else has its default, but no backup is dropped."""
    if isinstance(default := _defaults()[name], bool):
        return str(bad).lower() in ("true", "yes", "on", "1")
    return _MOST_BACKUPS if name == "heartbeat.backups" else default


def change_settings(path: Path, changes: Mapping[str, object], own_port: int | None = None) -> None:
    """Set values named as `section.setting`, keeping the file's comments. None takes one out of the file.

    A bad value changes nothing. `own_port` is where memtray itself is listening.
    """
    import tomlkit

    def change(text: str) -> str:
        written, document = _flattened(_parse_toml(text, path)), tomlkit.parse(text)
        for name, value in changes.items():
            section, dot, key = name.partition(".")
            if value is None and name in written:
                del (document[section] if dot else document)[key or section]
            elif fault := _fault(name, value, path) if value is not None or name not in _defaults() else None:
                raise fault
            elif value is not None:
                if section in written:
                    del document[section]
                document.setdefault(section, tomlkit.table())[key] = value
        return tomlkit.dumps(document)

    workspace, port = changes.get("general.workspace"), changes.get("general.port")
    if workspace and not _fault("general.workspace", workspace, path):
        _check_folder(named_path(str(workspace)))
    if isinstance(port, int) and port not in (0, own_port) and not _fault("general.port", port, path):
        _check_port(port)
    edit_text(path, change)


def _parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = found[1] if (found := re.search(r"at line (\d+)", str(error))) else len(text.splitlines())
        raise UserError(
            "{path} is not valid TOML at line {line}.",
            'Correct that line. The form is name = 30 or name = "text", and each name stands once.',
            path=path,
            line=line,
        ) from None


def _flattened(document: Mapping[str, Any]) -> dict[str, object]:
    flat: dict[str, object] = {}
    for section, values in document.items():
        is_table = isinstance(values, dict)
        flat |= {f"{section}.{key}": value for key, value in values.items()} if is_table else {section: values}
    return flat


@cache
def _defaults() -> dict[str, object]:
    return _flattened(msgspec.to_builtins(Settings()))


def _fault(name: str, value: object, path: Path) -> UserError | None:
    """Why this cannot be the setting's value, if it cannot."""
    if name not in _defaults():
        return UserError(
            "There is no setting called `{name}`.",
            "The nearest is `{nearest}`. `memtray settings` lists those in {path}.",
            name=name[:80],
            nearest=get_close_matches(name[:80], _defaults(), cutoff=0)[0],
            path=path,
        )
    section, _, key = name.partition(".")
    try:
        msgspec.convert({section: {key: value}}, Settings)
    except msgspec.ValidationError:
        cause, values = _expectation(section, key)
    else:
        if name != "general.workspace" or not value or _is_whole_path(str(value)):
            return None
        cause, values = later("`{name}` must be a whole path, such as {example}."), {"example": Path("~", "memory")}
    remedy = later("Change it with `memtray settings`, or in {path}.")
    return UserError(cause, remedy, name=name, path=path, **values)


def _expectation(section: str, key: str) -> tuple[str, dict[str, object]]:
    """What the setting's type allows, as a template and its values."""
    fields = msgspec.structs.fields(type(getattr(Settings(), section)))
    kind = inspect.type_info(next(each.type for each in fields if each.name == key))
    match kind.type if isinstance(kind, inspect.Metadata) else kind:
        case inspect.LiteralType(values=choices):
            return later("`{name}` must be one of: {choices}."), {"choices": ", ".join(map(str, choices))}
        case inspect.IntType(ge=low, le=None):
            return later("`{name}` must be a whole number, {low} or more."), {"low": low}
        case inspect.IntType(ge=low, le=high):
            return later("`{name}` must be a whole number from {low} to {high}."), {"low": low, "high": high}
        case inspect.FloatType(ge=low, le=high):
            return later("`{name}` must be a number from {low} to {high}."), {"low": low, "high": high}
        case inspect.BoolType():
            return later("`{name}` must be true or false, with no quotation marks."), {}
        case inspect.StrType():
            return later("`{name}` must be text, in quotation marks."), {}
    return later('`{name}` must be a list, such as ["save memory"].'), {}


def _is_whole_path(text: str) -> bool:
    """A relative path would name another folder for each program that calls memtray."""
    with suppress(RuntimeError):
        return "\0" not in text and Path(text).expanduser().is_absolute()
    return False


def _check_folder(folder: Path) -> None:
    """Refuse one that memtray could not make or write in."""
    for path in (folder, *folder.parents):
        try:
            path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            continue
        if not path.is_dir():
            raise UserError("{path} is not a folder.", "Name the folder that is to hold MEMORY.md.", path=path)
        if not os.access(path, os.W_OK | os.X_OK):
            raise UserError("memtray may not write in {path}.", "Name a folder of your own.", path=path)
        return


def _check_port(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        raise UserError(
            "Port {port} is in use, or is closed to memtray.", "Choose another port, or 0 for any free one.", port=port
        ) from None
