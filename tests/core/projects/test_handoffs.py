import pytest

from core.journal.work import Command, Todo, Work, note_work
from core.library import Library
from core.text.tokens import count_tokens
from tests.support import Calls

REQUEST = "Make refunds round to the cent in `refunds.py`."
WRAP_UP = """I rewrote the rounding in `refunds.py`. I tried Decimal.quantize with ROUND_DOWN, but it broke the ledger.
`test_partial_refund` still fails by one cent.

Next steps:
- Spread the remainder over the order's lines

Let me know if you want more."""


@pytest.fixture
def work(library, clock):
    def work(thread, **fields):
        clock.advance(seconds=1)
        note_work(library, thread, Work(clock.now(), **fields))

    return work


def lines(text):
    return text.split("\n")[2:-1]


def test_a_new_session_opens_with_where_the_last_left_off(talk, work, opening):
    talk("codex:1", REQUEST, WRAP_UP, "yes, drop the table", "Okay.", "I'm going to get lunch", "Enjoy!")
    work("codex:1", files=["refunds.py"], todos=[Todo("Round refunds", "done"), Todo("Update the docs", "open")])
    assert lines(opening()) == [
        f"- [2026-03-10] user (last session, asked): {REQUEST}",
        "- assistant (still failing): `test_partial_refund` still fails by one cent.",
        "- note (next step): Update the docs",
        "- assistant (next step): Spread the remainder over the order's lines",
        "- assistant (tried and dropped): I tried Decimal.quantize with ROUND_DOWN, but it broke the ledger.",
        "- assistant (done): I rewrote the rounding in `refunds.py`.",
        "- note (files changed): refunds.py",
    ]
    assert opening("blog", "another") == ""


def test_a_solved_problem_is_no_longer_open(talk, opening):
    talk("1", REQUEST, WRAP_UP, "go on", "I spread the remainder over the order's lines. All 40 tests pass now.")
    assert "still fail" not in opening() and "next step" not in opening(session="2")


def test_a_failure_outlasts_other_work_and_a_session_that_only_chats(talk, opening):
    talk("1", REQUEST, WRAP_UP, "also fix the typo in the README title", "Fixed the typo in `README.md`.")
    talk("2", "what a lovely morning it is today", "It is!")
    talk("3", "what does `Order.total` return?", "It returns `Decimal`.")
    text = opening()
    assert "test_partial_refund" in text and "lovely" not in text


@pytest.mark.parametrize(
    ("commands", "failing"),
    [
        ([("cd api && pytest tests/test_cart.py::test_total -x 2>&1 | tail", True)], "tests/test_cart.py::test_total"),
        ([("pytest tests/test_cart.py", True), ("pytest tests/test_tax.py", False)], "tests/test_cart.py"),
        ([("pytest tests/test_cart.py::test_total", True), ("pytest -q", False)], None),
        ([("npm run test", True), ("npm test", False), ("grep -r total src", True)], None),
    ],
)
def test_only_a_check_whose_last_run_failed_is_failing(talk, work, opening, commands, failing):
    talk("1", REQUEST, "Working on `refunds.py`.")
    for command in commands:
        work("1", commands=[Command(*command)])
    text = opening()
    assert failing in text if failing else "still failing" not in text


def test_progress_holds_no_secret_and_nothing_from_a_pause(call, talk, work, opening):
    talk("1", REQUEST, "Working on `refunds.py`.")
    work("1", commands=[Command("API_KEY=sk-proj-8fKq2LmZ9xWv4TnB7cYd1RsH npm test", True)])
    call("pause")
    work("1", todos=[Todo("Write to the lawyer", "open")])
    text = opening()
    assert "npm test" in text and "8fKq2" not in text and "lawyer" not in text


def test_after_a_compaction_a_session_gets_its_own_handoff(talk, opening):
    talk("claude-code:mine", REQUEST, WRAP_UP)
    talk("other", "Add a wishlist to `account.py` please.", "I added the wishlist to `account.py`.")
    text = opening(session="mine", source="compact")
    assert "(this session, asked): Make refunds" in text and "wishlist" not in text


def test_sessions_on_other_branches_are_told_apart(talk, work, opening, repo, git, tmp_path):
    shop = repo("shop")
    git("shop", "worktree", "add", "-b", "wishlist", tmp_path / "wishlist")
    talk("1", REQUEST, WRAP_UP, project=shop)
    work("1", branch="main")
    talk("2", "Add a wishlist to `account.py` please.", "Next, add the wishlist's button.", project=shop)
    work("2", branch="wishlist")
    on_main, on_wishlist = opening(shop, "3"), opening(str(tmp_path / "wishlist"), "4")
    assert "test_partial_refund" in on_main and "button" not in on_main
    assert "(another session, on branch wishlist, asked)" in on_main
    assert "button" in on_wishlist and "refund" not in on_wishlist


