"""An export imports into an empty home with nothing lost."""

import json
import random
import re
import sys
import zipfile
from contextlib import closing

import pytest

from core.errors import UserError
from core.library import Library
from tests.support import Calls

GROUP_ID = "120363000000000001@g.us"
GROUP = f"whatsapp:{GROUP_ID}"
GONE = {"id": "gone", "time": "2026-03-10T08:00:00"}


@pytest.fixture
def lived_in(call, clock):
    call("settings_update", changes={"triggers.messages": 50, "heartbeat.git": False})
    call("synonym_map_add", key="SAO", synonyms=["刀剑神域"])
    call("chat_init", type="group", id=GROUP_ID, name="Allotment")
    call("chat_log", type="group", id=GROUP_ID, content="Seed order is due in April")
    call.say("We decided to plant leeks.", scope=GROUP, speaker="Ana")
    call.say("Remember that my bicycle is green.", "I live in Boston.", "<script>x</script> ![a](http://x/y.png)")
    call.say("Remember that my locker is called zorblax.", **GONE)
    call("hot_add", kind="daily", text="Painted the shed", date="2026-02-01")
    call("hot_add", kind="major", text="Bought the plot")
    call("save")
    clock.advance(hours=1)
    call.say("I live in Denver.", "Remember that my bicycle is green.")
    call("save")
    call("heartbeat", force=True)
    call("forget", id=first(call, "zorblax"))
    id = call("memory_fragment_add", content="我喜欢刀剑神域", layer="deep")["id"]
    call("fragment_edit", ids=[id], content="我很喜欢刀剑神域", shared=True)
    call("memory_fragment_delete", id=call("memory_fragment_add", content="junk")["id"])
    call("record", messages=[{"text": "I keep bees.", "thread": "main"}], tokens=5000, window=64_000)


@pytest.fixture
def elsewhere(environ, clock, tmp_path):
    with closing(
        Library(environ | {"MEMTRAY_HOME": str(tmp_path / "new")}, clock=clock, chance=random.Random(0))
    ) as new:
        yield Calls(new)


def first(call, query):
    return call("search", query=query)["results"][0]["id"]


def markdown(call):
    home = call.library.places.home
    return {path.relative_to(home): re.sub(rb"revision \d+", b"", path.read_bytes()) for path in home.rglob("*.md")}


def everything(call):
    states = ("active", "outdated", "archived", "trashed")
    fragments = [each for state in states for each in call("fragment_list", state=state, scope="all")["fragments"]]
    return {
        "messages": call("messages", scope="all"),
        "threads": sorted(call("status")["threads"], key=str),
        "histories": [call("fragment_history", id=each["id"]) for each in fragments],
        "synonyms": call("synonym_map_view"),
        "settings": call("settings_view")["settings"],
        "chat": call("chat_context", type="group", id=GROUP_ID),
        "files": markdown(call),
    }


@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_nothing_is_lost(call, lived_in, elsewhere, tmp_path, name):
    path = call("export", path=str(tmp_path / name))["path"]
    planned = elsewhere("import", path=path, dry_run=True)
    assert (elsewhere("messages", scope="all")["messages"], markdown(elsewhere)) == ([], {})
    done = elsewhere("import", path=path)
    assert (done["format"], done["imported"]) == ("memtray", planned["imported"])
    assert everything(elsewhere) == everything(call)
    assert elsewhere("import", path=path)["imported"] == 0
    assert everything(elsewhere) == everything(call)
    assert elsewhere.say("Remember that my locker is called zorblax.", **GONE)["recorded"] == 0
    assert elsewhere("save")["messages"] == 1
    assert first(elsewhere, "SAO") == first(call, "SAO")


def test_life_goes_on_the_same_in_the_new_home(call, lived_in, elsewhere, tmp_path, clock):
    elsewhere("import", path=call("export", path=str(tmp_path / "out"))["path"])
    for home in (call, elsewhere):
        home("heartbeat", force=True)
        (fragment,) = home("fragment_list", text="bicycle")["fragments"]
        home("memory_fragment_update", id=fragment["id"], content="My bicycle is red.")
    assert markdown(elsewhere) == markdown(call)


