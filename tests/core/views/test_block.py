"""The block lives in a file that belongs to others."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UserError
from core.settings import change_settings
from core.views.block import END, START, find_block, parse_block, without_block
from core.views.lines import one_line
from core.views.workspace import SECTIONS
from tests.support import DATA

SAMPLES = sorted((DATA / "workspace").glob("*.md"))
FORMS = {
    "plain": lambda text: text.encode(),
    "bom_crlf": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "gbk": lambda text: text.rstrip().encode("gb18030"),
    "utf_16": lambda text: text.encode("utf_16"),
}
MARKDOWN = st.lists(
    st.sampled_from(["```", "~~~", "# ", "- ", "\n", "\r\n", "\r", "<!--", "-->", "### Lessons", "茶", " ", "\u2028"])
    | st.text(max_size=4),
    max_size=25,
).map("".join)


def texts(call):
    return [entry["text"] for entry in call("hot_view")["entries"]]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_every_byte_outside_the_block_survives(call, space, sample, form):
    space.memory.write_bytes(original := FORMS[form](sample.read_text(encoding="utf-8")))
    call("hot_add", kind="daily", text="补了刹车片", date="2026-01-05")
    call("hot_add", kind="major", text="Signed the lease")
    assert call("archive")["archived"] == 1
    assert space.memory.read_bytes().startswith(original)
    assert texts(call) == ["Signed the lease"]


@given(before=MARKDOWN, after=MARKDOWN)
def test_any_text_around_the_block_survives(call, space, before, after):
    space.memory.write_bytes(before.encode())
    id = call("hot_add", kind="major", text="Signed the lease")["id"]
    assert space.memory.read_bytes().startswith(before.encode())
    text = space.memory.read_bytes().decode() + after
    space.memory.write_bytes(text.encode())
    call("hot_remove", id=id)
    changed, span = space.memory.read_bytes().decode(), find_block(text)
    assert "Signed" not in changed
    assert (changed[: span.start], changed[find_block(changed).stop :]) == (text[: span.start], text[span.stop :])


@given(
    kind=st.sampled_from(SECTIONS),
    text=(MARKDOWN | st.sampled_from([START, END, "2026-04-01 x", "---"])).filter(one_line),
)
def test_any_text_is_one_entry_and_reads_back(call, space, kind, text):
    id = call("hot_add", kind=kind, text=text)["id"]
    assert [(entry["id"], entry["kind"]) for entry in call("hot_view")["entries"]] == [(id, kind)]
    call("hot_archive", id=id)
    assert call("archive_restore", id=id)["entry"]["text"] == one_line(text)
    call("hot_remove", id=id)
    assert texts(call) == []


@given(inside=MARKDOWN)
def test_whatever_is_typed_in_the_block_is_written_back(inside):
    inside = inside.replace("\r", "")
    block = parse_block(f"{START}\n<!-- revision 3 -->\n{inside}\n{END}\n")
    assert block.render() == f"{START}\n<!-- revision 3 -->\n{inside}\n{END}"


def test_a_crlf_file_stays_crlf_and_a_link_stays_a_link(call, space, tmp_path):
    real = tmp_path / "vault.md"
    real.write_bytes(b"# Mine\r\n")
    space.memory.symlink_to(real)
    call("hot_add", kind="learning", text="Measure twice")
    assert space.memory.is_symlink()
    assert b"Measure twice\r\n" in real.read_bytes()
    assert b"\n" not in real.read_bytes().replace(b"\r\n", b"")
    assert without_block(real.read_bytes().decode()) == "# Mine\r\n"


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace(END, ""),
        lambda text: text.replace(START, ""),
        lambda text: text.replace(START, START[:-8]),
        lambda text: text + text,
        lambda text: f"{END}\n{START}\n",
    ],
)
def test_damaged_markers_stop_the_write(call, space, damage):
    call("hot_add", kind="major", text="Signed the lease")
    space.write("MEMORY.md", damaged := damage(whole := space.memory.read_text()))
    for operation, arguments in [("hot_add", {"kind": "daily", "text": "Rain"}), ("heartbeat", {"force": True})]:
        with pytest.raises(UserError, match="damaged or doubled"):
            call(operation, **arguments)
    assert space.memory.read_text() == damaged
    assert "damaged or doubled" in call("status")["problems"][0]["error"]
    space.write("MEMORY.md", whole)
    assert call("heartbeat", force=True)["problems"] == []
    assert texts(call) == ["Signed the lease"]


def test_markers_quoted_in_code_are_the_users_text(call, space):
    space.write("MEMORY.md", quoted := f"```\n{START}\n- example\n{END}\n```\n")
    call("hot_add", kind="major", text="Signed the lease")
    assert space.memory.read_text().startswith(quoted)
    assert texts(call) == ["Signed the lease"]


def test_the_block_comes_back_after_the_host_rewrites_the_file(call, space):
    call("hot_add", kind="major", text="Signed the lease")
    space.write("MEMORY.md", "# The host's own\n")
    call("heartbeat")
    assert space.memory.read_text().startswith("# The host's own\n")
    assert "Signed the lease" in space.block


def test_an_old_copy_written_back_neither_loses_nor_revives(call, space):
    removed = call("hot_add", kind="major", text="A mistake")["id"]
    old_copy = space.memory.read_text()
    call("hot_remove", id=removed)
    call("hot_add", kind="major", text="Signed the lease")
    space.write("MEMORY.md", old_copy + "The host's addition\n")
    assert texts(call) == ["Signed the lease"]
    assert "mistake" not in space.block
    assert "The host's addition" in space.memory.read_text()


@pytest.mark.parametrize("keeps_revision", [True, False])
def test_the_users_edits_stay(call, space, clock, keep, keeps_revision):
    keep("The awning leaks")
    keep("We chose the corner pitch", category="decision")
    call("hot_add", kind="learning", text="Measure twice")
    call("heartbeat", force=True)
    space.edit("- The awning leaks\n", "")
    space.edit("Measure twice", "Measure three times")
    space.edit("### Lessons\n", "### Lessons\n*   my own line\n    - with a detail\n\nAnd a remark.\n")
    if not keeps_revision:
        space.edit(space.block.split("\n")[1] + "\n", "")
    for _ in range(2):
        clock.advance(days=1)
        call("hot_add", kind="daily", text="Rain")
        call("heartbeat", force=True)
    assert "*   my own line\n    - with a detail\n\nAnd a remark.\n" in space.block
    assert "three times" in space.block
    assert "corner pitch" in space.block
    assert not [gone for gone in ("awning", "twice") if gone in space.block + space.archived]


def test_a_line_moved_under_another_heading_changes_kind(call, space):
    call("hot_add", kind="major", text="Measure twice")
    space.edit("- 2026-03-10 Measure twice\n### Lessons\n", "### Lessons\n- 2026-03-10 Measure twice\n")
    assert [entry["kind"] for entry in call("hot_view")["entries"]] == ["learning"]


def test_the_headings_follow_the_language(call, space, library):
    call("hot_add", kind="learning", text="Measure twice")
    change_settings(library.places.settings, {"general.language": "zh"})
    call("hot_add", kind="major", text="签了租约")
    call("hot_add", kind="daily", text="下雨")
    assert [line for line in space.block.split("\n") if line[0] != "<"] == [
        *("## 热记忆", "### 重要事件", "- 2026-03-10 签了租约", "### 经验教训", "- 2026-03-10 Measure twice"),
        *("### 事件流水", "#### 2026-03-10", "- 下雨"),
    ]


def test_adding_masks_secrets_and_repeats_nothing(call, space):
    assert [call("hot_add", kind="daily", text="密码是hunter22x")["added"] for _ in range(2)] == [True, False]
    assert space.block.count("密码是[secret]") == 1


@pytest.mark.parametrize("bad", [{"text": " \n"}, {"kind": "weekly"}, {"date": "10/3"}, {"importance": 2}])
def test_a_bad_entry_is_refused(call, space, bad):
    with pytest.raises(UserError):
        call("hot_add", **{"kind": "daily", "text": "Rain"} | bad)
    assert not space.memory.exists()


@pytest.mark.parametrize(("operation", "arguments"), [("hot_add", {"kind": "daily", "text": "x"}), ("read", {})])
def test_a_chat_can_neither_write_nor_read(call, space, operation, arguments):
    with pytest.raises(UserError, match="not available here"):
        call.as_agent("whatsapp:+15550000002")(operation, **arguments)


def test_an_edit_to_an_entry_that_changed_meanwhile_is_refused(call, space):
    entry = call("hot_add", kind="daily", text="Rain")["entry"]
    call("hot_update", id=entry["id"], kind="major", version=entry["version"])
    with pytest.raises(UserError, match="changed meanwhile"):
        call("hot_update", id=entry["id"], text="Snow", version=entry["version"])
    call("hot_update", id=entry["id"], text="Flood")
    assert "### Major events\n- 2026-03-10 Flood\n### Lessons\n### Daily stream\n<!--" in space.block


def test_a_line_that_may_hold_a_secret_is_refused_and_not_silently_left_out(call, space):
    with pytest.raises(UserError, match="may hold a secret"):
        call("hot_add", kind="major", text="word " * 24)
    assert call("hot_view")["entries"] == []
