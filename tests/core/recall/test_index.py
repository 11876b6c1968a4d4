import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from core.library import Library
from core.recall import files, postings
from core.recall.engine import Recall
from core.text.words import term_digest
from tests.support import Calls, wait_until


def found(call, query):
    return [result["text"] for result in call("search", query=query, limit=50)["results"]]


@pytest.fixture
def notes(library):
    folder = library.workspace / "memory"
    folder.mkdir(parents=True)
    return folder


def test_files_are_followed_through_edits_renames_and_deletes(call, notes):
    note = notes / "2026-03-01.md"
    note.write_text("# Garden\n- Planted quince\n- Pruned the fig\n")
    assert found(call, "quince") == ["Planted quince"]
    assert len(found(call, "garden")) == 2
    note.write_text("# Garden\n\n- Planted medlar\n- Pruned the fig\n")
    assert (found(call, "quince"), found(call, "medlar")) == ([], ["Planted medlar"])
    note = note.rename(notes / "2026-03-02.md")
    (result,) = call("search", query="fig")["results"]
    assert (result["path"], result["line"], result["time"][:10]) == (str(note), 4, "2026-03-02")
    note.unlink()
    assert found(call, "fig") == []


def test_indexing_leaves_files_untouched_and_passes_over_one_that_is_not_text(call, notes):
    note = notes / "a.md"
    note.write_bytes("- 阳台的月季开花了，记得每周浇两次水\r\n".encode("gbk"))
    (notes / "b.md").write_bytes(random.Random(0).randbytes(5000))
    os.utime(note, (1e9, 1e9))
    before = note.read_bytes()
    assert found(call, "月季") == ["阳台的月季开花了，记得每周浇两次水"]
    assert (note.read_bytes(), note.stat().st_mtime, call("status")["unindexed"]) == (before, 1e9, 0)


def test_a_live_index_answers_as_a_fresh_one_does(call, library, notes, clock):
    chance, vocabulary = random.Random(1), "otter heron quince medlar 月季 供应商 kettle lido".split()
    for step in range(80):
        clock.advance(minutes=1)
        text, ids = f"{' '.join(chance.sample(vocabulary, 3))} {step}", library.db.column("SELECT id FROM messages")
        match chance.randrange(5):
            case 0:
                (notes / f"2026-03-0{chance.randint(1, 3)}.md").write_text(f"- {text}\n", encoding="utf-8")
            case 1:
                call("memory_fragment_add", content=text)
            case 2 if ids:
                library.db.run("DELETE FROM messages WHERE id = ?", (chance.choice(ids),))
            case _:
                call.say(text, thread=chance.choice("ab"), speaker=chance.choice(["Ana", "Ben"]))
        found(call, "otter")
    live = [set(found(call, query)) for query in vocabulary]
    library.part(Recall).close()
    shutil.rmtree(library.places.search_index)
    assert [set(found(call, query)) for query in vocabulary] == live
    assert all(live)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:100],
        lambda data: data[: len(data) // 2],
        lambda data: b"not a database" * 999,
        lambda data: data[:8192] + bytes(len(data) - 8192),
    ],
)
def test_a_damaged_index_is_rebuilt(environ, spoil):
    with closing(Library(environ)) as library:
        Calls(library).say(*(f"parcel {number}" for number in range(300)))
        before = found(Calls(library), "parcel 77")
    (path,) = library.places.search_index.iterdir()
    path.write_bytes(spoil(path.read_bytes()))
    with closing(Library(environ)) as library:
        assert found(Calls(library), "parcel 77") == before


def test_damage_that_sqlite_cannot_see_is_noticed(call, library):
    call.say("a heron")
    found(call, "heron")
    call.say("an otter")
    library.part(Recall).index.db.run("UPDATE pages SET data = zeroblob(length(data))")
    assert found(call, "heron") == ["a heron"]


def test_a_store_that_was_put_back_gets_a_new_index(call, library):
    call.say("a heron", "an otter")
    found(call, "heron")
    library.db.connection.executescript("DELETE FROM messages; DELETE FROM changes; DELETE FROM sqlite_sequence")
    call.say("a walrus")
    assert (found(call, "walrus"), found(call, "heron")) == (["a walrus"], [])


def test_with_the_disk_full_what_is_indexed_can_still_be_found(call, library):
    call.say("a heron")
    found(call, "heron")
    library.part(Recall).index.db.run("PRAGMA max_page_count = 1")
    call.say(*(f"parcel {number}" for number in range(300)))
    assert found(call, "heron") == ["a heron"]
    assert call("status")["unindexed"] >= 300


