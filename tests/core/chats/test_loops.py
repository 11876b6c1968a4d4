import heapq
import itertools
import random
from collections import Counter
from contextlib import ExitStack, closing

import pytest

from core.chats.likeness import nearly_same, sketch
from core.errors import UserError
from core.library import Library
from tests.support import Calls

GROUP, DM = "whatsapp:120363000000000001@g.us", "whatsapp:+15550000002"
TEAM = [
    {"name": "Ada", "id": "+15550000101", "owner": "Mira", "topics": ["invoice", "预算"]},
    {"name": "Bo", "id": "+15550000102", "owner": "Jon", "topics": ["flight", "机票"]},
    {"name": "小七", "id": "+15550000103", "owner": "阿橙", "topics": ["menu", "菜单"]},
]
ADA, BO, SEVEN = (each["id"] for each in TEAM)


class Seat:
    """One assistant's memtray, in one chat."""

    def __init__(self, call, scope=GROUP, name=None, team=TEAM):
        self.call, self.scope = call, scope
        if name:
            call("chat_update", id=scope, assistants=[each | {"mine": each["name"] == name} for each in team])

    def hears(self, text, id=None, sender="+15550000009", **more):
        return self.call("chat_incoming", scope=self.scope, text=text, message_id=id, sender=sender, **more)

    def says(self, text, **more):
        return self.call("chat_outgoing", scope=self.scope, text=text, **more)


def ruling(verdict):
    return verdict["action"], verdict["rule"]


@pytest.fixture
def bo(call):
    return Seat(call, name="Bo")


def test_an_echo_is_skipped(bo):
    assert ruling(bo.hears("Is that all?", from_self=True)) == ("skip", "echo")
    assert ruling(bo.hears("Is that all?", sender="15550000102:4@s.whatsapp.net")) == ("skip", "echo")


def test_the_owners_self_chat_is_answered_but_its_echo_is_not(call, clock):
    me = Seat(call, "owner")
    assert me.hears("What is on today?", from_self=True)["action"] == "allow"
    me.says("Done")
    assert ruling(me.hears("Done", from_self=True)) == ("skip", "echo")
    assert me.hears("Done?", from_self=True)["action"] == "allow"
    clock.advance(minutes=5)
    assert me.hears("Done", from_self=True)["action"] == "allow"


def test_the_owner_may_write_in_a_group_from_the_assistants_number(call):
    assert Seat(call).hears("Book the table", from_self=True, from_owner=True)["action"] == "allow"


def test_a_duplicate_is_held_back_in_that_chat_for_the_window(call, clock):
    dm = Seat(call, DM)
    assert dm.says("The table is booked for 7pm.")["action"] == "allow"
    assert ruling(dm.says("the table is booked for 7pm!! 👍")) == ("skip", "duplicate")
    assert Seat(call).says("The table is booked for 7pm.")["action"] == "allow"
    clock.advance(minutes=11)
    assert dm.says("The table is booked for 7pm.")["action"] == "allow"


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("The meeting has been moved to Thursday.", "Hi, meeting moved to Thursday", True),
        ("会议改到周四了。", "会议改到周四啦！", True),
        ("We meet in the small room at 7", "We meet in the small room at 8", False),
        ("The long meeting about the roof is on Tuesday", "The long meeting about the roof is on Thursday", False),
        (
            "Mira can come to dinner with all of us on Friday",
            "Mira can't come to dinner with all of us on Friday",
            False,
        ),
        ("周五晚上大家一起去老地方吃饭", "周五晚上大家不一起去老地方吃饭", False),
        ("Ann pays Bob", "Bob pays Ann", False),
        ("👍", "🎉", False),
    ],
)
def test_a_correction_is_no_duplicate(old, new, same):
    assert nearly_same(sketch(new), sketch(old)) == same


def test_a_direct_question_may_get_the_same_short_answer_once(call):
    dm, essay = Seat(call, DM), "The long story goes on. " * 30
    for question in ("Is the shop open?", "店还开着吗", "Please check once more"):
        dm.hears(question)
        assert [dm.says("Yes.")["action"] for _ in range(2)] == ["allow", "skip"]
    dm.hears("Nice.")
    assert dm.says("Yes.")["action"] == "skip"
    dm.says(essay)
    dm.hears("And then?")
    assert dm.says(essay)["action"] == "skip"
    dm.hears("Please send that again")
    assert dm.says(essay)["action"] == "allow"


