import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UserError
from core.facts.records import get_fact
from core.facts.revisions import revise

GROUP, FRIEND = "whatsapp:120363000000000001@g.us", "whatsapp:+15550000002"


def texts(call, query, **arguments):
    return [result["text"] for result in call("search", query=query, **arguments)["results"]]


def add(call, content, **arguments):
    return call("memory_fragment_add", content=content, **arguments)["id"]


@pytest.mark.parametrize("query", ["茶", "开会", "供应商", "build", "什么时候和供应商见面？"])
def test_every_part_of_a_mixed_sentence_is_found(call, query):
    call.say("周五和供应商开会，重跑build后再喝茶", "今天天气不错", "The lift is broken")
    assert texts(call, query)[0] == "周五和供应商开会，重跑build后再喝茶"


@pytest.mark.parametrize("query", ["a-b AND c", '"', "x:y", "", " ", "*", "\0", "\ud83d", "'; DROP TABLE x", "day:1"])
def test_a_query_is_never_syntax(call, query):
    call.say("Nothing relevant here")
    assert texts(call, query) == []


@given(query=st.text() | st.text("我的茶 in May 2026年上周一🍵?"))
def test_any_query_is_answered(call, query):
    call.say("我的茶 arrives in May", id="1")
    assert len(texts(call, query)) <= 1


@pytest.mark.parametrize("query", ["C++", "🍵", "to be", "的"])
def test_signs_and_stop_words_can_be_searched_for(call, query):
    call.say("plain c words", "C++ 的 🍵 is to be had")
    assert texts(call, query) == ["C++ 的 🍵 is to be had"]


def test_a_result_says_where_it_is_from_and_why_it_matched(call):
    call.say("Ordered two Kettles yesterday", id="m1", speaker="Ana", time="2026-03-01T08:00", thread="shop")
    (result,) = call("search", query="kettle")["results"]
    expected = {"kind": "message", "message_id": "m1", "speaker": "Ana", "thread": "shop", "scope": "owner"}
    assert result.items() >= (expected | {"time": "2026-03-01T08:00:00+08:00"}).items()
    assert (result["why"], result["matched"]) == (["keyword"], ["Kettles"])


def test_an_answer_is_found_through_the_question_before_it(call):
    call.say("What did you call the new puppy?", speaker="Ana")
    call.say("Biscuit!", speaker="Ben")
    call.say("The train was late", speaker="Ben", thread="other")
    assert "Biscuit!" in texts(call, "What is Ben's puppy called?")[:2]
    assert texts(call, "puppy") == ["What did you call the new puppy?"]


@pytest.mark.parametrize(
    ("one", "other", "query"), [("Ana", "Ben", "Where does {} swim?"), ("小雨", "大鹏", "{}在哪swim")]
)
def test_the_speaker_whom_the_query_names_comes_first(call, one, other, query):
    call.say("I swim at the lido", speaker=one, thread="a")
    call.say("I swim at the lake", speaker=other, thread="b")
    assert texts(call, query.format(one))[0] == "I swim at the lido"
    assert texts(call, query.format(other))[0] == "I swim at the lake"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("what did I cook last week?", "risotto"),
        ("上周 cook 了什么", "risotto"),
        ("what did I cook in January?", "goulash"),
        ("what did I cook on 9 November 2025?", "paella"),
    ],
)
def test_dates_in_the_query_meet_the_time_that_a_message_speaks_of(call, query, expected):
    call.say("I cooked goulash", time="2026-01-20T19:00", thread="a")
    call.say("I cooked risotto", time="2026-03-04T19:00", thread="b")
    call.say("I cooked paella yesterday", time="2025-11-10T19:00", thread="c")
    call.say("I cooked dal", time="2026-02-14T19:00", thread="d")
    assert expected in texts(call, query)[0]


def test_filters_apply_before_the_limit(call):
    call.say(*(f"invoice {number}" for number in range(300)), speaker="Ana", time="2026-03-09T10:00")
    call.say("an old invoice, among many other words", speaker="Ben", time="2026-01-05T23:30", thread="old")
    add(call, "Every invoice goes to Priya first", layer="deep")
    for narrowed in ({"speaker": "ben"}, {"thread": "old"}, {"until": "2026-01-05"}):
        assert texts(call, "invoice", limit=3, **narrowed) == ["an old invoice, among many other words"]
    for narrowed in ({"kinds": ["fragment"]}, {"layer": "deep"}, {"since": "2026-03-10"}):
        assert texts(call, "invoice", limit=3, **narrowed) == ["Every invoice goes to Priya first"]
    with pytest.raises(UserError, match="since"):
        texts(call, "invoice", since="soon")


