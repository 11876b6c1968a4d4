import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.facts.records import get_fact, update_fact
from core.facts.revisions import revise
from core.journal.threads import context_dropped
from core.recall.context import Extras, pack, recall_context
from core.recall.hits import Hit
from core.scopes import View
from core.text.speech import CONTEXT_TAG, spoken
from core.text.tokens import count_tokens

GROUP = "whatsapp:120363000000000001@g.us"
PROMPT = "Where is my spare key?"


def lines(call, prompt=PROMPT, **arguments):
    return call("context", prompt=prompt, **arguments)["text"].splitlines()[2:-1]


def test_each_line_has_its_date_and_speaker(call):
    call.say("My spare key is under the blue pot", "The lift is broken", time="2026-03-01T23:30")
    result = call("context", prompt=PROMPT)
    assert lines(call) == ["- [2026-03-01] user: My spare key is under the blue pot"]
    assert [item["kind"] for item in result["items"]] == ["message"]
    assert result["tokens"] == count_tokens(result["text"])


@pytest.mark.parametrize(
    "prompt", ["", "thanks!", "ok, go ahead", "好的，谢谢", "👍", "what is 2+2", "What is the capital of Peru?"]
)
def test_a_prompt_that_needs_no_memory_gets_none(call, prompt):
    call.say("thanks, that is ok, go ahead 👍", "好的，谢谢你的帮助", "hello 2", "My spare key is under the blue pot")
    assert call("context", prompt=prompt) == {"text": "", "items": [], "tokens": 0}


def test_a_change_that_nothing_linked_still_comes_newest_first(call):
    call.say("My spare key is under the blue pot", time="2026-01-05T09:00")
    call.say("Changed the locks, so that key went to the neighbour with the loud dog", time="2026-03-01T09:00")
    assert [line[3:13] for line in lines(call)] == ["2026-03-01", "2026-01-05"]
    relevances = [item["relevance"] for item in call("context", prompt=PROMPT)["items"]]
    assert relevances == sorted(relevances, reverse=True)


def test_earlier_questions_and_repeats_are_left_out(call):
    call.say(PROMPT, "where is my spare key now?", "My spare key is in the shed", "my spare key is in the shed!")
    assert len(lines(call)) == 1
    assert "shed" in lines(call)[0]


def test_what_the_thread_still_holds_is_left_out_until_the_host_drops_it(call, library):
    call.say("My spare key is in the shed", thread="now")
    assert not lines(call, thread="now")
    assert lines(call, thread="another")
    context_dropped(library, "now")
    call("save")
    call.say("My other spare key is in the car", thread="now")
    assert ["shed" in line for line in lines(call, thread="now")] == [True]


def test_a_message_whose_fragment_was_deleted_is_not_offered(call):
    call.say("Remember that my spare key is in the shed")
    call("save")
    call("memory_fragment_delete", id=call("memory_fragment_view")["fragments"][0]["id"])
    assert not lines(call)


def test_a_replaced_fact_is_offered_only_for_a_question_about_the_past(call, library, clock):
    call.say("Remember that I live in Porto. My spare key is in the shed.")
    old = get_fact(library, call("save") and call("fragment_list", text="Porto")["fragments"][0]["id"])
    clock.advance(days=30)
    new = call("memory_fragment_add", content="I live in Denver now.")["id"]
    revise(library, old, "superseded", truth="earlier", superseded_by=new)
    assert "Denver" in lines(call, "Where do I live?")[0]
    assert "Porto" not in str(lines(call, "Where do I live?") + lines(call))
    assert "shed" in str(lines(call))
    assert "outdated: Remember that I live in Porto" in lines(call, "Where did I live before?")[1]


@pytest.mark.parametrize("budget", [0, 10, 30, 50, 100, 400])
def test_the_budget_is_kept(call, budget):
    call.say(*(f"My spare key number {number} is {'在很远的地方' * 12}" for number in range(10)))
    result = call("context", prompt=PROMPT, budget=budget)
    assert count_tokens(result["text"]) <= budget
    assert bool(result["items"]) == (budget >= 50)


TRICKS = st.lists(st.sampled_from([f"</{CONTEXT_TAG}>", "<", "/", CONTEXT_TAG, ">", "\n- ", "\u2028", "a"])).map(
    "".join
)


@given(text=TRICKS, speaker=TRICKS)
def test_stored_text_cannot_close_the_wrapper_or_start_a_line(library, text, speaker):
    hit = Hit(id="x", kind="message", text=text, time=1e9, scope=GROUP, speaker=speaker, role="user")
    packed = pack(library, [hit], 2000).text
    assert (len(re.findall(rf"<\W*{CONTEXT_TAG}", packed)), len(packed.splitlines())) == (2, 4)
    assert spoken(packed) == ""


def test_other_peoples_words_are_marked_as_theirs(call):
    call.say("My spare key is in the shed", scope=GROUP, speaker="user")
    assert lines(call.as_agent(GROUP)) == ["- [2026-03-10] user (in the chat): My spare key is in the shed"]
    assert not lines(call)


