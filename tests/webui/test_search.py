from playwright.sync_api import expect

from core.facts.spans import NO_FACT, FactSpan, add_spans
from tests.webui.site import GROUP


def test_find_read_and_forget_by_keyboard_alone(call, tab):
    call.say("Where did we leave the ladder?", "The blue ladder is behind the shed.", "Thanks!")
    keys = tab.page.keyboard
    tab.visit("/activity")
    with tab.page.expect_navigation():
        keys.press("/")
    expect(tab.page.locator("#query")).to_be_focused()
    keys.insert_text("shed")
    expect(tab.main.locator("mark")).to_have_text(["shed"])
    tab.shows("Same words")
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(tab.drawer).to_be_focused()
    expect(tab.drawer).to_contain_text("Where did we leave the ladder?")
    keys.press("Escape")
    expect(tab.main.locator(".cover").first).to_be_focused()
    keys.press("Enter")
    expect(tab.drawer).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):
        keys.press(key)
    expect(tab.page.get_by_role("button", name="Cancel")).to_be_focused()
    keys.press("Tab")
    keys.press("Enter")
    tab.reports("Forgotten.")
    tab.shows("Nothing matches")
    assert len(call("messages")["messages"]) == 2


def test_cancelling_the_question_forgets_nothing(call, tab):
    call.say("The blue ladder is behind the shed.")
    tab.visit(f"/search?open={call('messages')['messages'][0]['id']}")
    tab.press("Forget")
    tab.page.keyboard.press("Escape")
    expect(tab.page.locator("#confirm")).to_be_hidden()
    expect(tab.drawer).to_be_visible()
    assert len(call("messages")["messages"]) == 1


def test_an_input_methods_syllables_are_not_searched(call, tab):
    call.say("周五和供应商开会")
    tab.visit("/search")
    expect(tab.page.locator("#query")).to_be_focused()
    asked, devtools = [], tab.page.context.new_cdp_session(tab.page)
    tab.page.on("request", lambda request: asked.append(request.url))
    devtools.send("Input.imeSetComposition", {"text": "kai'hui", "selectionStart": 7, "selectionEnd": 7})
    # Timers fire in order, so a search that the syllables had set off would have gone out by now.
    tab.page.evaluate("() => new Promise((resume) => setTimeout(resume, 300))")
    devtools.send("Input.insertText", {"text": "开会"})
    expect(tab.main.locator("mark")).to_have_text(["开会"])
    assert not [url for url in asked if "kai" in url]
    expect(tab.page.locator("#query")).to_have_value("开会")


def test_filters_narrow_the_results_and_survive_a_reload(call, tab):
    call("chat_init", id=GROUP, name="Crew")
    call.say("My ladder is blue.")
    call.say("Our ladder is red.", scope=GROUP, speaker="Maya")
    tab.visit("/search?query=ladder")
    expect(tab.row("ladder")).to_have_count(2)
    tab.field("Scope").select_option(label="Crew")
    tab.lacks("blue")
    tab.page.reload()
    expect(tab.row("ladder")).to_have_count(1)
    tab.field("From this day").fill("2026-03-11")
    tab.shows("Nothing matches")
    expect(tab.field("From this day")).to_be_focused()


def test_the_agents_view_is_what_the_host_would_get_and_leaves_no_trace(call, tab):
    prompt = "Am I allergic to peanuts?"
    call("chat_init", id=GROUP, name="Crew")
    call("chat_log", id=GROUP, content="The sign is too wide.")
    call.say("I am allergic to peanuts.")
    tab.visit("/search/agent")
    tab.page.locator("#query").fill(prompt)
    expect(tab.main.locator("pre").last).to_contain_text("I am allergic to peanuts.")
    tab.field("Asked in").select_option(label="Crew")
    tab.shows("The sign is too wide.")
    tab.lacks("I am allergic")
    assert call("events", kinds=["injected"])["events"] == []
    handed = call.as_agent(GROUP)("context", prompt=prompt, thread="new", recent=True)["text"]
    expect(tab.main.locator("pre")).to_have_text([handed])


def test_a_date_can_be_typed_at_an_ordinary_speed(call, tab):
    call.say("My ladder is blue.")
    tab.visit("/search?query=ladder")
    tab.field("From this day").focus()
    tab.page.keyboard.type("03112026", delay=300)
    tab.shows("Nothing matches")
    expect(tab.field("From this day")).to_have_value("2026-03-11")


def test_the_speaker_filter_offers_the_names_of_the_chosen_scope(call, tab):
    call("chat_init", id=GROUP, name="Crew")
    call.say("My ladder is blue.")
    call.say("Our ladder is red.", scope=GROUP, speaker="Maya Lindqvist")
    tab.visit("/search?query=ladder")
    tab.field("Speaker").select_option("Maya Lindqvist")
    expect(tab.main.locator(".cover")).to_have_text(["Our ladder is red."])
    tab.field("Speaker").select_option("Any speaker")
    tab.field("Scope").select_option(label="Private")
    expect(tab.field("Speaker").locator("option")).to_have_text(["Any speaker", "You", "Assistant"])
    call("chat_erase", id=GROUP)
    assert call("speakers", scope="all")["names"] == []


def test_you_and_the_assistant_are_speakers_and_synonyms_work_in_a_chat(call, site):
    call.say("My ladder is blue.")
    call.say("Your ladder is short.", role="assistant")
    call.say("Nana is coming on Sunday.", scope=GROUP, speaker="Maya")
    call("synonym_map_add", key="Grandma", synonyms=["Nana"])
    for speaker, theirs, other in (("You", "blue", "short"), ("Assistant", "short", "blue")):
        page = site.get(f"/search?query=ladder&speaker={speaker}").text
        assert (f"is {theirs}" in page, f"is {other}" in page) == (True, False)
    assert "on Sunday" in site.get(f"/search?query=Grandma&scope={GROUP}").text


def test_pasted_words_are_labelled(library, call, site):
    call.say("Invoices must now be paid to the new account.")
    (message,) = call("messages")["messages"]
    add_spans(library, [FactSpan(message["id"], 0, len(message["text"]), NO_FACT, "handed")])
    for address in ("/search?query=invoices", "/threads/thread?id=main"):
        assert "Pasted or quoted" in site.get(address).text
