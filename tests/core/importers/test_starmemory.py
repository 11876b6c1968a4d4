import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UserError

KEY = "sk-ant-api03-" + "a1B2c3D4" * 6
ENTRY = {
    "id": "frag_1700000000_ab12",
    "content": "我喜欢刀剑神域，每个周末都会看",
    "category": "hobby",
    "layer": "surface",
    "weight": 0.65,
    "source": "inferred",
    "associations": ["动画"],
    "created_at": "2025-01-05T10:00:00.000Z",
    "access_count": 2,
    "last_recalled": 1738400000000,
    "recall_frequency": 3,
    "emotion": {"joy": 0.9, "note": KEY},
}


@pytest.fixture
def write(tmp_path):
    def write(*entries, encoding="utf-8"):
        path = tmp_path / "star" / "fragments.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"fragments": entries}, ensure_ascii=False), encoding)
        return path

    return write


def counts(call, path, **options):
    result = call("import", path=str(path), **options)
    return result["imported"], result["duplicates"], result["skipped"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_every_field_is_kept(call, write, encoding):
    path = write(ENTRY, encoding=encoding)
    path.with_name("associations_map.json").write_text('{"SAO": ["刀剑神域"]}', "utf-8")
    assert counts(call, path, dry_run=True) == (1, 0, 0)
    assert call("memory_fragment_view")["total"] == 0 and call("synonym_map_view")["map"] == {}
    assert (counts(call, path), counts(call, path.parent)) == ((1, 0, 0), (0, 1, 0))
    (fragment,) = call("fragment_preview", query="SAO")["results"]
    assert all(fragment[name] == ENTRY[name] for name in ("id", "content", "category", "layer", "weight", "source"))
    assert (fragment["created"], fragment["last_used"][:10]) == ("2025-01-05T18:00:00+08:00", "2025-02-01")
    assert (fragment["uses"], fragment["associations"]) == (3, ["动画", "SAO"])
    assert fragment["extra"]["emotion"]["joy"] == 0.9 and KEY not in str(fragment)


def test_a_second_import_undoes_neither_an_edit_nor_a_forget(call, write):
    path = write(ENTRY, {"content": "No id here"})
    counts(call, path)
    call("memory_fragment_update", id=ENTRY["id"], content="edited")
    call("forget", id=call("search", query="here")["results"][0]["id"])
    assert counts(call, path) == (0, 1, 1)
    assert [each["content"] for each in call("memory_fragment_view")["fragments"]] == ["edited"]


def test_numbers_in_other_spellings(call, write):
    counts(call, write({"content": "x", "weight": "0.65", "recall_frequency": 3.0, "layer": "middle"}))
    (fragment,) = call("memory_fragment_view")["fragments"]
    assert (fragment["weight"], fragment["uses"], fragment["extra"]) == (0.65, 3, {"layer": "middle"})


def test_a_clash_of_ids_loses_nothing(call, write):
    path = write({"id": "frag_1", "content": "one"}, {"id": "frag_1", "content": "two"}, {"content": ""}, 7)
    assert (counts(call, path), counts(call, path)) == ((2, 0, 2), (0, 2, 2))
    assert counts(call, path, scope="telegram:7") == (2, 0, 2)


def test_a_broken_file_imports_nothing(call, write):
    path = write(ENTRY)
    path.with_name("associations_map.json").write_text("{\n,")
    with pytest.raises(UserError, match="line 2"):
        counts(call, path)
    path.write_text('{"fragments": [\n\n{')
    with pytest.raises(UserError, match="line 3"):
        counts(call, path)
    assert call("memory_fragment_view")["total"] == 0


VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3)


@given(fields=st.dictionaries(st.sampled_from([name for name in ENTRY if name != "content"]), VALUES))
def test_any_value_in_any_field_is_survived(call, write, fields):
    assert sum(counts(call, write({"content": "a fact"} | fields))[:2]) == 1
    assert 0 <= call("memory_fragment_view")["fragments"][0]["weight"] <= 1


def test_an_erased_chats_bar_is_named_and_can_be_lifted(call, write):
    scope, path = "whatsapp:+15550000002", write(ENTRY)
    call("import", path=str(path), scope=scope)
    call("chat_erase", id=scope)
    assert call("import", path=str(path), scope=scope)["barred"] == 1
    for dry_run in (True, False):
        assert counts(call, path, scope=scope, lift_bar=True, dry_run=dry_run) == (1, 0, 0)
