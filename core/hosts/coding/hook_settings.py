"""memtray's entries under `hooks` in a host's settings: for each event a list of groups, each with its hooks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from core.hosts.coding.config_files import Config, drop_member

# Even between double quotes.
_SPECIAL_TO_POWERSHELL = re.compile("[`“”„]")
_COMMAND_KEYS = ("command", "args", "shell")


class Placed(NamedTuple):
    event: str
    group: int
    position: int
    hook: Config


def placed_hooks(config: Config) -> Iterator[Placed]:
    for event, groups in config.get("hooks", {}).items():
        # Gemini CLI has kept switches among the events.
        if event not in ("enabled", "disabled", "notifications"):
            for number, group in enumerate(groups):
                yield from (Placed(event, number, *each) for each in enumerate(group.get("hooks", ())))


def is_own(hook: Config, host: str) -> bool:
    command = " ".join(map(str, (hook.get("command"), *hook.get("args", ()))))
    return bool(re.search(rf"""memtray(?:\.exe)?['"]? hook {host}\b""", command, re.IGNORECASE))


def set_hooks(host: str, wanted: Mapping[str, Config], config: Config) -> None:
    """Give each event in `wanted` its one hook, and take memtray's from all others. A hook that is there stays put."""
    missing, spare = dict(wanted), []
    for placed in (each for each in placed_hooks(config) if is_own(each.hook, host)):
        if hook := missing.pop(placed.event, None):
            kept = {key: value for key, value in placed.hook.items() if key not in _COMMAND_KEYS}
            placed.hook.clear()
            placed.hook.update(hook | kept)
        else:
            spare.append(placed)
    for event, number, position, _ in reversed(spare):
        groups = config["hooks"][event]
        del groups[number]["hooks"][position]
        if not groups[number]["hooks"]:
            del groups[number]
        if not groups:
            drop_member(config, "hooks", event)
    for event, hook in missing.items():
        config.setdefault("hooks", {}).setdefault(event, []).append({"hooks": [hook]})


def windows_command(words: Sequence[str]) -> str:
    """Return a line that PowerShell and cmd both run or, where no spelling suits both, one for PowerShell."""
    if any(map(_SPECIAL_TO_POWERSHELL.search, words)):
        # PowerShell takes curly quotes for straight ones.
        return " ".join(("&", *(_quoted(word, "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'") for word in words)))
    return " ".join(_quoted(word, _for_both_shells(word)) for word in words)


def _for_both_shells(path: str) -> str:
    """PowerShell takes a word that begins with a quote for a string, so the drive stays outside the quotes.

    So does each `$` and `%`: with a quote after it, neither shell finds a variable's name there.
    """
    root, slash, rest = path.partition("/")
    return root + slash + '"' + re.sub("[$%]", r'"\g<0>"', rest) + '"'


def _quoted(word: str, quoted: str) -> str:
    return word if re.fullmatch("[a-z-]+", word) else quoted
