"""The seven fragment tools."""

import re

import pytest

from core.errors import UserError
from core.facts.records import select_facts
from core.facts.strength import current_weight, current_weight_sql

DRINKS = ["green", "jasmine", "oolong", "mint", "ginger", "barley", "lemon", "black", "white", "chamomile"]


def add(call, content, **fields):
    return call("memory_fragment_add", content=content, **fields)["fragment"]


def found(call, query, **options):
    return [each["content"] for each in call("memory_fragment_search", query=query, **options)["results"]]


def only(call):
    (fragment,) = call("memory_fragment_view")["fragments"]
    return fragment


def test_defaults(call):
    added = call("memory_fragment_add", content="周五和供应商开会 about the build")
    fragment = added["fragment"]
    assert added["id"] == fragment["id"] and added["id"].startswith("frag_")
    expected = {"layer": "surface", "weight": 0.5, "category": "general", "source": "explicit", "message_id": None}
    assert fragment.items() >= expected.items()
    assert {"供应商", "开会", "build"} <= set(fragment["associations"])
    assert "和" not in fragment["associations"]
    assert add(call, "Allergic to peanuts", layer="deep")["weight"] == 0.8


def test_given_associations_are_kept_found_and_survive_an_edit(call):
    fragment = add(call, "The spare key is with Nora", associations=["lockout"])
    assert found(call, "lockout") == ["The spare key is with Nora"]
    edited = call("memory_fragment_update", id=fragment["id"], content="The spare key is with Omar")["fragment"]
    assert {"lockout", "omar"} <= set(edited["associations"])
    assert found(call, "Nora") == []


def test_adding_again_strengthens_and_may_deepen(call):
    first = add(call, "I am allergic to peanuts")
    again = add(call, "I am allergic to peanuts", layer="deep", category="health")
    assert (again["id"], again["layer"], again["category"]) == (first["id"], "deep", "health")
    assert only(call)["weight"] >= 0.8


def test_secrets_and_half_emoji_are_not_stored(call):
    key = "sk-ant-api03-" + "a1B2c3D4" * 6
    fragment = add(call, f"The key is {key} \ud83d", associations=[key], category=key)
    assert key not in str(fragment)
    assert key not in str(call("memory_fragment_update", id=fragment["id"], content=f"Now {key}"))


@pytest.mark.parametrize(
    ("operation", "arguments", "named"),
    [
        ("memory_fragment_add", {"content": "x", "layer": "middle"}, "deep.*surface|surface.*deep"),
        ("memory_fragment_add", {"content": "  "}, "empty"),
        ("memory_fragment_add", {"content": "x" * 20_001}, "20000"),
        ("memory_fragment_update", {"id": "frag_x", "weight": 1.5}, "0 to 1"),
        ("memory_fragment_update", {"id": "frag_x", "weight": float("nan")}, "0 to 1"),
        ("memory_fragment_update", {"id": "frag_x", "source": "guessed"}, "explicit"),
        ("memory_fragment_update", {"id": "nope"}, "frag_"),
        ("memory_fragment_delete", {"id": "nope"}, "frag_"),
        ("memory_fragment_search", {"query": "x", "temperature": 2}, "0 to 1"),
        ("memory_fragment_compact", {"mode": "wild"}, "gentle"),
    ],
)
def test_bad_input_names_what_is_allowed(call, operation, arguments, named):
    with pytest.raises(UserError) as raised:
        call(operation, **arguments)
    assert re.search(named, " ".join(raised.value.describe().values()))
    assert call("memory_fragment_stats")["stats"]["total"] == 0


@pytest.mark.parametrize("query", ["", '"', "a-b AND c", "C++", "x:y", "🍵", "%"])
def test_a_query_is_never_syntax(call, query):
    add(call, "Plain words")
    assert found(call, query) == []
    assert call("fragment_list", text=query)["total"] == (0 if query else 1)


def test_search_filters_by_layer_and_weight(call):
    add(call, "Tea shop on Mill Lane", layer="deep")
    weak = add(call, "Tea towel is blue")
    assert found(call, "tea", layer="deep") == ["Tea shop on Mill Lane"]
    call("memory_fragment_update", id=weak["id"], weight=0.1)
    assert found(call, "towel") == []
    assert found(call, "towel", weight_threshold=0) == ["Tea towel is blue"]


