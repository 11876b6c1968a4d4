"""Two machines that share a past, go their own ways, and then import each other's exports."""

import itertools
import random
from contextlib import ExitStack, closing

import pytest

from core.library import Library
from tests.support import Calls

THINGS = "locker bicycle dentist landlord kayak printer".split()


@pytest.fixture
def machine(environ, clock, tmp_path):
    with ExitStack() as opened:
        numbers = itertools.count()

        def machine(*exports):
            home = environ | {"MEMTRAY_HOME": str(tmp_path / f"home{next(numbers)}")}
            call = Calls(opened.enter_context(closing(Library(home, clock=clock))))
            call("settings_update", changes={"heartbeat.git": False})
            for path in exports:
                call("import", path=path)
            return call

        yield machine


def hear(call, thing):
    call.say(f"Remember that my {thing} is called {thing[::-1]}.", id=thing, time="2026-03-09T10:00")
    call("save")


def fragment(call, thing):
    return next(iter(call("fragment_list", text=f"my {thing}")["fragments"]), None)


def beliefs(call):
    states = ("active", "outdated", "trashed")
    fragments = [each for state in states for each in call("fragment_list", state=state)["fragments"]]
    return (
        sorted((each["id"], each["content"], each["state"]) for each in fragments),
        sorted(each["text"] for each in call("messages")["messages"]),
        [[each["text"] for each in call("search", query=thing)["results"] if not each["mark"]] for thing in THINGS],
    )


def test_an_edit_a_deletion_and_forgetting_carry_over(machine, clock, tmp_path):
    here, there = machine(), machine()
    for call, thing in itertools.product((here, there), THINGS[:4]):
        hear(call, thing)
    clock.advance(hours=1)
    there("memory_fragment_update", id=fragment(there, "locker")["id"], content="my locker is called Fred.")
    there("memory_fragment_delete", id=fragment(there, "bicycle")["id"])
    there("forget", id=fragment(there, "dentist")["id"])
    here("import", path=there("export", path=str(tmp_path / "out"))["path"])
    active = sorted(each["content"] for each in here("fragment_list")["fragments"])
    assert active == ["my landlord is called droldnal.", "my locker is called Fred."]
    assert not any(b"tsitned" in path.read_bytes() for path in here.library.places.home.rglob("*") if path.is_file())


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_merging_does_not_matter(machine, clock, tmp_path, seed):
    chance, both = random.Random(seed), [machine(), machine()]
    for call in both:
        for thing in chance.sample(THINGS, 5):
            hear(call, thing)
    for step in range(10):
        clock.advance(minutes=5)
        call, thing = chance.choice(both), chance.choice(THINGS)
        if found := fragment(call, thing):
            edit = ("memory_fragment_update", {"content": f"my {thing} is called name{step}x."})
            operation, more = chance.choice([edit, edit, edit, ("memory_fragment_delete", {}), ("forget", {})])
            call(operation, id=found["id"], **more)
    exports = [call("export", path=str(tmp_path / f"out{n}"))["path"] for n, call in enumerate(both)]
    clock.advance(minutes=5)
    for call, path in zip(both, reversed(exports), strict=True):
        call("import", path=path)
    assert beliefs(both[0]) == beliefs(both[1]) == beliefs(machine(*exports)) == beliefs(machine(*reversed(exports)))


@pytest.mark.parametrize("is_empty", [False, True])
def test_importing_an_export_can_be_undone(machine, clock, tmp_path, is_empty):
    here, there = machine(), machine()
    for call, thing in itertools.product([there] if is_empty else [here, there], THINGS[:3]):
        hear(call, thing)
    clock.advance(hours=1)
    hear(there, "kayak")
    there("memory_fragment_update", id=fragment(there, "locker")["id"], content="my locker is called Fred.")
    there("memory_fragment_delete", id=fragment(there, "bicycle")["id"])
    there("memory_fragment_add", content="The printer is upstairs.")
    there("hot_add", kind="major", text="We took the corner pitch.")
    there.say("We water on Thursdays.", scope="whatsapp:+15550000002")
    there("chat_log", id="+15550000002", content="Bring the hose")
    there("synonym_map_add", key="kayak", synonyms=["canoe"])
    there("settings_update", changes={"triggers.messages": 7})
    (there.library.workspace / "memory" / "2026-03-01.md").write_text("# Garden\n\n- Decision: plant the quince\n")
    for call in (here, there):
        call("heartbeat", force=True)

    def everything():
        files = {path.name: path.read_text() for path in here.library.places.home.rglob("*.md")}
        lines = {
            (name, line) for name, text in files.items() for line in text.split("\n") if line.startswith(("-", "["))
        }
        others = [here("chat_list")["total"], here("synonym_map_view")["map"], here("timeline")["sessions"]]
        return beliefs(here), sorted(files), lines, others, here.library.settings

    before, path = everything(), there("export", path=str(tmp_path / "out"))["path"]
    clock.advance(hours=1)
    result = here("import", path=path)
    merged = beliefs(here)
    assert "erases" not in result and fragment(here, "locker")["content"] == "my locker is called Fred."
    here("import_undo", id=result["id"])
    assert everything() == before
    here("import", path=path)
    assert beliefs(here) == merged


def test_the_preview_says_that_an_export_will_erase(machine, tmp_path):
    here, there = machine(), machine()
    hear(there, "locker")
    there("forget", id=fragment(there, "locker")["id"])
    assert here("import", path=there("export", path=str(tmp_path / "out"))["path"], dry_run=True)["erases"]
