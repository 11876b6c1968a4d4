import pytest

from core.errors import UserError
from core.facts.records import update_fact
from core.person.answers import answer, opening_profile
from core.scopes import View

CORE = {"layer": "deep", "importance": 0.8}
CHAT = "whatsapp:+15550000002"


def said(call):
    return [line.partition("] ")[2] for line in call("profile")["text"].splitlines()]


def test_the_profile_has_only_what_is_sure_holds_and_is_the_owners(call, say, end):
    wish = say("No emoji, please", category="preference", importance=0.6)
    end(say("I live in Metz", **CORE), home := say("I live in Oban now", **CORE))
    family = say("My husband Tomasz is a roofer", **CORE)
    say("The kettle is new")
    for fields in ({"sure": False}, {"scope": CHAT}, {"role": "assistant"}, {"applies": "project"}):
        say(f"Left out for {list(fields)}", **CORE | fields)
    profile = call("profile")
    assert said(call) == ["I live in Oban now", "My husband Tomasz is a roofer", "No emoji, please"]
    assert [line["id"] for line in profile["lines"]] == [home.id, family.id, wish.id]


def test_it_stays_within_its_tokens_and_no_part_crowds_out_another(call, say):
    say("I am Odile", **CORE)
    pinned = say("I keep bees")
    call("profile_set", id=pinned.id, shown=True)
    say("My son Arlo is six", **CORE)
    say(*(f"我的第{number}件要紧事，说起来有一点长" for number in range(25)), **CORE)
    profile = call("profile")
    assert 240 < profile["tokens"] <= 300
    assert all(words in profile["text"] for words in ("Odile", "bees", "Arlo"))


@pytest.mark.parametrize(
    "told",
    [
        ("I'm Priya Nair.", "I run a bakery.", "I live in Boston.", "I'm vegetarian."),
        ("我叫林夏", "我是小学老师。", "我住在成都。", "我对花生过敏。"),
    ],
)
def test_a_name_a_job_a_home_and_a_diet_are_in_it_and_a_gadget_is_not(call, tell, told):
    tell(*told, "My wifi router is in the hall.")
    assert said(call) == list(told)


def test_a_doubtful_change_stands_before_the_line(call, say, library):
    update_fact(library, say("I take 50 mg of sertraline", **CORE), amended_by=say("The dose went up to 100").id)
    assert said(call) == ["The dose went up to 100", "I take 50 mg of sertraline"]


def test_a_chat_never_gets_it(call, say, library):
    say("I am Odile", shared=True, **CORE)
    chat = View.of_agent(CHAT)
    assert opening_profile(library, chat) == answer(library, chat, "profile", "who am I?") == []
    assert [hit.text for hit in opening_profile(library, View.of_agent())] == ["I am Odile"]
    with pytest.raises(UserError):
        call.as_agent(CHAT)("profile")


def test_its_lines_lead_the_block_and_outlast_everything(call, say, space, clock):
    call("hot_add", kind="major", text="Signed the lease")
    fact = say("I am Odile", **CORE)
    for number in range(40):
        call("hot_add", kind="major", text=f"Event {number} " + "事" * 40, importance=1)
    clock.advance(days=400)
    call("heartbeat", force=True)
    assert "## Hot memory\n### About the user\n- 2026-03-10 I am Odile\n### Major events\n" in space.block
    assert len(space.block.encode()) <= 4096
    space.edit("I am Odile", "I am Odile Roux")
    assert call("profile")["text"] == "- [2026-03-10] I am Odile Roux"
    call("profile_set", id=fact.id, shown=False)
    assert (call("profile")["text"], "About the user" in space.block) == ("", False)


@pytest.mark.parametrize("operation", ["hot_remove", "hot_archive"])
def test_a_line_that_was_taken_out_of_the_block_stays_out(call, say, space, operation):
    say("I am Odile", **CORE)
    call("hot_refresh")
    call(operation, id=call("hot_view")["entries"][0]["id"])
    call("heartbeat", force=True)
    assert ("Odile" in space.block, "Odile" in space.archived) == (False, operation == "hot_archive")


def test_a_line_that_is_written_under_its_heading_joins_it(call, say, space):
    say("I am Odile", **CORE)
    call("hot_refresh")
    space.edit("I am Odile\n", "I am Odile\n- I am left-handed\n")
    call("heartbeat", force=True)
    assert "left-handed" in call("profile")["text"]
