"""Time a coding agent's hooks with 50 projects and the model on, beside another version if one is given. Linux only.

    python -m tests.benchmarks.projects FOLDER [--messages 100000] [--beside CHECKOUT MODEL_FOLDER]

The stores are kept in FOLDER. The last session of each project is saved and encoded, and lays down a convention.
Older messages are indexed, with random vectors. The versions take turns, so that a busy machine slows them alike.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from tests.benchmarks.corpus import Corpus
from tests.benchmarks.everything import cpu_seconds, settle, timed
from tests.support import ROOT, Program, scratch_environ

PROJECTS, SESSION = 50, 40
RANDOM_VECTORS = "import os; from tests.benchmarks.everything import add_random_vectors as add; add(os.environ)"


def make_repositories(folder):
    for number in range(PROJECTS):
        path = folder / f"project{number}"
        subprocess.run(["git", "init", "--quiet", path], check=True)
        subprocess.run(["git", "-C", path, "remote", "add", "origin", f"git@example.org:acme/{path.name}"], check=True)
        yield str(path)


def session(corpus, number, project):
    texts = [corpus.text() for _ in range(SESSION - 2)]
    texts += [f"Remember that module {number} is frozen.", "I added the cache. `test_cart` still fails."]
    about = {"thread": f"codex:{number}", "project": project}
    return [about | {"text": text, "role": "assistant" if n % 2 else "user"} for n, text in enumerate(texts)]


def fill(program, count):
    corpus, folders, older = Corpus(0), list(make_repositories(program.folder)), count // SESSION - PROJECTS
    program.environ["MEMTRAY_SEMANTIC"] = "0"
    program.start().api("settings_update", changes={"triggers.auto_save": False})
    for number in range(older):
        program.api("record", messages=session(corpus, number, folders[number % PROJECTS]))
    program.api("clear")
    settle(program)
    program.stop()
    subprocess.run([sys.executable, "-P", "-c", RANDOM_VECTORS], env=program.environ, check=True)
    program.environ["MEMTRAY_SEMANTIC"] = "1"
    program.start().api("settings_update", changes={"triggers.auto_save": True})
    settle(program)
    for number, folder in enumerate(folders, older):
        program.api("record", messages=session(corpus, number, folder))
    program.api("save")
    program.api("heartbeat", force=True)
    program.run("connect", "claude-code", "--read-only", "--yes")
    settle(program)
    program.stop()


def measure(programs, title, name, prompt):
    """Print milliseconds for the whole command, for the app's answer alone, and of the app's processor time."""
    waits = {(program, whole): [] for program in programs for whole in (True, False)}
    cpu = {program: cpu_seconds(program) for program in programs}
    for number in range(2 * PROJECTS):
        for whole in (True, False):
            event = {"hook_event_name": name, "session_id": str(time.time_ns()), "prompt": prompt()}
            for program in programs:
                event["cwd"] = str(program.folder / f"project{number % PROJECTS}")
                waits[program, whole].append(1000 * timed(_hook(program, event, whole)))
    for program in programs:
        spreads = (waits[program, whole] for whole in (True, False))
        command, answer = (f"median {median(each):5.1f}  p95 {quantiles(each, n=20)[-1]:5.1f}" for each in spreads)
        used = (cpu_seconds(program) - cpu[program]) * 1000 / (4 * PROJECTS)
        print(f"{title:<14}{program.folder.name:<8}command: {command}   app: {answer}  CPU {used:5.1f}", flush=True)


def _hook(program, event, whole):
    if whole:
        return lambda: program.run("hook", "claude-code", "--home", program.home, stdin=json.dumps(event))
    return lambda: program.api("hook", host="claude-code", event=event)


def main(options):
    versions = {"this": {"PYTHONPATH": str(ROOT)}}
    if options.beside:
        versions["other"] = dict(zip(("PYTHONPATH", "MEMTRAY_MODEL_DIR"), options.beside, strict=True))
    programs, corpus = [], Corpus(time.time_ns())
    with ExitStack() as running:
        for name, own in versions.items():
            (folder := options.folder.absolute() / name).mkdir(parents=True, exist_ok=True)
            programs.append(program := running.enter_context(Program(scratch_environ(folder) | own, folder)))
            if not program.home.exists():
                fill(program, options.messages)
            settle(program.start())
            program.api("search", query="warm up 热身")
        measure(programs, "session start", "SessionStart", str)
        measure(programs, "prompt", "UserPromptSubmit", corpus.text)
        measure(programs, "continue", "UserPromptSubmit", lambda: "continue")
        measure(programs, "stop", "Stop", str)
    print("load average", os.getloadavg())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--beside", nargs=2, metavar=("CHECKOUT", "MODEL_FOLDER"))
    main(parser.parse_args())
