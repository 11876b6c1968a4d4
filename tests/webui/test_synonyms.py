from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from webui.forms import as_typed, words_in


def test_add_a_group_see_its_matches_then_delete_and_undo(call, tab):
    call("memory_fragment_add", content="我喜欢刀剑神域")
    tab.visit("/synonyms")
    tab.press("Add a group")
    tab.field("Word or phrase").fill("SAO")
    tab.field("Synonyms").fill("刀剑神域\nSword Art Online")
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
    tab.field("Synonyms").fill("POS\nregister")
    call("synonym_map_add", key="till", synonyms=["收银机"])
    tab.press("Save")
    tab.shows("收银机")
    assert call("synonym_map_view")["map"] == {"till": ["POS", "收银机"]}
    tab.press("Save")
    tab.reports("Saved.")
    assert call("synonym_map_view")["map"] == {"till": ["POS", "register"]}


def test_commas_separate_synonyms_and_saved_means_saved(call, tab):
    tab.visit("/synonyms?add=1")
    tab.field("Word or phrase").fill("Grandma")
    tab.field("Synonyms").fill("grandma")
    tab.press("Save")
    tab.shows("A group needs two different words.")
    assert call("synonym_map_view")["map"] == {}
    tab.field("Word or phrase").fill("Grandma, Nana")
    tab.field("Synonyms").fill('奶奶，外婆\n"Rose, senior"')
    tab.press("Save")
    tab.reports("Saved.")
    tab.press("Edit")
    tab.press("Save")
    tab.reports("Nothing was changed.")
    assert call("synonym_map_view")["map"] == {"Grandma": ["Nana", "奶奶", "外婆", "Rose, senior"]}


@given(st.lists(st.text(' ab,，、;"“”\n', min_size=1).map(str.strip).filter(bool)), st.sampled_from([", ", "\n"]))
def test_a_list_is_read_back_as_it_was_shown(words, between):
    assert words_in(as_typed(words, between)) == words
