"""Time every feature through every interface, at several sizes of store. Linux only.

    python -m tests.benchmarks.everything DATA_FOLDER [--sizes 1000 10000 …] [--stores FOLDER] [--peer COMMAND]

The folder holds real conversations, as `corpus.py` describes.
`--peer` runs a command at each size up to 10,000, with {"texts", "queries"} on its standard input.
"""

import argparse
import asyncio
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from functools import partial
from itertools import count, islice
from pathlib import Path

import numpy as np
from mcp import Client, StdioServerParameters

from core.library import Library
from core.models.model_files import DIMENSIONS
from core.recall.engine import Recall
from core.recall.index import unit
from tests.benchmarks.copying import multiply
from tests.benchmarks.corpus import Corpus
from tests.support import Program, scratch_environ, wait_until

PEER_SIZE = 10_000
# Saving a million messages takes hours, so a larger store holds copies of one of this size.
LARGEST_SAVED = 10_000
PAGES = (
    "/",
    "/search?query=meeting",
    "/fragments",
    "/fragments/charts",
    "/synonyms",
    "/hot",
    "/hot/notes",
    "/chats",
    "/activity",
)


def report(name, value):
    print(f"  {name:<52}{value}", flush=True)


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def latency(name, work, times=30, warm_up=2):
    waits = sorted([timed(work) * 1000 for _ in range(times + warm_up)][warm_up:])
    report(f"{name}, ms", f"median {waits[times // 2]:.1f}  p95 {waits[int(times * 0.95)]:.1f}")


def process_figure(program, file, name):
    lines = Path(f"/proc/{program.process.pid}/{file}").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name))


