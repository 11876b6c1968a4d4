"""The real program in a real panel."""

import sys
from pathlib import Path

import pytest

from core.errors import UserError
from core.problems import report_problem
from tests.support import wait_until

if sys.platform != "linux":
    pytest.skip("needs a Linux desktop", allow_module_level=True)

from tests.desktop.screen import Desktop, save_by_clicking, stop


@pytest.fixture
def desktop(environ, tmp_path):
    with Desktop(tmp_path) as running:
        environ.update(running.variables)
        yield running


def has_loaded_pillow(program):
    return "_imaging" in Path(f"/proc/{program.process.pid}/maps").read_text()


def test_a_click_in_a_late_panel_saves_and_notifies(desktop, program):
    program.start("--background")
    assert program.api("status")["running"]
    assert not has_loaded_pillow(program)
    panel = desktop.start_panel()
    save_by_clicking(desktop, program)
    assert has_loaded_pillow(program)

    stop(panel)
    wait_until(lambda: not desktop.tray_item())
    desktop.start_panel()
    assert "Quit" in desktop.menu()

    # Logging out must not leave a memtray with no tray in the way of the next login's.
    stop(desktop.bus_daemon)
    assert program.process.wait(60) == 0


def test_the_menu_and_icon_follow_memtray_and_steer_it(desktop, environ, program, tmp_path):
    environ["BROWSER"] = f"sh -c 'echo $0 > {tmp_path / 'opened'}' %s"
    desktop.start_panel()
    program.start("--background")
    assert list(desktop.menu()) == [
        *("Save memory now", "Open memory", "Run maintenance now", "Everything is saved"),
        *("Pause capture", "Auto-save", "Start at login", "Quit"),
    ]
    pictures = [desktop.tray_property("IconPixmap")]

    def wait_for_status(line):
        wait_until(lambda: line in desktop.menu())
        assert line in desktop.tray_property("ToolTip")[2]
        pictures.append(desktop.tray_property("IconPixmap"))
        assert pictures[-1] not in pictures[:-1]

    program.api("record", messages=[{"text": "hello", "thread": "main"}], tokens=100_000)
    wait_for_status("Unsaved messages: 1 · context 50% full")
    desktop.choose("Pause capture")
    wait_for_status("Paused: nothing is being stored")
    assert program.api("status")["paused"]

    desktop.choose("Auto-save")
    desktop.choose("Start at login")
    desktop.choose("Open memory")
    desktop.choose("Run maintenance now")
    ticks = {"Pause capture": 1, "Auto-save": 0, "Start at login": 1}
    wait_until(lambda: all(desktop.menu()[label]["toggle-state"] == tick for label, tick in ticks.items()))
    assert not program.api("status")["auto_save"]
    assert Path(environ["HOME"], ".config/autostart/memtray.desktop").exists()
    wait_until(lambda: (tmp_path / "opened").exists() and "/enter?code=" in (tmp_path / "opened").read_text())
    wait_until(lambda: "Hot memory is up to date" in dict(desktop.notifications()))

    (program.home / "settings.toml").write_text("[triggers]\nmessages = 'many'\n")
    wait_for_status("Needs attention: open memory to see why")
    (program.home / "settings.toml").write_text("[general]\nlanguage = 'zh'\n")
    wait_until(lambda: "退出" in desktop.menu())
    desktop.choose("退出")
    assert program.process.wait(60) == 0
    assert not (program.home / "app.json").exists()


def test_serve_notifies_of_another_process_and_text_stays_text(desktop, program, library, call):
    program.start()
    call.say("save memory")
    report_problem(library, "test", UserError("Could not use {path}.", "Try again.", path="<b>R&D</b>"))
    wait_until(lambda: len(desktop.notifications()) >= 2)
    shown = dict(desktop.notifications())
    assert "You asked for it." in shown["Memory saved"]
    assert shown["memtray needs attention"] == "Could not use &lt;b&gt;R&amp;D&lt;/b&gt;.\nTry again."


def test_a_start_that_fails_says_why_on_the_desktop(desktop, program, library):
    library.db.run("PRAGMA user_version = 999")
    assert program.run("--background", check=False).returncode == 1
    assert "newer memtray" in wait_until(lambda: dict(desktop.notifications()).get("memtray needs attention"))
