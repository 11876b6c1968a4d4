"""Time the import of invented WhatsApp exports, until their last message is found, and measure peak memory.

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
from datetime import datetime, timedelta
from pathlib import Path

ENGLISH = "we meet train garden invoice tomorrow bring decided paint ferry late dinner roof cheaper booked".split()
CHINESE = "我们 明天 开会 供应商 喝茶 机票 决定 花园 预算 晚饭 屋顶 便宜 已经 订好".split()
NAMES = ["Wren", "Pim", "阿橙", "小满", "Dr. Moos"]


def write_export(path, count):
    chance, when = random.Random(count), datetime(2020, 1, 13)
    with path.open("w", encoding="utf-8") as file:
        for _ in range(count - 1):
            when += timedelta(minutes=chance.randrange(20))
            words, space = chance.choice([(ENGLISH, " "), (CHINESE, "")])
            text = space.join(chance.choices(words, k=chance.randrange(2, 20)))
            file.write(f"{when:%d/%m/%Y, %H:%M} - {chance.choice(NAMES)}: {text} x{chance.randrange(10**5)}\n")
        file.write(f"{when:%d/%m/%Y, %H:%M} - Wren: the lighthouse is open\n")


def run(folder, *arguments):
    """Return the command's JSON and what it used."""
    environ = {"HOME": str(folder), "MEMTRAY_HOME": str(folder / "home"), "MEMTRAY_SEMANTIC": "0"}
    program = Path(sysconfig.get_path("scripts")) / "memtray"
    with subprocess.Popen([program, *arguments, "--json"], env=environ, stdout=subprocess.PIPE) as process:
        return json.loads(process.stdout.read()), os.wait4(process.pid, 0)[2]


def measure(count):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_export(folder / "chat.txt", count)
        start = time.perf_counter()
        imported, importing = run(folder, "import", folder / "chat.txt")
        found, searching = run(folder, "chat", "search", "lighthouse")
        seconds = time.perf_counter() - start
    assert imported["imported"] == count
    assert "lighthouse" in found["results"][0]["text"]
    cpu = [round(used.ru_utime + used.ru_stime, 1) for used in (importing, searching)]
    megabytes = max(importing.ru_maxrss, searching.ru_maxrss) // (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{count:>9,} messages  {seconds:6.1f} s  CPU (import, first search) {cpu}  peak {megabytes} MB")


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (20_000, 200_000)):
        measure(size)
