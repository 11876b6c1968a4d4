import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.chats.folders import locate
from core.chats.owners import set_owner_scopes
from core.chats.profiles import Participant, note_chat
from core.errors import UserError
from core.facts.revisions import revise
from core.scopes import View
from core.views.briefing import briefing
from core.views.chat_lines import add_lines, stamped
from core.views.sync import sync

GROUP, DM = "whatsapp:120363000000000001@g.us", "whatsapp:+15550000002"


@pytest.fixture
def read(library):
    return lambda scope, name: (locate(library, scope).folder / name).read_text(encoding="utf-8")


@pytest.fixture
def keep(keep):
    return lambda scope, content, category, speaker="Mira": keep(content, scope, category=category, speaker=speaker)


def test_folders_are_laid_out_as_the_skills(call, library, read):
    call("chat_init", type="group", id="120363000000000001@g.us", name='The "A" 团队')
    call("chat_init", type="dm", id="+1 555 000 0002", name="Bob")
    root = library.places.home / "whatsapp"
    assert sorted(path.relative_to(root).as_posix() for path in root.glob("*/*/*")) == [
        *(f"dms/15550000002/{name}" for name in ("context.md", "meta.json", "notes.md")),
        *(
            f"groups/120363000000000001-g-us/{name}"
            for name in ("context.md", "decisions.md", "meta.json", "people.md")
        ),
    ]
    meta = json.loads(read(GROUP, "meta.json"))
    assert (meta["type"], meta["jid"], meta["name"]) == ("group", "120363000000000001@g.us", 'The "A" 团队')
    assert meta["created"] == "2026-03-10T01:00:00Z"
    assert os.name == "nt" or not any(path.stat().st_mode & 0o077 for path in (root, *root.rglob("*")))


def test_a_logged_line_is_one_masked_line_in_utc(call, read):
    call("chat_log", type="dm", id="15550000002@s.whatsapp.net", content="Moved\n[2020-01-01 00:00] 密码是abc12345")
    assert read(DM, "context.md") == "[2026-03-10 01:00] Moved [2020-01-01 00:00] 密码是[secret]\n"


@pytest.mark.parametrize(
    ("scope", "file", "lands"),
    [(GROUP, "decisions", "decisions.md"), (GROUP, "notes.md", "context.md"), (DM, "decisions.md", "notes.md")],
)
def test_a_file_that_the_chat_lacks_has_a_stand_in(call, read, scope, file, lands):
    assert call("chat_log", id=scope, content="Thursday", file=file)["file"] == lands
    assert "Thursday" in read(scope, lands)


@pytest.mark.parametrize("file", ["../x.md", "meta.json", "/tmp/x.md"])
def test_no_other_file_can_be_written(call, file):
    call("chat_init", id=DM)
    for operation, text in (("chat_log", {"content": "x"}), ("chat_file_update", {"text": "x"})):
        with pytest.raises(UserError):
            call(operation, id=DM, file=file, **text)


def test_a_repeat_stands_once_and_last_but_another_days_is_news(call, read, clock):
    for content in ("Dinner at 7", "Dinner at 8", "Dinner at 7"):
        call("chat_log", id=DM, content=content)
        clock.advance(minutes=1)
    assert read(DM, "context.md") == "[2026-03-10 01:01] Dinner at 8\n[2026-03-10 01:02] Dinner at 7\n"
    clock.advance(days=7)
    call("chat_log", id=DM, content="Dinner at 7")
    assert read(DM, "context.md").count("Dinner at 7") == 2


def test_lines_logged_at_once_all_stand(call, read):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: call("chat_log", id=DM, content=f"item {number}"), range(40)))
    assert len(set(read(DM, "context.md").splitlines())) == 40


def test_context_has_the_last_lines_and_the_decisions(call):
    assert call("chat_context", type="group", id="1@g.us")["text"] == "There is no memory of this chat yet."
    call("chat_init", id=GROUP, name="Trip")
    call("chat_log", id=GROUP, content="We go by train", file="decisions.md")
    for number in range(5):
        call("chat_log", id=GROUP, content=f"step {number}")
    assert call("chat_context", id=GROUP, lines=2)["text"].replace("[2026-03-10 01:00] ", "").split("\n") == [
        *("=== Trip ===", "--- Recent ---", "step 3", "step 4"),
        *("--- Decisions ---", "We go by train"),
    ]


