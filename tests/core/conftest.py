import subprocess

import pytest
from msgspec.structs import replace

from core.facts.finding import facts_in_scope
from core.facts.keeping import keep_said
from core.facts.records import Fact, fact_id
from core.settings import change_settings
from core.store.files import read_text
from core.views.block import find_block
from core.views.chat_files import file_for
from core.views.sync import sync
from tests.support import require


class Workspace:
    def __init__(self, library):
        self.library, self.path = library, library.workspace
        self.memory = self.path / "MEMORY.md"
        (self.path / "memory").mkdir(parents=True)

    @property
    def block(self):
        text = read_text(self.memory)
        return text[find_block(text) or slice(0)]

    @property
    def archived(self):
        return "".join(read_text(path) for path in sorted(self.path.glob("memory/archive-*/*.md")))

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def edit(self, old, new):
        assert old in read_text(self.memory)
        self.write("MEMORY.md", read_text(self.memory).replace(old, new))

    def snapshot(self):
        files = (path for path in self.path.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    def set(self, **settings):
        change_settings(self.library.places.settings, {f"heartbeat.{name}": value for name, value in settings.items()})

    def git(self, *arguments, folder=None):
        identity = ("-c", "user.name=Odile", "-c", "user.email=odile@example.org", "-c", "core.quotePath=false")
        command = ["git", *identity, *arguments]
        return subprocess.run(
            command, cwd=folder or self.path, check=True, capture_output=True, encoding="utf-8"
        ).stdout


@pytest.fixture
def space(library):
    """The workspace, with history off."""
    workspace = Workspace(library)
    workspace.set(git=False)
    return workspace


@pytest.fixture
def repository(space):
    """The workspace, with history on."""
    require("git")
    space.set(git=True)
    return space


@pytest.fixture
def keep(library, call):
    """Store what a save would, whatever the judge makes of the words."""

    def keep(content, scope="owner", **fields):
        call.say(content, scope=scope)
        message, now = call("messages", scope=scope)["messages"][-1]["id"], library.clock.now()
        call("clear")
        fields = {"source": "inferred", "message": message, "time": now, "created": now, "confidence": 1.0} | fields
        fact = Fact(id=fact_id(), scope=scope, content=content, origin="talk", compared=True, **fields)
        noted_in = f"memory/{library.clock.today()}.md" if scope == "owner" else file_for(library, fact)
        with library.db.write():
            fact = keep_said(library, replace(fact, noted_in=noted_in), (0, len(content))).fact
        sync(library)
        return fact

    return keep


@pytest.fixture
def tell(encoder_on, call, library, clock):
    """Say each text a minute after the last, save with the judge, and return all the scope's facts, oldest first."""

    def tell(*texts, scope="owner", **fields):
        for text in texts:
            clock.advance(minutes=1)
            call.say(text, scope=scope, **fields)
        call("save", scope=scope)
        return facts_in_scope(library, scope)

    return tell
