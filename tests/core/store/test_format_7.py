"""A home, a backup and an export that memtray 0.1.0 wrote; see tests/data/format_7/write.py."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import DATA, ROOT, require

RELEASED = DATA / "format_7"
EXPECTED = json.loads((RELEASED / "expected.json").read_text(encoding="utf-8"))
KILLED_WHILE_CONVERTING = """
import os, sys
from core.library import Library
from core.store import format_7

insert, left = format_7._Converter._insert, iter(range(int(sys.argv[1])))
format_7._Converter._insert = lambda *given: os._exit(9) if next(left, None) is None else insert(*given)
Library().db.value("SELECT 1")
"""


@pytest.fixture
def old_home(environ, clock):
    """Name this before `call`."""
    clock.set("2026-03-10T12:00")
    shutil.unpack_archive(RELEASED / "home.zip", home := Path(environ["MEMTRAY_HOME"]))
    return home


def assert_whole(call):
    states = ("active", "outdated", "trashed")
    found = [each for state in states for each in call("fragment_list", state=state, scope="all")["fragments"]]
    by_id = {each["id"]: each for each in found}
    assert [{name: by_id[each["id"]][name] for name in each} for each in EXPECTED["fragments"]] == EXPECTED["fragments"]
    assert len(found) == len(EXPECTED["fragments"])
    assert call("messages", scope="all")["messages"] == EXPECTED["messages"]
    dentist = next(each["id"] for each in found if "dentist" in each["content"])
    revisions = call("fragment_history", id=dentist)["revisions"]
    assert [each["content"][-7:] for each in revisions] == [" Varga.", "Okafor."]
    handed = call("context", prompt="who is my dentist, Dr who?")["text"]
    assert "Varga" in handed and "Okafor" not in handed
    assert "Abara" not in call("context", prompt="who is my landlord?")["text"]
    assert call.say("Remember that my locker is number 4417.", time="2026-02-01T09:04")["recorded"] == 0
    assert "kept in cents" in call("project_view", project="shop")["opening"]


def test_a_home_opens_whole_after_a_backup(old_home, call, library):
    before = {path: path.read_bytes() for path in old_home.rglob("*.md")}
    assert_whole(call)
    assert {path: path.read_bytes() for path in old_home.rglob("*.md")} == before
    assert "Water the fig once a week" in call("search", query="fig water")["results"][0]["text"]
    (copy,) = library.places.backups.glob("before-format-*.db")
    with closing(sqlite3.connect(copy)) as backup:
        assert backup.execute("PRAGMA user_version").fetchone() == (7,)


def test_its_lines_follow_their_facts(old_home, call, library):
    require("git")
    memory = library.workspace / "MEMORY.md"
    memory.write_text(memory.read_text(encoding="utf-8").replace("is green", "is blue"), encoding="utf-8")
    assert [each["content"] for each in call("fragment_list", text="bicycle")["fragments"]] == ["my bicycle is blue."]
    assert "green" not in call("context", prompt="what colour is my bicycle?")["text"]
    call("heartbeat", force=True)
    call("forget", id=call("fragment_list", text="parrot")["fragments"][0]["id"])
    assert not [path for path in old_home.rglob("*") if path.is_file() and b"Quillon" in path.read_bytes()]
    history = subprocess.run(["git", "log", "--all", "-p"], cwd=library.workspace, capture_output=True, check=True)
    assert b"Quillon" not in history.stdout and b"Signed the lease" in history.stdout
    assert memory.read_text(encoding="utf-8").startswith("# My own notes\nThe boiler was serviced in May.")


@pytest.mark.parametrize("rows_written", [0, 20])
def test_a_kill_during_the_migration_loses_nothing(old_home, environ, request, rows_written):
    command = [sys.executable, "-c", KILLED_WHILE_CONVERTING, str(rows_written)]
    assert subprocess.run(command, env=environ, cwd=ROOT).returncode == 9
    assert_whole(request.getfixturevalue("call"))


def test_a_backup_is_restored_into_a_new_home(call, library, clock, tmp_path):
    clock.set("2026-03-10T12:00")
    shutil.unpack_archive(RELEASED / "home.zip", tmp_path / "old")
    call("restore", name=str(next((tmp_path / "old" / "backups").glob("manual-*.db"))))
    assert_whole(call)


def test_an_export_is_imported_into_a_new_home(call, library, clock):
    clock.set("2026-03-10T12:00")
    call("import", path=str(RELEASED / "export.zip"))
    assert_whole(call)
    memory = (library.workspace / "MEMORY.md").read_text(encoding="utf-8")
    assert [memory.count(words) for words in ("boiler", "once a week", "Signed the lease", "Varga")] == [1] * 4


def test_an_export_of_the_same_home_adds_nothing(old_home, call):
    assert call("import", path=str(RELEASED / "export.zip"))["imported"] == 0
    assert_whole(call)


def test_the_judge_brings_back_what_the_release_wrongly_outdated(old_home, encoder_on, call, library):
    call("heartbeat", force=True)
    call("save")
    active = [each["content"] for each in call("fragment_list")["fragments"]]
    assert "I moved to Denver." in active and "I live in Boston." not in active
