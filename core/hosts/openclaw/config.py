"""Where OpenClaw keeps things, and what its settings say. They are only ever written by its own command."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from string import Template
from typing import Any

from core.errors import UserError
from core.hosts.connections import Connection
from core.places import user_home
from core.store.files import read_text
from core.store.stamps import file_stamp

Config = dict[str, Any]
# Each name that the program has had, the present one first.
_NAMES = ("openclaw", "clawdbot", "moltbot")
_INCLUDE_DEPTH = 10


def state_folder(environ: Mapping[str, str]) -> Path:
    if named := _named(environ, "OPENCLAW_STATE_DIR") or _named(environ, "CLAWDBOT_STATE_DIR"):
        return named
    if (profile := environ.get("OPENCLAW_PROFILE", "").strip()) and profile.lower() != "default":
        return _home(environ) / f".openclaw-{profile}"
    folders = [_home(environ) / f".{name}" for name in _NAMES]
    return next(filter(Path.is_dir, folders), folders[0])


def config_path(connection: Connection, environ: Mapping[str, str]) -> Path:
    if fixed := connection.details.get("config") or _named(environ, "OPENCLAW_CONFIG_PATH"):
        return Path(fixed)
    files = [connection.folder / f"{name}.json" for name in _NAMES]
    return next(filter(Path.is_file, files), files[0])


def workspace_of(config: Config, folder: Path, environ: Mapping[str, str]) -> Path:
    """The workspace of the default agent."""
    return workspaces_of(config, folder, environ)[0]


def workspaces_of(config: Config, folder: Path, environ: Mapping[str, str]) -> list[Path]:
    """The workspace of each agent, the default one first."""
    keyed = [{"id": id} | entry for id, entry in (setting(config, "agents.entries") or {}).items()]
    agents = keyed or setting(config, "agents.list") or [{}]
    first, *others = sorted(agents, key=lambda each: (not each.get("default"), each.get("id") != "main"))
    root = _expand(written, environ) if (written := setting(config, "agents.defaults.workspace")) else None
    usual = [root or _named(environ, "OPENCLAW_WORKSPACE_DIR") or folder / "workspace"]
    usual += [root / id if root else folder / f"workspace-{id}" for id in (str(each.get("id")) for each in others)]
    return [
        _expand(agent["workspace"], environ) if agent.get("workspace") else default
        for agent, default in zip((first, *others), usual, strict=True)
    ]


def setting(config: Config, name: str) -> Any:
    """The value at a dotted path, or None."""
    value: Any = config
    for key in name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def marked_owners(config: Config) -> list[str]:
    """Those whom OpenClaw marks as its owner, and the names under which it links their accounts."""
    ids = [str(id) for id in setting(config, "commands.ownerAllowFrom") or () if not str(id).endswith("*")]
    spellings = {*ids, *(f"{channel}:{id}" for channel in channels(config) for id in ids)}
    links = setting(config, "session.identityLinks") or {}
    return ids + [name for name, accounts in links.items() if spellings.intersection(accounts)]


def channels(config: Config) -> Iterator[str]:
    for name, channel in (config.get("channels") or {}).items():
        if (
            isinstance(channel, dict)
            and channel.get("enabled") is not False
            and name not in ("defaults", "modelByChannel")
        ):
            yield name


def read_config(path: Path, depth: int = 0) -> Config:
    """Read the JSON5 file and those that it includes. A missing file is empty."""
    config: Config = _with_includes(_parse(path, file_stamp(path)), path.parent, depth)
    return config


def merged(base: Any, more: Any) -> Any:
    if isinstance(base, dict) and isinstance(more, dict):
        return base | {key: merged(base.get(key), value) for key, value in more.items()}
    return more


@lru_cache(maxsize=32)
def _parse(path: Path, stamp: str) -> Config:
    import json5

    try:
        parsed = json5.loads(read_text(path).strip() or "{}")
    except (ValueError, RecursionError) as error:
        parsed = error
    if not isinstance(parsed, dict):
        reason = parsed if isinstance(parsed, Exception) else type(parsed).__name__
        raise UserError(
            "{path} cannot be read: {reason}", "Correct it, or run `openclaw doctor`.", path=path, reason=reason
        )
    return parsed


def _with_includes(value: Any, folder: Path, depth: int) -> Any:
    if not isinstance(value, dict):
        return value
    named = value.get("$include", []) if depth < _INCLUDE_DEPTH else []
    included: Config = {}
    for name in [named] if isinstance(named, str) else named:
        included = merged(included, read_config(folder / name, depth + 1))
    own = {key: _with_includes(inner, folder, depth) for key, inner in value.items() if key != "$include"}
    return merged(included, own)


def _home(environ: Mapping[str, str]) -> Path:
    named = environ.get("OPENCLAW_HOME", "").strip()
    return _expand(named, {**environ, "OPENCLAW_HOME": ""}) if named else user_home(environ)


def _named(environ: Mapping[str, str], variable: str) -> Path | None:
    return _expand(written, environ) if (written := environ.get(variable, "").strip()) else None


def _expand(written: str, environ: Mapping[str, str]) -> Path:
    first, *rest = Path(Template(written.strip()).safe_substitute(environ)).parts or (".",)
    return (_home(environ) if first == "~" else Path(first)).joinpath(*rest).absolute()
