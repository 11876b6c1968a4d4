import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UserError
from core.facts.synonyms import Synonyms, add_synonyms, phrase_of, read_map

GROUP = ["SAO", "刀剑神域", "Sword Art Online"]
MAP = {GROUP[0]: GROUP[1:]}


def found(call, query):
    return len(call("memory_fragment_search", query=query)["results"])


@pytest.mark.parametrize("said", GROUP)
def test_every_direction_works_on_old_memories_at_once(call, said):
    call("memory_fragment_add", content=f"周末 {said}")
    others = [word for word in GROUP if word != said]
    assert [found(call, word) for word in others] == [0, 0]
    call("synonym_map_add", key="SAO", synonyms=GROUP[1:])
    assert [found(call, word) for word in others] == [1, 1]
    assert set(others) <= set(call("memory_fragment_view")["fragments"][0]["associations"])
    assert call("synonym_matches", words=GROUP)["total"] == 1
    call("synonym_map_delete", key="sao")
    assert [found(call, word) for word in others] == [0, 0]


def test_add_joins_and_update_replaces(call):
    call("synonym_map_add", key="SAO", synonyms=["刀剑神域", " ", "sao"])
    assert call("synonym_map_add", key="sao", synonyms=GROUP[1:])["synonyms"] == GROUP[1:]
    with pytest.raises(UserError, match="changed meanwhile"):
        call("synonym_map_update", key="SAO", synonyms=["x"], expected=["刀剑神域"])
    assert call("synonym_map_update", key="SAO", synonyms=["刀剑"], expected=GROUP[1:])["synonyms"] == ["刀剑"]
    assert call("synonym_map_view")["map"] == {"SAO": ["刀剑"]}
    with pytest.raises(UserError, match="no key"):
        call("synonym_map_delete", key="GGO")


def test_words_match_whole_and_chinese_anywhere(library):
    add_synonyms(library, MAP | {"C++": ["cpp"]})
    matches = library.part(Synonyms).matches
    assert matches("saorsa, sword art, plain C") == {}
    assert list(matches("看ＳＡＯ和sword-art  ONLINE，写c++")) == ["SAO", "Sword Art Online", "C++"]
    assert matches("我喜欢刀剑神域啊") == {"刀剑神域": ["SAO", "Sword Art Online"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_hand_edit_applies_however_it_was_saved(call, library, encoding):
    assert library.part(Synonyms).matches("SAO") == {}
    library.places.synonyms.write_text(json.dumps(MAP, ensure_ascii=False, indent=1), encoding, newline="\r\n")
    assert library.part(Synonyms).matches("SAO") == MAP
    call("synonym_map_add", key="tea", synonyms=["茶"])
    assert call("synonym_map_view")["map"] == MAP | {"tea": ["茶"]}


@pytest.mark.parametrize("broken", ['{\n"a": ["b"],\n"c" ["d"]\n}', '{\n"a": ["b"],\n"c": 4\n}'])
def test_a_broken_file_is_reported_with_its_line_and_kept(call, library, broken):
    call("memory_fragment_add", content="I like tea")
    library.places.synonyms.write_text(broken)
    for operation, arguments in [("view", {}), ("add", {"key": "x", "synonyms": ["y"]}), ("delete", {"key": "a"})]:
        with pytest.raises(UserError, match="line 3"):
            call(f"synonym_map_{operation}", **arguments)
    assert found(call, "tea") == 1
    assert "line 3" in call("status")["problems"][0]["error"]
    assert library.places.synonyms.read_text() == broken
    library.places.synonyms.write_text('{"a": "b", "a": ["c"]}')
    assert library.part(Synonyms).matches("a") == {"a": ["b", "c"]}
    assert call("status")["problems"] == []


@given(key=st.text().filter(phrase_of), words=st.lists(st.text()))
def test_what_is_added_is_read_back(library, key, words):
    added = add_synonyms(library, {key: words})
    assert read_map(library.places.synonyms).items() >= added.items()
    assert add_synonyms(library, {key: words}) == added


def test_words_that_an_edit_dropped_can_be_put_back(call):
    call("synonym_map_add", key="Grandma", synonyms=["Nana", "Gran"])
    call("synonym_map_update", key="grandma", synonyms=["Gran"])
    (removal,) = call("removal_list")["removals"]
    assert removal["text"] == "Grandma = Nana"
    call("removal_undo", seq=removal["seq"])
    assert (call("synonym_map_view")["map"], call("removal_list")["removals"]) == ({"Grandma": ["Gran", "Nana"]}, [])
