"""Starting, finding and stopping the app, with no display."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from desktop.upgrades import Bundle
from tests.support import wait_until


@pytest.fixture
def opened(environ, tmp_path):
    """The links that reached the browser."""
    links = tmp_path / "links"
    links.touch()
    script = "import sys; print(sys.argv[2], file=open(sys.argv[1], 'a'))"
    environ["BROWSER"] = shlex.join([sys.executable, "-c", script, str(links)]) + " %s"
    return lambda: links.read_text().split()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a tray")
def test_one_instance_whose_second_launch_opens_the_browser(opened, environ, program):
    environ["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={program.folder / 'no-such-bus'}"
    program.start("--background")
    wait_until(lambda: "http://127.0.0.1:" in program.log.read_text())
    program.run("--background")
    assert not opened()

    program.run()
    program.run("open")
    links = [*opened(), program.run("open", "--no-browser").stdout.strip()]
    assert len(set(links)) == 3
    for link in links:
        assert program.request("GET", link[link.index("/enter") :])[0] in (200, 302, 303)
    assert json.loads((program.home / "app.json").read_text()) == program.info
    assert "already running" in program.run("serve", check=False).stderr

    assert json.loads(program.run("quit", "--json").stdout) == {"stopped": True}
    assert not (program.home / "app.json").exists()
    assert program.process.wait(60) == 0


def test_open_and_quit_with_nothing_running(program):
    assert "not running" in program.run("quit").stdout
    failed = program.run("open", check=False)
    assert failed.returncode == 1
    assert "not running" in failed.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a tray")
def test_the_demo_touches_nothing_of_the_users_and_leaves_nothing(environ, program, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    theirs = {"MEMTRAY_WORKSPACE": tmp_path / "workspace", "OPENCLAW_STATE_DIR": tmp_path / "openclaw"}
    environ |= {name: str(path) for name, path in theirs.items()} | {"TMPDIR": str(scratch)}
    with subprocess.Popen([program.path, "--demo"], env=environ, stdout=subprocess.PIPE, text=True) as program.process:
        try:
            assert "/enter?code=" in program.process.stdout.readline()
            program.info = json.loads(next(scratch.rglob("app.json")).read_text())
            assert Path(program.api("status")["workspace"]).is_relative_to(scratch)
            assert "花生" in program.api("search", query="过敏")["results"][0]["text"]
        finally:
            program.stop()
    assert program.process.returncode == 0
    assert not any(path.exists() for path in (program.home, *theirs.values()))
    assert not [*scratch.iterdir(), *Path(environ["HOME"]).iterdir()]


def test_a_bundle_stops_the_app_only_once_it_is_really_replaced(tmp_path):
    path, stops = tmp_path / "memtray", []
    path.write_text("old")
    bundle = Bundle(path, lambda: stops.append(True))
    path.rename(tmp_path / "aside")
    bundle.poll()
    (tmp_path / "aside").rename(path)
    for _ in range(5):
        bundle.poll()
    assert not stops
    os.utime(path, (0, 0))
    for _ in range(5):
        bundle.poll()
    assert stops
