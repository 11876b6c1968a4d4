import errno
import itertools
import os
import re

import pytest

from core.errors import UserError


def test_a_daily_entry_goes_at_eight_days_to_the_month_of_the_event(call, space, clock):
    clock.set("2026-03-08T22:00")
    call("hot_add", kind="daily", text="Eight days old", date="2026-02-28")
    call("hot_add", kind="daily", text="Seven days old", date="2026-03-01")
    assert call("heartbeat")["archived"] == 1
    assert "- 2026-02-28 Eight days old\n" in (space.path / "memory/archive-daily/2026-02.md").read_text()
    assert re.findall(r"#### .*|\w+ days old", space.block) == ["#### 2026-03-01", "Seven days old"]


@pytest.mark.parametrize("kind", ["major", "learning"])
def test_beyond_thirty_the_least_important_go_and_then_the_oldest(call, space, kind):
    call("hot_add", kind=kind, text="Old but vital", date="2025-01-01", importance=1)
    call("hot_add", kind=kind, text="Old and ordinary", date="2025-06-01")
    for number in range(29):
        call("hot_add", kind=kind, text=f"Event {number}")
    call("hot_add", kind=kind, text="Trifle", importance=0.1)
    assert call("archive")[f"archived_{kind}"] == 2
    listed = [(each["file"], each["entries"]) for each in call("archive_list")["archives"]]
    assert listed == [(f"memory/archive-{kind}/2026-03.md", 1), (f"memory/archive-{kind}/2025-06.md", 1)]
    assert call("archive_view", kind=kind, month="2026-03")["entries"][0]["text"] == "Trifle"


def test_the_size_limit_takes_the_stream_first_but_leaves_it_a_quarter(call, space):
    for number in range(28):
        call("hot_add", kind="major", text=f"大事{number:02} " + "事" * 40, importance=number / 28)
        call("hot_add", kind="daily", text=f"日常{number:02} " + "常" * 20, importance=number / 28)
    call("archive")
    stream = space.block.partition("### Daily stream\n")[2].partition("<!--")[0]
    assert 4096 - 150 < len(space.block.encode()) <= 4096
    assert 1024 - 80 < len(stream.encode()) <= 1024
    assert re.findall("..(?:00|27) ", space.block.replace("2026", "")) == ["大事27 ", "日常27 "]
    assert len(re.findall(r"大事\d|日常\d", space.block + space.archived)) == 56


def test_one_huge_entry_does_not_push_out_the_others(call, space):
    call("hot_add", kind="major", text="Signed the lease", importance=0.1)
    call("hot_add", kind="major", text="The tandem needs a chain, " * 200, importance=1)
    assert call("archive")["archived"] == 1
    assert "Signed the lease" in space.block


def test_an_archived_entry_is_found_and_once_restored_stays_a_while(call, space, clock):
    id = call("hot_add", kind="daily", text="Fixed the tandem", date="2026-01-05")["id"]
    call("archive")
    assert [hit["kind"] for hit in call("search", query="tandem")["results"]] == ["archive"]
    call("archive_restore", id=id)
    assert call("archive")["archived"] == 0
    assert [hit["kind"] for hit in call("search", query="tandem")["results"]] == ["memory"]
    clock.advance(days=8)
    assert call("archive")["archived"] == 1
    assert space.archived.count("tandem") == 1


def test_an_unknown_entry_cannot_be_restored(call, space):
    with pytest.raises(UserError, match="No archive has"):
        call("archive_restore", id="hot_0_2026-01-05")


class Killed(BaseException):
    pass


