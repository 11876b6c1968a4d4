"""Forgetting, checked against every byte under the home and the workspace."""

import sqlite3

import pytest

from core.errors import UserError
from core.jobs.forget.records import erase_barred
from core.journal import messages as journal
from core.store.files import read_bytes

GROUP = "whatsapp:120363000000000001@g.us"
FACT = "Remember that my locker is called zorblax."
SAID = {"id": "m1", "time": "2026-03-10T08:00:00"}


def holding(library, word="zorblax"):
    """The files that hold the word."""
    files = (path for path in library.places.home.rglob("*") if path.is_file())
    return [path.name for path in files if word.encode() in read_bytes(path).lower()]


def first(call, query="zorblax", **more):
    return call("search", query=query, **more)["results"][0]["id"]


def texts(call):
    return [message["text"] for message in call("messages")["messages"]]


@pytest.mark.parametrize("scope", ["owner", GROUP])
@pytest.mark.parametrize("kind", ["message", "fragment"])
def test_no_byte_is_left(call, library, clock, scope, kind):
    call.say(*(f"filler {number} " * 20 for number in range(60)), scope=scope)
    call.say(FACT, scope=scope, **SAID)
    call.say("Remember that my bicycle is green.", scope=scope)
    call("save")
    call.say(f"Good morning! {FACT}", scope=scope, thread="other")
    call.say(*(f"padding {number} " * 20 for number in range(60)), scope=scope)
    call("save")
    call("heartbeat", force=True)
    id = first(call, kinds=[kind], scope=scope)
    (fragment,) = call("fragment_list", text="zorblax", scope=scope)["fragments"]
    call("memory_fragment_update", id=fragment["id"], content="The locker's name is quuxwort.")
    clock.advance(days=9)
    call("heartbeat", force=True)
    assert holding(library) and any(name.endswith(".md") for name in holding(library, "quuxwort"))

    assert call("forget", id=id)["erased"] == {"messages": 2, "fragments": 1, "passages": 0}
    assert holding(library) == holding(library, "quuxwort") == []
    call("heartbeat", force=True)
    assert call("search", query="zorblax locker quuxwort", scope=scope)["results"] == []
    assert first(call, "bicycle", scope=scope)
    with pytest.raises(UserError, match="Nothing here has the id"):
        call("open", id=id)


def test_chinese_leaves_no_byte_either(call, library):
    call.say("记住我的储物柜叫饕餮貔貅。")
    call("save")
    call("heartbeat", force=True)
    call("forget", id=first(call, "饕餮"))
    assert holding(library, "饕餮") == holding(library, "貔貅") == []


def test_a_replay_stays_out_but_the_owner_may_say_it_again(call, library, clock):
    call.say(FACT, **SAID)
    call("forget", id=first(call))
    call.say(FACT, id="m1")
    call.say(FACT, thread="imported elsewhere", time=SAID["time"])
    assert holding(library) == []
    clock.advance(minutes=1)
    call.say(FACT)
    assert call("save")["fragments"] == 1


def test_an_old_message_that_was_not_here_does_not_bring_the_fact_back(call, clock):
    call.say(FACT)
    call("save")
    call("forget", id=first(call))
    call.say(f"Hello there! {FACT}", thread="old", time="2025-01-01T10:00")
    assert call("save")["fragments"] == 0


def test_the_running_app_leaves_no_byte(program, library):
    library.close()
    program.start().api("record", messages=[{"text": FACT, "thread": "main"}])
    program.api("save")
    found = program.api("search", query="zorblax")["results"][0]
    assert program.api("forget", id=found["id"])["erased"]["fragments"] == 1
    assert holding(library) == []


def test_counters_stay_right(call):
    call.say("an old saved line about zorblax", "hello")
    call("save")
    call.say("an unsaved line about quuxwort", "an unsaved line about plumbus")
    for word, unsaved in [("zorblax", 2), ("quuxwort", 1), ("plumbus", 0)]:
        call("forget", id=first(call, word))
        assert call("status")["threads"][0]["unsaved"] == unsaved
    call.say("one more")
    assert call("save")["messages"] == 1