@pytest.mark.parametrize(
    ("text", "more", "action"),
    [
        ("Bo, is the invoice paid?", {}, "allow"),
        ("@15550000102 is the invoice paid?", {}, "allow"),
        ("Is the invoice paid?", {"mentioned": True}, "allow"),
        ("Ada said it is paid. Is that right, Bo?", {}, "allow"),
        ("Is Jon free for the invoice call?", {}, "allow"),
        ("When do the flights leave?", {}, "allow"),
        ("机票订了吗", {}, "allow"),
        ("What time is it?", {"sender_name": "Jon"}, "allow"),
        ("Is the boat booked?", {}, "wait"),
        ("小七，机票订了吗", {}, "wait"),
        ("Ada, book the flight.", {}, "wait"),
        ("Lovely weather today.", {}, "skip"),
    ],
)
def test_the_one_addressed_or_concerned_answers(bo, text, more, action):
    assert bo.hears(text, **more)["action"] == action


def test_patience_outlasts_a_restart_and_then_steps_in(bo, environ, clock):
    first = bo.hears("Is the invoice paid?", "q")
    assert (*ruling(first), first["wait_seconds"]) == ("wait", "patience", 30)
    assert "Ada" in first["reason"]
    clock.advance(seconds=20)
    with closing(Library(environ, clock=clock)) as restarted:
        again = Seat(Calls(restarted))
        assert again.hears("Is the invoice paid?", "q")["wait_seconds"] == 10
        clock.advance(seconds=10)
        assert ruling(again.hears("Is the invoice paid?", "q")) == ("allow", "patience")


def test_once_another_has_answered_there_is_silence(bo, clock):
    bo.hears("Is the invoice paid?", "q1")
    bo.hears("What is on the menu?", "q2")
    assert ruling(bo.hears("Paid on Monday.", "a1", ADA)) == ("skip", "one_responder")
    clock.advance(seconds=60)
    assert bo.hears("Is the invoice paid?", "q1")["reason"] == "Ada has already answered."
    assert bo.hears("What is on the menu?", "q2")["action"] == "allow"
    bo.hears("汤和饺子。", "a2", SEVEN, reply_to="q2")
    assert ruling(bo.says("Soup and dumplings.", reply_to="q2")) == ("skip", "one_responder")


def test_a_message_that_is_delivered_twice_is_answered_once(bo):
    bo.hears("Bo, which gate?", "q")
    assert [bo.says(part, reply_to="q")["action"] for part in ("Gate 4.", "Boarding at noon.")] == ["allow", "allow"]
    assert ruling(bo.hears("Bo, which gate?", "q")) == ("skip", "duplicate")


def test_an_id_that_comes_again_with_other_words_is_a_new_message(bo):
    bo.hears("Bo, which gate?", "1")
    bo.says("Gate 4.", reply_to="1")
    assert bo.hears("Bo, which seat?", "1")["action"] == "allow"


def test_anothers_unrelated_remark_does_not_answer_what_was_put_to_this_assistant(bo):
    bo.hears("Bo, which gate?", "q")
    bo.hears("Reminder: the rent is due.", sender=ADA)
    assert bo.says("Gate 4.", reply_to="q")["action"] == "allow"


def test_assistants_answer_each_other_only_when_asked_and_only_so_often(bo):
    assert bo.hears("Thanks, Bo!", sender=ADA)["action"] == "skip"
    bo.hears("Hello all.")
    assert bo.hears("Bo, which gate?", sender=ADA)["action"] == "allow"
    bo.says("Gate 4. Ada, which seat?")
    assert "a person speaks next" in bo.hears("12A. Bo, which terminal?", sender=ADA)["reason"]
    bo.hears("Go on.")
    assert bo.hears("Bo, which terminal?", sender=ADA)["action"] == "allow"


def test_taking_an_assistants_name_silences_nobody(bo, clock):
    bo.hears("Is the invoice paid?", "q")
    bo.hears("No idea.", sender_name="Ada")
    clock.advance(seconds=30)
    assert bo.hears("Is the invoice paid?", "q")["action"] == "allow"


def test_a_message_for_someone_else_says_so_once(bo):
    sent = bo.says("Running late.", on_behalf_of="Jon")
    assert (sent["rule"], sent["text"]) == ("proxy", "Running late.\n\n(Sent by an assistant on behalf of Jon.)")
    assert bo.says("On behalf of Jon: see you at 8.", on_behalf_of="Jon")["text"] == "On behalf of Jon: see you at 8."