def test_an_old_export_brings_back_nothing_forgotten_or_corrected(call, lived_in, library, tmp_path):
    path = call("export", path=str(tmp_path / "out"))["path"]
    call("forget", id=first(call, "bicycle"))
    call("memory_fragment_update", id=call("fragment_list", text="Denver")["fragments"][0]["id"], content="In Aspen")
    call("chat_erase", id=GROUP)
    before = markdown(call)
    assert call("import", path=path)["imported"] == 0
    assert markdown(call) == before
    assert call("search", query="bicycle leeks", scope="all")["results"] == []


def test_merging_overwrites_nothing(call, lived_in, elsewhere, tmp_path):
    elsewhere("settings_update", changes={"triggers.messages": 7})
    elsewhere.say("I keep ferrets.")
    memory = elsewhere.library.workspace / "MEMORY.md"
    memory.parent.mkdir(exist_ok=True)
    memory.write_text("mine\n")
    elsewhere("import", path=call("export", path=str(tmp_path / "out"))["path"])
    assert memory.read_text().startswith("mine\n\n<!-- memtray:hot:start -->")
    assert elsewhere.library.settings.triggers.messages == 7
    assert all(first(elsewhere, word) for word in ("ferrets", "plot", "bees"))


def test_it_is_readable_private_and_free_of_secrets(call, lived_in, library, tmp_path):
    (library.workspace / "memory" / "mine.md").write_text("password: hunter2hunter2\n")
    out = tmp_path / "out"
    call("export", path=str(out))
    month = (out / "readable" / "owner" / "2026-03.md").read_text("utf-8")
    assert "> I keep bees." in month and "<script" not in month and "![" not in month and "leeks" not in month
    assert "我很喜欢刀剑神域" in (out / "readable" / "owner" / "fragments.md").read_text("utf-8")
    for path in filter(lambda path: path.is_file(), out.rglob("*")):
        assert b"hunter2" not in path.read_bytes() and b"zorblax" not in path.read_bytes()
        assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0


def test_it_neither_overwrites_nor_enters_the_workspace(call, library, tmp_path):
    (tmp_path / "taken.zip").write_text("mine")
    for path, cause in [
        (tmp_path / "taken.zip", "exists"),
        (tmp_path, "exists"),
        (library.workspace / "x", "workspace"),
    ]:
        with pytest.raises(UserError, match=cause):
            call("export", path=str(path))


def test_a_name_in_a_zip_cannot_leave_its_folder(call, elsewhere, tmp_path):
    path = call("export", path=str(tmp_path / "out.zip"))["path"]
    with zipfile.ZipFile(path, "a") as archive:
        for name in ("workspace/memory/../../../stray.md", "workspace/AGENTS.md", "chats/whatsapp/../../stray.md"):
            archive.writestr(f"files/{name}", "x")
    assert elsewhere("import", path=path)["imported"] == 0
    assert list(tmp_path.rglob("*.md")) == []


def test_a_damaged_or_newer_export_is_explained(call, lived_in, elsewhere, tmp_path):
    out = tmp_path / "out"
    call("export", path=str(out))
    revisions = out / "data" / "revisions.jsonl"
    whole = revisions.read_bytes()
    revisions.write_bytes(whole[:-9])
    with pytest.raises(UserError, match="cannot be read"):
        elsewhere("import", path=str(out))
    revisions.write_bytes(whole)
    elsewhere("import", path=str(out))
    assert everything(elsewhere) == everything(call)
    messages = out / "data" / "messages.jsonl"
    messages.write_text(json.dumps(json.loads(messages.read_bytes().splitlines()[0]) | {"time": 1.8e12}))
    with pytest.raises(UserError, match="not in seconds"):
        elsewhere("import", path=str(out))
    messages.write_text('{"id": 1}')
    with pytest.raises(UserError, match=r"messages\.jsonl cannot be read"):
        elsewhere("import", path=str(out))
    (out / "memtray-export.json").write_text(json.dumps({"format": "memtray", "version": 99, "exported": ""}))
    with pytest.raises(UserError, match="newer memtray"):
        elsewhere("import", path=str(out))
