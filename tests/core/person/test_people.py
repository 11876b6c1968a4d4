import pytest

from core.errors import UserError
from core.person.answers import about_those_named, answer, asks_only_about_someone
from core.scopes import View

CHAT = "whatsapp:120363000000000042@g.us"


def known(call, name, **arguments):
    return [fact["text"] for person in call("person", name=name, **arguments)["people"] for fact in person["facts"]]


def handles(call, **arguments):
    return [person["handle"] for person in call("people", **arguments)["people"]]


@pytest.mark.parametrize("name", ["my sister", "Catherine", "cath", "我妹", "Catherine (sister)"])
def test_a_name_a_nickname_and_a_relation_are_one_person(call, say, name):
    told = ["My sister Catherine is a pilot", "cath's moved to Oban", "我妹妹喜欢爬山"]
    say(*told, "The cathedral is closed", "Tom's sister is a baker")
    assert known(call, name) == told[::-1]


@pytest.mark.parametrize("name", ["我姐", "林晓雯", "晓雯", "雯雯", "my sister"])
def test_likewise_in_chinese(call, say, name):
    told = ["我姐林晓雯是药剂师", "晓雯搬去厦门了", "雯雯养了只鹦鹉"]
    say(*told, "我表姐在银行", "他姐是老师")
    assert known(call, name) == told[::-1]


def test_she_means_whoever_was_named_just_before(call, say, keep):
    say("My brother Tomasz is a roofer")
    call.say("a present for my sister Odile? Tomasz has no idea")
    keep("She keeps bees")
    say("She is a strict examiner")
    assert (known(call, "Tomasz"), known(call, "my brother")) == (["My brother Tomasz is a roofer"],) * 2
    say("My sister Odile lives in Metz")
    assert known(call, "Odile") == ["My sister Odile lives in Metz", "She keeps bees"]


def test_a_replaced_fact_goes_and_its_introduction_lasts(call, say, end):
    end(say("My sister Odile lives in Metz"), say("Make that Nancy, since June"))
    assert known(call, "my sister") == ["Make that Nancy, since June"]


def test_a_new_boss_takes_the_relation(call, say, end):
    end(say("My boss is Ngozi"), say("My boss is Piet now"))
    say("My boss hates slides")
    assert handles(call) == ["Piet (boss)", "Ngozi"]
    assert known(call, "Piet") == ["My boss hates slides", "My boss is Piet now"]


def test_two_people_with_one_name_stay_two(call, say):
    say("My brother Sam is a chef", "My colleague Sam is Welsh", "Sam broke a leg")
    brother, colleague = call("person", name="Sam")["people"]
    assert [(each["text"], each["certain"]) for each in brother["facts"]] == [
        ("Sam broke a leg", False),
        ("My brother Sam is a chef", True),
    ]
    assert colleague["handle"] == "Sam (colleague)"
    assert "(may be about someone else) Sam broke a leg" in call("person", name="my brother")["text"]
    with pytest.raises(UserError, match="more than one"):
        call("person_merge", name="Sam", other="Chef")


def test_a_nickname_that_fits_two_joins_neither(call, say):
    say("My son Alexander is six", "My niece Alexandra is nine", "Alex has flu")
    (son,) = call("person", name="my son")["people"]
    assert (son["other_names"], [each["certain"] for each in son["facts"]]) == ([], [False, True])
    assert known(call, "Alex") == ["Alex has flu"]


def test_any_friend_is_not_the_one_named_friend(call, say):
    say("My friend Ngozi sings", "My friend got a parking fine")
    assert known(call, "Ngozi") == ["My friend Ngozi sings"]


def test_merge_and_split_by_hand_and_undo(call, say):
    say("My sister Catherine is a pilot", "cath's moved to Oban", "Bug has a new cat")
    call("person_merge", name="my sister", other="Bug")
    split = call("person_split", name="my sister", other="Cath")
    assert known(call, "Bug") == ["Bug has a new cat", "My sister Catherine is a pilot"]
    call("memory_fragment_delete", id=split["id"])
    assert call("person_split", name="Catherine", other="Bug")["replaced"]
    assert known(call, "Catherine") == ["cath's moved to Oban", "My sister Catherine is a pilot"]
    call("person_split", name="Catherine", other="my sister")
    assert call("person", name="Catherine")["people"][0]["relations"] == []


def test_a_relation_can_be_given_a_name(call, say):
    say("我老伴爱下棋", "老周血糖高")
    call("person_merge", name="老伴", other="老周")
    assert (handles(call), len(known(call, "我老伴"))) == (["老周 (老伴)"], 2)


def test_people_follow_corrections_the_trash_and_forgetting(call, say):
    fact = say("My sister Odille keeps bees")
    assert handles(call) == ["Odille (sister)"]
    call("memory_fragment_update", id=fact.id, content="My sister Odile keeps bees")
    assert handles(call) == ["Odile (sister)"]
    call("memory_fragment_delete", id=fact.id)
    assert handles(call) == []
    call("fragment_restore", ids=[fact.id])
    assert handles(call) == ["Odile (sister)"]
    call("forget", id=fact.id)
    assert (handles(call), call("person", name="Odile")["text"]) == ([], "")


