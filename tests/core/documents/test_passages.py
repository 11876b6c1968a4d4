import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import limits
from core.documents.layers import LAYER_TOKENS, at_layer
from core.documents.listing import documents
from core.documents.passages import find_passage, passages
from core.errors import UserError
from core.scopes import View
from core.text.markdown import pieces
from core.text.tokens import count_tokens
from tests.support import DATA

GROUP_NOTE = (
    "# Session: 2026-03-10 01:00:00 UTC\n\n- **Session Key**: agent:main:whatsapp:group:1203@g.us\n\nuser: Gate code\n"
)


@pytest.fixture
def write(library):
    def write(name, content):
        (path := library.workspace / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def everything(library):
    return [passage for document in documents(library) for passage in passages(library, document)]


@pytest.fixture
def sample(library, write):
    def read(name):
        write("MEMORY.md" if name.startswith("MEMORY") else f"memory/{name}", (DATA / "workspace" / name).read_bytes())
        return {passage.text: passage for passage in everything(library)}

    return read


def test_a_hosts_transcript_yields_the_fact_and_no_envelope(sample, clock):
    found = sample("2026-03-09-2342.md")
    assert list(found) == ["From April the stall opens at eight.", "Month: April; Opens: 08:00"]
    fact = found["From April the stall opens at eight."]
    assert (fact.speaker, fact.line, clock.iso(fact.time)) == ("user", 22, "2026-03-10T07:42:00+08:00")


def test_dreams_are_skipped_and_what_follows_is_not(sample, clock):
    found = list(sample("2026-03-10.md").values())
    assert [passage.line for passage in found] == [4, 5, 8, 9, 27]
    assert (found[-1].heading, clock.iso(found[-1].time)) == ("[17:45] Closing", "2026-03-10T17:45:00+08:00")


def test_fences_closed_or_not(sample):
    found = sample("2026-03-12-label-printer.md")
    assert found["# not a heading\nlabelctl feed --count 2\n## nor this"].is_code
    assert found["A real note after a fence that never closes: order two 29 mm rolls."].heading == "18:00 Evening"
    assert found["second item"].heading == "14:05 checkpoint"


def test_tables_sub_items_and_front_matter(sample):
    found = sample("MEMORY.zh.md")
    assert "物料: 釉料 A|B; 供应商: 小满釉坊; 下次补货: 04-18" in found
    assert "**口味**：喝乌龙茶，不喝咖啡\n- 下午四点以后只喝白水\n- 例外：开窑当天" in found
    assert found["name: 陶坊助手记忆\ndescription: 开工前先看这一页"].is_code


def test_promotions_lose_their_scores(sample):
    found = sample("MEMORY.en.md")
    assert "Eleven inner tubes left." in found
    assert not [text for text in found if "score=" in text or "Candidate" in text]


@pytest.mark.parametrize("encoding", ["utf_8_sig", "utf_16", "gb18030"])
@pytest.mark.parametrize("name", ["2026-03-09-2342.md", "MEMORY.zh.md"])
def test_a_file_saved_on_windows_reads_the_same(library, write, name, encoding):
    text = (DATA / "workspace" / name).read_text(encoding="utf-8")
    write("memory/2026-03-10.md", text)
    clean = everything(library)
    write("memory/2026-03-10.md", text.replace("\n", " \r\n").encode(encoding))
    assert everything(library) == clean


@pytest.mark.parametrize(
    "name", ["2026-03-09-slug", "daily/2026-3-9", "archive/2026_03_09", "2026年3月9日", "20260309"]
)
def test_a_note_is_dated_by_its_name(library, write, clock, name):
    write(f"memory/{name}.md", "A line")
    assert [str(clock.day(passage.time)) for passage in everything(library)] == ["2026-03-09"]


def test_only_memory_is_listed(library, write, tmp_path):
    wanted = ["MEMORY.md", "memory/people.md", "memory/archive/2026-01-01.md", "memory/archive-daily/2026-01.md"]
    skipped = "DREAMS.md AGENTS.md project/README.md memory/dreaming/a.md memory/.dreams/a.md memory/.a.abstract.md"
    skipped += " memory/whatsapp/dms/1/notes.md memory/env/pyvenv.cfg memory/env/lib/a.md memory/node_modules/a.md"
    for name in wanted + skipped.split():
        write(name, "A line")
    (tmp_path / "outside.md").write_text("A line")
    (library.workspace / "memory/link.md").symlink_to(tmp_path / "outside.md")
    (library.workspace / "memory/loop").symlink_to(library.workspace)
    assert [each.path.relative_to(library.workspace).as_posix() for each in documents(library)] == wanted


def test_a_virtual_environment_is_not_walked(library, write, monkeypatch):
    for folder in (".venv", "venv", "memory/env"):
        write(f"{folder}/pyvenv.cfg", "")
        write(f"{folder}/lib/package/README.md", "")
    opened, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: opened.append(os.fspath(folder)) or scandir(folder))
    assert list(documents(library)) == []
    assert opened
    assert not [folder for folder in opened if folder.endswith(("venv", "lib"))]