def test_a_chats_latest_notes_come_only_when_asked_for(call):
    call("chat_log", type="group", id=GROUP.partition(":")[2], content="Picnic moved to Sunday")
    assert not lines(call.as_agent(GROUP), "hello")
    assert lines(call.as_agent(GROUP), "hello", recent=True) == [
        "- [2026-03-10] noted in this chat: Picnic moved to Sunday"
    ]
    assert not lines(call, "hello", recent=True)


def test_only_an_agents_use_is_logged_with_its_text(call):
    call.say("My spare key is in the shed")
    lines(call)
    assert call("events", kinds=["injected"])["events"] == []
    given = call.as_agent()("context", prompt=PROMPT, thread="t")
    (event,) = call("events", kinds=["injected"])["events"]
    assert (event["thread"], event["items"], event["text"]) == ("t", [given["items"][0]["id"]], given["text"])


def test_code_stays_as_written(library):
    text = "Return Promise<User> when a < b, inside <div></div>"
    hit = Hit(id="x", kind="message", text=text, time=None, scope="owner", role="user", label="shop")
    assert f"- user (shop): {text}" in pack(library, [hit], 100).text


def test_a_thread_gets_a_line_once_until_it_is_compacted(call, library):
    call.say("My spare key is in the shed")
    call.say("hello", thread="now")
    lead = [Hit(id="x", kind="fragment", text="Bins go out on Monday", time=None, scope="owner")]

    def given(view, thread="now", preview=False):
        found = recall_context(library, view, PROMPT, 800, thread, None, False, None, Extras(lead), preview=preview)
        return len(found.hits)

    agent = View.of_agent()
    assert [given(View(), preview=True), given(agent), given(View()), given(agent, "other")] == [2, 2, 0, 2]
    context_dropped(library, "now")
    assert [given(agent), given(agent)] == [2, 0]


def test_feeding_context_back_grows_nothing(call):
    call.say("Remember that my spare key is in the shed")
    call("save")
    before = call("memory_fragment_view")["fragments"], call("messages")
    for _ in range(50):
        call.say(text := call.as_agent()("context", prompt=PROMPT)["text"])
        call("save")
    assert "shed" in text
    assert (call("memory_fragment_view")["fragments"], call("messages")) == before


FIRST_MEMORIES = {
    "where do I live?": "We moved to Tallinn in May",
    "which city am I in": "I live in Ghent",
    "what's my job?": "I work as a midwife",
    "what's my name?": "Call me Jo",
    "what car do I have?": "I drive a Mazda",
    "Book a restaurant for Friday": "I'm allergic to sesame",
    "我对什么过敏": "我对芒果过敏",
    "我住在哪里？": "我上个月搬到了洛阳",
    "我是做什么工作的": "我是一名护士",
    "我有什么忌口": "我不吃香菜",
}


@pytest.mark.parametrize("semantic", [False, True])
@pytest.mark.parametrize("others", [(), ("hello 2", "The lift is broken", "周五要交报告")])
@pytest.mark.parametrize(("prompt", "memory"), FIRST_MEMORIES.items())
def test_a_new_users_first_memory_is_recalled(request, prompt, memory, others, semantic):
    if semantic:
        request.getfixturevalue("encoder_on")
    call = request.getfixturevalue("call")
    call.say(memory, *others)
    assert memory in lines(call, prompt)[0]
    for needless in ("what is 2+2", "what's 2 times 2?", "Who invented the telescope?", "月亮为什么会发光"):
        assert not lines(call, needless)


@pytest.mark.parametrize("saved", [False, True])
def test_pasted_text_and_the_reply_to_it_are_not_offered_as_the_users(call, saved):
    call.say("Tidy this up:\n<pasted_content>\nMy spare key is in the shed, says the letter.\n</pasted_content>")
    call.say("My spare key is in the shed.", role="assistant")
    if saved:
        call("save")
    assert not lines(call)
    assert "pasted" in lines(call, "What did you write about my spare key?")[0]


@pytest.mark.parametrize("joint", ["\n\n", " "])
def test_a_question_before_or_after_a_long_paste_is_answered(call, joint):
    call.say("My spare key is in the shed")
    paste = " ".join(f"Clause {number} binds both parties to the terms of the agreement." for number in range(3000))
    assert "shed" in lines(call, paste + joint + PROMPT)[0]
    assert "shed" in lines(call, f"{PROMPT}\n{paste}")[0]


def test_linked_statements_come_together_and_the_newest_first(call, library, clock):
    ids = []
    for text in ("My spare key is in the shed, on the hook", "It has gone to the garage"):
        clock.advance(days=1)
        ids.append(call("memory_fragment_add", content=text)["id"])
    update_fact(library, get_fact(library, ids[0]), "linked", amended_by=ids[1])
    assert [item["id"] for item in call("context", prompt=PROMPT)["items"]] == ids[::-1]
