"""What must hold on every page: accessibility, a narrow window, empty states, and text that stays text."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from desktop.demo import fill_demo
from tests.webui.site import GROUP, PAGES

SERIOUS_FINDINGS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter((finding) => ["serious", "critical"].includes(finding.impact))
    .map((finding) => `${finding.id}: ${finding.nodes[0].html}`)"""
OVERFLOW = "() => document.documentElement.scrollWidth - document.documentElement.clientWidth"
MARKUP = "<b id=planted>tea</b><img src=planted.png>\"'><script>document.title='ran'</script>{{7*7}}"


@pytest.mark.parametrize(("language", "theme", "width"), [("en", "light", 1280), ("zh", "dark", 400)])
def test_pages_are_accessible_and_fit_the_window(library, call, tab, axe, language, theme, width):
    fill_demo(library)
    Path(library.environ["HOME"], ".openclaw").mkdir()
    call("settings_update", changes={"general.language": language, "general.theme": theme})
    id = call("fragment_list")["fragments"][0]["id"]
    tab.page.add_init_script(axe)
    tab.page.set_viewport_size({"width": width, "height": 800})
    faults = {}
    for address in [*PAGES.values(), f"/fragments?open={id}&amend=1"]:
        tab.visit(address)
        faults[address] = tab.page.evaluate(SERIOUS_FINDINGS) + ["too wide"] * (tab.page.evaluate(OVERFLOW) > 0)
    assert {address: found for address, found in faults.items() if found} == {}


def test_markup_stays_text_everywhere(library, call, tab):
    call("chat_init", type="group", id=GROUP, name=MARKUP)
    call("chat_update", id=GROUP, assistants=[{"name": MARKUP, "topics": [MARKUP]}])
    call("chat_log", id=GROUP, content=MARKUP)
    call.say(f"Remember that I like {MARKUP}", thread=MARKUP)
    call.say(MARKUP, scope=GROUP, speaker=MARKUP)
    call("chat_incoming", scope=GROUP, text=MARKUP, from_self=True)
    id = call("memory_fragment_add", content=f"{MARKUP} is good", category=MARKUP, associations=[MARKUP])["id"]
    call("synonym_map_add", key=MARKUP, synonyms=["tea"])
    call("hot_add", kind="major", text=MARKUP)
    call("hot_add", kind="daily", text=f"{MARKUP} before", date="2026-01-05")
    call("heartbeat", force=True)
    note = library.workspace / "memory" / "2026-03-11.md"
    note.write_text(
        f"# {MARKUP}\n\n![picture](planted.png) [link](planted.html)\n\n|a|\n|:-:|\n|b|\n", encoding="utf-8"
    )
    names = "today fragments charts hot notes archives history chats chat chat-messages chat-manage stopped activity"
    others = ["/search?query=tea", "/synonyms", f"/fragments?edit={id}", f"/search?open={id}"]
    for address in [*(PAGES[name] for name in names.split()), PAGES["chat-assistants"], *others]:
        tab.visit(address)
        assert "<b id=planted>tea</b>" in tab.main.inner_text(), address
        assert tab.main.locator("#planted, img, script, [href^=planted]").count() == 0, address
        assert tab.page.title() != "ran"


def test_every_page_of_an_empty_memory_can_be_shown(site):
    for address in {address.partition("?")[0] for address in PAGES.values()} - {
        "/chats/chat",
        "/projects/project",
        "/threads/thread",
    }:
        assert site.get(address).status_code == 200, address
    assert "Add a group for a nickname" in site.get("/synonyms").text


def test_a_mistyped_address_is_never_a_server_error(library, site):
    fill_demo(library)
    names = "page open edit state sort mode layer kind tab since scope before recall host commit file month temperature"
    names += " project place day message until"
    for address in PAGES.values():
        path, _, query = address.partition("?")
        for wrong in (*(f"{name}=x%00" for name in names.split()), f"page={10**30}", "page=-1"):
            assert site.get(f"{path}?{wrong}&{query}").status_code in (200, 400), (address, wrong)


def test_the_installed_program_serves_its_pages(program):
    headers = {"Authorization": f"Bearer {program.start().info['token']}"}
    status, page, _ = program.request("GET", "/settings", headers=headers)
    linked = re.findall(r'(?:src|href)="(/[^"#]*\.\w+)"', page.decode())
    assert (status, "/static/app.js" in linked) == (200, True)
    assert {program.request("GET", address, headers=headers)[0] for address in linked} == {200}


def test_errors_say_what_to_do(library, site):
    missing = site.get("/nowhere")
    assert (missing.status_code, "Check the address" in missing.text) == (404, True)
    library.places.settings.write_text("[triggers\n", encoding="utf-8")
    assert "Correct that line." in site.get("/").text
    assert "at line 1" in site.get("/settings").text


def test_a_page_says_when_the_app_stops_answering(tab):
    tab.visit("/search")
    tab.page.context.set_offline(True)
    tab.page.locator("#query").fill("tea")
    expect(tab.page.get_by_text("memtray is not answering.")).to_be_visible()
    tab.page.context.set_offline(False)
    tab.page.locator("#query").fill("green tea")
    tab.shows("Nothing matches")
    expect(tab.page.get_by_text("memtray is not answering.")).to_be_hidden()
    tab.errors[:] = [error for error in tab.errors if "ERR_INTERNET_DISCONNECTED" not in error]
