"""How a host calls memtray, and how memtray calls a host."""

import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path

from core.errors import UserError
from core.text.secrets import mask_secrets

_COMMAND_SECONDS = 600
_QUOTED_CHARACTERS = 600


def memtray_program() -> Path:
    """The absolute path of the installed script. `python -m` could pick up a `core/` in the host's working folder."""
    if getattr(sys, "frozen", False):
        return Path(sys.executable).with_stem("memtray")
    folders = (sysconfig.get_path("scripts"), sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")))
    if found := next(filter(None, (shutil.which("memtray", path=folder) for folder in (*folders, None))), None):
        return Path(found).absolute()
    raise UserError("The memtray program was not found.", "Install memtray with pip or pipx, then try again.")


def run_command(command: Sequence[str], environ: Mapping[str, str]) -> str:
    """Run a host's own command, and return what it printed."""
    try:
        done = subprocess.run(
            command,
            env=environ,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise UserError("`{command}` did not finish.", "Try again.", command=" ".join(command)) from None
    if done.returncode:
        raise UserError(
            "`{command}` failed: {output}",
            "Put that right, then try again.",
            command=" ".join(command),
            output=mask_secrets(done.stderr.strip() or done.stdout.strip())[-_QUOTED_CHARACTERS:],
        )
    return done.stdout
