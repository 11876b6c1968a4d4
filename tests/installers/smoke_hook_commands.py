"""A hook's Windows command in cmd, under Wine. A batch file stands in for memtray, and shows what it was given."""

import subprocess

from core.hosts.host import hosts
from tests.support import require

FOLDER = "Jo O'Brien & co (x86) $HOME %PATH% 100%"


def test_a_hook_runs_in_cmd_from_a_path_with_spaces_and_signs(tmp_path, environ):
    require("wine", "wineserver", "unshare")
    wine = environ | {"WINEPREFIX": str(tmp_path / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    (tmp_path / FOLDER).mkdir()
    (tmp_path / FOLDER / "memtray.cmd").write_bytes(b"@echo %1\r\n@echo %2\r\n@echo %3\r\n@echo %4\r\n")
    # Wine expands a batch file's arguments a second time, so only the program's own path has percent signs.
    words = [f"Z:{tmp_path}/{FOLDER}/memtray.cmd", "hook", "codex", "--home", f"C:/Users/{FOLDER.replace('%', '')}"]
    line = hosts()["codex"].hook_entry("Stop", words, windows=True)["command"]
    # Wine would escape the quotes of a line that is given as an argument, and a batch file has rules of its own.
    command = ["unshare", "-n", "sh", "-c", "wine cmd /q; wineserver --kill"]
    done = subprocess.run(command, input=f"{line}\nexit\n", env=wine, cwd=tmp_path, capture_output=True, text=True)
    assert "\n".join(words[1:]) in done.stdout.replace('"', ""), done.stdout + done.stderr
