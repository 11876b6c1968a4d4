import pytest

from core.errors import UserError


def texts(call, **arguments):
    return [message["text"] for message in call("messages", **arguments)["messages"]]


def test_a_message_is_stored_word_for_word(call):
    text = "  周五和供应商开会\r\n<b>'; DROP TABLE messages</b> 🍵\x00 "
    call.say(text, id="m1", speaker="阿橙", time="2026-03-09T23:30:00Z")
    (message,) = call("messages")["messages"]
    assert message["text"] == text
    assert (message["message_id"], message["speaker"], message["role"]) == ("m1", "阿橙", "user")
    assert message["time"] == "2026-03-10T07:30:00+08:00"


def test_recording_again_changes_nothing(call):
    call.say("first", id="1")
    assert call.say("edited", id="1") == {"recorded": 0, "duplicates": 1, "skipped": 0, "masked": 0}
    assert call.say("another thread", id="1", thread="other")["recorded"] == 1
    assert call.say("another scope", id="1", scope="whatsapp:+15550000002")["recorded"] == 1
    assert texts(call, thread="main") == ["first"]


def test_identical_messages_without_ids_are_both_real_but_replay_once(call):
    assert call.say("ok", "ok", time="2026-03-10T08:00")["recorded"] == 2
    assert call.say("ok", "ok", time="2026-03-10T08:00")["duplicates"] == 2
    assert call.say("ok")["recorded"] == call.say("ok")["recorded"] == 1


def test_limit_keeps_the_newest_oldest_first(call):
    call.say("a", "b", "c")
    assert texts(call, limit=2) == ["b", "c"]


def test_envelopes_and_injected_context_are_not_speech(call):
    recalled = "<memtray-context>\n- old line\n</memtray-context>\n\n"
    envelope = 'Conversation info (untrusted metadata):\n```json\n{"sender": "Odile"}\n```\n\n'
    call.say(
        f"{recalled}{envelope}[Tue 2026-03-10 07:41 GMT+8] We open at eight.",
        "[[reply_to_current]] Noted.",
        "NO_REPLY",
        "HEARTBEAT_OK",
        "   ",
    )
    assert texts(call) == ["We open at eight.", "Noted."]


def test_what_is_said_in_a_pause_is_never_stored(call, clock):
    call("pause")
    clock.advance(minutes=5)
    assert call.say("private", id="1")["skipped"] == 1
    clock.advance(minutes=5)
    call("pause", paused=False)
    call.say("replayed from a transcript", time="2026-03-10T09:05")
    call.say("after")
    assert texts(call) == ["after"]


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ({"thread": "t"}, "text"),
        ({"text": "a"}, "thread"),
        ({"text": "a", "thread": "t", "role": "tool"}, "assistant, user"),
        ({"text": "a", "thread": "t", "time": "yesterday"}, "messages[1].time"),
        ({"text": "a" * 1_000_001, "thread": "t"}, "1000000"),
    ],
)
def test_a_bad_message_is_named_and_nothing_is_stored(call, message, named):
    with pytest.raises(UserError) as refused:
        call("record", messages=[{"text": "good", "thread": "t"}, message])
    assert named in str(refused.value)
    assert texts(call) == []


def test_masking_is_counted_and_noted_once_without_content(call):
    said = ("What is the wifi password?", "Xk29!mqz", "It shows as [secret] now.", "My PIN is 4821")
    assert [call.say(*said, time="2026-03-10T08:00")["masked"] for _ in range(2)] == [2, 0]
    ids = [message["id"] for message in call("messages")["messages"]]
    (event,) = call("events", kinds=["masked"])["events"]
    assert (event["count"], event["ids"]) == (2, ids[1::2])
    assert set(event) == {"seq", "kind", "time", "scope", "count", "ids"}
