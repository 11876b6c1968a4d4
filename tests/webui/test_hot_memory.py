from playwright.sync_api import expect

from tests.support import require


def texts(call):
    return [entry["text"] for entry in call("hot_view")["entries"]]


def test_add_edit_archive_and_restore_an_entry(call, tab):
    tab.visit("/hot")
    tab.press("Add an entry")
    tab.field("Text").fill("Signed the lease")
    tab.press("Save")
    tab.press("Edit")
    tab.field("Text").fill("Signed the lease for three years")
    tab.press("Save")
    expect(tab.row("three years")).to_be_visible()
    tab.shows(f"{call('hot_view')['bytes']} of 4,096 bytes")
    tab.press("Remove")
    tab.shows("Hot memory is empty")
    tab.press("Undo", tab.toast)
    tab.press("Move to the archives")
    tab.shows("Hot memory is empty")
    tab.press("Archives")
    tab.shows("March 2026")
    tab.press("Restore")
    tab.reports("It is back in hot memory.")
    assert texts(call) == ["Signed the lease for three years"]


def test_an_entry_is_pinned_and_unpinned(call, tab):
    call("hot_add", kind="major", text="Signed the lease")
    tab.visit("/hot")
    for button, pinned in (("Pin", True), ("Unpin", False)):
        tab.press(button)
        expect(tab.row("lease").locator(".badge")).to_have_count(int(pinned))
        assert call("hot_view")["entries"][0]["pinned"] == pinned


def test_an_entry_that_changed_meanwhile_is_not_overwritten(call, tab):
    id = call("hot_add", kind="major", text="Signed the lease")["id"]
    tab.visit(f"/hot?edit={id}")
    tab.field("Text").fill("Signed nothing")
    call("hot_update", id=id, text="Signed the lease in May")
    tab.press("Save")
    expect(tab.main.get_by_role("alert")).to_be_visible()
    expect(tab.field("Text")).to_have_value("Signed nothing")
    assert texts(call) == ["Signed the lease in May"]


def test_a_daily_note_at_each_layer(library, call, tab):
    lines = "".join(f"- Fired batch {number} of the mugs at cone six, which took all day.\n" for number in range(200))
    (library.workspace / "memory").mkdir(parents=True)
    (library.workspace / "memory" / "2026-03-09.md").write_text(f"# Kiln log\n\n{lines}", encoding="utf-8")
    tab.visit("/hot/notes")
    expect(tab.main.locator(".prose li")).to_have_count(200)
    for label, layer in (("L0 Abstract", "l0"), ("L1 Overview", "l1")):
        tab.press(label)
        tab.shows(f"{call('read', file='2026-03-09', layer=layer)['tokens']:,} tokens")


def test_history_shows_diffs_and_goes_back(call, clock, tab):
    require("git")
    for text in ("Signed the lease", "Opened the shop"):
        call("hot_add", kind="major", text=text)
        call("heartbeat", force=True)
        clock.advance(days=1)
    tab.visit("/hot/history")
    expect(tab.main.locator("ins", has_text="Opened the shop")).to_be_visible()
    tab.main.locator(".cover").last.click()
    tab.lacks("Opened the shop")
    tab.press("Go back to this version")
    tab.confirm()
    tab.reports("The earlier version is back.")
    assert texts(call) == ["Signed the lease"]


def test_adding_what_is_in_that_days_archive_brings_it_back(call, tab):
    call("hot_archive", id=call("hot_add", kind="major", text="Signed the lease")["id"])
    for answer in ("Saved.", "That is in hot memory already."):
        tab.visit("/hot?edit=new")
        tab.field("Text").fill("Signed the lease")
        tab.press("Save")
        tab.reports(answer)
        assert texts(call) == ["Signed the lease"]