def test_each_scope_and_each_speaker_has_their_own(call, say, library):
    say("My sister Odile keeps bees", shared=True)
    say("My sister Ines is a judge", "my sister moved to Porto", scope=CHAT, speaker="Rui")
    say("my sister has twins", scope=CHAT, speaker="Mei")
    in_chat = call.as_agent(CHAT)
    assert known(call, "my sister") == ["My sister Odile keeps bees"]
    assert known(in_chat, "Odile") == known(in_chat, "Odile", scope="owner") == known(call, "Ines") == []
    assert known(in_chat, "Ines") == ["Rui: my sister moved to Porto", "Rui: My sister Ines is a judge"]
    assert known(in_chat, "Mei") == ["Mei: my sister has twins"]
    assert {hit.scope for hit in answer(library, View.of_agent(CHAT), "person", "who is my sister?")} == {CHAT}


@pytest.mark.parametrize(("prompt", "count"), [("tell me about my sister", 2), ("who is Wiremu?", 1), ("who is Bo", 0)])
def test_a_prompt_is_answered_from_the_person(library, say, prompt, count):
    say("My sister Catherine is a pilot", "cath's moved to Oban", "Wiremu fixed the roof", "The boiler is new")
    assert len(answer(library, View(), "person", prompt)) == count


@pytest.mark.parametrize(
    ("prompt", "is_known"),
    [("who's Catherine again?", True), ("晓雯是谁", True), ("who is Catherine the Great", False), ("鲁迅是谁", False)],
)
def test_who_is_asks_for_a_person_only_if_they_are_known(library, say, prompt, is_known):
    say("My sister Catherine is a pilot", "我妹林晓雯在上海")
    assert asks_only_about_someone(library, View(), prompt) == is_known


def test_what_was_said_in_passing_follows_the_facts_unless_it_was_deleted(call, library, say):
    call("memory_fragment_delete", id=say("My sister Catherine is a pilot", "Catherine hates figs").id)
    call.say("Ugh, rain. Catherine won the quiz again. She was smug. Would Catherine like a kite?")
    texts = [hit.text for hit in answer(library, View(), "person", "tell me about my sister")]
    assert texts == ["My sister Catherine is a pilot", "Catherine won the quiz again.", "She was smug."]


def test_a_name_that_was_given_only_in_a_question_still_joins(call, library, say):
    call.say("what do I get my sister Catherine for her birthday?")
    say("cath's moved to Oban")
    assert [hit.text for hit in answer(library, View(), "person", "how is my sister?")] == ["cath's moved to Oban"]


def test_an_unlisted_name_in_small_letters_counts_once_it_is_used_as_one(call, say):
    say("my brother maikeli is a nurse", "my sister finally passed", "finally finished the shed")
    assert handles(call) == ["brother", "sister"]
    say("maikeli's moved to Suva")
    assert (handles(call), len(known(call, "my brother"))) == (["Maikeli (brother)", "sister"], 2)


def test_someone_who_is_on_no_list_is_followed_into_passing_talk(call, library, say):
    say("Wiremu fixed the roof")
    call.say("Saw Wiremu today. He keeps ferrets.")
    assert "He keeps ferrets." in [hit.text for hit in answer(library, View(), "person", "who is Wiremu?")]


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ("my brother", ["My brother Desmond is a farrier", "Dezzy's moved to Perth"]),
        ("my brother", ["my thambi (younger brother) Senthil is at sea", "senthu has a shore job"]),
        ("我舅子", ["我舅子建军是跑货运的", "建军添了个孙子"]),
        ("我女儿", ["我女儿汤圆刚两岁", "汤圆是B型血", "圆圆会骑车了"]),
    ],
)
def test_how_a_word_is_used_elsewhere_shows_it_to_be_a_name(call, say, asked, told):
    say(*told)
    assert known(call, asked) == told[::-1]


def test_a_part_of_the_body_or_of_a_word_is_nobody(call, say):
    say("我爸血压高", "血压又上去了", "我老花眼四百度")
    assert handles(call) == ["爸"]


@pytest.mark.parametrize(("name", "other"), [("老邹", "邹姐"), ("邹姐", "老邹"), ("Thaddeus", "Thad")])
def test_a_likely_nickname_of_someone_with_no_relation_is_listed_but_not_joined(call, say, name, other):
    say(f"{name} has a boat", f"{other} has gout")
    (person,) = call("person", name=name)["people"]
    assert [each["certain"] for each in person["facts"]] == [False, True]
    assert person["other_names"] == []


def test_a_request_that_names_someone_brings_what_is_known_under_their_other_names(library, say):
    say("My sister Catherine is a pilot", "cath's allergic to figs", "Wiremu is a vegan")
    say("cath's party is on Friday", category="task")
    texts = [hit.text for hit in about_those_named(library, View(), "what can I cook for my sister?")]
    assert texts == ["cath's allergic to figs", "My sister Catherine is a pilot"]
    assert about_those_named(library, View.of_agent(CHAT), "what can I cook for my sister?") == []


def test_a_relation_with_no_my_may_be_the_speakers(call, say):
    say("My daughter Odile is fifteen", "the girl's landed a weekend job", "a girl in the shop was rude")
    (daughter,) = call("person", name="Odile")["people"]
    assert [(each["text"][:8], each["certain"]) for each in daughter["facts"]] == [
        ("the girl", False),
        ("My daugh", True),
    ]
