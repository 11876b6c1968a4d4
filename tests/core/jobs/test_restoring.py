from contextlib import closing

import pytest

from core.errors import UserError
from core.jobs.backups.recovery import open_library, with_recovery
from core.library import Library
from core.settings import change_settings
from core.store.backups import check_sound
from tests.support import Calls


def said(call):
    return [message["text"] for message in call("messages")["messages"]]


def found(call, query):
    return call("search", query=query)["results"]


def spoil_table(library, table):
    """Close the library, and overwrite the first page of a table or an index."""
    page = library.db.value("SELECT rootpage FROM sqlite_schema WHERE name = ?", (table,))
    size = library.db.value("PRAGMA page_size")
    library.close()
    with library.places.database.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xa5" * size)


def test_a_restore_is_seen_by_the_index_and_by_other_processes_and_can_be_undone(call, environ, clock):
    call.say("The awning leaks")
    name = call("backup")["name"]
    call.say("The tandem is fixed")
    with closing(Library(environ, clock=clock)) as other:
        assert found(Calls(other), "tandem")
        undo = call("restore", name=name)["undo"]
        call.say("Rent is due")
        assert said(Calls(other)) == ["The awning leaks", "Rent is due"]
        assert [len(found(Calls(other), word)) for word in ("tandem", "rent")] == [0, 1]
    call("restore", name=undo)
    assert said(call) == ["The awning leaks", "The tandem is fixed"]


def test_what_was_forgotten_since_stays_forgotten(call, library):
    call.say("Remember that I collect zithers.", id="1")
    call.say("The awning leaks")
    call("heartbeat", force=True)
    name = call("backup")["name"]
    call("forget", id=found(call, "zithers")[0]["id"])
    call("restore", name=name)
    call.say("Remember that I collect zithers.", id="1")
    call("heartbeat", force=True)
    assert (said(call), found(call, "zithers")) == (["The awning leaks"], [])
    files = [*library.places.home.glob("memory.db*"), *library.workspace.rglob("*.md")]
    assert not [path for path in files if b"zithers" in path.read_bytes()]


def test_a_restore_turns_back_neither_the_files_nor_a_pause(call):
    name = call("backup")["name"]
    call("hot_add", kind="major", text="Signed the lease")
    call("pause")
    call("restore", name=name)
    assert (len(found(call, "lease")), call("status")["paused"]) == (1, True)


def test_a_backup_is_one_private_file_wherever_it_is_put(call, tmp_path):
    call.say("The awning leaks")
    (folder := tmp_path / "usb 盘#1").mkdir()
    path = call("backup", path=str(folder / "copy.db"))["path"]
    with pytest.raises(UserError, match="already exists"):
        call("backup", path=path)
    call("restore", name=path)
    assert [(each.name, each.stat().st_mode & 0o777) for each in folder.iterdir()] == [("copy.db", 0o600)]
    assert said(call) == ["The awning leaks"]


@pytest.mark.parametrize("content", [b"", b"not a database" * 100, None])
def test_a_bad_backup_changes_nothing(call, tmp_path, content):
    call.say("The awning leaks")
    if content is not None:
        (tmp_path / "bad.db").write_bytes(content)
    with pytest.raises(UserError, match="backup"):
        call("restore", name=str(tmp_path / "bad.db"))
    assert said(call) == ["The awning leaks"]


@pytest.mark.parametrize(
    "damage", [lambda data: b"garbage!" * 999, lambda data: data[:5000], lambda data: b""], ids=["head", "cut", "empty"]
)
def test_a_database_that_cannot_be_opened_is_set_aside_and_restored(call, library, environ, clock, damage):
    call.say("The awning leaks", "I collect zithers")
    call("backup")
    clock.advance(hours=1)
    (library.places.backups / call("backup")["name"]).write_bytes(b"the newest backup is bad too")
    call("forget", id=found(call, "zithers")[0]["id"])
    library.close()
    library.places.database.write_bytes(damaged := damage(library.places.database.read_bytes()))
    with closing(open_library(environ, clock=clock)) as recovered:
        assert said(Calls(recovered)) == ["The awning leaks"]
        assert found(Calls(recovered), "awning")
        (problem,) = Calls(recovered)("status")["problems"]
        clock.advance(days=8)
        assert Calls(recovered)("heartbeat")["problems"] == []
    (aside,) = library.places.home.glob("damaged-*.db")
    assert aside.read_bytes() == damaged
    assert ("backup of 2026-03-10T09:00" in problem["error"], str(aside) in problem["hint"]) == (True, True)


def test_with_no_backup_what_can_be_read_is_kept(call, library, environ, clock):
    change_settings(library.places.settings, {"triggers.auto_save": False})
    call.say(*(f"Message {number} " + "words " * 50 for number in range(400)))
    library.close()
    data = library.places.database.read_bytes()
    library.places.database.write_bytes(data[: data.index(b"Message 300")])
    with closing(open_library(environ, clock=clock)) as recovered:
        assert 100 < len(said(Calls(recovered))) < 400
        assert "no good backup" in Calls(recovered)("status")["problems"][0]["error"]


def test_damage_met_while_running_is_mended_and_later_messages_are_salvaged(call, library, environ, clock):
    call.say("The awning leaks")
    call("backup")
    call.say("The tandem is fixed")
    spoil_table(library, "messages_by_time")
    with closing(open_library(environ, clock=clock)) as running:
        assert not list(library.places.home.glob("damaged-*"))
        with_recovery(running, lambda: Calls(running).say("Rent is due"))
        assert said(Calls(running)) == ["The awning leaks", "The tandem is fixed", "Rent is due"]
        check_sound(running.db.connection)
    assert len(list(library.places.home.glob("damaged-*.db"))) == 1


def test_the_night_finds_damage_that_nothing_has_read(call, library, environ, clock):
    call.say("The awning leaks")
    spoil_table(library, "chat_turns")
    with closing(open_library(environ, clock=clock)) as running:
        assert [problem["key"] for problem in Calls(running)("heartbeat", force=True)["problems"]] == ["database"]
        assert said(Calls(running)) == ["The awning leaks"]


def test_copies_made_before_a_restore_push_out_no_nightly_one(call, library, clock):
    call("settings_update", changes={"heartbeat.backups": 2, "heartbeat.git": False})
    for _ in range(3):
        clock.advance(days=1)
        call.say("Another day.")
        call("heartbeat", force=True)
        for _ in range(3):
            clock.advance(minutes=1)
            call("restore", name=f"nightly-{clock.today()}.db")
    nightly = sorted(path.name for path in library.places.backups.glob("nightly-*.db"))
    assert nightly == ["nightly-2026-03-12.db", "nightly-2026-03-13.db"]