@pytest.mark.parametrize("prompt", ["continue", "Where did we leave off?", "上次做到哪了", "ok, 继续吧"])
def test_asking_to_go_on_gets_the_handoff(call, talk, prompt):
    talk("claude-code:1", REQUEST, WRAP_UP)
    agent = call.as_agent()
    assert "test_partial_refund" in agent("context", prompt=prompt, thread="codex:2", project="shop")["text"]
    assert agent("context", prompt=prompt, thread="codex:3", project="blog")["text"] == ""
    assert call.as_agent("whatsapp:+15550000002")("context", prompt=prompt, project="shop")["text"] == ""


def test_continue_in_a_thread_under_way_means_that_thread(call, talk):
    talk("1", REQUEST, WRAP_UP)
    talk("2", "Add a wishlist to `account.py` please.", "I have begun.")
    assert call("context", prompt="continue", thread="2", project="shop")["text"] == ""
    assert call("context", prompt="continue", thread="private")["text"] == ""
    assert "last session in shop" in call("context", prompt="where did we leave off?", thread="private")["text"]


def test_a_written_handoff_takes_the_place_of_the_picked_lines(call, talk, opening):
    talk("1", REQUEST, WRAP_UP)
    assert call.as_agent()("handoff_write", text="- Only the rounding of tax is left.", project="shop")["thread"] == "1"
    assert lines(opening())[1:] == ["- assistant (handoff): Only the rounding of tax is left."]
    call("handoff_write", text="", thread="1")
    assert "test_partial_refund" in call("handoff", project="shop")["text"]


def test_a_host_with_no_transcripts_can_write_a_handoff(call):
    call.as_agent()("handoff_write", text="The importer is half done.", project="shop")
    assert "The importer is half done." in call.as_agent()("handoff", project="shop")["text"]


def test_an_opening_is_short_and_holds_conventions_however_many_newer_facts_there_are(call, talk, opening):
    talk("1", "Remember that prices are kept in cents.", "Okay.", REQUEST, WRAP_UP)
    for number in range(40):
        call("memory_fragment_add", content=f"Module {number} is owned by team {number} of the north.", project="shop")
    call("memory_fragment_add", content="Never push to main.", applies="work")
    call("memory_fragment_add", content="My father's blood pressure is high.", layer="deep")
    text = opening()
    assert count_tokens(text) <= 500 and "blood" not in text
    assert all(words in text for words in ("test_partial_refund", "kept in cents", "Never push to main"))


def test_forgetting_reaches_handoffs_and_the_log_of_what_was_handed(call, library, talk, work, opening):
    talk("1", "Remember that the client is Norvale Shipping.", "Okay.", REQUEST, WRAP_UP)
    work("1", title="Refunds for Norvale", todos=[Todo("Mail Norvale", "open"), Todo("Update the docs", "open")])
    assert "Norvale" in opening()
    (fact,) = call("fragment_list")["fragments"]
    preview = call("forget", id=fact["id"], dry_run=True)["items"]
    assert {each["text"] for each in preview if each["kind"] == "handoff"} == {"Refunds for Norvale", "Mail Norvale"}
    call("forget", id=fact["id"])
    assert "Update the docs" in call("events", kinds=["injected"])["events"][0]["text"]
    assert not any(b"Norvale" in path.read_bytes() for path in library.places.home.rglob("*") if path.is_file())


def test_an_export_carries_projects_and_progress(call, talk, work, environ, clock, tmp_path):
    talk("1", REQUEST, WRAP_UP, project="old-shop")
    work("1", todos=[Todo("Update the docs", "open")])
    call.say("hello", thread="2", project="shop")
    call("project_merge", project="old-shop", into="shop")
    call("project_edit", project="shop", name="The shop")
    call("export", path=str(tmp_path / "export"))
    elsewhere = Calls(Library(environ | {"MEMTRAY_HOME": str(tmp_path / "elsewhere")}, clock=clock))
    elsewhere.say("Remember that ids are random.", thread="3", project="old-shop")
    elsewhere("import", path=str(tmp_path / "export"))
    assert [(each["name"], each["sessions"]) for each in elsewhere("projects")["projects"]] == [("The shop", 3)]
    assert "Update the docs" in elsewhere("handoff", thread="1")["text"]
    elsewhere.library.close()


def test_the_preview_is_the_hosts_own_call_and_uses_nothing_up(call, talk, opening):
    talk("1", REQUEST, WRAP_UP)
    call("chat_log", type="dm", id="+15550000002", content="Bob brings the ladder on Sunday")
    assert "ladder" in call("agent_view", prompt="hello", scope="whatsapp:+15550000002")["text"]
    shown = call("agent_view", project="shop")["opening"]
    assert call("events", kinds=["injected"])["events"] == []
    assert shown == call("project_view", project="shop")["opening"] == opening()


def test_an_order_for_the_moment_fades_from_the_opening_and_a_rule_stays(keep, talk, opening, clock):
    for content in ("Don't touch the header for now.", "Always run the linter before a commit."):
        keep(content, project="shop", applies="project", category="preference", confidence=0.9)
    assert "header" in opening(session="first")
    for number in range(5):
        talk(str(number), REQUEST, WRAP_UP)
    clock.advance(days=200)
    text = opening()
    assert "linter" in text and "header" not in text
