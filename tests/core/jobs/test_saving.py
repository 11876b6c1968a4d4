import codecs

import pytest

from core.views.sync import sync

KILN, TEA = "Remember that the kiln is serviced in March.", "记住我只喝乌龙茶"


@pytest.fixture
def note(library):
    path = library.workspace / "memory/2026-03-10.md"
    path.parent.mkdir(parents=True)
    return path


def save(call, *texts, **fields):
    call.say(*texts, **fields)
    return call("save")


def test_a_save_writes_the_note_and_a_second_changes_nothing(call, note):
    assert save(call, "hi", KILN, TEA)["fragments"] == 2
    written = note.read_text(encoding="utf-8")
    assert written.count("serviced in March") == written.count("乌龙茶") == 1
    assert call("save")["messages"] == 0
    assert note.read_text(encoding="utf-8") == written


def test_items_are_filed_under_the_local_day_they_were_said(call, library, note):
    call.say(KILN, time="2026-03-09T15:59:00Z")
    save(call, TEA, time="2026-03-09T16:30:00Z")
    assert "kiln" in (library.workspace / "memory/2026-03-09.md").read_text(encoding="utf-8")
    assert "- 00:30 " in note.read_text(encoding="utf-8")


@pytest.mark.parametrize(("bom", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (b"", "gbk"), (codecs.BOM_LE, "utf-16-le")])
def test_a_users_note_keeps_its_bytes_encoding_and_line_ends(call, note, bom, encoding):
    before = bom + "# 三月十日\r\n- 刹车片只剩两副，周五前补".encode(encoding)
    note.write_bytes(before)
    save(call, TEA)
    added = note.read_bytes().removeprefix(before).decode(encoding)
    assert "乌龙茶" in added
    assert added.count("\n") == added.count("\r\n")


def test_lines_come_back_after_an_overwrite_but_not_after_an_edit(call, library, note):
    save(call, KILN, TEA)
    note.write_text("# The host's own note\n", encoding="utf-8")
    sync(library)
    restored = note.read_text(encoding="utf-8")
    assert restored.startswith("# The host's own note\n")
    assert restored.count("kiln") == restored.count("乌龙茶") == 1
    note.write_text("".join(line for line in restored.splitlines(True) if "kiln" not in line), encoding="utf-8")
    sync(library)
    assert "kiln" not in note.read_text(encoding="utf-8")


def test_a_chat_never_reaches_the_workspace(call, library):
    assert save(call, KILN, scope="whatsapp:+15550000002", speaker="Bob")["messages"] == 1
    assert not [path for path in library.workspace.rglob("*") if path.is_file()]


def test_a_note_that_cannot_be_written_is_named_and_caught_up_later(call, library, note):
    note.mkdir()
    assert save(call, KILN)["fragments"] == 1
    assert note.name in call("status")["problems"][0]["error"]
    note.rmdir()
    call("heartbeat")
    assert ("kiln" in note.read_text(), call("status")["problems"]) == (True, [])


def test_a_long_backlog_is_one_save(call):
    call.say(*(f"ok {number}" for number in range(450)), KILN)
    (event,) = call("events", kinds=["saved"])["events"]
    assert (event["messages"], event["fragments"]) == (451, 1)