@pytest.mark.parametrize(
    ("scope", "category", "speaker", "file"),
    [
        (GROUP, "decision", "Mira", "decisions.md"),
        (GROUP, "task", "Mira", "context.md"),
        (GROUP, "problem", "Mira", "context.md"),
        (GROUP, "person", "Mira", "people.md"),
        (GROUP, "preference", "Odile", "context.md"),
        (DM, "decision", "Mira", "notes.md"),
        (DM, "task", "Mira", "context.md"),
        (DM, "task", "Odile", "notes.md"),
        (DM, "preference", "Odile", "notes.md"),
    ],
)
def test_each_item_goes_to_its_file_with_its_speaker(library, keep, read, scope, category, speaker, file):
    set_owner_scopes(library, ["whatsapp:+15550000001"])
    note_chat(library, scope, participants=[Participant("Odile", "15550000001@s.whatsapp.net")])
    keep(scope, "Something", category, speaker)
    assert read(scope, file) == f"[2026-03-10 01:00] {speaker}: Something\n"


@pytest.mark.parametrize(
    ("fact", "file"),
    [
        ("Hi all, I'm Bo, a nurse from Leeds", "people.md"),
        ("Dan is our plumber", "people.md"),
        ("大家好，我是小王，在上海做设计", "people.md"),
        ("I'm in Leeds until Friday", "context.md"),
        ("Friday is our market day", "context.md"),
        ("我是周五到上海", "context.md"),
    ],
)
def test_an_introduction_goes_to_people(library, keep, read, fact, file):
    keep(GROUP, fact, "fact", "Mira")
    assert fact in read(GROUP, file)


def test_a_save_in_a_chat_files_what_matters_and_search_finds_it_once(encoder_on, call, read):
    call.say("Good morning!", "We decided to hold the fair in the old barn.", scope=GROUP, speaker="Mira")
    call("save")
    assert "Mira: We decided to hold the fair in the old barn" in read(GROUP, "decisions.md")
    assert "morning" not in call("chat_context", id=GROUP)["text"]
    assert call("chat_view", id=GROUP)["participants"] == [{"name": "Mira"}]
    assert len([each for each in call("chat_search", query="barn")["results"] if "barn" in each["text"]]) == 1


def test_chat_search_finds_a_new_line_in_any_chat_but_not_the_owners_own(call):
    call.say(*(f"供应商 note {number}" for number in range(30)))
    for number in range(25):
        call("chat_init", id=f"{number}@g.us", name=f"Group {number}")
    call("chat_search", query="供应商")
    call("chat_log", id="7@g.us", content="周五和供应商开会，重跑build后再喝茶")
    found = call("chat_search", query="供应商", limit=5)["results"]
    assert [(each["scope"], each["name"]) for each in found] == [("whatsapp:7@g.us", "Group 7")]


def test_an_agent_in_a_chat_reaches_only_that_chat(call, read):
    call("chat_log", id=DM, content="Private matter")
    inside = call.as_agent(GROUP)
    assert "Private" not in inside("chat_context", type="dm", id="+15550000002")["text"]
    assert inside("chat_log", type="dm", id=DM, content="Planted")["scope"] == GROUP
    assert "Planted" not in read(DM, "context.md")
    assert [chat["scope"] for chat in inside("chat_list")["chats"]] == [GROUP]


def test_hand_edits_are_respected(call, library, read):
    call("chat_init", id=DM, name="Bob")
    chat = locate(library, DM)
    chat.meta.write_text('{"name": "Robert", "relationship": "brother", "participants": ["Bob"], "pet": "cat"}')
    chat.file("notes.md").write_bytes("# 笔记\r\n他不吃香菜，也不喝咖啡".encode("gbk"))
    note_chat(library, DM, name="Bob", participants=[Participant("Bob", "+1555"), Participant("Bob", "1555@lid")])
    call("chat_log", id=DM, content="周四见", file="notes.md")
    assert chat.file("notes.md").read_bytes().decode("gbk").endswith("咖啡\r\n[2026-03-10 01:00] 周四见\r\n")
    assert "他不吃香菜" in call("chat_context", id=DM)["text"]
    assert json.loads(read(DM, "meta.json")) == {
        "name": "Robert",
        "relationship": "brother",
        "participants": [{"name": "Bob", "id": "+1555"}, {"name": "Bob", "id": "1555@lid"}],
        "pet": "cat",
    }


def test_a_broken_meta_is_left_alone_and_stops_no_save(call, library, keep, read):
    call("chat_init", id=DM)
    locate(library, DM).meta.write_text('{"name": "Bob "B" Lee",')
    keep(DM, "Likes tea", "preference")
    assert call("chat_view", id=DM)["name"] == 'Bob "B" Lee'
    with pytest.raises(UserError, match="not a valid JSON"):
        call("chat_update", id=DM, name="Bob")
    assert read(DM, "meta.json") == '{"name": "Bob "B" Lee",'