def test_temperature(call):
    for number, drink in enumerate(DRINKS):
        add(call, f"Shelf {number} holds {drink} tea")
    add(call, "The bicycle needs a chain")

    def draws(query, temperature):
        return {tuple(found(call, query, temperature=temperature, limit=3)) for _ in range(25)}

    def spread(temperature):
        return {content for draw in draws("tea", temperature) for content in draw}

    assert len(draws("tea", 0)) == 1
    assert len(spread(0.1)) < len(spread(1)) >= 9
    assert all("tea" in content for content in spread(1))
    assert {draw[0] for draw in draws("oolong tea", 0.5)} == {"Shelf 2 holds oolong tea"}


def test_use_strengthens_but_a_preview_or_an_injection_does_not(call):
    add(call, "My dentist is Dr Okafor")
    for _ in range(50):
        call("context", prompt="who is my dentist?")
    assert call("fragment_preview", query="dentist")["results"]
    assert (only(call)["weight"], only(call)["uses"]) == (0.5, 0)
    found(call, "dentist")
    assert only(call)["weight"] > 0.5
    assert (only(call)["uses"], only(call)["revision"]) == (1, 1)


def test_surface_fades_but_is_still_found_and_deep_does_not_fade(call, library, clock):
    surface = add(call, "The plumber is Ines")
    add(call, "Blood type is AB", layer="deep")
    clock.advance(days=3000)
    weights = {each["layer"]: each["weight"] for each in call("memory_fragment_view")["fragments"]}
    assert weights["deep"] == 0.8 and 0.2 <= weights["surface"] < 0.25
    by_sql = library.db.column(f"SELECT {current_weight_sql(clock.now())} FROM facts ORDER BY seq")
    assert by_sql == pytest.approx([current_weight(each, clock.now()) for each in select_facts(library, "")])
    assert found(call, "plumber") == ["The plumber is Ines"]
    assert call("memory_fragment_update", id=surface["id"], weight=0.7)["fragment"]["weight"] == 0.7


def test_pages_filters_and_sorts(call, clock):
    for number, drink in enumerate(DRINKS):
        add(call, f"Shelf {number} holds {drink} tea", category="odd" if number % 2 else "even")
        clock.advance(minutes=1)
    pages = [call("memory_fragment_view", limit=4, offset=offset) for offset in (0, 4, 8)]
    assert [each["content"].split()[3] for page in pages for each in page["fragments"]] == DRINKS[::-1]
    assert {page["total"] for page in pages} == {10}
    assert call("memory_fragment_view", category="odd")["total"] == 5
    assert call("memory_fragment_view", layer="deep")["fragments"] == []
    assert call("fragment_list", text="MINT shelf")["total"] == 1
    found(call, "barley")
    for sort in ("weight", "uses", "used"):
        assert "barley" in call("fragment_list", sort=sort, limit=1)["fragments"][0]["content"]
    assert "green" in call("fragment_list", sort="oldest", limit=1)["fragments"][0]["content"]


def test_stats(call, clock):
    assert call("memory_fragment_stats")["stats"]["avg_weight"] == 0
    add(call, "Blood type is AB", layer="deep", category="health")
    clock.advance(days=31)
    add(call, "The plumber is Ines")
    call("memory_fragment_delete", id=add(call, "Junk line")["id"])
    found(call, "plumber")
    stats = call("fragment_charts")["stats"]
    assert stats.items() >= call("memory_fragment_stats")["stats"].items()
    assert (stats["total"], stats["unused_over_30days"], stats["avg_recall_frequency"]) == (2, 1, 0.5)
    assert (stats["by_layer"], stats["by_category"]) == ({"surface": 1, "deep": 1}, {"general": 1, "health": 1})
    assert (stats["avg_weight"], stats["by_state"]["trashed"]) == (0.675, 1)
    assert stats["by_weight"] == [0, 0, 0, 0, 0, 1, 0, 0, 1, 0]
    assert stats["top_associations"]["plumber"] == 1
