"""The real OpenClaw gateway, with a mock model and channel. `rig/rig install FOLDER` installs it."""

import json
import os
import shutil
import signal
import subprocess
import sysconfig
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from tests.support import cache_folder, require, wait_until

SCRIPT = Path(__file__).parent / "rig" / "rig"
MEMTRAY = shutil.which("memtray", path=sysconfig.get_path("scripts"))
NAMES = {"+15550000001": "Odile", "+15550000002": "Bob", "+15550000003": "Carol", "+15550000009": "Assistant"}
PATIENCE = 400


class Rig:
    def __init__(self, folder, install):
        self.folder, self.state = folder, folder / "home" / ".openclaw"
        self.environ = dict(os.environ, RIG=str(folder), INSTALL=str(install))
        self.processes, self.ids = {}, count()

    def start(self, name, *arguments):
        with (self.folder / f"{name}.log").open("ab") as log:
            self.processes[name] = subprocess.Popen(
                ["bash", SCRIPT, *arguments], env=self.environ, stdout=log, stderr=log, start_new_session=True
            )

    def stop(self, name):
        process = self.processes.pop(name)
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(60)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def wait(self, condition):
        def met():
            for name, process in self.processes.items():
                assert process.poll() is None, (self.folder / f"{name}.log").read_text()
            return condition()

        return wait_until(met, PATIENCE)

    def run(self, *command):
        done = subprocess.run(["bash", SCRIPT, "in", *command], env=self.environ, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def memtray(self, *arguments):
        return json.loads(self.run(MEMTRAY, *arguments, "--json"))

    def call(self, operation, /, **arguments):
        return json.loads(self.run(MEMTRAY, "call", operation, json.dumps(arguments)))

    def start_memtray(self):
        self.start("memtray", "in", MEMTRAY, "serve", "--port", "0")
        self.wait((self.folder / "memtray" / "app.json").exists)

    def start_gateway(self):
        self.start("gateway", "in", "openclaw", "gateway", "run")

    def config(self):
        return json.loads((self.state / "openclaw.json").read_text())

    def lines(self, name):
        """Whole lines only: the last may still be on its way."""
        return (self.folder / name).read_bytes().split(b"\n")[:-1]

    def sent(self):
        return [json.loads(line) for line in self.lines("home/chan-out.jsonl")]

    def say(self, sender, text, chat=None):
        """Send one message. Return the replies, and all that the model was sent meanwhile."""
        id, earlier = f"M{next(self.ids)}", len(self.lines("model.jsonl"))
        message = {"id": id, "chat": chat or sender, "sender": sender, "name": NAMES[sender], "text": text}
        draft = self.folder / "home" / "chan-in" / id
        draft.write_text(json.dumps(message))
        draft.rename(draft.with_suffix(".json"))
        self.wait(lambda: {"done": id} in self.sent())
        replies = [row["text"] for row in self.sent() if row.get("re") == id]
        return replies, b"\n".join(self.lines("model.jsonl")[earlier:]).decode()


@pytest.fixture
def rig(tmp_path):
    require("bash", "unshare", "nsenter", "ip")
    install = cache_folder() / "openclaw"
    if not (install / "node_modules" / "openclaw").is_dir():
        pytest.skip(f"needs OpenClaw: bash {SCRIPT} install {install}")
    if subprocess.run(["unshare", "-n", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make a network namespace")
    running = Rig(tmp_path, install.resolve())
    try:
        running.start("model", "up")
        running.wait(lambda: (tmp_path / "model.pid").exists() and running.lines("model.pid"))
        yield running
    finally:
        for name in reversed(list(running.processes)):
            running.stop(name)