def test_a_fragment_is_cut_out_and_the_rest_of_its_message_stays(call, library):
    call.say("Remember that I work at Zorblax. Remember that I am allergic to peanuts.")
    call.say("Zorblax is a fine firm. I will keep peanuts off the menu.", role="assistant")
    call("save")
    call("forget", id=first(call, kinds=["fragment"]))
    assert holding(library) == []
    assert texts(call) == ["[…] Remember that I am allergic to peanuts.", "[…] I will keep peanuts off the menu."]
    (left,) = call("memory_fragment_view")["fragments"]
    assert "peanuts" in left["content"]
    assert len(call("open", id=left["id"])["conversation"]) == 2


def test_equal_messages_go_too_but_not_short_ones_or_another_chats(call):
    call.say(FACT, "ok", FACT, "ok")
    call.say(FACT, scope=GROUP)
    call("forget", ids=[first(call), call("messages")["messages"][1]["id"]])
    assert texts(call) == ["ok"]
    assert first(call, scope=GROUP)


def test_forgetting_the_current_value_revives_no_old_one(encoder_on, call, clock):
    for city in ("Boston", "Denver"):
        clock.advance(days=1)
        id = call("memory_fragment_add", content=f"I live in {city}")["id"]
    call("forget", id=id)
    assert call("memory_fragment_view")["fragments"] == []
    assert call("context", prompt="Where do I live?")["text"] == ""
    assert [each["content"] for each in call("fragment_list", state="outdated")["fragments"]] == ["I live in Boston"]


def test_every_id_that_search_returns_can_be_opened_and_forgotten(call, library):
    note = library.workspace / "memory" / "2026-03-01.md"
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text("# Day\n\n- before\n- The zorblax fair is in June\n- after\n")
    call.say("earlier", "is zorblax a word?", "later")
    call("memory_fragment_add", content="Zorblax sells stamps")
    call("hot_add", kind="major", text="Signed with zorblax limited")
    call("chat_log", type="group", id=GROUP.removeprefix("whatsapp:"), content="The zorblax order has shipped")
    results = call("search", query="zorblax", scope="all")["results"]
    assert {each["kind"] for each in results} == {"note", "message", "fragment", "memory", "chat"}
    opened = {each["kind"]: call("open", id=each["id"], around=1) for each in results}
    assert all("zorblax" in each["text"].lower() for each in opened.values())
    assert [each["text"] for each in opened["message"]["conversation"]] == ["earlier", "is zorblax a word?", "later"]
    assert [each["focus"] for each in opened["note"]["passages"]] == [False, True, False]

    remaining = [copy for each in results for copy in call("forget", id=each["id"])["remaining"]]
    assert call("search", query="zorblax", scope="all")["results"] == []
    assert holding(library) == [note.name]
    assert [(copy["kind"], copy["where"]) for copy in remaining if copy["kind"] != "message"] == [("file", str(note))]


def test_the_answer_names_the_copies_that_remain(call, library, tmp_path):
    aside = journal.Incoming("How do you spell zorblax?", "other")
    journal.record(library, "owner", [journal.Incoming(FACT, "main"), aside], "claude-code")
    said, mention = (message["id"] for message in call("messages")["messages"])
    call("backup")
    call("backup", path=str(tmp_path / "usb.db"))
    call("export", path=str(tmp_path / "out.zip"))
    planned = call("forget", id=said, dry_run=True)["remaining"]
    assert call("forget", id=said)["remaining"] == planned
    assert {copy["kind"]: copy["where"] for copy in planned} == {
        "backups": str(tmp_path / "usb.db"),
        "export": str(tmp_path / "out.zip"),
        "host": "claude-code",
        "message": mention,
    }


