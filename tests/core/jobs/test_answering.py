CHAT = "whatsapp:+15550000002"


def test_the_profile_opens_a_private_thread_once_and_no_other(call, keep):
    keep("My name is Odile Marchetti.", layer="deep", importance=0.8)
    agent = call.as_agent()
    assert "Odile" in agent("context", prompt="hi", thread="new")["text"]
    assert agent("context", prompt="hi", thread="new")["text"] == ""
    assert agent("context", prompt="hi", thread="coding", project="shop")["text"] == ""
    assert call.as_agent(CHAT)("context", prompt="hi", thread="chat")["text"] == ""
    assert call("context", prompt="hi")["text"] == ""


def test_a_question_about_plans_is_answered_from_them_and_kept_from_coding_talk(tell, call):
    tell("I have a dentist appointment next Friday at 3pm.")
    assert "(coming up): I have a dentist" in call("context", prompt="What's coming up?")["text"]
    assert "dentist" not in call("context", prompt="what is the plan for this refactor?", project="shop")["text"]


def test_a_plan_whose_day_is_over_is_recalled_but_not_as_something_ahead(tell, call, clock):
    tell("I have my driving exam next Friday.")
    clock.advance(days=30)
    tell("My Spanish exam is in three weeks.")
    ahead = call("context", prompt="do I have any exams coming up?")["text"]
    assert "Spanish" in ahead and "driving" not in ahead
    assert "driving" in call("context", prompt="when did I take my driving exam?")["text"]
