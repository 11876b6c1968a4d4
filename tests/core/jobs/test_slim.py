"""A MEMORY.md that is longer than its host reads."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import UserError
from core.jobs.night import run_due
from core.views import overflow
from core.views.sync import sync


def section(title, lines):
    return f"## {title}\n" + "".join(f"- {title} line {number} is here to take up room\n" for number in range(lines))


LONG = (
    "# Memory\n\n"
    + section("Rules", 3)
    + section("Garden", 300)
    + section("自行车 2026-03-01", 300)
    + section("Cat", 9)
)


def lines_in(space):
    files = [space.memory, *space.path.glob("memory/topics/*")]
    return Counter(line for path in files for line in path.read_text(encoding="utf-8").split("\n") if line.strip())


def test_a_long_file_is_left_alone_and_the_block_is_handed_over(call, space, library):
    space.write("MEMORY.md", LONG)
    call("hot_add", kind="major", text="Signed the lease")
    call("heartbeat", force=True)
    assert space.memory.read_text(encoding="utf-8") == LONG
    assert overflow.block_to_hand_over(library) == "### Major events\n- 2026-03-10 Signed the lease"
    assert call("memory_size").items() >= {"too_long": True, "block_in_file": False, "limit": 20_000}.items()
    assert "Signed the lease" in call("hot_view")["text"]
    assert call("search", query="lease")["results"]
    run_due(library)
    before = library.db.connection.total_changes
    run_due(library)
    assert library.db.connection.total_changes == before


def test_the_block_leaves_and_returns_as_the_file_grows_and_shrinks(call, space, library):
    space.write("MEMORY.md", own := "x" * 19_700 + "\n")
    call("hot_add", kind="major", text="Signed the lease")
    assert (bool(space.block), overflow.block_to_hand_over(library)) == (True, "")
    call("hot_add", kind="major", text="Bought a tandem, " * 10)
    assert space.memory.read_text() == own
    space.write("MEMORY.md", "# Short\n")
    sync(library)
    assert "lease" in space.block and "tandem" in space.block
    overflow.note_host_limit(library, 100)
    sync(library)
    assert (space.memory.read_text(), len(call("hot_view")["entries"])) == ("# Short\n", 2)


def test_the_users_own_growth_also_makes_the_block_give_way(call, space, library):
    call("hot_add", kind="major", text="Signed the lease")
    space.write("MEMORY.md", LONG + "\n" + space.memory.read_text())
    sync(library)
    assert (space.block, "lease" in overflow.block_to_hand_over(library)) == ("", True)


def test_a_block_with_the_users_own_heading_stays(call, space, library):
    call("hot_add", kind="major", text="Signed the lease")
    space.write("MEMORY.md", LONG + space.memory.read_text().replace("### Lessons", "### Mine\n<!-- keep -->"))
    call("hot_add", kind="major", text="Bought a tandem")
    assert all(words in space.block for words in ("### Mine", "<!-- keep -->", "tandem"))
    assert "tandem" in overflow.block_to_hand_over(library)


def test_slim_previews_moves_commits_and_is_undone(call, repository):
    space = repository
    space.write("MEMORY.md", LONG)
    call("hot_add", kind="major", text="Signed the lease")
    planned = call("slim", dry_run=True)
    assert space.memory.read_text(encoding="utf-8") == LONG and not (space.path / "memory/topics").exists()
    done = call("slim")
    assert [each["file"] for each in done["sections"]] == ["memory/topics/garden.md", "memory/topics/自行车.md"]
    assert (done["before"], done["after"]) == (len(LONG.encode()), space.memory.stat().st_size)
    assert abs(planned["after"] - done["after"]) < 10 and done["after"] < 2000
    assert (space.path / "memory/topics/garden.md").read_text() == section("Garden", 300)
    assert "## [Garden](memory/topics/garden.md)" in space.memory.read_text(encoding="utf-8")
    assert "lease" in space.block and not call("memory_size")["too_long"]
    assert space.git("status", "--porcelain") == "" and "topic files" in space.git("log", "-1", "--format=%s")
    assert call("search", query="Garden line 217")["results"][0]["path"].endswith("garden.md")
    assert call("heartbeat", force=True)["added"] == 0 and call("slim")["sections"] == []
    call("slim_undo")
    assert space.memory.read_text(encoding="utf-8") == LONG
    assert (list(space.path.glob("memory/topics/*")), space.git("status", "--porcelain")) == ([], "")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("gbk", "\r\n"), ("utf-16", "\n")])
def test_undo_gives_back_every_byte_of_any_file(call, space, encoding, newline):
    space.memory.write_bytes(original := LONG.replace("\n", newline).rstrip().encode(encoding))
    assert call("slim")["after"] < len(original) / 10
    assert call("search", query="自行车")["results"]
    call("slim_undo")
    assert space.memory.read_bytes() == original


def test_undo_keeps_what_was_written_since_and_revives_nothing(call, space):
    space.write("MEMORY.md", LONG)
    space.write("memory/topics/garden.md", "My own file\n")
    call("slim", keep=["自行车 2026-03-01"])
    space.write("memory/topics/garden-2.md", "## Garden\n- Only this is left")
    call("slim_undo")
    assert "## Garden\n- Only this is left\n## 自行车" in space.memory.read_text(encoding="utf-8")
    assert (space.path / "memory/topics/garden.md").read_text() == "My own file\n"


@pytest.mark.parametrize("text", ["".join(section(f"Day {n}", 2) for n in range(700)), "- no heading at all\n" * 2000])
def test_many_short_sections_or_none_are_slimmed_too(call, space, text):
    space.write("MEMORY.md", text)
    result = call("slim")
    assert result["after"] < 9000 and len(result["sections"]) <= 41


def test_a_file_that_cannot_be_written_loses_nothing(call, space):
    space.write("MEMORY.md", LONG)
    space.memory.chmod(0o444)
    with pytest.raises(UserError):
        call("slim")
    assert (space.memory.read_text(encoding="utf-8"), list(space.path.glob("memory/topics/*"))) == (LONG, [])


PARTS = [
    "# A\n",
    "## B\n",
    "## B\n",
    "### [C]\n",
    "```\n",
    "<!--\n",
    "-->\n",
    "\n",
    "---\n",
    "- " + "words " * 60 + "\n",
    "end",
]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(PARTS), min_size=8, max_size=30).map("".join))
def test_any_text_keeps_every_line_and_comes_back(call, space, library, text):
    overflow.note_host_limit(library, 500)
    space.write("MEMORY.md", text)
    before = lines_in(space)
    call("slim")
    assert not before - lines_in(space)
    call("slim_undo")
    assert (space.memory.read_text(), list(space.path.glob("memory/topics/*"))) == (text, [])