def test_pages_follow_one_another(call):
    call.say(*(f"parcel number {number}" for number in range(250)))
    assert texts(call, "parcel", limit=5, offset=5) == texts(call, "parcel")[5:]
    assert len(set(texts(call, "parcel", limit=1000))) == 250


def test_the_callers_project_is_preferred(call):
    call.say("The server port is 8001", project="/a", thread="a")
    call.say("The server port is 8002", project="/b", thread="b")
    assert [text[-1] for text in texts(call, "server port", project="/a")] == ["1", "2"]
    assert [text[-1] for text in texts(call, "server port", project="/b")] == ["2", "1"]


def test_a_long_message_is_searched_whole_and_returned_as_its_passage(call):
    long = "The meeting dragged on. " * 2000 + "The heron nests by the weir. " + "Then we left. " * 2000
    call.say(long)
    (passage,) = texts(call, "heron")
    assert passage == "The heron nests by the weir."
    assert len(texts(call, "meeting")) == 1
    assert texts(call, "heron", layer="l2") == [long]


def test_a_much_repeated_line_leaves_room_for_others(call):
    call.say("The tests need Docker to be running", *["run the tests"] * 400)
    assert sorted(texts(call, "tests")) == ["The tests need Docker to be running", *["run the tests"] * 3]


def test_synonyms_work_both_ways_on_old_memories(call):
    call.say("我喜欢刀剑神域", "Sword Art Online is back", "a sword in a museum")
    call("synonym_map_add", key="SAO", synonyms=["刀剑神域", "Sword Art Online"])
    assert set(texts(call, "SAO")) == {"我喜欢刀剑神域", "Sword Art Online is back"}
    assert "Sword Art Online is back" in texts(call, "刀剑神域")
    assert "synonym" in call("search", query="SAO")["results"][0]["why"]


def test_a_fragment_and_its_message_are_one_result(call):
    call.say("Remember that my locker is number 58", id="m1")
    assert call("save")["fragments"]
    for kinds in ([], ["fragment"]):
        (result,) = call("search", query="locker", kinds=kinds)["results"]
        assert (result["message_id"], result["fragment"][:5]) == ("m1", "frag_")


def test_a_corrected_fragment_takes_the_place_of_its_message(call):
    call.say("Remember that my locker is number 58")
    call("save")
    call("memory_fragment_update", id=call("memory_fragment_view")["fragments"][0]["id"], content="My locker is 85")
    results = call("search", query="locker number 58")["results"]
    assert [(each["text"][-2:], each["mark"]) for each in results] == [("85", None), ("58", "corrected")]


def test_a_trashed_fragment_is_not_found(call):
    id = add(call, "The safe is behind the clock")
    assert texts(call, "safe")
    call("memory_fragment_delete", id=id)
    assert texts(call, "safe") == []


def test_the_current_fact_comes_first_even_when_only_the_old_one_matches(call, library):
    call.say("Remember that I live in Porto")
    call("save")
    old = get_fact(library, call("memory_fragment_view")["fragments"][0]["id"])
    revise(library, old, "superseded", truth="earlier", superseded_by=add(call, "Home is Denver now"))
    for kinds in ([], ["fragment"]):
        results = call("search", query="Porto", kinds=kinds)["results"]
        assert [("Denver" in each["text"], each["outdated"]) for each in results] == [(True, False), (False, True)]


def test_a_chat_finds_only_its_own_and_what_was_shared(call, library):
    call.say("Remember that the shop opens at nine, marker", id="private", thread="shared-thread")
    call.say("marker of the group", scope=GROUP, thread="shared-thread")
    call.say("marker of the friend", scope=FRIEND, thread="shared-thread")
    call("save")
    group = call.as_agent(GROUP)
    assert texts(group, "what was the marker?", scope="all") == ["marker of the group"]
    assert len(texts(call, "marker", scope="all")) == 3

    fragment = get_fact(library, call("memory_fragment_view")["fragments"][0]["id"])
    revise(library, fragment, "shared", shared=True)
    (shared,) = group("search", query="shop", layer="l2")["results"]
    assert shared["text"] == fragment.content
    assert [shared[name] for name in ("message", "message_id", "thread")] == [None] * 3