@pytest.mark.parametrize("failure", [Killed(), OSError(errno.ENOSPC, "No space left on device")], ids=["kill", "full"])
def test_a_failure_at_any_write_loses_and_repeats_nothing(call, space, monkeypatch, failure):
    fsync = os.fsync
    for step in itertools.count():
        names = [f"entry-{step}-{month}." for month in (1, 2, 3)]
        ids = [
            call("hot_add", kind="daily", text=name, date=f"2025-0{month}-01")["id"]
            for month, name in enumerate(names, 1)
        ]
        writes = itertools.count()

        def failing(handle, writes=writes, step=step, names=names):
            assert all(name in space.block + space.archived for name in names)
            if next(writes) == step:
                raise failure
            fsync(handle)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", failing)
            try:
                call("archive")
                call("archive_restore", id=ids[0])
            except (Killed, UserError):
                pass
        call("archive")
        assert [(space.block + space.archived).count(name) for name in names] == [1, 1, 1]
        if next(writes) <= step:
            break
    assert step > 6


def test_an_entry_stays_in_the_block_while_its_archive_cannot_be_written(call, space):
    call("hot_add", kind="daily", text="Fixed the tandem", date="2026-01-05")
    space.write("memory/archive-daily", "a file in the folder's place")
    with pytest.raises(UserError, match="archive-daily"):
        call("heartbeat", force=True)
    assert "tandem" in space.block
    (space.path / "memory/archive-daily").unlink()
    call("heartbeat")
    assert ("tandem" in space.block, space.archived.count("tandem")) == (False, 1)


def test_old_notes_move_only_on_request_and_overwrite_nothing(call, space):
    for name in ("2026-01-05.md", "daily/2026-01-06.md", "2026-01-07.md", "archive/2026-01-07.md", "2026-03-01.md"):
        space.write(f"memory/{name}", f"- Tandem note {name}\n")
    call("heartbeat", force=True)
    before = space.snapshot()
    planned = call("archive", days=30, dry_run=True)
    assert space.snapshot() == before
    assert planned["notes"] == ["memory/2026-01-05.md", "memory/daily/2026-01-06.md"]
    assert planned["left"] == ["memory/2026-01-07.md"]
    assert call("archive", days=30)["notes"] == planned["notes"]
    assert call("read", file="2026-01-05")["file"] == "memory/archive/2026-01-05.md"
    assert call("heartbeat", force=True)["added"] == 0
    assert len(call("search", query="tandem")["results"]) == 5


def test_a_pinned_entry_stays_whatever_its_age_and_the_room(call, space):
    id = call("hot_add", kind="daily", text="Fixed the tandem", date="2025-01-05", importance=0)["id"]
    assert call("hot_pin", id=id)["entry"]["pinned"]
    for number in range(35):
        call("hot_add", kind="major", text=f"Event {number} " + "事" * 40)
    call("archive")
    assert "tandem" in space.block and len(space.block.encode()) <= 4096
    call("hot_pin", id=id, pinned=False)
    call("archive")
    assert "tandem" in space.archived


def test_adding_an_entry_that_is_in_its_days_archive_brings_it_back(call, space):
    entry = {"kind": "daily", "text": "Fixed the tandem", "date": "2026-01-05"}
    call("hot_add", **entry)
    call("archive")
    assert (call("hot_add", **entry)["added"], call("hot_add", **entry)["added"]) == (True, False)
    call("archive")
    assert ("tandem" in space.block, "tandem" in space.archived) == (True, False)


@pytest.mark.parametrize("source", ["written", "saved", "noted"])
def test_removing_an_entry_can_be_undone(call, space, keep, source):
    if source == "written":
        call("hot_add", kind="learning", text="Measure the hub first", importance=0.9)
    elif source == "saved":
        keep("Measure the hub first", category="lesson")
    else:
        space.write("memory/2026-03-10.md", "- Measure the hub first\n")
    call("hot_refresh")
    (entry,) = call("hot_view")["entries"]
    call("hot_remove", id=entry["id"])
    assert call("hot_restore", id=entry["id"])["entry"] == entry
    assert space.block.count("Measure the hub first") == 1


def test_a_forgotten_entry_cannot_be_put_back(call, space, keep):
    fact = keep("Measure the hub first")
    call("hot_refresh")
    id = call("hot_remove", id=call("hot_view")["entries"][0]["id"])["entry"]["id"]
    call("forget", id=fact.id)
    with pytest.raises(UserError, match="forgotten"):
        call("hot_restore", id=id)
