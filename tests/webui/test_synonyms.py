from playwright.sync_api import expect


def test_add_a_group_see_its_matches_then_delete_and_undo(call, tab):
    call("memory_fragment_add", content="我喜欢刀剑神域")
    tab.visit("/synonyms")
    tab.press("Add a group")
    tab.field("Word or phrase").fill("SAO")
    tab.field("Synonyms, one a line").fill("刀剑神域\nSword Art Online")
    tab.press("Save")
    tab.press("SAO")
    expect(tab.drawer.locator("mark")).to_have_text(["刀剑神域"])
    tab.press("Delete")
    tab.shows("No synonyms yet")
    tab.press("Undo", tab.toast)
    tab.shows("Sword Art Online")
    assert call("synonym_map_view")["map"] == {"SAO": ["刀剑神域", "Sword Art Online"]}


def test_a_group_that_changed_meanwhile_is_not_overwritten(call, tab):
    call("synonym_map_add", key="till", synonyms=["POS"])
    tab.visit("/synonyms")
    tab.press("Edit")
    tab.field("Synonyms, one a line").fill("POS\nregister")
    call("synonym_map_add", key="till", synonyms=["收银机"])
    tab.press("Save")
    tab.shows("收银机")
    assert call("synonym_map_view")["map"] == {"till": ["POS", "收银机"]}
    tab.press("Save")
    tab.reports("Saved.")
    assert call("synonym_map_view")["map"] == {"till": ["POS", "register"]}
