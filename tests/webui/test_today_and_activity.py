from datetime import date, timedelta

from playwright.sync_api import expect

from core.errors import UserError
from core.problems import report_problem
from webui.heat_map import days_shown, lay_out


def test_save_now_then_discard_and_undo(call, tab):
    call.say("I live in Lisbon.", "Thanks!")
    tab.visit("/")
    expect(tab.main.get_by_label("Messages")).to_have_attribute("value", "2")
    tab.press("Save now")
    tab.reports("Saved 2 messages, and kept 1 fragment.")
    tab.shows("All saved")
    expect(tab.page.locator(".heat .level-4")).to_have_text("2026-03-10: 1")
    tab.press("Discard", tab.row("Lisbon"))
    tab.lacks("Lisbon")
    assert call("fragment_list", state="trashed")["total"] == 1
    tab.press("Undo", tab.toast)
    tab.shows("I live in Lisbon.")


def test_the_trays_actions_are_here_too(call, tab):
    call.say("I live in Lisbon.")
    tab.visit("/")
    tab.press("Pause")
    tab.shows("Nothing that is said now will be remembered.")
    assert call("status")["paused"]
    tab.press("Resume")
    tab.lacks("Capture is paused.")
    tab.press("Run now")
    tab.reports("Maintenance is done")
    assert "Lisbon" in call("hot_view")["text"]
    tab.field("Auto-save").click()
    tab.reports("Saved.")
    assert not call("status")["auto_save"]


def test_today_keeps_itself_up_to_date(library, call, tab):
    call.say("Hello")
    tab.visit("/")
    call.say("Help me plan the second kiln firing.", thread="second")
    report_problem(library, "disk", UserError("The disk is full.", "Free some space."))
    tab.shows("second kiln firing")
    tab.shows("Free some space.")


def test_an_open_today_page_writes_nothing(library, call, site):
    def files():
        found = library.places.home.rglob("*")
        return {path: path.stat().st_mtime_ns for path in found if path.is_file() and not path.name.endswith("-shm")}

    call.say("I live in Lisbon.")
    site.get("/")
    before = files()
    assert "Save now" in site.get("/").text
    assert files() == before


def test_activity_shows_what_went_into_which_reply(call, clock, tab):
    call.say("I am allergic to peanuts.", thread="old")
    handed = call.as_agent()("context", prompt="Am I allergic to peanuts?", thread="new")
    clock.advance(seconds=5)
    call.say("Am I allergic to peanuts?", thread="new")
    call.say("Yes, keep away from them.", thread="new", role="assistant")
    tab.visit("/activity")
    tab.press("Recalled 1 memory for a reply.")
    expect(tab.drawer).to_contain_text("I am allergic to peanuts.")
    expect(tab.drawer).to_contain_text("Yes, keep away from them.")
    expect(tab.drawer.locator("pre")).to_have_text(handed["text"])

    seq = call("events")["events"][0]["seq"]
    call("forget", id=call("injection", seq=seq)["items"][0]["id"])
    assert (call("injection", seq=seq)["items"], call("injection", seq=seq)["gone"]) == ([], 1)


def test_activity_is_paged(call, tab):
    call.say("I live in Lisbon.")
    call("save")
    for turn in range(26):
        call("pause", paused=turn % 2 == 0)
    tab.visit("/activity")
    tab.lacks("Saved 1 message")
    tab.press("Older")
    tab.shows("Saved 1 message, and kept 1 fragment.")


def test_the_calendar_goes_by_local_days(call, clock):
    clock.set("2026-03-10T00:30")
    call("memory_fragment_add", content="The shop opens in May.")
    assert call("calendar", days=2)["days"] == {"2026-03-09": 0, "2026-03-10": 1}


def test_every_day_of_the_heat_map_is_in_its_weekdays_row():
    for today in (date(2026, 3, 8), date(2026, 3, 9), date(2028, 2, 29)):
        days = [today - timedelta(days=ago) for ago in reversed(range(days_shown(today)))]
        heat = lay_out({str(day): 0 for day in days})
        assert [cell.weekday for cell in heat.cells] == [day.weekday() for day in days]
        assert heat.cells[-1].week == heat.weeks - 1


def test_a_masked_secret_is_listed_with_a_link_to_its_message(call, tab):
    call.say("The ferry leaves at nine.", "The boat's wifi password is Xk29!mqz")
    tab.visit("/activity")
    tab.press("Secrets")
    tab.shows("Masked a secret in 1 message.")
    tab.press("See the message")
    expect(tab.drawer.locator(".lead")).to_have_text("The boat's wifi password is [secret]")
    expect(tab.drawer.locator(".lead .masked")).to_be_visible()


def test_just_kept_has_what_was_said_long_ago_but_kept_just_now(call, site):
    for number in range(10):
        call("memory_fragment_add", content=f"Parcel{number} arrived.")
    call.say("Remember that the kiln is in the garage.", time="2026-01-05T09:00")
    call("save")
    assert "kiln is in the garage" in site.get("/").text.partition('id="kept"')[2]


def test_a_thread_opens_from_today(call, tab):
    call.say("Where did we leave the ladder?", "Never mind.")
    tab.visit("/")
    tab.main.locator("[href^='/threads/thread']").click()
    expect(tab.main.locator(".transcript .said")).to_have_text(["Where did we leave the ladder?", "Never mind."])


def test_what_was_handed_over_is_shown_as_it_was_after_an_edit(call, site):
    id = call("memory_fragment_add", content="The kiln is in the garage.")["id"]
    call.as_agent()("context", prompt="Where is the kiln? Is it in the garage?", thread="new")
    call("fragment_edit", ids=[id], content="The kiln is in the barn.")
    (event,) = call("events", kinds=["injected"])["events"]
    handed, _, now = site.get(f"/activity?recall={event['seq']}").text.partition("as they are now")
    assert ("garage" in handed, "barn" in handed, "barn" in now) == (True, False, True)
