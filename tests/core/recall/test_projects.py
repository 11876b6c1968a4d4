import pytest

from core.facts.records import get_fact
from core.facts.revisions import revise

SHOP, BLOG = "example.com/acme/web-shop", "example.com/acme/old-blog"


def lines(call, prompt, **arguments):
    return [line.partition("] ")[2] for line in call("context", prompt=prompt, **arguments)["text"].splitlines()[2:-1]]


def remember(call, library, text, applies, besides="", **fields):
    call.say(f"Remember that {text}. {besides}", thread=text, **fields)
    call("save")
    (listed,) = call("fragment_list", text=text)["fragments"]
    revise(library, get_fact(library, listed["id"]), "edited", applies=applies)


@pytest.fixture(autouse=True)
def ports(call):
    call.say("The staging port is 8001", project=SHOP, thread="shop")
    call.say("The staging port is 8002", project=BLOG, thread="blog")


def test_another_projects_line_comes_only_by_name_and_labelled(call):
    assert lines(call, "What is our staging port?", project=SHOP) == ["user: The staging port is 8001"]
    assert lines(call, "What is our staging port?", project="example.com/acme/new") == []
    named = lines(call, "What is our staging port in old-blog?", project=SHOP)
    assert "user (project old-blog): The staging port is 8002" in named


def test_a_fact_for_all_work_comes_without_the_rest_of_its_message(call, library):
    remember(call, library, "my commit messages are short", "work", "Commit the blog theme.", project=BLOG)
    found = lines(call, "How long are my commit messages?", project=SHOP)
    assert [line.lower() for line in found] == ["user (for all work): my commit messages are short."]


def test_private_life_reaches_a_project_only_when_asked_for(call):
    call.say("My dentist is Dr Wu")
    assert lines(call, "Add a dentist field to my booking form", project=SHOP) == []
    assert lines(call, "Who is my dentist?", project=SHOP) == ["user (private): My dentist is Dr Wu"]


def test_a_private_thread_gets_a_projects_line_only_when_asked_for(call, library):
    remember(call, library, "my recipes table has no nulls", "project", project=SHOP)
    assert lines(call, "Put my recipes in a table") == []
    (line,) = lines(call, "Does my recipes table have nulls?")
    assert line.startswith("user (project web-shop): ")
