import subprocess

import pytest

from core.capture.daily_notes import write_notes
from core.fragments.records import Fragment, insert_fragment, new_fragment_id
from core.heartbeat.block import find_block
from core.settings import change_settings
from core.store.files import read_text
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
    """Store what a save would, whatever the distiller makes of the words."""

    def keep(content, scope="owner", **fields):
        call.say(content, scope=scope)
        message, now = call("messages", scope=scope)["messages"][-1]["id"], library.clock.now()
        call("clear")
        fields = {"source": "inferred", "message": message, "time": now, "created": now} | fields
        fragment = insert_fragment(library, Fragment(id=new_fragment_id(), scope=scope, content=content, **fields))
        write_notes(library, [fragment] if scope == "owner" else [])
        return fragment

    return keep
