import pytest

from core.errors import UserError
from core.events import add_event
from core.problems import report_problem
from desktop.notifications.notifier import Notifier


class Shown(list):
    def __init__(self, library):
        self.notifier = Notifier(library, self.append, library.clock.now())

    def after_a_while(self):
        for _ in range(5):
            self.notifier.poll()
        return self


@pytest.fixture
def shown(library):
    return Shown(library)


def save_in(call, thread, scope="owner"):
    call.say(f"We decided to call the {thread} project Falcon.", thread=thread, scope=scope)
    call("save", thread=thread)


def test_an_auto_save_says_why_and_how_much_but_not_what(call, shown):
    call.say("Remember that I love green tea.", *["ok", "thanks"] * 9, "bye", thread="+15550000002")
    [(title, text)] = shown.after_a_while()
    assert title == "Memory saved"
    assert text == "Enough messages have gathered.\nMessages saved: 20. New fragments: 1.\nFact 1"


def test_a_burst_is_one_notification(call, shown):
    for thread in ("a", "b", "c"):
        save_in(call, thread, f"whatsapp:{thread}")
        shown.notifier.poll()
    [notice] = shown.after_a_while()
    assert "Messages saved: 3." in notice.text
    assert notice.text.count("You asked for it.") == 1


def test_a_burst_that_never_ends_is_still_told(call, shown):
    for number in range(25):
        save_in(call, f"thread {number}")
        shown.notifier.poll()
    assert len(shown) == 1


def test_nothing_is_replayed_or_repeated(library, call, clock):
    save_in(call, "before")
    clock.advance(seconds=1)
    save_in(call, "while starting")
    [notice] = Shown(library).after_a_while().after_a_while()
    assert "Messages saved: 1." in notice.text


def test_events_after_a_restored_backup_are_told(library, call, clock):
    for thread in "abc":
        save_in(call, thread)
    clock.advance(seconds=1)
    shown = Shown(library)
    library.db.run("DELETE FROM events")
    library.db.run("DELETE FROM sqlite_sequence WHERE name = 'events'")
    shown.after_a_while()
    save_in(call, "d")
    assert len(shown.after_a_while()) == 1


def test_imports_and_quiet_nights_are_not_news(library, call, shown):
    add_event(library, "saved", reason="import", thread="old", messages=900, fragments=40, changed=0)
    add_event(library, "heartbeat", added=2, major=0, archived=0)
    call("pause")
    assert not shown.after_a_while()


def test_a_heartbeat_tells_of_major_events_and_archiving(call, shown):
    call("hot_add", kind="daily", text="Painted the shop", date="2026-02-01")
    call.say("Remember that I got married today!")
    call("heartbeat", force=True)
    text = dict(shown.after_a_while())["Hot memory is up to date"]
    assert text == "New major events: 1. Entries archived: 1.\nDaily 1 · Major 0 · Lessons 0"


def test_notify_only_mode_tells_once(call, shown):
    call("settings_update", changes={"triggers.auto_save": False})
    call.say(*(f"line {number}" for number in range(20)))
    call.say("one more")
    [(title, text)] = shown.after_a_while()
    assert title == "Time to save memory"
    assert "Unsaved messages: 20." in text


def test_the_setting_silences_them_for_good(call, shown):
    call("settings_update", changes={"general.notifications": False})
    save_in(call, "a")
    shown.after_a_while()
    call("settings_update", changes={"general.notifications": True})
    assert not shown.after_a_while()


def test_problems_merge_and_are_told_even_with_broken_settings(library, shown):
    library.places.settings.write_text("[general")
    report_problem(library, "one", UserError("First.", "Mend it."))
    report_problem(library, "two", UserError("{path} is gone.", "Find it.", path="{x}"))
    assert [notice.text for notice in shown.after_a_while()] == ["{x} is gone.\nFind it.\nOther problems: 1."]


def test_they_speak_chinese(call, shown):
    call("settings_update", changes={"general.language": "zh"})
    save_in(call, "a")
    assert shown.after_a_while()[0].title == "记忆已保存"
