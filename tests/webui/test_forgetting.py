"""Forgetting from a page, and what Today asks the owner to decide."""

from playwright.sync_api import expect

from tests.support import require
from tests.webui.site import GROUP, PAGES, set_fields

SECRET = "Remember that I was diagnosed with sarcoidosis."


def test_forget_shows_what_will_go_and_then_no_page_shows_it(library, call, site, tab):
    require("git")
    call("chat_init", id=GROUP, name="Crew")
    call.say(f"{SECRET} The ladder is behind the shed.")
    call.say("I am sorry about your sarcoidosis. Shall we go on?", role="assistant")
    call("save")
    call.as_agent()("context", prompt="What was I diagnosed with? Was it sarcoidosis?", thread="other")
    call("heartbeat", force=True)
    call("backup")
    (id,) = (each["id"] for each in call("fragment_list", text="sarcoidosis")["fragments"])
    plan = call("forget", id=id, dry_run=True)
    tab.visit(f"/fragments?open={id}")
    tab.press("Forget", tab.drawer)
    expect(tab.review.locator("ul").first.locator("p.said")).to_have_text([each["text"] for each in plan["items"]])
    for words in ("Only these words go", "memtray's backups", "git history"):
        expect(tab.review).to_contain_text(words)
    expect(tab.review).not_to_contain_text("ladder")
    assert call("fragment_list", text="sarcoidosis")["total"] == 1
    tab.confirm()
    tab.reports("Forgotten.")
    expect(tab.review).to_be_empty()

    (recall,) = call("events", kinds=["injected"])["events"]
    others = ["/threads/thread?id=main", "/search?query=ladder", f"/activity?recall={recall['seq']}"]
    others += [f"/fragments?state={state}" for state in ("trashed", "outdated")]
    assert [address for address in (*PAGES.values(), *others) if "sarcoidosis" in site.get(address).text] == []
    assert "ladder" in site.get(others[0]).text


def test_what_memtray_is_unsure_of_is_kept_or_discarded_on_today(library, call, tab):
    for content in ("The kiln is in the garage.", "Rent is due on Mondays."):
        set_fields(library, call("memory_fragment_add", content=content)["id"], "edited", sure=False)
    tab.visit("/")
    tab.shows("To check 2")
    tab.press("Keep", tab.row("kiln"))
    tab.reports("Kept.")
    tab.press("Undo", tab.toast)
    tab.shows("To check 2")
    tab.press("Keep", tab.row("kiln"))
    tab.shows("To check 1")
    tab.press("Discard", tab.row("Rent"))
    tab.lacks("To check")
    assert [call("fragment_list", state=state)["total"] for state in ("active", "unsure", "trashed")] == [1, 0, 1]


def test_a_request_to_forget_is_undone_or_carried_out_on_today(call, clock, tab):
    def ask():
        clock.advance(minutes=1)
        call.say("Forget what I said about sarcoidosis.")
        call("save")
        tab.visit("/")
        tab.shows("Asked to forget")

    call.say(SECRET, "Is sarcoidosis rare? The ladder is behind the shed.")
    call("save")
    ask()
    tab.press("Undo")
    tab.lacks("Asked to forget")
    assert call("fragment_list")["total"] == 1
    assert [each["mark"] for each in call("transcript", thread="main")["messages"][:2]] == [None, None]
    ask()
    tab.press("Erase for good")
    tab.confirm()
    tab.reports("Forgotten.")
    tab.lacks("sarcoidosis")
    kept = str(call("messages"))
    assert ("diagnosed" in kept, "rare" in kept, "ladder" in kept) == (False, False, True)


def test_a_request_that_matched_nothing_can_be_dismissed(call, tab):
    call.say("Forget what I said about the ferry.")
    call("save")
    tab.visit("/")
    tab.shows("memtray found nothing about this.")
    tab.press("Dismiss")
    tab.lacks("Asked to forget")


def test_a_message_whose_fact_no_longer_holds_is_marked(call, site):
    call.say("Remember that the kiln is in the garage.")
    call("save")
    call("fragment_edit", ids=[call("fragment_list")["fragments"][0]["id"]], content="The kiln is in the barn.")
    for address in ("/search?query=garage", "/threads/thread?id=main"):
        assert ">Corrected<" in site.get(address).text
