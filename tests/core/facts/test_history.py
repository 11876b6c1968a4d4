"""Revisions, undo, the trash and supersession, and the files that follow them."""

import pytest

from core.errors import UserError

GROUP = "whatsapp:120363000000000001@g.us"


def add(call, content, **fields):
    return call("memory_fragment_add", content=content, **fields)["id"]


def contents(call, state="active", **more):
    return sorted(each["content"] for each in call("fragment_list", state=state, **more)["fragments"])


def markdown(folder):
    return "".join(path.read_text(encoding="utf-8") for path in folder.rglob("*.md"))


@pytest.fixture
def move(encoder_on, call, clock):
    old = add(call, "I live in Boston")
    clock.advance(days=1)
    return old, add(call, "I live in Denver")


def test_undo_walks_back_and_a_revision_can_be_chosen(call):
    id = add(call, "Gate code is first")
    call("memory_fragment_update", id=id, content="Gate code is second", weight=0.9)
    call("memory_fragment_update", id=id, content="Gate code is third")
    call("memory_fragment_update", id=id, content="Gate code is third")
    revisions = call("fragment_history", id=id)["revisions"]
    assert [(each["why"], each["content"][13:]) for each in revisions] == [
        ("edited", "third"),
        ("edited", "second"),
        ("added", "first"),
    ]
    undone = [call("fragment_undo", id=id)["fragment"] for _ in range(2)]
    assert [(each["content"][13:], each["weight"]) for each in undone] == [("second", 0.9), ("first", 0.5)]
    with pytest.raises(UserError, match="no change to undo"):
        call("fragment_undo", id=id)
    assert call("fragment_undo", id=id, to=3)["fragment"]["content"] == "Gate code is third"
    with pytest.raises(UserError, match="no revision 99"):
        call("fragment_undo", id=id, to=99)


def test_a_stale_edit_is_refused(call):
    id = add(call, "Parking is on level two")
    call("fragment_edit", ids=[id], revision=1, content="Parking is on level three")
    for operation, arguments in [("fragment_edit", {"ids": [id], "content": "x"}), ("fragment_undo", {"id": id})]:
        with pytest.raises(UserError, match="changed meanwhile"):
            call(operation, revision=1, **arguments)
    assert contents(call) == ["Parking is on level three"]


def test_bulk_changes_are_all_or_none(call):
    ids = [add(call, "The plumber is Ines"), add(call, "Bins go out on Monday")]
    with pytest.raises(UserError):
        call("fragment_trash", ids=[*ids, "frag_missing"])
    assert len(contents(call)) == 2
    assert {each["layer"] for each in call("fragment_edit", ids=ids, layer="deep")["fragments"]} == {"deep"}


def test_trash_and_restore(call):
    id = add(call, "The plumber is Ines")
    call("memory_fragment_delete", id=id)
    assert call("search", query="plumber")["results"] == []
    assert (contents(call), contents(call, "trashed")) == ([], ["The plumber is Ines"])
    with pytest.raises(UserError, match="in the trash"):
        call("memory_fragment_update", id=id, weight=1)
    call("fragment_restore", ids=[id])
    assert [each["id"] for each in call("search", query="plumber")["results"]] == [id]


def test_the_old_fact_stays_in_history_and_can_be_reinstated(move, call):
    old, new = move
    results = call("memory_fragment_search", query="where do I live", temperature=1)["results"]
    assert [(each["id"], each["state"]) for each in results] == [(new, "active"), (old, "outdated")]
    assert [each["id"] for each in call("fragment_history", id=new)["superseded"]] == [old]
    call("fragment_restore", ids=[old])
    assert (contents(call), contents(call, "outdated")) == (["I live in Boston"], ["I live in Denver"])
    call("fragment_undo", id=old)
    assert contents(call) == ["I live in Denver"]
    call("fragment_restore", ids=[old], keep_both=True)
    assert contents(call) == ["I live in Boston", "I live in Denver"]


def test_trashing_the_new_fact_uncovers_the_old_until_it_is_restored(move, call):
    call("memory_fragment_delete", id=move[1])
    assert contents(call) == ["I live in Boston"]
    call("fragment_undo", id=move[1])
    assert (contents(call), contents(call, "outdated")) == (["I live in Denver"], ["I live in Boston"])


@pytest.mark.parametrize("scope", ["owner", GROUP])
def test_files_follow_an_edit_the_trash_and_a_restore(call, library, scope):
    call.say("Remember that we decided the launch is in Lisbon.", scope=scope)
    call("save")
    call("heartbeat", force=True)
    (fragment,) = call("memory_fragment_view", scope=scope)["fragments"]
    written = markdown(library.places.home).count("Lisbon")
    assert written >= 1
    call("memory_fragment_update", id=fragment["id"], content="The launch is in Porto.")
    assert [markdown(library.places.home).count(city) for city in ("Lisbon", "Porto")] == [0, written]
    call("memory_fragment_delete", id=fragment["id"])
    assert "Porto" not in markdown(library.places.home)
    call("fragment_restore", ids=[fragment["id"]])
    assert "Porto" in markdown(library.places.home)


def test_an_added_change_takes_the_old_fact_out_of_hot_memory(encoder_on, call, library, clock):
    call.say("I live in Boston.")
    call("heartbeat", force=True)
    assert "Boston" in (library.workspace / "MEMORY.md").read_text("utf-8")
    clock.advance(hours=1)
    add(call, "I live in Denver.")
    assert "Boston" not in (library.workspace / "MEMORY.md").read_text("utf-8")
