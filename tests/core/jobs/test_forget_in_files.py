import pytest

from core.views.block import END


def holders(library, word):
    files = (path for path in library.places.home.rglob("*") if path.is_file())
    return sorted(path.name for path in files if word.encode() in path.read_bytes())


def forget(call, word):
    return call("forget", id=call("search", query=word)["results"][0]["id"])


@pytest.mark.parametrize("days", [0, 40])
@pytest.mark.parametrize("origin", ["save", "hot_add"])
def test_what_memtray_wrote_is_erased(call, space, keep, clock, library, origin, days):
    keep("I collect zithers") if origin == "save" else call("hot_add", kind="daily", text="I collect zithers")
    call("hot_add", kind="daily", text="The awning leaks")
    clock.advance(days=days)
    call("heartbeat", force=True)
    call("archive", days=30)
    forget(call, "zithers")
    assert holders(library, "zithers") == []
    call("heartbeat", force=True)
    assert holders(library, "zithers") == []
    assert "awning" in space.block + space.archived


def test_an_old_copy_of_the_block_does_not_bring_it_back(call, space):
    call("hot_add", kind="major", text="I collect zithers")
    old_copy = space.memory.read_text()
    forget(call, "zithers")
    space.write("MEMORY.md", old_copy)
    call("heartbeat")
    assert "zithers" not in space.block


def test_the_users_own_text_is_hidden_and_its_file_named(call, space, library):
    space.write("memory/2026-03-10.md", note := "## Hobbies\n- I collect zithers\n- The awning leaks\n")
    call("heartbeat", force=True)
    assert "zithers" in str(call("notes"))
    assert "2026-03-10.md" in str(forget(call, "zithers"))
    assert "zithers" not in str(call("notes"))
    assert holders(library, "zithers") == ["2026-03-10.md"]
    space.write("memory/2026-03-10.md", note + "- One more line\n")
    call("heartbeat", force=True)
    shown = [call("read", file="2026-03-10", layer=layer)["text"] for layer in ("l0", "l1", "l2")]
    assert all("awning" in text and "zithers" not in text for text in [*shown, space.block])
    assert call("search", query="zithers")["results"] == []


def test_a_similar_entry_is_spared(call, space):
    for number in (1, 12):
        call("hot_add", kind="daily", text=f"The spare key is in locker {number}")
    call(
        "forget", id=next(hit["id"] for hit in call("search", query="locker")["results"] if hit["text"].endswith(" 1"))
    )
    assert [entry["text"] for entry in call("hot_view")["entries"]] == ["The spare key is in locker 12"]


def test_damaged_markers_do_not_hold_it_up(call, space, library):
    call("hot_add", kind="major", text="I collect zithers")
    space.edit(END, "THE END")
    assert forget(call, "zithers")["remaining"] == holders(library, "zithers") == []
    space.edit("THE END", END)
    call("heartbeat")
    assert holders(library, "zithers") == []
