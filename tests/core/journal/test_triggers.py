from contextlib import closing

import pytest

from core.errors import UserError
from core.journal import threads
from core.journal.triggers import asks_to_save
from core.library import Library
from core.settings import Triggers
from tests.support import Calls

FACT = "Remember that the kiln is serviced in March."


def reasons(call, kind="saved"):
    return [event["reason"] for event in reversed(call("events", kinds=[kind])["events"])]


def thread(call, name="main"):
    return next(each for each in call("status")["threads"] if each["thread"] == name)


def report_fill(call, tokens, **window):
    call("record", messages=[{"text": "go on", "thread": "main"}], tokens=tokens, **window)


def test_twenty_messages_of_either_role_in_one_thread(call):
    call.say(*["hi"] * 10)
    call.say(*["hello"] * 9, role="assistant")
    call.say("elsewhere", thread="other")
    assert reasons(call) == []
    call.say("bye")
    assert reasons(call) == ["messages"]
    assert (thread(call)["unsaved"], thread(call, "other")["unsaved"]) == (0, 1)


def test_tokens_fire_once_for_each_fill(call):
    for tokens in (149_999, 150_000, 160_000, 170_000):
        report_fill(call, tokens)
    assert reasons(call) == ["tokens"]
    report_fill(call, 20_000)
    report_fill(call, 24_000, window=32_000)
    assert reasons(call) == ["tokens", "tokens"]


def test_check_takes_the_fill_of_the_latest_thread(call, clock):
    call.say("old", thread="old")
    clock.advance(minutes=1)
    call.say("new")
    assert [(save["thread"], save["reason"]) for save in call("check", tokens=150_000)["saves"]] == [("main", "tokens")]
    with pytest.raises(UserError, match="nowhere"):
        call("check", thread="nowhere", tokens=1)


def test_time_needs_over_an_hour_and_five_messages(call, clock):
    call.say(*["hi"] * 4)
    clock.advance(minutes=61)
    assert call("check")["saves"] == []
    call.say("fifth")
    call.say(*["hi"] * 5)
    clock.advance(minutes=60)
    assert call("check")["saves"] == []
    clock.advance(seconds=1)
    call("check")
    assert reasons(call) == ["time", "time"]


def test_time_counts_from_the_first_messages_own_time(call):
    call.say(*"abcde", time="2026-03-10T07:00")
    assert reasons(call) == ["time"]


def test_a_clock_put_back_does_not_stall_the_time_trigger(call, clock):
    call.say("hi", "save memory")
    clock.set("2020-01-01T09:00")
    call.say(*"abcde")
    assert reasons(call) == ["phrase", "time"]


def test_only_the_owner_can_ask_for_a_save(call):
    call.say("保存记忆", scope="whatsapp:+15550000002")
    call.say("I will save memory now. Save memory!", role="assistant")
    assert reasons(call) == []
    call.say("请保存记忆")
    assert reasons(call) == ["phrase"]


@pytest.mark.parametrize("text", ["Save memory", "ok, save memory please", "can you save memory?", "帮我保存记忆吧"])
def test_requests_to_save(text):
    assert asks_to_save(text, Triggers().phrases)


@pytest.mark.parametrize(
    "text", ["use a generator to save memory", "don't save memory", "不要保存记忆", "autosave memory"]
)
def test_talk_that_is_no_request(text):
    assert not asks_to_save(text, Triggers().phrases)


def test_compaction_saves_every_scope_in_the_thread(call, library):
    call.say("hi")
    call.say("hi", scope="whatsapp:+15550000002")
    threads.context_dropped(library, "main")
    assert [save["reason"] for save in call("check")["saves"]] == ["compaction", "compaction"]
    call.say("hi")
    assert call("check")["saves"] == []


def test_counters_survive_a_restart(call, environ, clock):
    report_fill(call, 150_000)
    call.say(*["hi"] * 18)
    with closing(Library(environ, clock=clock)) as restarted:
        again = Calls(restarted)
        report_fill(again, 151_000)
        again.say("twentieth")
        assert reasons(again) == ["tokens", "messages"]


def test_with_auto_save_off_a_trigger_notifies_once(call):
    call("settings_update", changes={"triggers.auto_save": False})
    call.say(FACT, *["hi"] * 19)
    call.say("more")
    call("check")
    assert (reasons(call), reasons(call, "due"), thread(call)["unsaved"]) == ([], ["messages"], 21)
    assert call("save")["messages"] == 21


def test_clear_resets_the_counters_and_keeps_the_journal(call):
    call.say(FACT)
    call("clear")
    assert thread(call)["unsaved"] == call("save")["messages"] == 0
    assert len(call("messages")["messages"]) == 1
