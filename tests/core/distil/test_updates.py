import pytest

from core.distil.updates import may_update, other_wordings


@pytest.mark.parametrize(
    ("older", "newer", "query"),
    [
        ("I'm on a student visa", "I have a work visa now", "What visa am I on?"),
        ("我骑的是捷安特", "捷安特被偷了，现在骑美利达", "我骑什么车？"),
    ],
)
def test_news_of_the_subject_may_be_an_update(older, newer, query):
    assert may_update(older, newer, query, wants_a_figure=False)


@pytest.mark.parametrize(
    ("older", "newer", "query"),
    [
        ("The maths exam is on June 3", "The history exam got moved to June 13", "When is the maths exam?"),
        ("The sync is at 11", "The sync now includes the design team", "When is the sync?"),
        ("My rent is 900", "My sister's rent went up to 1400", "How much is my rent?"),
        ("房租是三千", "房租每月1号交", "房租多少？"),
    ],
)
def test_news_of_something_else_is_not(older, newer, query):
    assert not may_update(older, newer, query, wants_a_figure=True)


def test_only_a_question_about_a_known_subject_has_other_wordings():
    assert "moved" in other_wordings("Where do I live?").split()
    assert "入职" in other_wordings("我在哪工作？").split()
    assert not other_wordings("I live for this")
    assert not other_wordings("What is my blood type?")


@pytest.mark.parametrize(
    ("older", "newer", "query"),
    [
        ("I ride a Trek.", "My Trek was stolen so I ride a Giant now.", "What bike do I ride?"),
        ("I'm based in Glasgow", "We moved to Bristol", "Where do I live?"),
    ],
)
def test_a_search_shows_the_update_first(call, clock, older, newer, query):
    for text in (older, newer):
        call.say(text, thread=text)
        call("save")
        clock.advance(days=7)
    assert [each["text"] for each in call("search", query=query, limit=1)["results"]] == [newer]
