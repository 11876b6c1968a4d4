from playwright.sync_api import expect

from tests.webui.site import set_fields


def add(call, content, **fields):
    return call("memory_fragment_add", content=content, **fields)["id"]


def contents(call, **filters):
    return sorted(each["content"] for each in call("fragment_list", **filters)["fragments"])


def test_add_edit_in_place_and_go_back(call, tab):
    tab.visit("/fragments")
    tab.press("Add a fragment")
    expect(tab.field("Text")).to_be_focused()
    tab.page.keyboard.insert_text("The kiln is in the garage.")
    tab.page.keyboard.press("Control+Enter")
    tab.reports("Remembered.")
    tab.press("Edit", tab.row("garage"))
    tab.field("Text").fill("The kiln is in the barn.")
    tab.field("Layer").select_option("deep")
    tab.main.get_by_role("spinbutton", name="Weight").fill("0.9")
    tab.field("Let the assistant use this").check()
    tab.press("Save")
    expect(tab.row("barn")).to_contain_text("Shared")
    (fragment,) = call("fragment_list")["fragments"]
    assert (fragment["layer"], fragment["weight"], "barn" in fragment["associations"]) == ("deep", 0.9, True)

    tab.press("The kiln is in the barn.")
    tab.press("Go back to this version", tab.drawer)
    tab.reports("The earlier version is back.")
    assert contents(call, layer="surface", shared=False) == ["The kiln is in the garage."]


def test_an_edit_can_be_undone_from_its_toast(call, tab):
    tab.visit(f"/fragments?open={add(call, 'The kiln is in the garage.')}")
    tab.press("Edit", tab.drawer)
    tab.field("Text").fill("The kiln is in the barn.")
    tab.press("Save")
    tab.reports("Saved.")
    tab.press("Undo", tab.toast)
    tab.reports("The earlier version is back.")
    assert contents(call) == ["The kiln is in the garage."]


def test_an_edit_to_something_that_changed_is_caught_and_the_draft_kept(call, tab):
    id, _ = add(call, "The kiln is in the garage."), add(call, "Rent is due on Mondays.")
    tab.visit(f"/fragments?edit={id}")
    tab.field("Text").fill("The kiln is in the barn.")
    tab.page.keyboard.press("Escape")
    call("memory_fragment_update", id=id, content="The kiln was sold.", layer="deep")
    tab.press("Move to trash", tab.row("Rent"))
    tab.lacks("Rent")
    tab.press("Save")
    tab.shows("This changed while you were editing it.")
    tab.shows("The kiln was sold.")
    assert contents(call) == ["The kiln was sold."]
    tab.press("Save")
    tab.reports("Saved.")
    assert contents(call, layer="deep") == ["The kiln is in the barn."]


def test_filter_bulk_actions_and_the_trash(call, tab):
    for content in ("The kiln is in the garage.", "A kiln needs a flue.", "Rent is due on Mondays."):
        add(call, content)
    tab.visit("/fragments")
    tab.field("Filter by words").fill("kiln")
    tab.lacks("Rent")
    tab.field("Choose all").check()
    tab.press("Make deep")
    tab.reports("Changed 2 fragments.")
    assert contents(call, layer="surface") == ["Rent is due on Mondays."]
    tab.field("Choose all").check()
    tab.press("Move to trash", tab.main.locator(".bulk"))
    tab.reports("Moved 2 fragments to the trash.")
    tab.visit("/fragments?state=trashed")
    tab.press("Restore", tab.row("flue"))
    tab.lacks("flue")
    tab.press("Empty the trash")
    tab.confirm()
    tab.reports("The trash is empty.")
    assert (contents(call, state="trashed"), len(contents(call))) == ([], 2)


def moved_to_porto(library, call):
    old, new = add(call, "I live in Lisbon."), add(call, "Home is Porto now.")
    set_fields(library, old, "superseded", truth="earlier", superseded_by=new)
    return old, new


def test_restoring_an_outdated_fact_swaps_it_unless_both_are_true(library, call, tab):
    moved_to_porto(library, call)
    tab.visit("/fragments")
    tab.press("Outdated")
    tab.press("Restore")
    expect(tab.drawer).to_contain_text("What replaced it Home is Porto now.", use_inner_text=True)
    tab.press("This one is true")
    tab.reports("This is now outdated: “Home is Porto now.”")
    assert contents(call) == ["I live in Lisbon."]
    tab.press("Undo", tab.toast)
    tab.reports("The earlier version is back.")
    assert contents(call) == ["Home is Porto now."]
    tab.press("Both are true", tab.drawer)
    tab.reports("Both are current.")
    expect(tab.drawer).to_contain_text("Kept beside a newer fact")
    assert len(contents(call)) == 2


def test_trashing_says_which_earlier_value_came_back(library, call, tab):
    tab.visit(f"/fragments?open={moved_to_porto(library, call)[1]}")
    expect(tab.drawer).to_contain_text("Outdated versions")
    tab.press("Move to trash", tab.drawer)
    tab.reports("This is current again: “I live in Lisbon.”")
    tab.press("Undo", tab.toast)
    tab.reports("Restored 1 fragment.")
    assert contents(call) == ["Home is Porto now."]


def test_linked_facts_lead_to_each_other(library, call, site):
    old, new = add(call, "Swimming is on Mondays at six."), add(call, "The pool slot went to Thursdays.")
    set_fields(library, old, "edited", amended_by=new)
    for id, other in ((old, new), (new, old)):
        assert f'id="linked-{other}"' in site.get(f"/search?open={id}").text


def test_saving_an_untouched_editor_says_so(call, tab):
    tab.visit(f"/fragments?edit={add(call, 'The kiln is in the garage.')}")
    tab.press("Save")
    tab.reports("Nothing was changed.")


def test_the_list_is_paged_and_sorted(call, clock, tab):
    for number in range(27):
        clock.advance(minutes=1)
        add(call, f"Parcel{number} arrived.")
    tab.visit("/fragments")
    expect(tab.row("Parcel")).to_have_count(25)
    tab.field("Order").select_option(label="Oldest first")
    tab.lacks("Parcel26")
    tab.press("Next")
    expect(tab.main.locator(".cover")).to_have_text(["Parcel25 arrived.", "Parcel26 arrived."])


def test_the_temperature_slider_strengthens_nothing(call, tab):
    add(call, "The kiln is in the garage.")
    tab.visit("/fragments/temperature")
    tab.page.locator("#query").fill("kiln")
    tab.shows("The kiln is in the garage.")
    tab.main.get_by_role("slider").press("End")
    tab.shows("Temperature 1.")
    assert call("fragment_list")["fragments"][0]["uses"] == 0


def test_a_chart_leads_to_its_fragments(call, tab):
    add(call, "The kiln is in the garage.", category="pottery")
    add(call, "Rent is due on Mondays.")
    tab.visit("/fragments/charts")
    tab.press("pottery 1")
    expect(tab.main.locator(".cover")).to_have_text(["The kiln is in the garage."])


def test_compaction_has_a_preview_and_an_undo(call, clock, tab):
    add(call, "The kiln is in the garage.")
    add(call, "My daughter is called Ines.", layer="deep")
    clock.advance(days=400)
    tab.visit("/fragments/compaction")
    tab.press("Preview")
    tab.shows("This would archive 1 fragment, and leave 1.")
    assert len(contents(call)) == 2
    tab.press("Archive these")
    tab.shows("Nothing to compact")
    assert contents(call, state="archived") == ["The kiln is in the garage."]
    tab.press("Undo", tab.toast)
    tab.reports("Restored 1 fragment.")
