"""The real hosts, with a mock model and channel. `rig/rig install FOLDER` installs them."""

import json
import os
import shutil
import signal
import subprocess
import sysconfig
from contextlib import suppress
from itertools import count
from pathlib import Path

from tests.support import wait_until

SCRIPT = Path(__file__).parent / "rig" / "rig"
MEMTRAY = shutil.which("memtray", path=sysconfig.get_path("scripts"))
NAMES = {
    "+15550000101": "Ada",
    "+15550000001": "Odile",
    "+15550000002": "Bob",
    "+15550000003": "Carol",
    "+15550000009": "Assistant",
}
PATIENCE = 300
MODEL = "http://127.0.0.1:18081"


class Rig:
    def __init__(self, folder, install):
        self.folder, self.home, self.state = folder, folder / "home", folder / "home" / ".openclaw"
        self.environ = dict(os.environ, RIG=str(folder), INSTALL=str(install))
        self.install, self.processes, self.ids = install, {}, count()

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

    def run(self, *command, stdin=""):
        command = ["bash", SCRIPT, "in", *command]
        done = subprocess.run(command, env=self.environ, input=stdin, capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def ask(self, *command, stdin=""):
        """Run an agent, and return all that the model was sent meanwhile."""
        earlier = len(self.lines("model.jsonl"))
        self.run(*command, stdin=stdin)
        return b"\n".join(self.lines("model.jsonl")[earlier:]).decode()

    def write(self, name, content):
        """Write a file in the scratch HOME; anything but text, as JSON."""
        (path := self.home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def play(self, name, *steps):
        """Script the model's turn, and return the word that starts it."""
        (self.folder / f"{name}.json").write_text(json.dumps(steps))
        return f"PLAY:{name}"

    def texts(self, scope="owner"):
        return [message["text"] for message in self.call("messages", scope=scope, limit=1000)["messages"]]

    def remember(self, text):
        self.call("record", messages=[{"text": text, "thread": "earlier"}])
        self.call("save")

    def set_up_claude(self):
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        self.write(".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": MODEL, "ANTHROPIC_API_KEY": "mock"} | quiet})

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

    def send(self, sender, text, chat=None, **fields):
        """Hand the channel one message, and return its id."""
        id = f"M{next(self.ids):04}"
        message = {"id": id, "chat": chat or sender, "sender": sender, "name": NAMES[sender], "text": text} | fields
        draft = self.folder / "home" / "chan-in" / id
        draft.write_text(json.dumps(message))
        draft.rename(draft.with_suffix(".json"))
        return message["id"]

    def replies(self, id):
        """Wait until a message has been dealt with, and return its replies."""
        self.wait(lambda: {"done": id} in self.sent())
        return [row["text"] for row in self.sent() if row.get("re") == id]

    def say(self, sender, text, chat=None, **fields):
        """Send one message. Return the replies, and all that the model was sent meanwhile."""
        earlier = len(self.lines("model.jsonl"))
        replies = self.replies(self.send(sender, text, chat, **fields))
        return replies, b"\n".join(self.lines("model.jsonl")[earlier:]).decode()
