import json
import plistlib
import subprocess
import sys
from pathlib import Path

import pytest

from core.errors import UserError
from desktop import autostart
from desktop.autostart import DesktopEntry, LaunchAgent
from tests.support import require, wait_until


@pytest.mark.parametrize("kind", [DesktopEntry, LaunchAgent])
def test_on_and_off_may_be_repeated(environ, kind):
    login = kind(environ)
    assert login.path.is_relative_to(environ["HOME"])
    for change, wanted in ((login.disable, False), (login.enable, True), (login.enable, True), (login.disable, False)):
        change()
        assert login.is_enabled() is wanted


@pytest.mark.parametrize("line", ["Hidden=true", "X-GNOME-Autostart-enabled=false"])
def test_an_entry_that_the_desktop_switched_off_is_off(environ, line):
    login = DesktopEntry(environ)
    login.enable()
    login.path.write_text(f"{login.path.read_text()}{line}\n")
    assert not login.is_enabled()
    login.enable()
    assert login.is_enabled()


def test_the_launch_agent_keeps_the_chosen_home(environ, program):
    login = LaunchAgent(environ)
    login.enable()
    agent = plistlib.loads(login.path.read_bytes())
    assert agent["RunAtLoad"]
    assert agent["ProgramArguments"][1:] == [f"MEMTRAY_HOME={program.home}", program.path, "--background"]


def test_a_real_launcher_reads_awkward_paths_back(environ, tmp_path, monkeypatch):
    require("gio")
    awkward = tmp_path / '记忆 $HOME "50%f" `x` \\n'
    awkward.mkdir()
    script = awkward / "memtray"
    script.write_text(f'#!/bin/sh\nprintf "%s|%s" "$MEMTRAY_HOME" "$1" > {tmp_path / "started"}\n')
    script.chmod(0o755)
    monkeypatch.setattr(autostart, "memtray_program", lambda: script)
    login = DesktopEntry(environ | {"MEMTRAY_HOME": str(awkward)})
    login.enable()
    subprocess.run(["gio", "launch", login.path], check=True)
    started = tmp_path / "started"
    assert wait_until(lambda: started.exists() and started.read_text()) == f"{awkward}|--background"


def test_a_folder_that_cannot_be_made_is_named(environ):
    Path(environ["HOME"], ".config").touch()
    with pytest.raises(UserError, match=r"\.config"):
        DesktopEntry(environ).enable()


@pytest.mark.skipif(sys.platform == "win32", reason="the registry has no scratch copy")
def test_the_command(program):
    assert "does not start" in program.run("autostart").stdout
    assert json.loads(program.run("autostart", "on", "--json").stdout) == {"enabled": True}
    assert json.loads(program.run("autostart", "off", "--json").stdout) == {"enabled": False}
