"""Time the import of invented WhatsApp exports, until their last message is found, then a second import and an undo.

Run: python -m tests.benchmarks.whatsapp_import [MESSAGES ...]
"""

import json
import os
import random
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

from tests.benchmarks.corpus import Corpus
from tests.support import scratch_environ

NAMES = ["Wren", "Pim", "阿橙", "小满", "Dr. Moos"]


def write_export(path, count):
    corpus, chance, when = Corpus(count), random.Random(count), datetime(2020, 1, 13)
    with path.open("w", encoding="utf-8") as file:
        for _ in range(count - 1):
            when += timedelta(minutes=chance.randrange(20))
            file.write(f"{when:%d/%m/%Y, %H:%M} - {chance.choice(NAMES)}: {corpus.text()}\n")
        file.write(f"{when:%d/%m/%Y, %H:%M} - Wren: the quillwort is open\n")


def run(folder, *arguments):
    """Return the command's JSON and what it used."""
    environ = scratch_environ(folder) | {"MEMTRAY_SEMANTIC": "0"}
    program = Path(sysconfig.get_path("scripts")) / "memtray"
    with subprocess.Popen([program, *arguments, "--json"], env=environ, stdout=subprocess.PIPE) as process:
        return json.loads(process.stdout.read()), os.wait4(process.pid, 0)[2]


def measure(count):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory starts at its parent's, so the corpus is loaded elsewhere.
        with ProcessPoolExecutor(1) as elsewhere:
            elsewhere.submit(write_export, folder / "chat.txt", count).result()
        start = time.perf_counter()
        imported, importing = run(folder, "import", folder / "chat.txt")
        found, searching = run(folder, "chat", "search", "quillwort")
        seconds = time.perf_counter() - start
        again, repeating = run(folder, "import", folder / "chat.txt")
        undone, undoing = run(folder, "import", "--undo", imported["id"])
    assert imported["imported"] == again["duplicates"] == undone["removed"]["messages"] == count
    assert "quillwort" in found["results"][0]["text"]
    cpu = [round(used.ru_utime + used.ru_stime, 1) for used in (importing, searching, repeating, undoing)]
    megabytes = max(importing.ru_maxrss, searching.ru_maxrss) // (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{count:>9,} messages  {seconds:6.1f} s  peak {megabytes} MB  CPU (import, search, again, undo) {cpu}")


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (20_000, 200_000)):
        measure(size)