def test_reading_changes_no_byte_and_no_time(library, call):
    shutil.copytree(DATA / "workspace", library.workspace / "memory")

    def state():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in library.workspace.rglob("*.*")}

    before = state()
    assert call("search", query="awning")["results"]
    assert call("notes")["total"] == call("stats")["notes"]["files"] - 2
    assert state() == before


def test_secrets_are_masked_and_later_lines_keep_their_numbers(library, write, call):
    key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBg\nkqhkiG9w0BAQ\n-----END PRIVATE KEY-----"
    write("MEMORY.md", f"- 密码是hunter22x\n{key}\n\n- Last\n")
    assert [(each.text, each.line) for each in everything(library)] == [
        ("密码是[secret]", 1),
        ("[secret]", 2),
        ("Last", 7),
    ]
    assert call("read")["text"] == "- 密码是[secret]\n[secret]\n\n- Last\n"


def test_a_note_about_a_chat_belongs_to_that_chat(library, write, call):
    write("memory/2026-03-10-0100.md", GROUP_NOTE)
    ((document,), (passage,)) = list(documents(library)), everything(library)
    assert document.scope == "whatsapp:1203@g.us"
    assert find_passage(library, View.of_agent(document.scope), passage.id) == (document, passage)
    assert find_passage(library, View.of_agent(), passage.id) is None


@pytest.mark.parametrize(
    "name", ["../settings.toml", "../../outside.md", "memory/link.md", "memory/whatsapp/a.md", "2026-03-10", "\0", "."]
)
def test_read_cannot_leave_the_owners_memory(library, write, call, tmp_path, name):
    write("memory/whatsapp/a.md", "private")
    write("memory/2026-03-10-0100.md", GROUP_NOTE)
    (tmp_path / "outside.md").write_text("private")
    (library.workspace / "memory/link.md").symlink_to(tmp_path / "outside.md")
    with pytest.raises(UserError, match="no memory file"):
        call.as_agent()("read", file=name)


def test_a_huge_or_binary_file_is_refused_and_holds_up_no_other(library, write, call):
    os.truncate(write("memory/2026-03-08.md", ""), limits.MARKDOWN_BYTES + 1)
    write("memory/2026-03-09.md", b"\x89PNG\0\0\xff")
    write("memory/2026-03-10.md", "- The awning leaks")
    assert len(call("search", query="awning")["results"]) == call("hot_refresh")["added"] == 1
    assert [note["tokens"] > 0 for note in call("notes")["notes"]] == [True, False, False]
    for name, cause in [("2026-03-08", "larger than"), ("2026-03-09", "not a text file")]:
        with pytest.raises(UserError, match=cause):
            call("read", file=name)


def test_the_layers_keep_to_their_sizes_and_cover_every_section(write, call):
    lines = "".join(f"- 第{number}条普通的记录 with some ordinary words\n" for number in range(40))
    text = "".join(f"## Topic {number}\n{lines}" for number in range(9)) + "## Last\n- We decided to move.\n"
    write("MEMORY.md", text)
    l0, l1, l2 = (call("read", layer=layer) for layer in ("l0", "l1", "l2"))
    assert (l0["tokens"] <= 100, 800 < l1["tokens"] <= 1000, l2["text"]) == (True, True, text)
    assert "We decided to move." in l0["text"]
    assert l1["text"].count("## ") == 10


@given(st.text(max_size=30), st.integers(1, 200), st.sampled_from(["l0", "l1"]))
def test_any_text_fits_its_layer(text, times, layer):
    short = at_layer(text * times, layer)
    assert count_tokens(short) <= LAYER_TOKENS[layer]
    assert (text * times).startswith(short.removesuffix("…"))


@given(
    st.lists(st.sampled_from(["", "- ", "  - ", "> ", "1. ", "```\n", "~~~\n", "\n", "| ", "a | b\n-|-\n", "user: "]))
)
def test_no_word_is_lost_or_doubled_whatever_the_structure(starts):
    text = "".join(f"{start}word{number}x\n" for number, start in enumerate(starts))
    cut = " ".join(piece.text for piece in pieces(text))
    assert [cut.count(f"word{number}x") for number in range(len(starts))] == [1] * len(starts)
