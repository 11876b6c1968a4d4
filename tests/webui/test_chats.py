import pytest
from playwright.sync_api import expect

from tests.webui.site import GROUP, PAGES


@pytest.fixture(autouse=True)
def crew(call):
    call("chat_init", id=GROUP, name="Crew")
    call("chat_log", id=GROUP, content="The sign is too wide.")
    call.say("The ladder is behind the shed.", scope=GROUP, speaker="Maya")


def test_open_a_chat_and_edit_its_file_beside_another_writer(call, tab):
    tab.visit("/chats")
    tab.press("Crew")
    tab.press("Edit")
    editor = tab.field("context.md")
    editor.fill(editor.input_value().replace("wide", "tall"))
    call("chat_log", id=GROUP, content="Paint arrives on Friday.")
    tab.press("Save")
    tab.shows("Paint arrives on Friday.")
    assert "too wide" in call("chat_context", id=GROUP)["text"]
    editor.fill(tab.main.locator(".well").inner_text().replace("wide", "tall"))
    tab.press("Save")
    expect(tab.row("too tall")).to_be_visible()
    assert "Paint arrives" in call("chat_context", id=GROUP)["text"]


def test_search_across_chats_and_forget_a_message(call, tab):
    call.say("My own ladder is blue.")
    tab.visit("/chats")
    tab.page.locator("#query").fill("ladder")
    expect(tab.row("ladder")).to_contain_text(["Crew"])
    tab.lacks("blue")
    tab.visit(PAGES["chat-messages"])
    tab.press("The ladder is behind the shed.")
    tab.press("Forget")
    tab.confirm()
    tab.shows("No messages yet")


def test_the_groups_assistants(call, tab):
    tab.visit(PAGES["chat-assistants"])
    tab.field("Name").fill("Juno")
    tab.field("Topics").fill("signs，paint")
    tab.field("This is my assistant").check()
    tab.press("Save")
    expect(tab.row("Juno")).to_contain_text("Mine")
    assert call("chat_view", id=GROUP)["assistants"] == [{"name": "Juno", "topics": ["signs", "paint"], "mine": True}]
    call("chat_update", id=GROUP, assistants=[{"name": "Otto"}])
    tab.press("Remove")
    tab.reports("This changed while you were editing it.")
    tab.page.reload()
    tab.press("Remove", tab.row("Otto"))
    tab.shows("No assistants are listed")


def test_what_the_loop_rules_stopped_is_listed_with_the_reason(call, tab):
    for _ in range(2):
        verdict = call("chat_outgoing", scope=GROUP, text="The paint arrives on Friday morning.")
    tab.visit("/chats/stopped")
    tab.shows(verdict["reason"])
    tab.shows("Not sent")


def test_rename_exclude_and_erase(call, tab):
    tab.visit(PAGES["chat-manage"])
    tab.field("Name").fill("Shop crew")
    tab.press("Save")
    expect(tab.main.locator("h1")).to_have_text("Shop crew")
    tab.press("Exclude")
    tab.shows("You can include it again")
    tab.press("Include again")
    tab.lacks("You can include it again")
    tab.press("Erase this chat")
    tab.confirm()
    tab.shows("No chats yet")
    assert call("messages", scope=GROUP)["messages"] == []


def test_a_long_chat_is_reached_by_page_by_day_and_from_a_search(call, tab):
    said = [
        {"text": f"Parcel{n}", "thread": "main", "time": f"2026-01-{1 + n // 20:02}T09:{n % 20:02}"} for n in range(450)
    ]
    call("record", scope=GROUP, messages=said)
    first = tab.main.locator(".transcript .said").first
    tab.visit(PAGES["chat-messages"])
    expect(first).to_have_text("Parcel400")
    tab.press("First")
    expect(first).to_have_text("Parcel0")
    tab.main.get_by_role("spinbutton", name="Page").fill("4")
    tab.page.keyboard.press("Enter")
    expect(first).to_have_text("Parcel300")
    tab.field("Day").fill("2026-01-09")
    tab.press("Go to this day")
    expect(tab.main.locator(".transcript .current .said")).to_have_text("Parcel160")
    tab.visit("/search?query=Parcel270")
    tab.press("Parcel270")
    tab.press("Read it all")
    expect(tab.main.locator(".transcript .current", has_text="Parcel270")).to_be_in_viewport()


def test_a_file_reads_from_top_to_bottom(call, tab):
    call("chat_file_update", id=GROUP, file="context.md", text="# Rules\n\n1. Sweep\n2. Lock up\n")
    tab.visit(PAGES["chat"])
    expect(tab.main.locator("#file .item")).to_have_text(["Rules", "1. Sweep", "2. Lock up"])
