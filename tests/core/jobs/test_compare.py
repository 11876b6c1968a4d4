import pytest

from core.facts.records import Fact
from core.jobs import compare
from core.text.restating import wording_digest

GROUP = "whatsapp:120363000000000001@g.us"


def current(fragments):
    return [fragment.content for fragment in fragments if fragment.state == "active"]


def test_a_repeat_strengthens_the_fragment_there_is(tell):
    (first,) = tell("I love hiking.")
    (again,) = tell("I really like hiking")
    assert again.id == first.id
    assert again.weight > first.weight


def test_remember_deepens_what_is_known(tell):
    (kept,) = tell("My locker is 41.", "Remember that my locker is 41.")
    assert (kept.layer, kept.source) == ("deep", "explicit")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("My locker is 41.", "My locker is 14."),
        ("The freezer is at -5", "The freezer is at 5"),
        ("I take vitamin A", "I take vitamin"),
        ("I eat fish.", "I don't eat fish."),
        ("My aunt is Mary.", "My aunt is Marie."),
        ("Tom owes Anna 5.", "Anna owes Tom 5."),
        ("My name is Max.", "Your name is Max."),
        ("The fee is 5 dollars.", "The fee is 5 euros."),
        ("The budget increased.", "The budget decreased."),
        ("I am a teacher.", "I was a teacher."),
        ("我吃辣", "我不吃辣"),
        ("房租三千", "房租四千"),
        ("👍", "👎"),
    ],
)
def test_different_facts_are_never_repeats(one, other):
    assert wording_digest(one) != wording_digest(other)


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("I live in Boston.", "I moved to Denver."),
        ("我住在北京。", "搬到杭州了"),
        ("The meeting is at 3.", "the meeting is now at 4"),
        ("We use npm.", "switched to pnpm"),
        ("I love coriander.", "I hate coriander."),
        ("I live in Lisbon.", "I live in Helsinki."),
        ("My rent is 900.", "My rent is 950."),
        ("I work at Spotify.", "I work at Klarna."),
        ("My favourite colour is orange.", "My favourite colour is teal."),
        ("我的手机号是13511112222", "我的手机号是13733334444"),
        ("房租每月4000", "房租涨到4500了"),
    ],
)
def test_a_changed_fact_supersedes_and_the_old_one_stays_in_history(tell, older, newer):
    old, new = tell(older, newer)
    assert (old.content, old.state, old.superseded_by, new.state) == (older, "outdated", new.id, "active")


def test_search_puts_the_current_fact_first(tell, call):
    tell("I live in Boston.", "I moved to Denver.")
    results = call("search", query="where do I live")["results"]
    assert [(each["text"], each["outdated"]) for each in results] == [
        ("I moved to Denver.", False),
        ("I live in Boston.", True),
    ]


def test_a_change_spares_the_other_facts_of_a_sentence(tell):
    assert current(tell("I live in Leeds and work at Arup.", "I moved to York.")) == [
        "I work at Arup.",
        "I moved to York.",
    ]


def test_going_back_to_an_earlier_value(tell):
    tell("I live in Boston.", "I moved to Denver.")
    fragments = tell("I live in Boston.")
    assert [each.state for each in fragments] == ["outdated", "outdated", "active"]


def test_old_news_does_not_supersede(tell):
    tell("I live in Boston.")
    new, old = tell("I moved to Denver.", time="2020-01-01T10:00", thread="imported")
    assert (new.state, old.state, old.superseded_by) == ("active", "outdated", new.id)


def test_old_news_is_older_than_the_last_repeat(tell):
    tell("I live in Boston.", time="2019-01-01T10:00")
    tell("I live in Boston.")
    assert current(tell("I moved to Denver.", time="2020-01-01T10:00")) == ["I live in Boston."]


def test_an_old_repeat_does_not_bring_an_outdated_fact_back(tell):
    tell("I live in Boston.", "I moved to Denver.")
    fragments = tell("I live in Boston.", time="2020-01-01T10:00")
    assert [each.state for each in fragments] == ["outdated", "active"]


@pytest.mark.parametrize("scope", ["owner", GROUP])
def test_speakers_stay_apart(tell, scope):
    tell("I live in Boston.", scope=scope, speaker="Ann")
    assert len(current(tell("I live in Boston.", "I moved to Denver.", scope=scope, speaker="Bob"))) == 2


def test_scopes_stay_apart(tell):
    tell("I live in Boston.")
    tell("I moved to Denver.", scope=GROUP)
    assert current(tell()) == ["I live in Boston."]


def test_an_assistant_never_supersedes_the_owner(tell):
    tell("The launch is on 3 May.")
    fragments = tell("We agreed that the launch moved to 9 June.", role="assistant")
    assert [(each.role, each.state) for each in fragments] == [("user", "active"), ("assistant", "active")]


def test_projects_have_their_own_tools_but_share_a_home(tell):
    tell("We use npm.", "I live in Boston.", project="shop")
    fragments = tell("We switched to pnpm.", "I moved to Denver.", project="blog")
    assert current(fragments) == ["We use npm.", "We switched to pnpm.", "I moved to Denver."]


