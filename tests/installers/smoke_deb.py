"""The package in dist/, in a fresh Debian with no Python and no git. Name this file to pytest, as root."""

import json
import os
import platform
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.desktop.screen import Desktop, save_by_clicking
from tests.installers.checks import built, check_import, check_mcp, check_pages, check_search_by_meaning
from tests.support import Program, cache_folder, require, wait_until
from tests.tracing import calls_in, calls_out, strace, writes_outside

USER = 1000


class Debian:
    """A root file system. Each command gets mounts of its own, which end with it."""

    def __init__(self, root):
        self.root = root
        self.enter = ["unshare", "--mount", f"--root={root}", "--mount-proc"]

    def run(self, *command):
        done = subprocess.run(
            [*self.enter, *command], capture_output=True, text=True, env={"PATH": os.defpath + ":/sbin"}
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self):
        self.run("dpkg", "--force-unsafe-io", "--install", "/memtray.deb")


@pytest.fixture(scope="module")
def debian(tmp_path_factory):
    require("debootstrap", "unshare")
    if os.geteuid():
        pytest.skip("needs root")
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    if not (fresh := cache_folder() / f"root-{release}").exists():
        draft = tmp_path_factory.mktemp("debootstrap")
        subprocess.run(["unshare", "--mount", "debootstrap", "--variant=minbase", release, draft], check=True)
        shutil.rmtree(draft / "var/cache/apt/archives")
        subprocess.run(["mv", draft, fresh], check=True)
    system = Debian(tmp_path_factory.mktemp("debian") / "root")
    subprocess.run(["cp", "--archive", fresh, system.root], check=True)
    system.root.chmod(0o755)
    assert not [*system.root.glob("usr/bin/python*"), *system.root.glob("usr/bin/git")]
    shutil.copy(built("memtray_*.deb"), system.root / "memtray.deb")
    system.install()
    yield system
    shutil.rmtree(system.root)


@pytest.fixture
def installed(debian, tmp_path):
    """Make a `Program` that runs the installed memtray, with default settings, in a new user's home."""

    def as_program(*isolation, user=USER, tracer=(), **variables):
        home = f"/home/{tmp_path.name}"
        debian.run("install", "--directory", f"--owner={user}", home)
        environ = {"HOME": home, "LANG": "C.UTF-8", "PATH": "/usr/bin:/bin"} | variables
        command = [*tracer, *debian.enter, *isolation, f"--setuid={user}", f"--setgid={user}", "env", "-i"]
        command += [f"{name}={value}" for name, value in environ.items()]
        script = tmp_path / "memtray"
        script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} memtray "$@"\n')
        script.chmod(0o755)
        data = f"{debian.root}{home}/.local/share/memtray"
        return Program({"PATH": os.defpath, "MEMTRAY_HOME": data}, tmp_path, script)

    return as_program


def test_the_package_is_small_and_tidy(debian):
    require("lintian")
    package = built("memtray_*.deb")
    assert package.stat().st_size <= 220_000_000
    subprocess.run(["lintian", "--allow-root", "--fail-on", "error", package], check=True)
    assert "Exec=memtray" in (debian.root / "usr/share/applications/memtray.desktop").read_text()
    assert (debian.root / "usr/share/icons/hicolor/48x48/apps/memtray.png").exists()
    assert list(debian.root.glob("usr/lib/memtray/_internal/licences/pystray/*LGPL*"))


def test_it_saves_and_searches_with_no_network(debian, installed, tmp_path):
    require("strace")
    program = installed("--net", tracer=strace(tmp_path / "calls.txt"))
    check_search_by_meaning(program)
    assert "HEARTBEAT_OK" in program.call("heartbeat", force=True)["result"]
    check_mcp(program)
    check_import(program, debian.root / "tmp", "/tmp")
    program.run("model", "/tmp/model")
    assert list(debian.root.glob("tmp/model/*.onnx"))
    calls, own = calls_in(tmp_path / "calls.txt"), [f"/home/{tmp_path.name}/.local/share/memtray", "/tmp/model"]
    assert (calls_out(calls), writes_outside(calls, own, str(debian.root))) == ([], [])


def test_the_demo_serves_every_page(debian, installed):
    with installed() as program:
        command = [program.path, "--demo"]
        with subprocess.Popen(command, env=program.environ, stdout=subprocess.PIPE, text=True) as program.process:
            try:
                assert "http://127.0.0.1:" in program.process.stdout.readline()
                program.info = json.loads(next(debian.root.glob("tmp/memtray-demo-*/memtray/app.json")).read_text())
                check_pages(program)
                wait_until(lambda: program.api("status")["semantic"] == "ready")
                assert not program.api("status")["problems"]
            finally:
                program.stop()


def test_the_frozen_tray_saves_on_a_click(installed, tmp_path):
    # Only the bus's own user may connect to it.
    with Desktop(tmp_path) as desktop, installed(user=0, **desktop.variables) as program:
        desktop.start_panel()
        save_by_clicking(desktop, program.start("--background"))


def test_a_store_from_a_newer_version_is_refused_untouched(installed):
    program = installed()
    program.call("status")
    database = program.home / "memory.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = database.read_bytes()
    for command in ("status", "serve"):
        refused = program.run(command, check=False)
        assert refused.returncode == 1
        assert "newer memtray" in refused.stderr
    assert database.read_bytes() == before


def test_an_upgrade_and_a_removal_under_a_running_app_keep_the_memory(debian, installed):
    # Make the installed build an older one, in its version, its date and what it says of itself.
    bundle, status = debian.root / "usr/lib/memtray", debian.root / "var/lib/dpkg/status"
    version = debian.run("dpkg-query", "--show", "--showformat=${Version}", "memtray")
    status.write_text(status.read_text().replace(f"Version: {version}\n", "Version: 0.0.1\n"))
    os.utime(bundle / "memtray", (0, 0))
    (bundle / "_internal/core/__init__.pyc").write_bytes(
        (bundle / "_internal/core/__init__.pyc").read_bytes().replace(version.encode(), b"0" * len(version))
    )
    with installed() as program:
        program.start()
        program.api("record", messages=[{"text": "I am allergic to peanuts.", "thread": "main"}])
        program.run("autostart", "on")
        program.run("connect", "claude-code", "--yes")
        user_folder = program.home.parents[2]
        assert program.api("status")["version"] != version

        debian.install()
        wait_until(lambda: serving_info(program) not in (None, program.info))
        program.info = serving_info(program)
        assert program.api("status")["version"] == version
        assert "peanuts" in program.api("search", query="peanuts")["results"][0]["text"]
        # Hooks, MCP and the login entry name a path that every version has.
        for name in (".claude/settings.json", ".claude.json", ".config/autostart/memtray.desktop"):
            assert "/usr/lib/memtray/memtray" in (user_folder / name).read_text()

        assert ".local/share/memtray" in debian.run("dpkg", "--purge", "memtray")
        assert program.process.wait(60) == 0
    assert not bundle.exists()
    debian.install()
    assert "peanuts" in program.call("messages")["messages"][0]["text"]


def serving_info(program):
    try:
        return json.loads((program.home / "app.json").read_text())
    except FileNotFoundError:
        return None
