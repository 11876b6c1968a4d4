import random

from core.journal.work import Work, note_work


def listed(call, **filters):
    return [(each["start"][:10], each["title"], each["project"]) for each in call("timeline", **filters)["sessions"]]


def test_sessions_are_listed_by_day_with_a_title(call, library, talk, clock):
    talk("main", "hi", "Hello!", "Plan a weekend in Ghent for two.", project=None)
    clock.advance(days=1)
    talk("1", "<pasted_content>Traceback</pasted_content>\nWhy does the cart total drift?")
    talk("2", "Add a wishlist to the account page.", project="blog")
    note_work(library, "2", Work(clock.now(), title="Wishlist"))
    clock.advance(days=1)
    talk("main", "Find me a dentist near the office.", project=None)
    days = [
        ("2026-03-12", "Find me a dentist near the office.", None),
        ("2026-03-11", "Wishlist", "blog"),
        ("2026-03-11", "Why does the cart total drift?", "shop"),
        ("2026-03-10", "Plan a weekend in Ghent for two.", None),
    ]
    assert listed(call) == days
    assert listed(call, since="2026-03-11", until="2026-03-11") == days[1:3]
    assert listed(call, until="2026-03-10") == days[3:]
    assert listed(call, project="shop") == days[2:3]
    assert call("timeline", limit=1, offset=2)["more"] and not call("timeline", limit=1, offset=3)["more"]


def test_each_day_of_each_thread_comes_once_and_in_order(call):
    chance = random.Random(1)
    said = [(f"t{chance.randrange(6)}", f"2026-02-{chance.randrange(10, 20)}T{n % 24:02}:{n:02}") for n in range(60)]
    call("record", messages=[{"text": "Some words here.", "thread": thread, "time": time} for thread, time in said])
    sessions = call("timeline", since="2026-02-12", until="2026-02-17", limit=100)["sessions"]
    wanted = {(thread, time[:10]) for thread, time in said if "2026-02-12" <= time[:10] <= "2026-02-17"}
    assert sorted((each["thread"], each["start"][:10]) for each in sessions) == sorted(wanted)
    assert [each["end"] for each in sessions] == sorted((each["end"] for each in sessions), reverse=True)


def test_a_title_shows_nothing_deleted_and_nothing_of_a_chat(call, talk):
    talk("main", "Remember that my locker is number 4417.", project=None)
    call.say("When is the match on Sunday?", scope="whatsapp:+15550000002")
    call("fragment_trash", ids=[call("fragment_list")["fragments"][0]["id"]])
    assert listed(call) == [("2026-03-10", "Untitled", None)]
    call("forget", id=call("messages")["messages"][0]["id"])
    assert listed(call) == []


def test_a_question_about_last_week_is_answered_from_it(encoder_on, call, talk, clock):
    talk("1", "Make refunds round to the cent.")
    talk("2", "Plan a weekend in Ghent for two.", project=None)
    clock.advance(days=7)
    talk("3", "Add a wishlist to the account page.")
    private = call("context", prompt="What did I do last week?")["text"]
    assert "(session in shop): Make refunds" in private and "Ghent" in private and "wishlist" not in private
    assert "Ghent" not in call("context", prompt="What did I do last week?", project="shop")["text"]
