"""The installer in dist/: on Windows for real, elsewhere under Wine. Name this file to pytest."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.installers.checks import built, check_import, check_mcp, check_pages, check_search_by_meaning, start_mcp
from tests.support import ROOT, Program, require, wait_until

RUN_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run"
ABORTED = 2
NO_STREAMS = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
UNDER_WINE = sys.platform != "win32"
# With no panel, Wine keeps tray icons in a window of its own, in the corner.
ICON_PLACE, FIRST_ITEM_PLACE = (12, 40), (70, 11)


class Windows:
    def __init__(self, folder, wine_variables=None):
        self.folder, self.installed = folder, folder / "Programs 程序"
        self.environ = os.environ | {"MEMTRAY_HOME": str(folder / "memory"), "MEMTRAY_SEMANTIC": "1"}
        self.environ |= wine_variables or {}

    def run(self, *command):
        command = ["wine", *command] if UNDER_WINE else command
        return subprocess.run(command, env=self.environ, cwd=self.folder, timeout=300, **NO_STREAMS).returncode

    def run_nsis(self, program, place_option, status=0):
        """NSIS wants its last option unquoted, spaces and all."""
        place = f"Z:{self.installed}".replace("/", "\\") if UNDER_WINE else str(self.installed)
        assert self.run(program, "/S", *f"{place_option}={place}".split(" ")) == status

    def starts_at_login(self):
        return self.run("reg", "query", RUN_KEY, "/v", "memtray") == 0

    def start_tray(self):
        """As the Start menu does, with no console."""
        tray = self.program("memtray-tray")
        tray.process = subprocess.Popen([tray.path, "--background"], env=self.environ, cwd=self.folder, **NO_STREAMS)
        wait_until(lambda: (tray.home / "app.json").exists() or tray.process.poll() is not None)
        tray.info = json.loads((tray.home / "app.json").read_text())
        return tray

    def install(self):
        self.run_nsis(built("memtray-*-setup.exe"), "/D")

    def program(self, name):
        path = self.installed / f"{name}.exe"
        if UNDER_WINE:
            script = f'#!/bin/sh\nexec wine {shlex.quote(str(path))} "$@"\n'
            path = self.folder / name
            path.write_text(script)
            path.chmod(0o755)
        return Program(self.environ, self.folder, path)


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    with ExitStack() as stack:
        system = under_wine(folder, stack) if UNDER_WINE else Windows(folder)
        system.install()
        yield system


def under_wine(folder, stack):
    from tests.desktop.screen import Screen

    require("wine", "wineserver")
    subprocess.run(["cp", "--archive", (ROOT / "build" / "wine").resolve(), folder / "wine"], check=True)
    stack.callback(subprocess.run, ["rm", "-rf", folder / "wine"])
    screen = stack.enter_context(Screen(folder))
    overrides = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b"
    variables = {"WINEPREFIX": str(folder / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": overrides}
    system = Windows(folder, screen.variables | variables)
    system.screen = screen
    stack.callback(subprocess.run, ["wineserver", "--kill"], env=system.environ)
    # Wine's own services start once, here, so that they hold none of the pipes that tests read to the end.
    subprocess.run(["wineserver", "--persistent"], env=system.environ, check=True)
    assert system.run("wineboot") == 0
    return system


def test_the_console_program_saves_searches_and_answers_mcp(windows):
    program = windows.program("memtray")
    check_search_by_meaning(program)
    check_mcp(program)
    check_import(program, windows.folder, ".")


@pytest.mark.skipif(not UNDER_WINE, reason="a real Windows hides new tray icons")
def test_a_click_in_the_tray_saves(windows):
    screen = windows.screen
    with windows.start_tray() as tray:
        tray.api("record", messages=[{"text": "I am allergic to peanuts.", "thread": "clicked"}])

        def click_first_item():
            screen.xdotool("key", "Escape", "mousemove", *ICON_PLACE, "click", 3, "sleep", 1)
            screen.xdotool("mousemove", *FIRST_ITEM_PLACE, "sleep", 0.3, "click", 1, "sleep", 1)
            return [event for event in tray.api("events", kinds=["saved"])["events"] if event["thread"] == "clicked"]

        assert wait_until(click_first_item)[0]["reason"] == "manual"
        check_pages(tray)
        assert not (tray.home / "logs" / "memtray.log").read_text()
        windows.program("memtray").run("quit")
        assert tray.process.wait(60) == 0


def test_nothing_is_changed_while_an_agent_uses_the_program(windows):
    (mark := windows.installed / "_internal" / "mark").touch()
    with start_mcp(windows.program("memtray")) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert server.stdout.readline()
        windows.run_nsis(built("memtray-*-setup.exe"), "/D", status=ABORTED)
        server.communicate()
    assert mark.exists()


def test_an_upgrade_and_a_removal_under_a_running_app_keep_the_memory(windows):
    program = windows.program("memtray")
    program.run("autostart", "on")
    with windows.start_tray() as tray:
        tray.api("record", messages=[{"text": "My bike is green.", "thread": "upgrade"}])
        (left_over := windows.installed / "_internal" / "from-an-older-build").touch()
        windows.install()
        assert tray.process.wait(60) == 0
    assert not left_over.exists()
    assert windows.starts_at_login()
    assert program.call("messages", thread="upgrade")["messages"][0]["text"] == "My bike is green."
    assert not UNDER_WINE or list(windows.folder.glob("wine/drive_c/users/**/Start Menu/Programs/memtray.lnk"))

    with windows.start_tray() as tray:
        windows.run_nsis(windows.installed / "uninstall.exe", "_?")
        assert tray.process.wait(60) == 0
    # Told to work in place, so that it can be waited for, the uninstaller cannot remove itself.
    assert [path.name for path in windows.installed.iterdir()] == ["uninstall.exe"]
    assert not windows.starts_at_login()
    assert (program.home / "memory.db").exists()
