from desktop.demo import fill_demo


def test_the_story_leaves_something_to_see_everywhere(encoder_on, library, call):
    fill_demo(library)
    status = call("status")
    assert not status["problems"]
    live = status["threads"][0]
    assert (live["thread"], live["unsaved"], live["due"]) == ("opening day", 18, None)
    assert "陈师傅" in call("search", query="oolong")["results"][0]["text"]
    assert "Suzhou" in call("search", query="Where do I live?")["results"][0]["text"]
    assert {chat["name"] for chat in call("chat_list")["chats"]} == {"陈师傅", "Willow Tea opening crew"}
    assert len(call("chat_stopped")["stopped"]) == 3
    assert any(event["changed"] for event in call("events", kinds=["saved"])["events"])
    assert "### Major events\n- " in (library.workspace / "MEMORY.md").read_text(encoding="utf-8")
    assert list(library.workspace.glob("memory/archive-daily/*.md"))
    assert "tea-Leaves" not in str(call("messages"))
    assert "test_partial_refund" in call("handoff", project="willow-shop")["text"]
    assert "Lin Xia" in call("profile")["text"] and call("plans")["plans"]