def test_what_other_chats_say_changes_no_score(call):
    call.say("Where is the key?", "under the blue pot", scope=GROUP)
    before = call("search", query="where is the blue key?", scope=GROUP)
    call.say(*(f"the blue key {number}" for number in range(50)), scope=FRIEND)
    assert call("search", query="where is the blue key?", scope=GROUP) == before


def test_every_result_can_be_opened_and_forgotten(call, library):
    call.say("A walrus swam by")
    add(call, "The walrus is called Otto")
    library.workspace.mkdir(exist_ok=True)
    (library.workspace / "MEMORY.md").write_text("- Feed the walrus at noon\n")
    results = call("search", query="walrus")["results"]
    assert {result["kind"] for result in results} == {"message", "fragment", "memory"}
    for result in results:
        assert result["text"] in str(call("open", id=result["id"]))
        call("forget", id=result["id"])
    assert texts(call, "walrus") == []
    assert not any(b"walrus" in path.read_bytes() for path in library.places.search_index.iterdir())


def test_the_command_prints_results(program):
    program.call("record", messages=[{"text": "喝茶 at five", "thread": "t", "speaker": "Ana"}])
    assert "喝茶 at five" in program.run("search", "茶", "l0").stdout
    assert program.run("search", "coffee").stdout == "Nothing was found.\n"
    assert "Ana: 喝茶 at five" in program.run("context", "我什么时候喝茶？").stdout


def test_a_message_comes_back_as_its_matching_sentences(call):
    filler = "The weather has been dreadful all week long. Nothing else of note has happened around here lately."
    call.say(f"{filler} We got a puppy. He is called Biscuit. {filler}")
    assert texts(call, "puppy") == ["We got a puppy. He is called Biscuit."]


def test_forgetting_a_hit_takes_only_what_it_shows(call):
    call.say("Remember that my locker is number 58. Remember that my dentist is Dr Wu.")
    call("save")
    (result,) = call("search", query="locker")["results"]
    assert "dentist" not in result["text"]
    assert "locker" in call("open", id=result["id"])["text"]
    call("forget", id=result["id"])
    assert (texts(call, "locker"), texts(call, "dentist")) == ([], ["Remember that my dentist is Dr Wu."])


def test_long_replies_leave_room_for_the_user_and_are_found_when_asked_about(call):
    for number in range(40):
        call.say(f"Question {number}", thread=f"t{number}")
        advice = f"A tent for a camping trip should be light, says guide {number}. " * 30
        call.say(advice + "I recommend the Alpkit tent." * (number == 7), role="assistant", thread=f"t{number}")
    call.say("My tent leaks, so the camping trip was wet", thread="mine")
    assert texts(call, "What happened with my tent on the camping trip?")[0].startswith("My tent leaks")
    assert "Alpkit" in texts(call, "Which tent did you recommend?")[0]


@pytest.mark.parametrize(
    ("speaker", "expected"),
    [("You", "a"), ("你", "a"), ("Assistant", "b"), ("助手", "b"), ("ana", "c"), ("Ana Ruiz", "c"), ("小雨", "d")],
)
def test_the_speaker_filter_knows_roles_and_first_names(call, speaker, expected):
    call.say("kettle a")
    call.say("kettle b", role="assistant")
    call.say("kettle c", speaker="Ana Ruiz")
    call.say("kettle d", speaker="王小雨")
    assert texts(call, "kettle", speaker=speaker) == [f"kettle {expected}"]


def test_synonyms_serve_the_owner_in_a_chat_but_not_its_agent(call):
    call.say("Sword Art Online is back", scope=GROUP)
    call("synonym_map_add", key="SAO", synonyms=["Sword Art Online"])
    assert texts(call, "SAO", scope=GROUP) == ["Sword Art Online is back"]
    assert texts(call.as_agent(GROUP), "SAO") == []
