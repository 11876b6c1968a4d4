"""One gesture does one thing, every removal can be undone, and nothing that the user set up is lost on the way."""

import pytest
from playwright.sync_api import expect

from tests.webui.site import GROUP, PAGES

WORDS = ("kiln", "ferry", "ladder")
# For each list: its address, its button, how to add a row, and how to count the rows.
LISTS = {
    "today": (
        "/",
        "Discard",
        lambda call, word: call("memory_fragment_add", content=f"Mind the {word}."),
        lambda call: call("fragment_list")["total"],
    ),
    "synonyms": (
        "/synonyms",
        "Delete",
        lambda call, word: call("synonym_map_add", key=word, synonyms=[f"{word}, the old one"]),
        lambda call: sum(len(words) for words in call("synonym_map_view")["map"].values()),
    ),
    "hot": (
        "/hot",
        "Remove",
        lambda call, word: call("hot_add", kind="major", text=f"Bought a {word}"),
        lambda call: len(call("hot_view")["entries"]),
    ),
    "assistants": (
        f"/chats/chat?id={GROUP}&tab=assistants",
        "Remove",
        lambda call, word: call("chat_update", id=GROUP, assistants=[{"name": each} for each in WORDS]),
        lambda call: len(call("chat_view", id=GROUP)["assistants"]),
    ),
}


@pytest.mark.parametrize("name", LISTS)
def test_a_double_click_removes_one_row_and_each_removal_has_its_undo(call, tab, name):
    address, button, add, count = LISTS[name]
    for word in WORDS:
        add(call, word)
    tab.visit(address)
    rows = tab.main.locator("li.item", has=tab.page.get_by_role("button", name=button, exact=True))
    tab.double_click(button, rows.first)
    expect(rows).to_have_count(2)
    assert (count(call), tab.drawer.count()) == (2, 0)
    tab.press(button, rows.first)
    expect(rows).to_have_count(1)
    for back in (2, 3):
        tab.page.locator(".toasts").get_by_role("button", name="Undo").last.click()
        expect(rows).to_have_count(back)
    assert count(call) == 3


@pytest.mark.parametrize("name", ["synonyms", "hot", "assistants"])
def test_a_removal_can_be_put_back_weeks_later(call, clock, tab, name):
    address, button, add, count = LISTS[name]
    for word in WORDS:
        add(call, word)
    tab.visit(address)
    tab.press(button, tab.row("ferry"))
    tab.reports("Removed.")
    clock.advance(days=30)
    tab.visit("/activity")
    tab.main.get_by_role("link", name="Removed:").click()
    tab.press("Restore", tab.row("ferry"))
    tab.shows("There are none.")
    assert count(call) == 3


def test_opening_a_row_keeps_the_ticks_and_back_closes_the_panel(call, tab):
    for word in WORDS:
        call("memory_fragment_add", content=f"Mind the {word}.")
    tab.visit(PAGES["activity"])
    tab.visit("/fragments")
    tick = tab.row("kiln").get_by_role("checkbox")
    tick.check()
    tab.press("Mind the ferry.")
    tab.press("Mind the ladder.")
    expect(tab.drawer).to_contain_text("ladder")
    tab.page.go_back()
    expect(tab.drawer).to_have_count(0)
    expect(tick).to_be_checked()
    tab.page.go_forward()
    tab.press("Close", tab.drawer)
    tab.page.wait_for_function("() => navigation.canGoForward")
    tab.page.go_back()
    expect(tab.main.locator("h1")).to_have_text("Activity")


def test_a_button_shows_that_it_is_working_through_a_redraw(library, call, tab):
    call.say("Hello")
    tab.visit("/")
    button = tab.main.get_by_role("button", name="Run now")
    with library.lock("heartbeat"):
        button.click()
        call.say("Hello again", thread="second")
        expect(tab.main.get_by_role("button", name="Save this thread")).to_have_count(2)
        expect(button).to_have_css("cursor", "progress")
    tab.reports("Maintenance is done")
    expect(button).to_have_css("cursor", "pointer")


def test_acting_on_what_has_gone_names_no_id_and_redraws_the_page(call, tab):
    id = call("memory_fragment_add", content="Mind the kiln.")["id"]
    tab.visit("/fragments")
    call("fragment_trash", ids=[id])
    tab.press("Move to trash", tab.row("kiln"))
    tab.reports("That has changed, or is no longer here.")
    expect(tab.toast).not_to_contain_text("frag_")
    tab.lacks("kiln")
