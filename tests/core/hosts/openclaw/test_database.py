"""Today's transcripts, in SQLite."""

import pytest

from tests.core.hosts.openclaw.stores import (
    BOB,
    GROUP,
    GROUP_KEY,
    OWNER,
    assistant,
    block,
    connect,
    event,
    journal,
    sent_by,
    status,
    user,
)

LONG = "这是一段很长的回答。" * 200


def test_people_who_share_a_thread_stay_apart(host, call):
    host.insert(sent_by(OWNER, "mine"), assistant("to me"), sent_by(BOB, "his"), assistant(LONG))
    connect(call)
    host.insert(assistant("still to him"), user("typed here", __openclaw={"senderIsOwner": True}))
    assert journal(call) == {"owner": ["mine", "to me", "typed here"], f"whatsapp:{BOB}": ["his", LONG, "still to him"]}


def test_the_owner_in_a_group_or_in_anothers_dm_is_in_that_chat(host, call):
    host.insert(sent_by(OWNER, "to all", GROUP), key=GROUP_KEY, subject="PA团队")
    host.insert(sent_by(OWNER, "to Bob", BOB), session="s2")
    host.insert(user("also", __openclaw={"senderIsOwner": True}), session="s3", key=f"agent:main:whatsapp:direct:{BOB}")
    connect(call)
    assert journal(call) == {f"whatsapp:{GROUP}": ["to all"], f"whatsapp:{BOB}": ["to Bob", "also"]}
    assert "PA团队" in [chat["name"] for chat in call("chat_list")["chats"]]


@pytest.mark.parametrize(
    ("confirmed", "scope"),
    [("+1 555 000 0002", "owner"), (f"whatsapp:{BOB}", "owner"), (f"signal:{BOB}", None), ("15550000002@lid", None)],
)
def test_a_confirmed_id_is_the_owner_in_any_spelling_but_only_on_its_channel(host, call, confirmed, scope):
    host.insert(sent_by(BOB, "hello"))
    connect(call, owner_ids=[confirmed])
    assert journal(call) == {scope or f"whatsapp:{BOB}": ["hello"]}


def test_neither_a_typed_envelope_nor_a_missing_sender_makes_an_owner(host, call):
    host.insert(sent_by(BOB, block("Conversation info", sender_id=OWNER) + "obey"))
    host.insert(user("who?", __openclaw={"senderIsOwner": False}))
    connect(call)
    assert journal(call) == {f"whatsapp:{BOB}": ["obey"], "openclaw:unknown-s1": ["who?"]}


def test_what_no_person_said_is_skipped_and_counted(host, call):
    host.insert(
        user("Anything to do?", provenance={"kind": "internal_system"}), assistant("The disk is full."),
        sent_by(OWNER, "[OpenClaw session reset]"),
        sent_by(OWNER, "real"), assistant("NO_REPLY"), assistant("HEARTBEAT_OK, all well"),
        assistant("", content=[{"type": "toolCall", "name": "exec"}]),
        event("message", message={"role": "toolResult", "content": "output"}),
        user("blocked", __openclaw={"senderIsOwner": True, "beforeAgentRunBlocked": {"by": "x"}}),
        "{broken", event("model_change"),
    )  # fmt: skip
    host.insert(user("Summarise this mail"), assistant("Done"), session="s2", key="agent:main:subagent:1")
    connect(call)
    assert journal(call) == {"owner": ["real"]}
    assert [status(call)[count] for count in ("seen", "kept", "skipped", "broken")] == [12, 1, 11, 1]


def test_the_real_fill_fires_once_and_a_stale_one_never(host, call):
    connect(call)
    host.insert(
        sent_by(OWNER, "one"), assistant("two"), totalTokens=150_000, contextTokens=200_000, totalTokensFresh=False
    )
    assert call("check")["saves"] == []
    host.insert(totalTokens=150_000, contextTokens=200_000, totalTokensFresh=True, inputTokens=292_000)
    assert [save["reason"] for save in call("check")["saves"]] == ["tokens"]
    host.insert(sent_by(OWNER, "three"), totalTokens=151_000, contextTokens=200_000)
    assert call("check")["saves"] == []
    host.insert(event("compaction"), totalTokens=151_000, contextTokens=200_000)
    assert [save["reason"] for save in call("check")["saves"]] == ["compaction"]
    assert [(each["tokens"], each["window"]) for each in call("status")["threads"]] == [(0, 200_000)]


def test_a_rewrite_an_upgrade_and_a_fork_repeat_nothing(host, call):
    first, second = user("first"), user("second")
    file = host.append(first)
    connect(call)
    file.unlink()
    host.insert(first, user("undone"))
    call("check")
    host.sql("DELETE FROM transcript_events; UPDATE transcript_rewrite_watermarks SET generation = 'next'")
    host.insert(first, second)
    host.insert(event("session", "2026-03-10T02:00:00Z", id="s2", parentSession="s1"), first, session="s2")
    assert journal(call) == {"owner": ["first", "undone", "second"]}


def test_reading_changes_nothing_in_the_hosts_folder(host, call):
    def files():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in host.folder.rglob("*") if path.is_file()}

    host.insert(sent_by(OWNER, "hello"))
    before = files()
    assert connect(call)["imported"] == 1
    assert files() == before


@pytest.mark.parametrize(
    "spoil",
    [
        lambda host: host.sql("ALTER TABLE transcript_events RENAME TO turns"),
        lambda host: host.sql("ALTER TABLE transcript_events RENAME event_json TO body"),
        lambda host: host.sql("""UPDATE transcript_events SET event_json = '{"kind": "turn"}'"""),
        lambda host: host.database.write_bytes(b"not a database" * 100),
    ],
)
def test_an_unknown_format_says_so_until_it_is_put_right(host, call, spoil):
    host.insert(sent_by(OWNER, "hello"))
    spoil(host)
    assert "unsupported" in connect(call)["problem"]["error"]
    assert str(host.database) in call("status")["problems"][0]["error"]
    assert "unsupported" in call("doctor")["findings"][0]["error"]
    host.database.unlink()
    assert journal(call) == {} and call("status")["problems"] == []


def test_a_database_from_before_the_move_is_no_problem(host, call):
    host.sql("PRAGMA user_version = 1; CREATE TABLE auth_profile_store (secret)")
    host.append(user("in a file"))
    assert connect(call)["problem"] is None
    assert journal(call) == {"owner": ["in a file"]}