def test_traces_that_could_not_be_cleared_are_named_and_go_at_the_next_heartbeat(call, library, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    def traces():
        return [path for path in library.places.home.rglob("*.db*") if b"quillwort" in path.read_bytes()]

    call.say("the quillwort is by the pond")
    (found,) = call("search", query="quillwort")["results"]
    with monkeypatch.context() as disk:
        disk.setattr("core.recall.engine.Recall.purge", full)
        assert [copy["kind"] for copy in call("forget", id=found["id"])["remaining"]] == ["traces"]
    assert traces()
    call("heartbeat")
    assert not traces()


def test_one_bad_id_erases_nothing(call):
    call.say(FACT)
    with pytest.raises(UserError):
        call("forget", ids=[first(call), "msg_none"])
    assert texts(call) == [FACT]


def test_emptying_the_trash_keeps_the_message(call, library):
    call.say("Remember that my bicycle is green.")
    call("save")
    ids = [first(call, "bicycle", kinds=["fragment"]), call("memory_fragment_add", content="zorblax")["id"]]
    call("fragment_trash", ids=ids)
    assert call("fragment_empty_trash")["erased"]["fragments"] == 2
    assert holding(library) == []
    assert len(texts(call)) == 1


def test_erasing_a_scope_leaves_the_others(call, library):
    call.say("is zorblax a word?", scope=GROUP, **SAID)
    call("memory_fragment_add", content="Zorblax sells stamps", scope=GROUP)
    call.say("mine")
    assert call("chat_erase", id=GROUP)["erased"] == {"messages": 1, "fragments": 1, "passages": 0}
    call.say("is zorblax a word?", scope=GROUP, **SAID)
    assert holding(library) == []
    assert texts(call) == ["mine"]


def test_a_restored_database_forgets_again(call, library):
    call.say(FACT, "kept")
    library.db.run("INSERT INTO forgotten VALUES (?, 9e999)", (first(call),))
    erase_barred(library)
    assert texts(call) == ["kept"]
    assert call("status")["threads"][0]["unsaved"] == 1


def test_a_damaged_database_that_was_set_aside_is_named(call, library):
    call.say("The safe is behind the harbour painting.")
    (aside := library.places.home / "damaged-2026-03-09T220000.db").touch()
    remaining = call("forget", id=call("messages")["messages"][0]["id"])["remaining"]
    assert str(aside) in [copy["where"] for copy in remaining]


def test_a_part_of_a_message_goes_alone(call, library):
    call.say(text := "The zorblax fair is in June. Our bus leaves at nine.")
    call.say("Enjoy the zorblax fair! Take a coat.", role="assistant")
    call("forget", id=f"{call('messages')['messages'][0]['id']}.0-{text.index(' Our')}")
    assert texts(call) == ["[…] Our bus leaves at nine.", "[…] Take a coat."] and holding(library) == []


def test_a_dry_run_changes_nothing_and_lists_what_then_goes(call, library):
    call.say(FACT + " Remember that my bicycle is green.")
    call.say("Noted: your locker is zorblax. Anything else?", role="assistant")
    call("save")
    id, before = call("fragment_list", text="locker")["fragments"][0]["id"], holding(library)
    preview = call("forget", id=id, dry_run=True)
    assert holding(library) == before
    assert {(each["kind"], each["text"]) for each in preview["items"]} == {
        ("fragment", "my locker is called zorblax."),
        ("message", FACT),
        ("message", "Noted: your locker is zorblax."),
    }
    assert call("forget", id=id)["erased"] == preview["erased"] and holding(library) == []
    assert [each["content"] for each in call("fragment_list")["fragments"]] == ["my bicycle is green."]


def test_a_common_word_makes_no_mention(call):
    call.say("Remember that prices are kept in fen.", "The notebook is kept in the shed.")
    call("save")
    assert call("forget", id=call("fragment_list", text="fen")["fragments"][0]["id"])["remaining"] == []


def test_it_leaves_a_backup_that_holds_only_the_log_of_what_was_handed(call, library, clock):
    empty = call("backup")["name"]
    call.say(FACT)
    call("save")
    assert "zorblax" in call.as_agent()("context", prompt="what is my locker called?")["text"]
    clock.advance(minutes=1)
    undo = call("restore", name=empty)["undo"]
    clock.advance(minutes=1)
    call("restore", name=undo)
    call("forget", id=first(call))
    assert holding(library) == []
