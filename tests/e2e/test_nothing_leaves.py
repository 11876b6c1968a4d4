"""No connection beyond loopback, and no file outside memtray's own folders, in a network namespace with no way out."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, cache_folder, install, require, wheel
from tests.tracing import calls_in, calls_out, strace, writes_outside

# The namespace's own second address, which stands for another machine.
ELSEWHERE = "192.0.2.1"
LEAKY = f"""
import os, socket, subprocess, tempfile
with socket.create_server(("{ELSEWHERE}", 8000)), socket.socket(type=socket.SOCK_DGRAM) as resolver:
    socket.create_connection(("{ELSEWHERE}", 8000)).close()
    resolver.bind(("127.0.0.1", 53))
    resolver.sendto(b"name", ("127.0.0.1", 53))
with socket.create_server(("127.0.0.1", 8000)):
    socket.create_connection(("127.0.0.1", 8000)).close()
os.makedirs("own/inner")
open("own/inner/kept", "w").close()
os.rename("own/inner/kept", "moved")
tempfile.TemporaryFile(dir=".").close()
subprocess.run("cd own; echo > ../by-a-child", shell=True)
"""


@pytest.fixture
def traced(tmp_path):
    """Run a command in `tmp_path`, in a new network namespace, and return its system calls."""
    require("strace", "unshare", "ip")

    def run(command, environ, prepare="true"):
        isolated = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
        isolated += ["sh", "-c", f'ip link set lo up && {prepare} && exec "$@"', "sh"]
        plain = ["env", "-i", *(f"{name}={value}" for name, value in environ.items())]
        record = tmp_path / "calls.txt"
        done = subprocess.run(
            [*isolated, *strace(record), *plain, *command], cwd=tmp_path, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return calls_in(record)

    return run


def test_the_check_sees_each_kind_of_leak(traced, tmp_path):
    calls = traced([sys.executable, "-B", "-c", LEAKY], {}, f"ip address add {ELSEWHERE}/32 dev lo")
    assert [call.partition("(")[0] for call in calls_out(calls)] == ["bind", "connect", "bind", "sendto"]
    written = {str(tmp_path), str(tmp_path / "by-a-child"), str(tmp_path / "moved")}
    assert set(writes_outside(calls, [tmp_path / "own"])) == written


def test_a_whole_day_sends_nothing_and_writes_only_in_memtrays_folders(encoder_on, traced, environ, tmp_path):
    require("git")
    program, home = install(wheel(tmp_path), tmp_path / "venv"), tmp_path / "user"
    shutil.copytree(cache_folder() / "model", home / ".cache/memtray/model")
    # With nothing but git on the PATH, no agent of this machine can be found.
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    plain = {"HOME": home, "PATH": tmp_path / "bin", "LANG": "C.UTF-8", "TZ": environ["TZ"]}
    day = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from tests.e2e.whole_day import main; main()"

    calls = traced([sys.executable, "-c", day, program], plain)

    # The first process is the one that plays the user.
    calls = [call for call in calls if call[0] != calls[0][0]]
    assert any("onnxruntime" in arguments for _, _, arguments in calls)
    own = [home / ".local/share/memtray", home / ".cache/memtray"]
    asked_for = [home / "export", home / ".claude", home / ".claude.json"]
    # Python compiles what pip has not, and the draft of a file lies beside it.
    strays = writes_outside(calls, own + asked_for)
    strays = [path for path in strays if "/__pycache__" not in path and not path.startswith(f"{home}/..claude.json")]
    assert (calls_out(calls), strays) == ([], [])
