import pytest
from playwright.sync_api import expect

from tests.webui.test_every_page import MARKUP, OVERFLOW, SERIOUS_FINDINGS

RULE = "Always run the linter before a commit."


@pytest.fixture(autouse=True)
def projects(call, clock, tmp_path):
    for name in ("blog", "till"):
        (folder := tmp_path / name).mkdir()
        where = {"thread": f"in-{name}", "project": str(folder)}
        call.say(f"Fix the rounding bug in the {name} totals.", **where)
        call.say("I fixed the rounding in `totals.py`. `test_refund` still fails.", role="assistant", **where)
        clock.advance(minutes=5)
    call("memory_fragment_add", content=RULE, project=str(folder), applies="project")


def names(call):
    return [each["name"] for each in call("projects")["projects"]]


def open_till(tab):
    tab.visit("/projects")
    tab.press("till")


def test_a_project_shows_its_handoff_and_opening_and_the_handoff_can_be_rewritten(call, tab):
    open_till(tab)
    expect(tab.main.locator(".handoff")).to_contain_text("test_refund")
    assert tab.main.locator("#opening").inner_text() == call("project_view", project="till")["opening"]
    tab.press("Edit the handoff")
    tab.press("Save")
    tab.reports("Nothing was changed.")
    tab.press("Edit the handoff")
    tab.field("Handoff").fill("Ask Otto about the tax rate.")
    tab.press("Save")
    expect(tab.main.locator("#opening")).to_contain_text("Ask Otto about the tax rate.")
    tab.press("Undo", tab.toast)
    tab.lacks("Otto")
    expect(tab.main.locator("#opening")).to_contain_text("test_refund")


def test_a_convention_is_added_and_moved(call, tab):
    open_till(tab)
    tab.press("Add", tab.main.locator("#conventions"))
    tab.field("Text").fill("Prices are whole cents.")
    tab.press("Remember")
    expect(tab.main.locator("#conventions")).to_contain_text("whole cents")
    tab.press("Move", tab.row("linter"))
    tab.field("Applies to").select_option("All my work")
    tab.press("Move", tab.drawer)
    expect(tab.main.locator("#wishes")).to_contain_text(RULE)
    tab.field("Applies to").select_option(label="blog")
    tab.press("Move", tab.drawer)
    expect(tab.main.locator("#wishes")).not_to_contain_text(RULE)
    assert [each["content"] for each in call("project_view", project="blog")["conventions"]] == [RULE]


def test_rename_ignore_and_merge(call, tab):
    open_till(tab)
    tab.press("Manage")
    tab.field("Name").fill("Cash desk")
    tab.press("Save")
    expect(tab.main.locator("h1")).to_have_text("Cash desk")
    tab.press("Don't remember this project")
    tab.shows("Its sessions are handed nothing.")
    tab.press("Remember it again")
    tab.press("Merge")
    expect(tab.review).to_contain_text("Merge Cash desk into blog?")
    assert names(call) == ["Cash desk", "blog"]
    tab.confirm()
    tab.shows("2 sessions")
    assert len(names(call)) == 1


def test_the_timeline_gives_titles_and_leads_to_the_thread(tab):
    tab.visit("/threads")
    tab.field("Project").select_option(label="blog")
    tab.lacks("till totals")
    tab.main.locator(".cover", has_text="Fix the rounding bug in the blog totals").click()
    expect(tab.main.locator(".transcript")).to_contain_text("test_refund")


def test_a_projects_pages_are_accessible_narrow_and_keep_text_as_text(call, tab, axe):
    id = call("project_edit", project="till", name=MARKUP)["project"]["id"]
    call("handoff_write", thread="in-till", text=f"`{MARKUP}` {MARKUP}")
    tab.page.add_init_script(axe)
    tab.page.set_viewport_size({"width": 400, "height": 800})
    for rest in ("", "&edit=in-till", "&tab=sessions", "&tab=manage"):
        tab.visit(f"/projects/project?project={id}{rest}")
        assert (tab.page.evaluate(SERIOUS_FINDINGS), tab.page.evaluate(OVERFLOW) > 0) == ([], False), rest
        assert tab.main.locator("#planted, img, script").count() == 0
        tab.shows("<b id=planted>tea</b>")