def test_fragments_added_edited_and_trashed_elsewhere_are_followed(tell, call):
    edited = call("memory_fragment_add", content="I like tea.")["id"]
    trashed = call("memory_fragment_add", content="I work at Arup.")["id"]
    call("memory_fragment_update", id=edited, content="I live in Boston.")
    call("memory_fragment_delete", id=trashed)
    fragments = tell("I moved to Denver.", "I work at Arup.")
    assert [each.state for each in fragments] == ["outdated", "trashed", "active", "active"]


def test_a_fact_is_found_behind_many_newer_ones(tell):
    tell("I live in Boston.", *(f"Remember that box {number} is in the attic." for number in range(60)))
    fragments = tell("I moved to Denver.")
    assert [each.content for each in fragments if each.state == "outdated"] == ["I live in Boston."]


def test_forgetting_leaves_no_vector_and_the_fact_is_not_distilled_again(tell, call, library):
    (kept,) = tell("I live in Boston.")
    tell("thanks")
    call("forget", id=kept.id)
    assert library.db.value("SELECT count(*) FROM fact_vectors") == 0
    assert tell("Hello! I live in Boston.", time="2026-03-01T10:00") == []


def test_feeding_recalled_context_back_grows_nothing(tell, call):
    tell("Turns out the outage was caused by an expired certificate.")
    before = tell("The root cause of the slow build was a cold cache.", role="assistant")
    assert len(before) == 2
    for _ in range(5):
        context = call("context", prompt="what caused the outage and the slow build?")["text"]
        assert "certificate" in context
        tell(f"{context}\nthanks")
        tell("\n".join(context.splitlines()[1:-1]), *(each.content for each in before), role="assistant")
    assert tell("It turns out that the outage was caused by an expired TLS certificate.", role="assistant") == before


@pytest.mark.parametrize(
    "pattern",
    [
        "阿橙的第{}只茶壶",
        "Teapot {} from the market",
        "Test fact number {} about gardening",
        "买了{}本书",
        "Room {0} has {0} chairs",
        "The customer {} prefers email",
    ],
)
def test_a_numbered_series_stays_whole(encoder_on, call, pattern):
    outcomes = [call("memory_fragment_add", content=pattern.format(number))["outcome"] for number in range(2, 6)]
    assert outcomes == ["new"] * 4


@pytest.mark.parametrize(
    ("plan", "news", "truth"),
    [
        ("I'm flying to Lisbon on 12 May.", "The Lisbon trip is cancelled.", "withdrawn"),
        ("I still owe Marek 80 euros.", "I paid Marek back.", "done"),
        ("我下个月要去成都旅游", "成都不去了", "withdrawn"),
    ],
)
def test_news_that_a_plan_is_off_or_done_closes_it_alone(tell, plan, news, truth):
    other, old, new = tell("I have a dentist appointment on 3 April.", plan, news)
    assert (other.truth, old.truth, old.superseded_by, new.category) == ("current", truth, new.id, "outcome")


def test_a_change_to_a_statement_with_details_is_at_least_linked(tell):
    old, new = tell("I live in Hangzhou, ten minutes by bike from the shop.", "I moved to Suzhou.")
    assert new.id in (old.amended_by, old.superseded_by)


def test_a_change_to_one_half_of_a_statement_hides_nothing(encoder_on, call):
    for text in ("I rent in Leith and the boiler is broken.", "The boiler has been fixed now."):
        call("memory_fragment_add", content=text)
    assert len(call("fragment_list", state="active")["fragments"]) == 2


def test_a_link_does_not_give_way_to_a_less_likely_one(tell, monkeypatch):
    old, new = tell("Swimming is on Tuesdays at 6, at the Lido.", "Swimming moved to Thursdays, same time.")
    assert old.amended_by == new.id

    def linking_wrongly(judge, encoder, neighbours, fact):
        return [compare._judged_alone(judge, encoder, old, fact)._replace(effect="amends")]

    monkeypatch.setattr(compare, "pairs_for", linking_wrongly)
    assert tell("I switched my phone to Vodafone.")[0].amended_by == new.id


def test_a_plain_statement_about_another_thing_hides_nothing(tell):
    assert len(current(tell("Our train to Turin leaves at 7:40.", "Our train home from Turin leaves at 5pm."))) == 2


def test_a_replacement_is_as_prominent_as_what_it_replaces(tell):
    old, new = tell("Remember that my locker is 41.", "My locker is 52 now.")
    assert (old.state, new.layer, new.importance) == ("outdated", "deep", old.importance)


def test_one_projects_way_does_not_end_a_wish_for_all_work(tell):
    tell("In every project, always use npm.", project="shop")
    assert len(current(tell("In this repo, use pnpm from now on.", project="shop"))) == 2


@pytest.mark.parametrize(
    ("earlier", "later", "same"),
    [
        ("I live in Boston.", "I live in Denver.", True),
        ("我住在杭州", "我住在成都", True),
        ("That's Dr Rennie.", "Treen has got engaged!", False),
        ("doc has me on warfarin, 5 mg", "clinic knocked my blood thinner down to 4 mg.", False),
    ],
)
def test_a_frame_is_words_that_two_statements_share(earlier, later, same):
    facts = (Fact(id="", scope="owner", content=text, time=0, created=0) for text in (earlier, later))
    assert compare.in_same_frame(*facts) == same
