"""What holds for every host, shown with OpenClaw's files."""

import json
import threading
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.hosts.follower import Follower
from core.hosts.following import read_host, read_hosts
from core.hosts.intake import Intake
from core.library import Library
from tests.core.hosts.openclaw.stores import (
    LONG_AGO,
    OWNER,
    Stores,
    assistant,
    connect,
    event,
    journal,
    lines,
    sent_by,
    status,
    user,
)
from tests.support import Calls, wait_until


@pytest.fixture
def host(environ):
    return Stores(environ)


def test_nothing_is_read_before_connecting_or_after_disconnecting(host, call):
    host.append(user("one"))
    assert connect(call, preview=True)["past_transcripts"] == 1
    assert journal(call) == {}
    connect(call)
    call("disconnect", host="openclaw")
    host.append(user("two"))
    assert journal(call) == {"owner": ["one"]}
    assert not status(call)["connected"]


def test_the_past_can_be_declined_and_taken_later(host, call):
    host.append(user("old", LONG_AGO))
    connect(call, past=False)
    host.append(user("new"))
    assert journal(call) == {"owner": ["new"]}
    assert connect(call)["imported"] == 0
    assert connect(call, past=True)["imported"] == 1
    assert journal(call) == {"owner": ["old", "new"]}


def test_history_is_saved_quietly_and_a_live_thread_for_its_own_reason(host, call):
    host.append(user("I live in Lyon.", LONG_AGO), event("compaction"), session="ended")
    host.append(user("save memory", LONG_AGO), event("compaction"), user("recent"), session="short")
    host.append(user("old", LONG_AGO), *(user(f"new {number}") for number in range(20)), session="long")
    connect(call)
    assert {save["thread"]: save["reason"] for save in call("check")["saves"]} == {
        "ended": "import",
        "long": "messages",
    }


def test_a_half_written_line_waits_and_a_broken_one_is_counted(host, call):
    last = lines(user("半句话"))
    odd = lines(user(5), event("message", message=[]), user("x", "yesterday"), assistant("to whom?"))
    host.append(user("first"), data=b"{broken\n\n\xff\xfe\n[1]\n" + odd + last[:-9])
    connect(call)
    assert journal(call) == {"owner": ["first"]}
    host.append(data=last[-9:-1])
    assert journal(call) == {"owner": ["first", "半句话"]}
    assert (status(call)["broken"], status(call)["problem"]) == (6, None)


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(host, call):
    host.append().write_bytes(b"\xef\xbb\xbf" + lines(user("你好"), assistant("hi")).replace(b"\n", b"\r\n"))
    connect(call)
    assert journal(call) == {"owner": ["你好", "hi"]}


@pytest.mark.parametrize("content", [b"\x00binary", lines(user("a"), user("b")).replace(b"\n", b"\r"), lines({"v": 9})])
def test_a_file_of_another_kind_is_a_problem_not_an_empty_conversation(host, call, content):
    host.append().write_bytes(content)
    assert "s1.jsonl is unsupported" in connect(call)["problem"]["error"]


def test_a_file_that_is_cut_or_rewritten_loses_and_repeats_nothing(host, call):
    kept = [user("one"), event("compaction"), user("two")]
    path = host.append(*kept, user("three"))
    connect(call)
    call("save")
    path.write_bytes(lines(*kept, user("a different and much longer line " * 9), user("five")))
    assert call("check")["saves"] == []
    path.write_bytes(lines(user("six")))
    assert [text[:5] for text in journal(call)["owner"]] == ["one", "two", "three", "a dif", "five", "six"]


def test_the_cursor_moves_only_with_the_messages(host, call, library, monkeypatch):
    connect(call)
    host.append(*(user(f"line {number}") for number in range(1200)))
    mark = Intake.mark

    def die_in_the_second_batch(intake, *arguments):
        if library.db.value("SELECT count(*) FROM messages") > 500:
            raise KeyboardInterrupt
        mark(intake, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Intake, "mark", die_in_the_second_batch)
        read_hosts(library)
    assert status(call)["kept"] == 500
    assert read_hosts(library) == 700


def test_readers_at_once_keep_each_message_once(host, call, environ, clock):
    connect(call)
    host.append(*(user(f"line {number}") for number in range(700)), data=b"broken\n")

    def read():
        with closing(Library(environ, clock=clock)) as other:
            read_hosts(other)

    readers = [threading.Thread(target=read) for _ in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        for reader in readers:
            step(reader)
    assert (status(call)["kept"], status(call)["skipped"]) == (700, 1)


def test_what_is_said_in_a_pause_is_not_read_afterwards(host, call, clock):
    connect(call)
    call("pause")
    host.append(user("secret", "2026-03-10T01:05:00Z"), user("open", "2026-03-10T01:15:00Z"))
    clock.advance(minutes=10)
    call("pause", paused=False)
    assert journal(call) == {"owner": ["open"]}


def test_a_hook_can_name_only_the_hosts_own_transcripts(host, call, library, tmp_path):
    connect(call)
    named, outside = host.append(user("named")), tmp_path / "s3.jsonl"
    host.append(user("not named"), session="s2")
    outside.write_bytes(lines(user("outside")))
    assert read_host(library, "openclaw", [named, outside, host.sessions / ".." / ".." / "x" / "s3.jsonl"]) == 1


def test_with_nothing_new_nothing_is_written(host, call, library):
    host.index(totalTokens=5000, contextTokens=200_000)
    host.append(user("one"), data=b'{"half')
    host.insert(sent_by(OWNER, "two"), session="s2", totalTokens=5000)
    connect(call)
    before = library.db.connection.total_changes
    assert read_hosts(library) == 0
    assert library.db.connection.total_changes == before


def test_the_follower_notices_a_later_connection_and_a_later_folder(host, call, library, environ, clock):
    library.part(Follower).start()
    with closing(Library(environ, clock=clock)) as other:
        connect(Calls(other))
    host.append(user("one"))
    wait_until(lambda: status(call)["kept"] == 1)
    host.append(user("two"))
    host.insert(sent_by(OWNER, "three"), session="s2")
    assert wait_until(lambda: status(call)["kept"] == 3)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["user", "text", "", "\ud83d", OWNER]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from("type text kind senderId senderName transport channel".split()), inner, max_size=3
        )
    ),
    max_leaves=4,
)
FIELDS = st.dictionaries(
    st.sampled_from(["role", "content", "__openclaw", "provenance", "timestamp"]), JSON, max_size=2
)


def test_no_row_keeps_the_next_from_being_read(host, call, library):
    connect(call)

    @given(FIELDS, st.dictionaries(st.sampled_from(["id", "timestamp", "type"]), JSON, max_size=1))
    def survives(message, outer):
        odd = user("odd") | outer
        odd["message"] |= message
        host.append(data=json.dumps(odd).encode() + b"\n" + lines(user("plain")))
        assert read_host(library, "openclaw") >= 1

    survives()
