"""The fragment, synonym, forget and export commands."""

import io
import json

import pytest

from desktop.cli.root import run


@pytest.fixture
def memtray(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def memtray(*arguments):
        with pytest.raises(SystemExit):
            run(list(arguments))
        return "".join(capsys.readouterr())

    return memtray


def test_a_fragments_life(memtray):
    assert "No fragments" in memtray("fragment", "list")
    id = json.loads(memtray("fragment", "add", "我喜欢刀剑神域", "--layer", "deep", "--json"))["id"]
    assert "SAO = 刀剑神域" in memtray("synonym", "add", "SAO", "刀剑神域")
    assert f"{id}  [deep, 0.82, general] 我喜欢刀剑神域" in memtray("fragment", "search", "sao")
    assert "0 to 1" in memtray("fragment", "update", id, "--weight", "3")
    assert "shared] Tea" in memtray("fragment", "update", id, "--content", "Tea", "--shared")
    assert "[edited] Tea" in memtray("fragment", "history", id)
    assert "general] 我喜欢" in memtray("fragment", "undo", id)
    assert "trash: 1" in memtray("fragment", "delete", id)
    assert "In the trash: 1" in memtray("fragment", "stats")
    assert id in memtray("fragment", "restore", id)
    assert "Nothing needs" in memtray("fragment", "compact", "--dry-run")
    assert "restored: 0" in memtray("fragment", "uncompact")
    assert "Fragments: 0" in memtray("fragment", "empty-trash")
    assert "Fragments: 1" in memtray("export", "out.zip")
    assert "out.zip may still hold it" in memtray("forget", id, "--yes")


def test_synonyms(memtray):
    memtray("synonym", "add", "tea", "茶")
    memtray("synonym", "update", "tea", "chai", "cha")
    assert memtray("synonym", "list") == "tea = chai = cha\n"
    memtray("synonym", "delete", "tea")
    assert "No synonyms" in memtray("synonym", "list")


@pytest.mark.parametrize("command", [("fragment", "empty-trash"), ("projects", "merge", "kiln", "shop")])
def test_what_cannot_be_undone_asks_first_in_a_terminal(memtray, monkeypatch, command):
    id = json.loads(memtray("fragment", "add", "The kiln is in the shed", "--json"))["id"]
    memtray("fragment", "delete", id)
    keyboard = io.StringIO("n\n")
    keyboard.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", keyboard)
    assert "Nothing was changed" in memtray(*command)
    assert "In the trash: 1" in memtray("fragment", "stats")
    assert "Nothing was changed" not in memtray(*command, "--yes")
