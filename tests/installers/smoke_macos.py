"""The disk image in dist/, on a Mac. Name this file to pytest."""

import subprocess

import pytest

from tests.installers.checks import built, check_mcp, check_pages, check_search_by_meaning
from tests.support import Program, require


@pytest.fixture
def programs(tmp_path):
    require("hdiutil")
    disk = tmp_path / "disk"
    subprocess.run(["hdiutil", "attach", "-nobrowse", "-mountpoint", disk, built("memtray-*.dmg")], check=True)
    yield disk / "memtray.app" / "Contents" / "MacOS"
    subprocess.run(["hdiutil", "detach", "-force", disk], check=True)


def test_the_app_saves_searches_answers_mcp_and_quits(programs, environ, tmp_path):
    environ["MEMTRAY_SEMANTIC"] = "1"
    console = Program(environ, tmp_path, programs / "memtray")
    check_search_by_meaning(console)
    check_mcp(console)
    with Program(environ, tmp_path, programs / "memtray-tray") as tray:
        check_pages(tray.start("--background"))
        console.run("quit")
        assert tray.process.wait(60) == 0
