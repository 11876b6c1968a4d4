"""Drive memtray as its callers do."""

import http.client
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
import pytest

from core.clock import Clock
from core.operations import registry

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
# The beginnings of the names of the variables that a cleaned environment keeps.
PASSED_ON = (
    *("PATH", "TEMP", "TMP", "SYSTEMROOT", "COMSPEC", "OPENBLAS_", "PYTEST_", "MEMTRAY_TEST_"),
    *("HF_HUB_", "HF_ENDPOINT", "PIP_", "SSL_", "REQUESTS_CA", "CURL_CA", "NODE_EXTRA_CA"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
)


def cache_folder():
    """Kept between runs: the encoder, OpenClaw and other large downloads."""
    folder = Path(os.environ.get("MEMTRAY_TEST_CACHE") or Path(tempfile.gettempdir()) / "memtray-test-cache")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def scratch_environ(folder):
    """A cleaned environment for a benchmark, with its HOME in this folder and the cached encoder."""
    own = {"HOME": folder, "MEMTRAY_HOME": folder / "memtray", "MEMTRAY_MODEL_DIR": cache_folder() / "model"}
    passed_on = {name: value for name, value in os.environ.items() if name.upper().startswith(PASSED_ON)}
    return passed_on | {name: str(value) for name, value in own.items()} | {"LANG": "C.UTF-8"}


def require(*programs):
    if missing := [name for name in programs if not shutil.which(name)]:
        pytest.skip(f"needs {', '.join(missing)}")


def wait_until(condition, seconds=90):
    """Return the condition's first true value. The limit only stops a hang: it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "still not so"
        time.sleep(0.05)
    return value


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


def wheel(folder):
    pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("memtray-*.whl"))


def install(source, folder):
    """Install memtray in a new environment, and return the path of its program."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    pip("--python", shutil.which("python", path=paths["scripts"]), "install", "--no-deps", source)
    # Lends the dependencies. It does not lend the checkout, as a .pth file's own .pth files are not read.
    (folder / paths["purelib"] / "dependencies.pth").write_text(str(Path(msgspec.__file__).parents[1]))
    return shutil.which("memtray", path=paths["scripts"])


class FakeClock(Clock):
    def __init__(self, start="2026-03-10T09:00", zone="Asia/Shanghai"):
        self.zone = ZoneInfo(zone)
        self.set(start)

    def now(self):
        return self._now

    def set(self, local_time):
        self._now = self.moment(datetime.fromisoformat(local_time))

    def advance(self, **span):
        self._now += timedelta(**span).total_seconds()


class Calls:
    """`call("search", query="tea")` as the owner; `call.as_agent(scope)("search", …)` as a bound agent."""

    def __init__(self, library, agent_in=None):
        self.library, self.agent_in = library, agent_in

    def __call__(self, operation, /, **arguments):
        return json.loads(msgspec.json.encode(registry.call(self.library, operation, arguments, self.agent_in)))

    def as_agent(self, scope="owner"):
        return Calls(self.library, scope)

    def say(self, *texts, thread="main", scope="owner", **fields):
        return self("record", scope=scope, messages=[{"text": text, "thread": thread} | fields for text in texts])


class Program:
    """The installed script, in a scratch home. `start` runs the app; `api` then calls it."""

    def __init__(self, environ, folder, path=None):
        self.environ, self.folder, self.process = environ, folder, None
        self.path = str(path or shutil.which("memtray", path=sysconfig.get_path("scripts")))
        self.home = Path(environ["MEMTRAY_HOME"])

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    def run(self, *arguments, stdin="", check=True, **environ):
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            env=self.environ | environ,
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def call(self, operation, /, **arguments):
        return json.loads(self.run("call", operation, "-", stdin=json.dumps(arguments)).stdout)

    def start(self, *arguments):
        info, self.log = self.home / "app.json", self.folder / "app.log"
        info.unlink(missing_ok=True)
        with self.log.open("ab") as log:
            command = [self.path, *(arguments or ("serve", "--port", "0"))]
            self.process = subprocess.Popen(command, env=self.environ, cwd=self.folder, stdout=log, stderr=log)
        wait_until(lambda: info.exists() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        self.info = json.loads(info.read_text())
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(60)

    def request(self, method, path, body=None, headers=None):
        link = http.client.HTTPConnection("127.0.0.1", self.info["port"], timeout=3600)
        try:
            link.request(method, path, body, headers or {})
            reply = link.getresponse()
            return reply.status, reply.read(), reply.headers
        finally:
            link.close()

    def api(self, operation, /, **arguments):
        headers = {"Authorization": f"Bearer {self.info['token']}", "Content-Type": "application/json"}
        status, body, _ = self.request("POST", f"/api/{operation}", json.dumps(arguments), headers)
        assert status == 200, body
        return json.loads(body)
