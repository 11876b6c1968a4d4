"""Time the profile, people, plans, projects and timeline through every interface. Linux only.

    python -m tests.benchmarks.features DATA_FOLDER STORE

STORE is one that `everything --stores` has kept, such as FOLDER/1000. The first run adds a session in each of 50
projects, and a fact for every five messages, up to 20,000, by direct inserts.
"""

import json
import os
import sys
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

from msgspec.structs import replace

from core.facts.records import insert_fact
from core.journal.finding import last_seq
from core.library import Library
from tests.benchmarks.corpus import Corpus
from tests.benchmarks.everything import latency, page, process_figure, report, settle, time_tools
from tests.benchmarks.person import invented_facts
from tests.benchmarks.projects import PROJECTS, make_repositories, session
from tests.support import Program, scratch_environ

MOST_FACTS, RUNS = 20_000, 10
PROMPTS = (
    "what do you know about me?",
    "what do you know about my sister?",
    "what's coming up?",
    "what did I do last week?",
    "where did we leave off?",
)


def furnish(program, folders):
    with closing(Library(program.environ)) as library, library.db.write():
        for fact in invented_facts(library, min(last_seq(library) // 5, MOST_FACTS)):
            insert_fact(library, replace(fact, message=None, noted_in=f"memory/{library.clock.day(fact.time)}.md"))
    corpus = Corpus(0)
    program.start().run("connect", "claude-code", "--read-only", "--yes")
    for number in range(PROJECTS):
        program.api("record", messages=session(corpus, number, folders[number])[-8:])
    program.api("save")
    settle(program)
    program.api("heartbeat", force=True)
    settle(program)
    program.stop()


def time_operations(program, project, corpus):
    thread, plan = "codex:0", program.api("plans")["plans"][0]["id"]
    shared = {
        "profile": {},
        "person": {"name": "my sister"},
        "plans": {},
        "handoff": {"project": project},
        "handoff_write": {"project": project, "text": "Next: mend test_cart."},
        "timeline": {},
    }
    others = {
        "people": {},
        "plan_set": {"id": plan, "state": "open"},
        "profile_set": {"id": plan, "shown": False},
        "projects": {},
        "project_view": {"project": project},
        "project_edit": {"project": project, "name": "first"},
        "agent_view": {"project": project, "prompt": corpus.text()},
        "transcript": {"thread": thread},
        "thread_title": {"thread": thread},
        "fragment_links": {"id": plan},
        "slim": {"dry_run": True},
        **{name: {} for name in ("speakers", "memory_size", "import_list", "removal_list", "forget_requests")},
    }
    for name, given in (shared | others).items():
        latency(f"API {name}", partial(program.api, name, **given), RUNS)
    latency("API forget_previewed", partial(program.api, "forget_previewed", ids=[plan]), 1, 0)
    for prompt in PROMPTS:
        latency(f"API context: {prompt}", partial(program.api, "context", prompt=prompt), RUNS)
    time_tools(program, {name: given.copy for name, given in shared.items()}, RUNS)


def time_commands(program, project, corpus):
    commands = ("profile", "person", "person my sister", "plans", "handoff first", "projects", "projects show first")
    for command in (*commands, "timeline", "slim --dry-run"):
        latency(f"CLI {command}", partial(program.run, *command.split()), RUNS)
    sessions = (f"{os.getpid()}-{number}" for number in count())

    def hook(name, prompt=""):
        event = {"hook_event_name": name, "session_id": next(sessions), "cwd": project, "prompt": prompt}
        return program.run("hook", "claude-code", "--home", program.home, stdin=json.dumps(event)).stdout

    assert hook("SessionStart")
    latency("hook: session start", lambda: hook("SessionStart"), RUNS)
    latency("hook: prompt", lambda: hook("UserPromptSubmit", corpus.question()), RUNS)
    latency("hook: continue", lambda: hook("UserPromptSubmit", "continue"), RUNS)
    latency("hook: stop", lambda: hook("Stop"), RUNS)


def time_pages(program, project):
    pages = {
        "/": {},
        "/about": {},
        "/about/person": {"name": "my sister"},
        "/projects": {},
        "/projects/project": {"project": project},
        "/threads": {},
        "/threads/thread": {"id": "codex:0"},
        "/search": {},
        "/search/agent": {"prompt": PROMPTS[2]},
        "/activity": {},
    }
    for path, query in pages.items():
        latency(f"page {path}", partial(page, program, f"{path}?{urlencode(query)}"), RUNS)


def main(data, store):
    repositories, corpus = store / "repositories", Corpus(1, data)
    with Program(scratch_environ(store), store) as program:
        if not repositories.exists():
            furnish(program, list(make_repositories(repositories)))
        settle(program.start())
        # As it starts, the app reads the people and plans and looks the files over.
        program.api("heartbeat")
        program.api("people")
        program.api("plans")
        project = str(repositories / "project0")
        time_operations(program, project, corpus)
        time_commands(program, project, corpus)
        time_pages(program, project)
        report("peak resident memory, MB", process_figure(program, "status", "VmHWM") // 1024)
        report("load average", os.getloadavg())


if __name__ == "__main__":
    main(*(Path(each).absolute() for each in sys.argv[1:]))