def cpu_seconds(program):
    fields = Path(f"/proc/{program.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def settle(program):
    while (status := program.api("status"))["unindexed"] or status["semantic"] == "preparing":
        time.sleep(0.25)


def fill(program, messages, size):
    settle(program.start())
    recording, start, cpu = 0, time.perf_counter(), cpu_seconds(program)
    while batch := list(islice(messages, 500)):
        recording += timed(lambda: program.api("record", messages=batch))
    report("recorded and keyword-searchable, a second", round(size / recording))
    program.api("save")
    settle(program)
    report("saved and encoded, a second", round(size / (time.perf_counter() - start)))
    report("the same, ms of CPU a message", f"{(cpu_seconds(program) - cpu) / size * 1000:.1f}")
    report("first heartbeat, s", f"{timed(lambda: program.api('heartbeat', force=True)):.1f}")
    settle(program)


def fill_by_copying(program, size, options):
    original = program.folder.with_name(str(LARGEST_SAVED))
    original.mkdir(exist_ok=True)
    with Program(scratch_environ(original), original) as small:
        if not small.home.exists():
            fill(small, Corpus(LARGEST_SAVED, options.data).messages(LARGEST_SAVED), LARGEST_SAVED)
    shutil.copytree(small.home, program.home)
    multiply(program.environ, size // LARGEST_SAVED)


def add_random_vectors(environ):
    with closing(Library(environ)) as library:
        index, chance = library.part(Recall).index, np.random.default_rng(0)
        rows = range(index.marks()["encoded"], index.marks()["rows"])
        for part in (rows[start : start + 10_000] for start in range(0, len(rows), 10_000)):
            counts = index.facts.read(rows.stop)["sentences"]
            vectors = {row: unit(chance.normal(size=(counts[row], DIMENSIONS))) for row in part if counts[row]}
            index.add_vectors(vectors, part.stop)


def time_recall(program, queries, prompts):
    """The prompts are drawn apart from the queries, whose vectors the app keeps."""
    latency("the first search", lambda: program.api("search", query="first"), 1, 0)
    for operation, argument, texts in (("search", "query", queries), ("context", "prompt", prompts)):
        asked, cpu = iter(texts), cpu_seconds(program)
        latency(f"API {operation}", partial(_ask, program, operation, argument, asked), len(texts) - 2)
        report("the same, mean ms of CPU", f"{(cpu_seconds(program) - cpu) / len(texts) * 1000:.1f}")
    report("peak resident memory, MB", process_figure(program, "status", "VmHWM") // 1024)


def _ask(program, operation, argument, texts):
    program.api(operation, **{argument: next(texts)})


def time_api(program, corpus):
    api, threads = program.api, (f"new{number}" for number in count())
    latency("API status", lambda: api("status"))
    latency("API record, 1 message", lambda: api("record", messages=[{"text": corpus.text(), "thread": next(threads)}]))

    def twenty():
        thread = next(threads)
        api("record", messages=[{"text": corpus.text(), "thread": thread} for _ in range(20)])

    latency("API record and save, 20 messages", twenty, 10)
    latency("API check", lambda: api("check"))
    latency("API messages", lambda: api("messages", limit=50))
    latency("API fragment add", lambda: api("memory_fragment_add", content=corpus.text()))
    latency("API fragment search", lambda: api("memory_fragment_search", query=corpus.question()))
    latency("API fragment view", lambda: api("memory_fragment_view", limit=50))
    latency("API fragment stats", lambda: api("memory_fragment_stats"), 10)
    latency("API compact, dry run", lambda: api("memory_fragment_compact", dry_run=True), 1, 0)
    latency("API hot_add", lambda: api("hot_add", kind="daily", text=corpus.text()), 10)
    latency("API heartbeat", lambda: api("heartbeat", force=True), 1, 0)
    latency("API chat_log", lambda: api("chat_log", type="dm", id="+15550000002", content=corpus.text()), 10)
    latency("API chat_search", lambda: api("chat_search", query=corpus.question()))
    newest = iter(api("messages", limit=5)["messages"])
    latency("API forget", lambda: api("forget", id=next(newest)["id"]), 3, 0)
    settle(program)


def time_processes(program, corpus):
    baseline = [sys.executable, "-c", "import http.client, json"]
    latency("python -c 'import http.client, json'", lambda: subprocess.run(baseline, env=program.environ), 20)
    latency("CLI status", lambda: program.run("status"), 20)
    latency("CLI search", lambda: program.run("search", "--", corpus.question()), 20)
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/src"}
    hook = ("hook", "claude-code", "--home", program.home)
    latency("hook", lambda: program.run(*hook, stdin=json.dumps(event | {"prompt": corpus.question()})), 20)
    time_tools(program, {"search": lambda: {"query": corpus.question()}})


def time_tools(program, arguments_by_name, times=30):
    async def call_each():
        async with Client(StdioServerParameters(command=program.path, args=["mcp"], env=program.environ)) as client:
            loop = asyncio.get_running_loop()

            def call(name):
                calling = client.call_tool(name, arguments_by_name[name]())
                assert not asyncio.run_coroutine_threadsafe(calling, loop).result().is_error

            for name in arguments_by_name:
                await asyncio.to_thread(latency, f"MCP {name}", partial(call, name), times)

    asyncio.run(call_each())


def page(program, path):
    assert program.request("GET", path, headers={"Authorization": f"Bearer {program.info['token']}"})[0] == 200


def time_pages(program):
    for path in PAGES:
        latency(f"page {path}", partial(page, program, path), 5, 1)


def time_without_the_app(program, corpus):
    program.stop()
    latency("CLI search, app not running", lambda: program.run("search", "--", corpus.question()), 3, 0)
    report("start until status answers, s", f"{timed(lambda: program.start().api('status')):.2f}")


def endure(program, corpus):
    """Idle over 2,000 transcripts, 100,000 operations, and search during a large import."""
    projects = Path(program.environ["HOME"]) / ".claude" / "projects"
    for number in range(2000):
        row = {
            "type": "user",
            "uuid": f"u{number}",
            "timestamp": "2025-01-01T00:00:00Z",
            "message": {"content": corpus.text()},
        }
        (folder := projects / f"p{number % 50}").mkdir(parents=True, exist_ok=True)
        (folder / f"s{number}.jsonl").write_text(json.dumps(row) + "\n")
    program.run("connect", "claude-code", "--read-only", "--yes")
    program.api("save")
    settle(program)
    time.sleep(15)
    cpu, written = cpu_seconds(program), process_figure(program, "io", "write_bytes")
    time.sleep(240)
    report("idle, % of a core", f"{(cpu_seconds(program) - cpu) / 2.4:.3f}")
    report("idle, bytes written", process_figure(program, "io", "write_bytes") - written)

    for number in range(10_001):
        program.api("record", messages=[{"text": "ok", "thread": "soak"}])
        operation, argument = ("context", "prompt") if number % 2 else ("search", "query")
        program.api(operation, **{argument: corpus.question()})
        for operation in ("messages", "events", "memory_fragment_view") * 2:
            program.api(operation, limit=3)
        program.api("synonym_map_view")
        program.api("chat_context", type="dm", id="+15550000002")
        if number in (1000, 5000, 10_000):
            report(f"resident after {number * 10:,} operations, MB", process_figure(program, "status", "VmRSS") // 1024)

    export = program.folder / "chat.txt"
    lines = (f"13/01/2020, 10:{number % 60:02} - Wren: {corpus.text()}\n" for number in range(200_000))
    export.write_text("".join(lines), encoding="utf-8")
    importing = threading.Thread(target=lambda: program.api("import", path=str(export)))
    importing.start()
    wait_until(lambda: program.api("import_progress")["imports"])
    latency("API search during an import", lambda: program.api("search", query=corpus.question()), 1000)
    assert importing.is_alive()
    importing.join()
    latency("API search while it is saved and encoded", lambda: program.api("search", query=corpus.question()), 150)


def measure(size, folder, options):
    print(f"{size:,} messages", flush=True)
    corpus, peer = Corpus(size, options.data), options.peer
    listed = list(corpus.messages(min(size, LARGEST_SAVED)))
    queries, prompts = ([corpus.question() for _ in range(202)] for _ in range(2))
    folder.mkdir(parents=True, exist_ok=True)
    with Program(scratch_environ(folder), folder) as program:
        if size <= PEER_SIZE and peer:
            work = json.dumps({"texts": [message["text"] for message in listed], "queries": queries})
            cpu = sum(os.times()[2:4])
            ran = subprocess.run(
                shlex.split(peer), input=work, env=program.environ, stdout=subprocess.PIPE, text=True, check=True
            )
            report("peer", ran.stdout.strip())
            report("peer, seconds of CPU", round(sum(os.times()[2:4]) - cpu))
            report("load average", os.getloadavg())
        if size > LARGEST_SAVED and not program.home.exists():
            fill_by_copying(program, size, options)
        if program.home.exists():
            settle(program.start())
        else:
            fill(program, iter(listed), size)
        # Unseeded, or a store that was kept would already hold what is written next.
        corpus = Corpus(None, options.data)
        time_recall(program, queries, prompts)
        report("load average", os.getloadavg())
        if options.recall_only:
            return
        time_api(program, corpus)
        time_processes(program, corpus)
        time_pages(program)
        time_without_the_app(program, corpus)
        if size == PEER_SIZE and options.endurance:
            endure(program, corpus)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--recall-only", action="store_true", help="stop after saving, search and context")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, PEER_SIZE, 100_000, 1_000_000])
    parser.add_argument("--stores", help="keep the stores in this folder, and use those that are there")
    parser.add_argument("--peer")
    parser.add_argument("--endurance", action="store_true", help=endure.__doc__)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for each in options.sizes:
            measure(each, Path(options.stores or scratch, str(each)), options)