def test_an_edit_of_a_file_that_changed_meanwhile_is_refused(call, read):
    call("chat_log", id=DM, content="First")
    opened = call("chat_view", id=DM)["files"][0]
    saved = call("chat_file_update", id=DM, file="context.md", text="Edited\r\n", version=opened["version"])
    call("chat_log", id=DM, content="Second")
    with pytest.raises(UserError, match="changed while"):
        call("chat_file_update", id=DM, file="context.md", text="Lost", version=saved["version"])
    assert read(DM, "context.md") == "Edited\n[2026-03-10 01:00] Second\n"


def test_a_line_follows_its_fragment(library, keep, read):
    fragment = keep(GROUP, "Meet at 7", "decision")
    for change, text in (({"content": "Meet at 8"}, "8"), ({"deleted": True}, None), ({"deleted": False}, "8")):
        revise(library, fragment, "edited", **change)
        sync(library)
        assert read(GROUP, "decisions.md") == (f"[2026-03-10 01:00] Mira: Meet at {text}\n" if text else "")


def test_the_briefing_leaves_out_what_was_superseded(library, keep):
    revise(library, keep(GROUP, "Meet at 7", "decision"), "superseded", truth="earlier")
    current = keep(GROUP, "Meet at 8", "decision")
    assert [(line.text, line.fragment) for line in briefing(library, View(GROUP))] == [("Mira: Meet at 8", current.id)]
    assert briefing(library, View()) == []


def test_forgetting_takes_only_the_lines_that_say_it(library, call, keep, read):
    fragment = keep(GROUP, "The spare key is under the red pot", "task")
    for content in ("Note that the spare key is under the red pot.", "Booked", "ok"):
        call("chat_log", id=GROUP, content=content)
    call("forget", ids=[fragment.id, call("search", query="ok", scope=GROUP)["results"][0]["id"]])
    assert read(GROUP, "context.md") == "[2026-03-10 01:00] Booked\n"


def test_the_digest_covers_the_week(call, clock):
    call("chat_log", id=DM, content="Old news")
    call("chat_log", id=GROUP, content="Old plan", file="decisions")
    clock.advance(days=8)
    call("chat_log", id=GROUP, content="New plan", file="decisions")
    call.say("hi", "ho", scope=GROUP, speaker="Mira")
    digest = call("chat_digest")
    [chat] = digest["chats"]
    assert (chat["messages"], chat["speakers"]) == (2, ["Mira"])
    assert [line["text"] for line in chat["lines"]] == ["New plan"]
    assert "New plan" in digest["text"]


def test_other_channels_are_listed_and_kept_apart(call):
    call.say("hello", scope="telegram:-100200")
    call("chat_log", id="telegram:15550000002", content="On Telegram")
    call("chat_log", id="15550000002", content="On WhatsApp")
    call("memory_fragment_add", scope="signal:+15550000002", content="Only a fragment")
    listed = {chat["scope"]: chat["type"] for chat in call("chat_list")["chats"]}
    assert listed == {"telegram:-100200": "group", "telegram:15550000002": "dm", "signal:+15550000002": "dm", DM: "dm"}
    assert "Telegram" not in call("chat_context", id=DM)["text"]


def test_an_excluded_chat_stores_nothing_until_it_is_let_in(call, clock):
    call("chat_exclude", id="+15550000002")
    assert call.say("unheard", scope=DM)["recorded"] == 0
    with pytest.raises(UserError, match="Nothing is being kept"):
        call.as_agent(DM)("chat_log", content="unheard")
    assert [chat["excluded"] for chat in call("chat_list")["chats"]] == [True]
    clock.advance(minutes=1)
    call("chat_exclude", id=DM, excluded=False)
    assert call.say("heard", scope=DM)["recorded"] == 1


@given(st.lists(st.lists(st.tuples(st.integers(0, 9), st.sampled_from("abc")), max_size=4), max_size=4), st.booleans())
def test_a_file_stays_in_time_order_and_keeps_what_was_typed(tmp_path, batches, crlf):
    path, typed = tmp_path / "context.md", "# Mine\r\ntyped" if crlf else "# Mine\ntyped"
    path.write_bytes(typed.encode())
    wanted = [[stamped(10**9 + 60 * minute, text) for minute, text in batch] for batch in batches]
    for lines in wanted:
        add_lines(path, lines)
    assert path.read_bytes().startswith(typed.encode())
    added = path.read_text().splitlines()[2:]
    assert sorted(added) == sorted({line for lines in wanted for line in lines})
    assert added == sorted(added, key=lambda line: line[:18])


def test_a_participant_who_is_met_in_parts_is_listed_once(call, library):
    for person in (
        Participant(None, "1555"),
        Participant("Bob", "+1555"),
        Participant("Bob"),
        Participant("Rob", "1555"),
    ):
        note_chat(library, GROUP, participants=[person])
    assert call("chat_view", id=GROUP)["participants"] == [{"name": "Bob", "id": "+1555"}]
