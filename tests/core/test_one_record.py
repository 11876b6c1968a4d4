"""Whatever is done, and in whatever order, every view agrees with a plain model of what should hold.

For a long run: MEMTRAY_TEST_LIVES=300 python run.py test tests/core/test_one_record.py
"""

import itertools
import os
import random
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from core.library import Library
from tests.support import Calls, FakeClock

CHAT = "whatsapp:+15550000002"
THINGS = "locker bicycle dentist landlord allotment kayak printer parrot violin cellar canoe plumber".split()
picks = st.integers(0, 99)


@dataclass
class Known:
    """`state` is active, trashed, or erased; or absent, where a restore has turned it back."""

    scope: str
    thing: str
    value: str
    id: str
    state: str = "active"
    # Whether its line is sure to be in a note or a chat's file, and in hot memory.
    noted: bool = True
    hot: bool = False


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.clock = FakeClock()
        environ = {**os.environ, "MEMTRAY_HOME": str(self.folder / "home"), "MEMTRAY_SEMANTIC": "0"}
        self.library = Library(environ, clock=self.clock, chance=random.Random(0))
        self.call = Calls(self.library)
        self.numbers = itertools.count()
        self.facts, self.earlier_values, self.forgotten_values = [], {}, set()
        self.backups, self.exports, self.checkouts = [], [], []

    def teardown(self):
        self.library.close()
        shutil.rmtree(self.folder)

    def new_value(self):
        return "zq" + "".join("bcdfghjklm"[int(digit)] for digit in f"{next(self.numbers):03}") + "x"

    def those(self, *states):
        return [fact for fact in self.facts if fact.state in states]

    def one(self, pick, *states):
        found = self.those(*states)
        return found[pick % len(found)]

    def tell(self, scope, text, **fields):
        self.clock.advance(minutes=1)
        self.call.say(
            text, scope=scope, thread=f"t{next(self.numbers) % 3}", speaker="Bob" if scope == CHAT else None, **fields
        )

    def corrected(self, fact, value):
        self.earlier_values[fact.value], fact.value = fact, value

    def files(self, scope):
        folder = self.library.workspace if scope == "owner" else self.library.places.home / "whatsapp"
        return sorted(path for path in folder.rglob("*.md") if "conflict" not in path.name)

    def snapshot(self):
        return {fact.id: fact.value for fact in self.those("active", "trashed")}, {x.id for x in self.those("trashed")}

    @precondition(lambda self: len(self.facts) < len(THINGS))
    @rule(scope=st.sampled_from(["owner", "owner", CHAT]), count=st.integers(1, 2), echoed=st.booleans())
    def say(self, scope, count, echoed):
        new = {thing: self.new_value() for thing in THINGS[len(self.facts) :][:count]}
        said = [{"text": " ".join(f"Remember that my {thing} is called {value}." for thing, value in new.items())}]
        said += [{"text": " ".join(f"{value} is a fine name!" for value in new.values()), "role": "assistant"}] * echoed
        self.clock.advance(minutes=1)
        speaker = {"speaker": "Bob"} if scope == CHAT else {}
        self.call("record", scope=scope, messages=[each | {"thread": "main"} | speaker for each in said])
        self.call("save")
        for thing, value in new.items():
            (fragment,) = self.call("fragment_list", scope=scope, text=value)["fragments"]
            self.facts.append(Known(scope, thing, value, fragment["id"]))

    @precondition(lambda self: self.those("active"))
    @rule(pick=picks, saved=st.booleans())
    def repeat(self, pick, saved):
        fact = self.one(pick, "active")
        self.tell(fact.scope, f"Remember that my {fact.thing} is called {fact.value}.")
        if saved:
            self.call("save")

    @precondition(lambda self: self.those("active"))
    @rule(pick=picks)
    def echo(self, pick):
        fact = self.one(pick, "active")
        self.tell(fact.scope, f"As you told me, your {fact.thing} is called {fact.value}.", role="assistant")

    @precondition(lambda self: self.those("active"))
    @rule(pick=picks)
    def edit_by_operation(self, pick):
        fact, value = self.one(pick, "active"), self.new_value()
        self.clock.advance(minutes=1)
        self.call("memory_fragment_update", id=fact.id, content=f"My {fact.thing} is called {value}.")
        self.corrected(fact, value)

    @precondition(lambda self: self.those("active"))
    @rule(pick=picks, which=picks)
    def edit_in_a_file(self, pick, which):
        fact, value = self.one(pick, "active"), self.new_value()
        self.clock.advance(minutes=1)
        if holding := [path for path in self.files(fact.scope) if fact.value in path.read_text()]:
            path = holding[which % len(holding)]
            path.write_text(path.read_text().replace(fact.value, value))
            self.corrected(fact, value)

    @precondition(lambda self: self.those("active"))
    @rule(pick=picks)
    def trash(self, pick):
        self.clock.advance(minutes=1)
        self.call("fragment_trash", ids=[(fact := self.one(pick, "active")).id])
        fact.state = "trashed"

    @precondition(lambda self: self.those("trashed"))
    @rule()
    def empty_the_trash(self):
        self.call("fragment_empty_trash", scope="all")
        for fact in self.those("trashed"):
            fact.state = "erased"

    @precondition(lambda self: self.those("active", "trashed"))
    @rule(pick=picks)
    def forget(self, pick):
        fact = self.one(pick, "active", "trashed")
        self.clock.advance(minutes=1)
        planned = self.call("forget", id=fact.id, dry_run=True)
        assert self.call("forget", id=fact.id)["erased"] == planned["erased"]
        assert planned["erased"]["fragments"] == 1
        fact.state = "erased"
        self.forgotten_values |= {fact.value}
        own = (path for path in self.library.places.home.rglob("*") if path.is_file() and ".git" not in path.parts)
        assert [
            path for path in {*own, *self.library.workspace.rglob("*.md")} if fact.value.encode() in path.read_bytes()
        ] == []
        for commit in self.call("history")["commits"]:
            assert fact.value not in self.call("history_diff", commit=commit["commit"])["diff"]

    @rule(days=st.sampled_from([1, 9, 130]))
    def age(self, days):
        self.clock.advance(days=days)

    @rule()
    def night(self):
        assert self.call("heartbeat", force=True)["problems"] == []
        for fact in self.those("active"):
            fact.hot = fact.scope == "owner"

    @rule()
    def back_up(self):
        self.call("save")
        self.backups.append((self.call("backup")["name"], self.snapshot()))

    @precondition(lambda self: self.backups)
    @rule(pick=picks)
    def restore(self, pick):
        self.call("save")
        name, (values, trashed) = self.backups[pick % len(self.backups)]
        if not (self.library.places.backups / name).exists():
            return
        self.clock.advance(minutes=1)
        self.backups.append((self.call("restore", name=name)["undo"], self.snapshot()))
        for fact in self.those("active", "trashed"):
            if fact.id not in values:
                fact.was_trashed, fact.state = fact.state == "trashed", "absent"
        self.came_back(values, trashed)
        for fact in self.facts:
            fact.hot = fact.noted = False

    def came_back(self, values, trashed):
        for fact in (fact for fact in self.those("absent") if fact.id in values):
            is_stale = fact.was_trashed or fact.id in trashed or values[fact.id] != fact.value
            fact.state, fact.hot, fact.noted = "trashed" if is_stale else "active", False, False
            if values[fact.id] != fact.value:
                # Its correction went with the restore, and only the copy made before that still has it.
                fact.state = "lost"

    @rule()
    def export(self):
        self.call("save")
        path = self.call("export", path=str(self.folder / f"export{next(self.numbers)}"))["path"]
        self.exports.append((path, self.snapshot()))

    @precondition(lambda self: self.exports)
    @rule(pick=picks)
    def import_(self, pick):
        path, (values, trashed) = self.exports[pick % len(self.exports)]
        self.call("import", path=path)
        self.came_back(values, trashed)
        for fact in self.facts:
            fact.noted = False

    @rule()
    def take_a_checkout(self):
        files = (*self.files("owner"), *self.files(CHAT))
        self.checkouts.append((self.library.workspace, {path: path.read_bytes() for path in files}))

    @precondition(lambda self: self.checkouts)
    @rule(pick=picks, as_conflict=st.booleans())
    def bring_back_a_checkout(self, pick, as_conflict):
        workspace, files = self.checkouts[pick % len(self.checkouts)]
        for path, data in files.items():
            if path.is_relative_to(workspace):
                path = self.library.workspace / path.relative_to(workspace)
            elif not as_conflict:
                continue
            if as_conflict:
                folder = self.library.workspace / "memory" if path.name == "MEMORY.md" else path.parent
                path = folder / f"{path.stem}.sync-conflict-1.md"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        # Lines that were only appended since cannot be told from lines that were taken out by hand.
        for fact in self.facts:
            fact.noted &= as_conflict or fact.scope == CHAT

    @rule(number=st.integers(0, 2), by_variable=st.booleans())
    def move_the_workspace(self, number, by_variable):
        old, new = self.library.workspace, str(self.folder / f"workspace{number}") if number else ""
        self.library.environ["MEMTRAY_WORKSPACE"] = new if by_variable else ""
        if not by_variable:
            self.call("settings_update", changes={"general.workspace": new})
        self.call("search", query="anything")
        if old != self.library.workspace:
            left = "".join(path.read_text() for path in old.rglob("*.md") if "conflict" not in path.name)
            assert "zq" not in left
            for path in old.rglob("*conflict*"):
                path.unlink()

    @invariant()
    def every_view_agrees(self):
        for fact in (fact for fact in self.facts if fact.state != "lost"):
            asked = {"scope": fact.scope, "prompt": f"What is my {fact.thing} called?", "recent": True}
            context = self.call.as_agent(fact.scope)("context", **asked)["text"]
            assert (fact.value in context) == (fact.state == "active"), (fact, context)
            wrong = [*self.earlier_values, *(each.value for each in self.those("trashed", "erased", "absent"))]
            assert [value for value in wrong if value in context] == []
        # What the night has archived for want of use is still true.
        lists = (self.call("fragment_list", scope="all", state=state)["fragments"] for state in ("active", "archived"))
        listed = list(itertools.chain(*lists))
        lost = {fact.id for fact in self.those("lost")}
        assert sorted(each["id"] for each in listed if each["id"] not in lost) == sorted(
            x.id for x in self.those("active")
        )
        for value in [*self.earlier_values, *(fact.value for fact in self.those("trashed", "erased", "absent"))]:
            results = [
                each for each in self.call("search", query=value, scope="all")["results"] if value in each["text"]
            ]
            assert all(each["kind"] == "message" and each["mark"] for each in results), results
            assert not (results and value in self.forgotten_values)
        self.files_agree()

    def files_agree(self):
        texts = {path: path.read_text() for scope in ("owner", CHAT) for path in self.files(scope)}
        hot = "".join(text for path, text in texts.items() if path.name == "MEMORY.md" or "archive-" in str(path))
        notes = "".join(
            text for path, text in texts.items() if path.name != "MEMORY.md" and "archive-" not in str(path)
        )
        for value in [*self.earlier_values, *(fact.value for fact in self.those("trashed", "erased", "absent"))]:
            assert value not in hot + notes
        for fact in self.those("active"):
            assert hot.count(fact.value) in ((1,) if fact.hot else (0, 1)), (fact, hot)
            assert notes.count(fact.value) in ((1,) if fact.noted else (0, 1)), (fact, notes)


LIVES = int(os.environ.get("MEMTRAY_TEST_LIVES", "10"))
TestLife = Life.TestCase
TestLife.settings = settings(max_examples=LIVES, stateful_step_count=40, phases=[Phase.generate])
