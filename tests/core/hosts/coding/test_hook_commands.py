"""Hook commands in real shells. On Windows, Claude Code's runs with no shell, and the others' in PowerShell or cmd.

tests/installers/smoke_hook_commands.py runs them in cmd, under Wine.
"""

import shutil
import subprocess

import pytest

from core.hosts.coding.hook_settings import is_own
from core.hosts.host import hosts
from tests.support import cache_folder

USUAL, ODD = "Jo O'Brien’s 记忆 & co (x86)", "$HOME `x` 100% 'more’ “so”"


@pytest.mark.parametrize("folder", [USUAL, "$HOME a$$b $(x) %PATH% 100%$", ODD])
@pytest.mark.parametrize(("name", "shell"), [("codex", "bash"), ("codex", "pwsh"), ("claude-code", None)])
def test_a_hook_runs_whatever_its_paths_hold(tmp_path, environ, name, shell, folder):
    program = tmp_path / folder / "memtray"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@"; cat')
    program.chmod(0o755)
    arguments = ["hook", name, "--home", f"C:/Users/{folder}"]
    hook = hosts()[name].hook_entry("Stop", [str(program), *arguments], windows=shell != "bash")
    assert is_own(hook, name)
    command = [hook["command"], *hook.get("args", ())]
    if shell == "bash":
        command = ["bash", "-c", *command]
    elif shell:
        if not (found := shutil.which(shell, path=cache_folder() / "powershell" / "bin") or shutil.which(shell)):
            pytest.skip("needs PowerShell")
        command = [found, "-NoProfile", "-NonInteractive", "-Command", *command]
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    runtime = {
        "DOTNET_ROOT": str(cache_folder() / "powershell/lib/dotnet"),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    }
    done = subprocess.run(command, input="{}", env=environ | quiet | runtime, capture_output=True, encoding="utf-8")
    assert done.stdout.splitlines() == [*arguments, "{}"], done.stderr