def test_the_owner_sees_what_was_stopped_and_why(bo, call):
    call("chat_init", id=GROUP, name="Trip")
    bo.hears("The password is hunter2x9", sender=ADA)
    bo.says("Gate 4.")
    bo.says("Gate 4.")
    stopped = call("chat_stopped")["stopped"]
    assert [(each["name"], each["direction"], each["rule"]) for each in stopped] == [
        ("Trip", "outgoing", "duplicate"),
        ("Trip", "incoming", "one_responder"),
    ]
    assert stopped[0]["text"] == "Gate 4."
    assert "hunter2x9" not in stopped[1]["text"]
    assert call("chat_stopped", scope=DM)["total"] == 0


def test_an_excluded_chat_keeps_its_rules_but_no_text(bo, call):
    call("chat_exclude", id=GROUP)
    assert [bo.says("Gate 4.")["action"] for _ in range(2)] == ["allow", "skip"]
    assert call("chat_stopped")["stopped"][0]["text"] == ""


def test_only_one_assistant_is_mine(call):
    with pytest.raises(UserError, match="Only one"):
        call("chat_update", id=GROUP, assistants=[each | {"mine": True} for each in TEAM])


class Simulation:
    """Three assistants, each with its own memtray, that would reply to anything and love to ask each other things."""

    QUESTIONS = (
        "Ada, is item {n} ready?",
        "Who has item {n}, Bo?",
        "小七，第{n}项好了吗",
        "Is invoice {n} paid?",
        "第{n}张机票订了吗",
        "What is on menu {n}?",
        "Is Jon free for item {n}?",
        "Does anyone know about item {n}?",
        "Ada and Bo, where is item {n}?",
    )

    def __init__(self, seats, clock):
        self.seats, self.clock, self.chance = seats, clock, random.Random(6)
        self.queue, self.order, self.now = [], itertools.count(), 0
        self.answers, self.questions, self.messages = Counter(), [], 0
        self.in_a_row = self.longest_run = 0

    def later(self, seconds, action, *arguments):
        heapq.heappush(self.queue, (self.now + seconds, next(self.order), action, arguments))

    def run(self):
        while self.queue:
            at, _, action, arguments = heapq.heappop(self.queue)
            self.clock.advance(seconds=at - self.now)
            self.now = at
            action(*arguments)
            assert self.messages < 3000, "a loop"

    def ask(self, number):
        # Now and then one assistant's model is down, and another has to step in.
        down = self.chance.choice([None] * 5 + list(self.seats))
        if number % 7 == 0:
            self.post({"text": f"Nice day, number {number}.", "sender": "+15550000009"}, down)
            return
        text = self.chance.choice(self.QUESTIONS).format(n=number)
        asker = self.chance.choice(["Mira", "Jon", "阿橙", "Guest"])
        self.questions.append(self.post({"text": text, "sender": "+15550000009", "sender_name": asker}, down))

    def post(self, message, down=None):
        self.messages += 1
        self.in_a_row = self.in_a_row + 1 if message["sender"] in self.seats else 0
        self.longest_run = max(self.longest_run, self.in_a_row)
        message["id"] = f"m{self.messages}"
        for id in self.seats:
            self.deliver(id, message, down)
        return message["id"]

    def deliver(self, id, message, down):
        verdict = self.seats[id].hears(**message)
        if verdict["action"] == "wait":
            self.later(verdict["wait_seconds"], self.deliver, id, message, down)
        elif verdict["action"] == "allow" and id != down:
            self.later(self.chance.choice([2, 5, 9, 9, 40]), self.reply, id, message)

    def reply(self, id, message):
        other = self.chance.choice([each["name"] for each in TEAM if each["id"] != id])
        text = f"About {message['id']}: done." + self.chance.choice(["", " Thanks all!", f" {other}, do you agree?"])
        if self.seats[id].says(text, reply_to=message["id"])["action"] == "allow":
            self.answers[message["id"]] += 1
            quoted = self.chance.choice([None, message["id"]])
            self.post({"text": text, "sender": id, "reply_to": quoted})


def test_three_assistants_give_one_answer_to_each_question_and_never_loop(environ, clock, tmp_path):
    with ExitStack() as stack:
        seats = {}
        for place, each in enumerate(TEAM):
            own = environ | {"MEMTRAY_HOME": str(tmp_path / f"home{place}")}
            library = stack.enter_context(closing(Library(own, clock=clock)))
            library.db.run("PRAGMA synchronous = OFF")
            seats[each["id"]] = Seat(Calls(library), name=each["name"], team=TEAM[place:] + TEAM[:place])
        group = Simulation(seats, clock)
        for number in range(450):
            group.later(number * 240, group.ask, number)
        group.run()
    assert group.messages > 1000
    assert Counter(group.answers[question] for question in group.questions) == {1: len(group.questions)}
    assert group.longest_run == 3
