import pytest
from playwright.sync_api import expect

from core.settings import change_settings

MARKUP = "<b>bold</b> {{ 7*7 }}"


@pytest.fixture
def life(call):
    for content, category, layer in (
        ("I am Odile and I live in Oban", "fact", "deep"),
        (f"My sister Catherine is a pilot {MARKUP}", "fact", "deep"),
        ("cath's moved to Metz", "fact", "surface"),
        ("Bug has a new kayak", "fact", "surface"),
        (f"Dentist on 13 March {MARKUP}", "task", "surface"),
    ):
        call("memory_fragment_add", content=content, category=category, layer=layer)


def test_a_profile_line_is_added_opened_left_out_and_put_back(life, call, tab):
    tab.visit("/about")
    tab.shows(MARKUP)
    tab.press("Add to my profile")
    tab.field("Something that").fill("I am left-handed")
    tab.press("Save")
    tab.reports("Added to your profile.")
    tab.press("Leave out of the profile", tab.row("left-handed"))
    tab.lacks("left-handed")
    tab.press("Undo", tab.toast)
    tab.shows("left-handed")
    assert "left-handed" in call("profile")["text"]
    tab.press("I am Odile and I live in Oban")
    expect(tab.drawer).to_contain_text("Oban")


def test_a_plan_is_ticked_off_on_today_and_opened_again(life, call, tab):
    tab.visit("/about")
    tab.press("Today", tab.page.locator(".sidebar"))
    tab.press("Mark as done", tab.page.locator("#coming-up"))
    expect(tab.page.locator("#coming-up")).to_have_count(0)
    tab.visit("/about")
    tab.press("Done")
    tab.press("Open again")
    tab.reports("It is open again.")
    assert [plan["when"] for plan in call("plans")["plans"]] == ["2026-03-13"]


def test_people_are_merged_and_split_on_their_page(life, tab):
    tab.visit("/about")
    tab.press("Catherine")
    tab.shows("moved to Metz")
    tab.press("Same person as…")
    tab.field("Another name").fill("Bug")
    tab.press("Merge")
    tab.shows("new kayak")
    tab.press("“Cath” is someone else")
    tab.lacks("moved to Metz")
    tab.press("Undo", tab.toast)
    tab.shows("moved to Metz")
    tab.press("“Bug” is someone else")
    tab.lacks("new kayak")
    tab.press("Undo", tab.toast)
    tab.shows("new kayak")


def test_today_offers_to_shorten_a_long_file_and_to_undo_that(life, library, tab):
    memory, text = library.workspace / "MEMORY.md", "## Garden\n" + "- The beans go in after the last frost\n" * 600
    memory.parent.mkdir(exist_ok=True)
    memory.write_text(text)
    tab.visit("/about")
    tab.visit("/")
    tab.press("Shorten it…")
    expect(tab.review).to_contain_text("memory/topics/garden.md")
    assert memory.read_text() == text
    tab.confirm()
    tab.lacks("MEMORY.md is too long")
    tab.press("Undo", tab.toast)
    tab.shows("MEMORY.md is too long")
    assert memory.read_text() == text


def test_today_is_drawn_when_memory_cannot_be_read(life, library, site):
    library.workspace.mkdir(exist_ok=True)
    (library.workspace / "MEMORY.md").write_text("<!-- memtray:hot:start -->\n")
    assert "Coming up" in site.get("/").text


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_pages_pass_axe(life, library, tab, axe, language):
    change_settings(library.places.settings, {"general.language": language})
    for address in ("/about?add=1", "/about/person?name=cath&merge=1", "/about/person?name=nobody", "/about/person"):
        tab.visit(address)
        tab.page.evaluate(axe)
        assert [each["id"] for each in tab.page.evaluate("axe.run()")["violations"]] == [], address
