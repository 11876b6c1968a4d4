"""Several threads and real processes use the files at once."""

import re
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from core.views import sync
from tests.support import ROOT

WRITER = """
import itertools, sys, time
from core.library import Library
from tests.support import Calls, FakeClock

call = Calls(Library(clock=FakeClock()))
for number in itertools.count():
    text = f"line-{sys.argv[1]}-{number}"
    call("hot_add", kind="daily", text=text, date=f"2026-03-0{number % 4 + 1}")
    print(text, flush=True)
    call("archive")
    time.sleep(0.1)
"""


def test_every_acknowledged_line_exists_once(call, space, environ):
    """They write while the night runs, and are then killed wherever they are."""
    command = {"env": environ, "cwd": ROOT, "stdout": subprocess.PIPE, "text": True}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(name)], **command) for name in range(3)]
    acknowledged = []
    try:
        for _ in range(6):
            acknowledged += [writer.stdout.readline().strip() for writer in writers]
            call("heartbeat", force=True)
    finally:
        for writer in writers:
            writer.kill()
            with writer:
                acknowledged += writer.stdout.read().split()
    call("heartbeat", force=True)
    written = Counter(re.findall(r"line-\d-\d+", space.block + space.archived))
    assert set(written.values()) == {1}
    assert set(written) >= set(acknowledged)


@contextmanager
def files_held(library):
    """By another thread, until the event is set or the block ends."""
    held, released = threading.Event(), threading.Event()

    def hold():
        with library.lock("files"):
            held.set()
            released.wait()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(hold)
        held.wait()
        try:
            yield released
        finally:
            released.set()


@pytest.fixture
def corrected(call, space):
    call.say("Remember that my dentist is Dr Lindqvist.")
    call("save")
    call("heartbeat", force=True)
    space.memory.write_text(space.memory.read_text().replace("Lindqvist", "Okonkwo"))


def test_a_hand_edit_holds_even_if_the_files_are_busy_when_the_prompt_comes(call, library, corrected, monkeypatch):
    with files_held(library) as released:
        # The holder lets go only once the reader is waiting.
        monkeypatch.setattr(sync._Watch, "pause", lambda _: released.set() or True)
        text = call("context", prompt="Who is my dentist?", thread="new")["text"]
    assert "Okonkwo" in text and "Lindqvist" not in text


def test_a_long_job_on_the_files_does_not_hold_up_a_prompt_for_good(call, library, corrected):
    with files_held(library):
        assert "dentist" in call("context", prompt="Who is my dentist?")["text"]
    assert "Okonkwo" in call("context", prompt="Who is my dentist?")["text"]
