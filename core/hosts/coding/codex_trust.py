"""Codex keeps, in `config.toml`, whether each hook is trusted, under the hook's position in `hooks.json`."""

import copy
import re
from pathlib import Path

from core.hosts.coding.config_files import Config, Edit, drop_member, read_config
from core.hosts.coding.hook_settings import Placed, is_own, placed_hooks


def moves_made_by(edit: Edit, hooks_file: Path) -> dict[str, str | None]:
    """Return the new position of each hook that an edit of the file would move; None if it changes or removes it."""
    config = read_config(hooks_file)
    before = [(placed, copy.deepcopy(placed.hook)) for placed in placed_hooks(config)]
    edit(config)
    after = {id(placed.hook): _position(placed) for placed in placed_hooks(config)}
    moves = {_position(placed): after.get(id(placed.hook)) if placed.hook == was else None for placed, was in before}
    return {old: new for old, new in moves.items() if old != new}


def move_trust(hooks_file: Path, moves: dict[str, str | None], config: Config) -> None:
    """Make each record follow its hook. This trusts nothing that the user has not."""
    keys = _keys(config, hooks_file)
    if not (moving := {old: key for old, key in keys.items() if old in moves}):
        return
    state = config["hooks"]["state"]
    records = {old: dict(state.pop(key)) for old, key in moving.items()}
    for old, key in moving.items():
        if new := moves[old]:
            state[key.removesuffix(old) + new] = records[old]
    if not state:
        drop_member(config, "hooks", "state")


def own_records(config: Config, hooks_file: Path) -> list[Config]:
    """Return the record of each of memtray's hooks; an empty one where Codex has none."""
    keys = _keys(config, hooks_file)
    own = (_position(placed) for placed in placed_hooks(read_config(hooks_file)) if is_own(placed.hook, "codex"))
    return [config["hooks"]["state"][keys[position]] if position in keys else {} for position in own]


def _keys(config: Config, hooks_file: Path) -> dict[str, str]:
    """The keys of this file's records, by position. Codex may spell the file's path another way."""
    split = ((key, key.rsplit(":", 3)) for key in config.get("hooks", {}).get("state", {}))
    return {":".join(rest): key for key, (path, *rest) in split if Path(path).resolve() == hooks_file.resolve()}


def _position(placed: Placed) -> str:
    event = re.sub("(?<=.)([A-Z])", r"_\1", placed.event).lower()
    return f"{event}:{placed.group}:{placed.position}"
