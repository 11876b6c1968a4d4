"""CPU time of a coding agent's hooks, with 50 projects. Usage: python -m tests.benchmarks.projects [MESSAGES]

Every tenth session lays down a convention. It uses only operations that every version has, but for the last three.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from core.errors import UserError
from tests.benchmarks.corpus import Corpus
from tests.benchmarks.measuring import scratch_memory

PROJECTS, SESSION = 50, 40


def make_repositories(folder):
    for number in range(PROJECTS):
        path = folder / f"project{number}"
        subprocess.run(["git", "init", "--quiet", path], check=True)
        subprocess.run(["git", "-C", path, "remote", "add", "origin", f"git@example.org:acme/{path.name}"], check=True)
        yield str(path)


def fill(call, folders, count):
    corpus = Corpus(0)
    for session in range(count // SESSION):
        texts = [corpus.text() for _ in range(SESSION - 1)] + ["I added the cache. `test_cart` still fails."]
        said = [
            {"text": text, "role": "assistant" if n % 2 else "user", "thread": f"codex:{session}"}
            for n, text in enumerate(texts)
        ]
        said[0]["text"] = f"Remember that module {session} is frozen." if session % 10 == 0 else texts[0]
        call("record", messages=[each | {"project": folders[session * 7 // 10 % PROJECTS]} for each in said])
    call("save")
    call("search", query="warm up")


def median_milliseconds(work):
    times = []
    for number in range(PROJECTS):
        started = time.process_time()
        work(number)
        times.append(time.process_time() - started)
    return round(statistics.median(times) * 1000, 1)


def measure(call, folders):
    corpus = Corpus(1)

    def hook(name, prompt=lambda: ""):
        event = {"hook_event_name": name}
        return lambda n: call(
            "hook", host="codex", event=event | {"session_id": f"{time.time()}", "cwd": folders[n], "prompt": prompt()}
        )

    steps = {
        "opening": hook("SessionStart"),
        "prompt": hook("UserPromptSubmit", corpus.text),
        "continue": hook("UserPromptSubmit", lambda: "continue"),
        "stop": hook("Stop"),
        "timeline": lambda n: call("timeline"),
        "handoff": lambda n: call("handoff", project=folders[n]),
        "project_view": lambda n: call("project_view", project=folders[n]),
    }
    for name, work in steps.items():
        try:
            yield name, median_milliseconds(work)
        except UserError:
            return


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, scratch_memory() as calls:
        made = list(make_repositories(Path(scratch)))
        calls("settings_update", changes={"heartbeat.git": False, "triggers.messages": 1000})
        calls("connect", host="codex", read_only=True)
        fill(calls, made, int(sys.argv[1]) if sys.argv[1:] else 100_000)
        print(json.dumps(dict(measure(calls, made)), indent=2))