def test_rows_are_found_across_blocks(call, monkeypatch):
    monkeypatch.setattr(postings, "_BLOCK", 16)
    call.say(*(f"parcel {number} {'fragile' * (number % 10 == 0)}" for number in range(100)))
    assert len(found(call, "fragile")) == 10


@pytest.mark.parametrize("seed", range(5))
def test_postings_hold_what_was_added_and_not_removed_while_blocks_are_joined(library, monkeypatch, seed):
    monkeypatch.setattr(postings, "_BLOCK", 4)
    db, chance, held, count = library.part(Recall).index.db, random.Random(seed), {}, 1
    for _ in range(40):
        added = {count + n: chance.sample("abcde", chance.randrange(3)) for n in range(chance.randrange(1, 12))}
        held, count = held | added, count + len(added)
        gone = {row: held.pop(row) for row in chance.sample(sorted(held), chance.choice([0, 1, len(held) // 2]))}
        with db.write():
            for change, rows in ((postings.add, added), (postings.remove, gone)):
                change(db, {row: list(map(term_digest, terms)) for row, terms in rows.items()})
        found = {term: rows.tolist() for term, rows in postings.find(db, "abcdef", count).items()}
        assert found == {term: [row for row in held if term in held[row]] for term in "abcdef"}
    assert db.value("SELECT count(DISTINCT block) FROM postings") <= count // 32 + 2


def test_each_writer_finds_its_message_at_once_and_nothing_is_indexed_twice(environ, call, library):
    def write(writer):
        with closing(Library(environ)) as own:
            for number in range(10):
                Calls(own).say(f"parcel w{writer}n{number}", thread=f"t{writer}")
                assert found(Calls(own), f"w{writer}n{number}") == [f"parcel w{writer}n{number}"]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert len(found(call, "parcel")) == 40
    assert library.part(Recall).index.db.value("SELECT count(*) FROM entries WHERE item LIKE 'msg%'") == 40


def test_the_background_thread_takes_in_what_another_process_wrote(environ, call):
    with closing(Library(environ, resident=True)) as resident:
        recall = resident.part(Recall)
        recall.start()
        call.say("a heron")
        wait_until(lambda: recall.status()["unindexed"] == 0)
        assert recall.index.marks()["messages"] == 1


def test_searching_an_index_that_is_current_writes_nothing(call, library, notes):
    call.say("a heron")
    (notes / "a.md").write_text("an otter")
    found(call, "heron")
    connections = library.db.connection, library.part(Recall).index.db.connection
    before = [connection.total_changes for connection in connections]
    assert found(call, "heron") and call("status") and call("context", prompt="Where is my heron?")["text"]
    assert [connection.total_changes for connection in connections] == before


def test_a_files_name_is_searchable(call, notes):
    (notes / "2026-03-01-kitchen_renovation.md").write_text("- Tiles arrive on Monday\n")
    assert found(call, "renovation") == ["Tiles arrive on Monday"]


def test_a_line_in_a_note_and_in_an_archive_comes_once(call, notes):
    (notes / "2026-03-01.md").write_text("- 09:30 Planted quince\n")
    (notes / "archive-daily").mkdir()
    (notes / "archive-daily" / "2026-03.md").write_text("- 2026-03-01 Planted quince\n")
    assert len(found(call, "quince")) == 1


def test_an_undated_line_has_no_date(call, library, notes):
    (library.workspace / "MEMORY.md").write_text("- My spare key is in the shed\n")
    (notes / "house.md").write_text("- My spare key for the garage is in the car\n")
    call("heartbeat", force=True)
    given = call("context", prompt="Where is my spare key?")
    assert given["items"]
    assert {item["time"] for item in given["items"]} == {None}


def test_an_edit_to_a_long_file_is_parsed_by_itself(call, notes, monkeypatch):
    lines = [f"## Part {number}" if number % 50 == 0 else f"- parcel {number}" for number in range(3000)]
    (note := notes / "long.md").write_text("\n".join(lines))
    assert found(call, "2999") == ["parcel 2999"]
    parsed, parse = [], files.passages_in
    monkeypatch.setattr(files, "passages_in", lambda *given: parsed.append(given[-1]) or parse(*given))
    note.write_text("\n".join([*lines[:1501], "- a heron", "- parcel 1502", *lines[1501:1510], *lines[1511:]]))
    assert (found(call, "heron"), found(call, "1510"), found(call, "1502")) == (["a heron"], [], ["parcel 1502"])
    assert len(parsed) <= 3
    (last,) = call("search", query="2999")["results"]
    assert (last["line"], last["heading"]) == (3001, "Part 2950")
    assert call("open", id=last["id"])["line"] == 3001
