"""Taking an import back."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from core.chats.folders import locate
from core.errors import UserError
from core.facts.finding import facts_in_scope
from core.facts.keeping import keep_said
from core.facts.records import Fact, get_fact, update_fact
from core.facts.revisions import revise
from core.importers import undoing
from core.importers.strays import move_strays
from core.library import Library
from tests.support import Calls

DM = "whatsapp:+15550000002"
LINES = [f"25/02/2026, 10:0{minute} - Wren: quillwort number {minute}\n" for minute in range(6)]
SKILL = "memory/whatsapp/dms/15550000002"


def claude(text, day="2026-03-10"):
    said = [{"sender": "human", "text": text, "created_at": f"{day}T01:30:00Z"}]
    return {"conversations.json": json.dumps([{"uuid": "c", "chat_messages": said}])}


SOURCES = {
    "whatsapp": {"WhatsApp Chat with Wren.txt": "".join(LINES)},
    "claude": claude("Remember that the quillwort needs soft water."),
    "of another day": claude("Remember that the quillwort needs soft water.", "2025-06-01"),
    "starmemory": {
        "fragments.json": json.dumps({"fragments": [{"content": "The quillwort needs soft water"}]}),
        "associations_map.json": json.dumps({"tea": ["chai"], "quillwort": ["isoetes"]}),
    },
    "workspace": {
        "MEMORY.md": "# Memory\n\n- The quillwort needs soft water\n",
        "memory/daily/2026-02-19.md": "- Repotted the quillwort\n",
        f"{SKILL}/meta.json": '{"name": "Wren"}',
        f"{SKILL}/notes.md": "[2026-02-01 10:00] Wren grows quillwort\n",
        "memory/whatsapp/dms/15550000003/ideas.md": "[2026-02-01 10:00] A quillwort stall\n",
    },
}


@pytest.fixture
def bring(call, tmp_path):
    def run(files, **arguments):
        shutil.rmtree(folder := tmp_path / "source", ignore_errors=True)
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        return call("import", path=str(folder), **arguments)

    return run


def everything(call):
    home = call.library.places.home
    paths = [*home.rglob("*.md"), *home.rglob("meta.json")]
    return {
        "files": {path: re.sub(rb" <!-- revision \d+ -->", b"", path.read_bytes()) for path in paths},
        "messages": call("messages", scope="all")["messages"],
        "fragments": [each["id"] for each in call("fragment_list", scope="all")["fragments"]],
        "threads": [each["thread"] for each in call("status", scope="all")["threads"]],
        "chats": [chat | {"active": None} for chat in call("chat_list")["chats"]],
        "synonyms": call("synonym_map_view")["map"],
        "imports": call("import_list")["imports"],
    }


def found(call):
    return call("search", query="quillwort")["results"] + call("chat_search", query="quillwort")["results"]


@pytest.mark.parametrize("name", SOURCES)
def test_an_undo_leaves_what_was_there_before_and_bars_nothing(call, bring, name):
    call.say("Remember that the kiln is in the shed.")
    call("save")
    call("synonym_map_add", key="tea", synonyms=["茶"])
    call("chat_log", type="dm", id="+15550000002", content="Wren has a key", file="notes.md")
    before, first = everything(call), bring(SOURCES[name])
    assert found(call) and [each["id"] for each in call("import_list")["imports"]] == [first["id"]]
    assert "id" not in bring(SOURCES[name])
    fragments = len(everything(call)["fragments"])
    assert call("import_undo", id=first["id"])["removed"]["fragments"] == fragments - len(before["fragments"])
    assert everything(call) == before and not found(call)
    with pytest.raises(UserError, match="no import"):
        call("import_undo", id=first["id"])
    assert bring(SOURCES[name])["imported"] == first["imported"]
    assert found(call) and len(everything(call)["fragments"]) == fragments


def test_an_export_that_went_into_the_wrong_chat_leaves_not_even_its_names(call, bring):
    call("chat_init", type="dm", id=DM, name="Maya")
    call.say("hello", scope=DM, speaker="Maya")
    before = everything(call)
    id = bring(SOURCES["whatsapp"], scope=DM)["id"]
    assert "Wren" in json.dumps(call("chat_list"))
    call("import_undo", id=id)
    assert everything(call) == before


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_two_exports_of_one_chat_are_undone_apart_in_any_order(call, bring, monkeypatch, order):
    monkeypatch.setattr(undoing, "_BATCH", 3)
    before = everything(call)
    results = [bring({"chat.txt": "".join(lines)}) for lines in (LINES[:4], LINES)]
    one, other = (results[each] for each in order)
    assert call("import_undo", id=one["id"])["removed"]["messages"] == one["imported"]
    assert [chat["messages"] for chat in call("chat_list")["chats"]] == [other["imported"]]
    call("import_undo", id=other["id"])
    assert everything(call) == before


def test_wrong_dates_are_pointed_out_and_corrected_by_an_undo(call, bring):
    files = {"chat.txt": "".join(LINES).replace("25/02/2026", "01/02/2026")}
    wrong = bring(files, date_order="mdy")
    assert bring(files, date_order="dmy")["stored_as"] == "mdy"
    call("import_undo", id=wrong["id"])
    assert "stored_as" not in bring(files, date_order="dmy")
    assert {each["time"][:10] for each in call("messages", scope="all")["messages"]} == {"2026-02-01"}


def test_a_message_that_a_host_brought_too_stays(call, bring):
    id = bring(SOURCES["whatsapp"], scope=DM)["id"]
    assert call.say("quillwort number 5", scope=DM, time="2026-02-25T10:05:20")["duplicates"] == 1
    assert call("import_undo", id=id)["kept"] == 1
    assert [each["text"] for each in call("messages", scope=DM)["messages"]] == ["quillwort number 5"]


@pytest.mark.parametrize("name", ["claude", "starmemory"])
def test_a_fact_that_the_user_has_said_again_stays(call, bring, library, keep, clock, name):
    clock.advance(hours=1)
    id = bring(SOURCES[name])["id"]
    (fact,) = facts_in_scope(library, "owner")
    assert keep(fact.content).id == fact.id
    call("import_undo", id=id)
    assert call("memory_fragment_search", query="quillwort")["results"][0]["id"] == fact.id


def test_a_fact_that_only_an_assistant_repeated_goes(call, bring, library):
    id = bring(SOURCES["claude"])["id"]
    (fact,) = facts_in_scope(library, "owner")
    call.say(fact.content, role="assistant")
    reply = next(each["id"] for each in call("messages")["messages"] if each["role"] == "assistant")
    echo = Fact(id="frag_echo", scope="owner", content=fact.content, message=reply, time=1.8e9, created=1.8e9)
    assert keep_said(library, echo, (0, len(fact.content))).fact.id == fact.id
    call("import_undo", id=id)
    assert facts_in_scope(library, "owner") == []


@pytest.mark.parametrize("replaced_since", [False, True])
def test_what_an_imported_fact_replaced_holds_again_unless_replaced_since(call, bring, library, keep, replaced_since):
    old, linked, newest = map(keep, ("I live in Leeds", "I swim on Mondays", "I live in Oslo"))
    id = bring(claude("Remember that I live in Bath."))["id"]
    (imported,) = (fact for fact in facts_in_scope(library, "owner") if fact.imported)
    revise(library, old, "superseded", truth="earlier", superseded_by=imported.id)
    update_fact(library, linked, "linked", amended_by=imported.id)
    if replaced_since:
        revise(library, imported, "superseded", truth="earlier", superseded_by=newest.id)
    call("import_undo", id=id)
    now = get_fact(library, old.id)
    assert (now.truth, now.superseded_by) == (("earlier", newest.id) if replaced_since else ("current", None))
    assert get_fact(library, linked.id).amended_by is None


def test_what_an_imported_request_had_trashed_comes_back(call, bring, library, keep, clock):
    fact = keep("The quillwort needs soft water")
    clock.advance(hours=1)
    id = bring(claude("Forget what I said about the quillwort."))["id"]
    assert get_fact(library, fact.id).deleted
    call("import_undo", id=id)
    assert get_fact(library, fact.id).holds and "quillwort" in call("context", prompt="quillwort water")["text"]


def test_lines_that_the_user_wrote_since_stay(call, bring, library):
    id = bring(SOURCES["workspace"])["id"]
    with (note := library.workspace / "memory/imported/daily/2026-02-19.md").open("a") as file:
        file.write("- My own line\n")
    call("chat_log", type="dm", id="+15550000002", content="Wren has a key", file="notes.md")
    call("import_undo", id=id)
    assert note.read_text() == "- My own line\n" and not found(call)
    assert "has a key" in locate(library, DM).file("notes.md").read_text()


def test_an_undo_in_a_copy_of_the_home_leaves_the_original(call, bring, library, environ, tmp_path):
    id = bring(SOURCES["workspace"])["id"]
    before = everything(call)
    shutil.copytree(library.places.home, tmp_path / "copy")
    with closing(Library(environ | {"MEMTRAY_HOME": str(tmp_path / "copy")})) as copy:
        assert Calls(copy)("import_undo", id=id)["removed"]["lines"] == 5
    assert everything(call) == before


def test_an_erased_chats_import_and_a_move_are_not_offered(call, bring, library, tmp_path):
    call("chat_erase", id=bring(SOURCES["whatsapp"])["scope"])
    bring(SOURCES["workspace"], dry_run=True)
    assert move_strays(library, tmp_path / "source") == 2
    assert call("import_list")["imports"] == []


def test_a_lifted_bar_stays_lifted_after_a_restore(call, bring):
    call("chat_erase", id=bring(SOURCES["whatsapp"])["scope"])
    id = bring(SOURCES["whatsapp"], lift_bar=True)["id"]
    assert [each["id"] for each in call("import_list")["imports"]] == [id]
    call("restore", name=call("backup")["name"])
    assert len(call("messages", scope="all")["messages"]) == len(LINES)


def test_the_command_lists_and_undoes(program, tmp_path):
    (tmp_path / "chat.txt").write_text("".join(LINES), encoding="utf-8")
    id = program.run("import", "chat.txt").stdout.split("--undo ")[1].strip()
    assert "only --undo" in program.run("import", "--undo", id, "--dry-run", check=False).stderr
    assert program.run("import", "--list").stdout.startswith(id)
    assert "messages (6)" in program.run("import", "--undo", id).stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal")
def test_the_command_offers_to_lift_a_bar(program, tmp_path):
    (tmp_path / "chat.txt").write_text("".join(LINES).replace("2026", "2024"), encoding="utf-8")
    program.call("chat_erase", id=program.call("import", path=str(tmp_path / "chat.txt"))["scope"])
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n")
    command = [program.path, "import", tmp_path / "chat.txt"]
    said = subprocess.run(command, stdin=terminal, env=program.environ, capture_output=True, text=True, check=True)
    for end in (keyboard, terminal):
        os.close(end)
    assert "its past is barred: 6" in said.stdout and "6 new" in said.stdout.partition("Lift the bar")[2]


@pytest.mark.parametrize("source", ["claude", "starmemory"])
def test_a_fragment_that_was_reworded_since_stays(call, bring, source):
    id = bring(SOURCES[source])["id"]
    call("fragment_edit", ids=[call("fragment_list")["fragments"][0]["id"]], content="The quillwort needs rainwater.")
    assert call("import_undo", id=id)["edited"] == 1
    assert [each["content"] for each in call("fragment_list")["fragments"]] == ["The quillwort needs rainwater."]
