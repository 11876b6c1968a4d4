import codecs
import subprocess
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from core.errors import UserError
from core.store import files
from core.store.encodings import decode
from core.store.files import append_lines, edit_text, read_text, write_bytes

SAVED = [
    *((text, "gbk") for text in ["茶", "喝茶", "我对花生过敏", "重跑build后再喝茶", "name: 张三", "記憶體"]),
    ('{"SAO": ["刀剑神域", "Sword Art Online"]}', "gbk"),
    ("14/03/2026, 15:05 - 小雨: Do you have any plans for the weekend?\n" * 3, "gbk"),
    *((text, "cp1252") for text in ["Jördis", "ação", "für", "I’m off. It is 20°C here, and the fare is £5 – fine"]),
    ("9:00\u202fAM 🕗", "gb18030"),
    ("Rent falls due on the 28th, by standing order.\n- 北京\n", "gbk"),
    ("# Notes\n" * 40 + "- 买牛奶\n", "gbk"),
    *(
        (text, "cp1252")
        for text in ["café", "Müller", "Größe", "it’s", "São Paulo", "€5", "A ação é amanhã", "Odile’s stall — “open”"]
    ),
    *((text, "utf_8") for text in ["", "é", "茶", "🏺", "Ã©", "+AGE-"]),
    *((text, encoding) for text in ["", "a", "茶\n"] for encoding in ["utf_8_sig", "utf_16"]),
]
APPENDER = """
import sys
for number in range(4000):
    with open(sys.argv[1], "a") as file:
        file.write(f"line {number}\\n")
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "MEMORY.md"


@pytest.mark.parametrize(("text", "encoding"), SAVED)
def test_a_short_file_is_read_rightly_and_keeps_its_bytes(path, text, encoding):
    path.write_bytes(text.encode(encoding))
    assert read_text(path) == text
    edit_text(path, lambda old: old + " more")
    assert path.read_bytes() == (text + " more").encode(encoding)


def test_big_endian_utf_16(path):
    path.write_bytes(codecs.BOM_UTF16_BE + "茶\r\n".encode("utf_16_be"))
    append_lines(path, lambda text: ["tea"])
    assert path.read_bytes() == codecs.BOM_UTF16_BE + "茶\r\ntea\r\n".encode("utf_16_be")


@given(st.text().filter(lambda text: not text.startswith("\ufeff")))
def test_valid_utf_8_is_always_utf_8(text):
    assert decode(text.encode()).text == text


@given(st.binary(max_size=40) | st.binary(max_size=40).map(lambda data: "记忆".encode() * 9 + data))
@example(b"caf\xe9 &#233; &#33590; &#9999999; &#55296;")
def test_whatever_is_read_can_be_written_back_unchanged(data):
    try:
        file = decode(data)
    except UserError:
        return
    assert file.bom + file.encode(file.text) == data


def test_a_character_cut_in_half_is_refused_and_nothing_is_changed(path):
    path.write_bytes(damaged := "周五开会\n".encode() + "茶".encode()[:2] + "\n刹车片只剩两副\n".encode())
    with pytest.raises(UserError, match="not a text file"):
        edit_text(path, str.upper)
    assert path.read_bytes() == damaged


def test_chinese_added_to_a_western_file_reads_back(path):
    path.write_bytes("café\n".encode("cp1252"))
    append_lines(path, lambda text: ["喝茶"])
    assert path.read_bytes().startswith(b"caf\xe9\n")
    assert read_text(path) == "café\n喝茶\n"


def test_a_binary_file_is_refused(path):
    path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    with pytest.raises(UserError, match="not a text file"):
        read_text(path)


def test_mixed_line_ends_survive(path):
    path.write_bytes(b"a\r\nb\nc\rd\r\n")
    edit_text(path, lambda text: text.replace("b", "B"))
    assert path.read_bytes() == b"a\r\nB\nc\rd\r\n"


@pytest.mark.parametrize(
    "write",
    [
        lambda path: edit_text(path, str.upper),
        lambda path: write_bytes(path, b"new"),
        lambda path: append_lines(path, lambda text: ["new"]),
    ],
)
def test_a_read_only_file_is_left_alone(path, write):
    path.write_text("mine")
    path.chmod(0o444)
    with pytest.raises(PermissionError):
        write(path)
    assert path.read_text() == "mine"


def test_a_link_and_a_mode_are_kept(path, tmp_path):
    real = tmp_path / "real.md"
    real.write_text("a")
    real.chmod(0o640)
    path.symlink_to(real)
    edit_text(path, str.upper)
    assert (path.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "A", 0o640)


def test_a_rewrite_during_an_edit_makes_it_start_again(path):
    path.write_text("first")

    def change(text):
        if text == "first":
            path.write_text("second")
        return text.upper()

    edit_text(path, change)
    assert path.read_text() == "SECOND"


@pytest.mark.parametrize(("mode", "expected"), [("a", "OLD\nlate\n"), ("w", "LATE\n")])
def test_a_writer_that_opened_the_file_just_before_the_rename_loses_nothing(path, monkeypatch, mode, expected):
    path.write_text("old\n")
    replace = type(path).replace

    def racing(draft, target):
        monkeypatch.undo()
        with path.open(mode) as other:
            replace(draft, target)
            other.write("late\n")

    monkeypatch.setattr(type(path), "replace", racing)
    edit_text(path, str.upper)
    assert path.read_text() == expected


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_file_that_is_held_open_for_writing_is_not_replaced(path, monkeypatch):
    monkeypatch.setattr(files, "_WRITER_SECONDS", 0.01)
    path.write_text("old\n")
    with path.open("a") as other:
        with pytest.raises(UserError, match="keeps writing"):
            edit_text(path, str.upper)
        other.write("late\n")
    assert path.read_text() == "old\nlate\n"


def test_another_process_appending_all_the_while_loses_nothing(path):
    path.write_text("0\n")
    with subprocess.Popen([sys.executable, "-c", APPENDER, path]) as other:
        while other.poll() is None:
            edit_text(path, lambda text: "1" + text)
    assert sorted(path.read_text().splitlines()[1:]) == sorted(f"line {number}" for number in range(4000))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("陳怡君", "cp950"),
        ("# Notes\n- 我們下週三和供應商開會，記得帶報價單。\n", "cp950"),
        ("- 来週の水曜日に歯医者の予約があります。\n", "cp932"),
        ("- 다음 주 수요일에 치과 예약이 있습니다.\n", "cp949"),
        ("- В следующую среду мы идём к врачу.\n", "cp1251"),
        ("- W przyszłą środę idę do dentysty, więc proszę przełożyć spotkanie na piątek.\n", "cp1250"),
    ],
)
def test_other_code_pages_are_read_and_kept(tmp_path, text, encoding):
    (path := tmp_path / "note.md").write_bytes(text.encode(encoding))
    edit_text(path, lambda old: f"{old}🙂")
    assert read_text(path) == f"{text}🙂" and path.read_bytes().startswith(text.encode(encoding))


def test_one_stray_byte_does_not_garble_the_rest_of_a_utf_8_file(tmp_path):
    (path := tmp_path / "note.md").write_bytes("Café crème à Besançon, où déjà ".encode() + b"\xe9 ")
    with pytest.raises(UserError, match="not a text file"):
        read_text(path)
