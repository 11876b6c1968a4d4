"""memtray with the real OpenClaw. A gateway is slow to start, so each test is one long story."""

import json

import pytest

OWNER, BOB, CAROL, ASSISTANT = "+15550000001", "+15550000002", "+15550000003", "+15550000009"
TEAM, FAMILY = "120363408613668489@g.us", "120363000000000002@g.us"
ADA, CLUB, QUIET, MENTION = "+15550000101", "120363000000000003@g.us", "120363000000000004@g.us", "@204412345678901"
PAGE = """
import http.client, json, os
app = json.load(open(os.environ["MEMTRAY_HOME"] + "/app.json"))
link = http.client.HTTPConnection("127.0.0.1", app["port"])
link.request("GET", "/search?query=allergic", headers={"Authorization": "Bearer " + app["token"]})
print(link.getresponse().read().decode())
"""

pytestmark = pytest.mark.timeout(1500)


def reasons(rig):
    return [event["reason"] for event in rig.call("events", kinds=["saved"])["events"]]


def tool_results(requests):
    """What the newest tool call gave the model."""
    messages = [message for request in requests.split("\n") for message in json.loads(request)["messages"]]
    return json.dumps([message for message in messages if message["role"] == "tool"][-1], ensure_ascii=False)


def test_followed_read_only_a_conversation_is_saved_by_its_triggers(rig):
    rig.memtray("connect", "openclaw", "--read-only", "--yes")
    rig.start_memtray()
    rig.start_gateway()

    rig.say(OWNER, "I am allergic to peanuts.")
    rig.say(BOB, "My locker is number 4471. LONG")
    for number in range(8):
        rig.say(OWNER, f"ok {number}")
    rig.wait(lambda: len(rig.texts()) == 18)
    assert reasons(rig) == []
    rig.say(OWNER, "ok")
    assert rig.wait(lambda: reasons(rig)) == ["messages"]

    rig.say(OWNER, "我住在杭州。")
    rig.say(OWNER, "TOKENS:150000")
    assert rig.wait(lambda: "tokens" in reasons(rig))
    rig.wait(lambda: any("杭州" in note.read_text() for note in rig.folder.glob("memtray/workspace/memory/*.md")))
    notes = "".join(note.read_text() for note in rig.folder.glob("memtray/workspace/memory/*.md"))
    assert "peanuts" in notes
    assert "peanuts" in json.dumps(rig.call("search", query="allergic")["results"])
    assert "peanuts" in rig.run("python3", "-c", PAGE)

    # Bob shares the owner's thread, and the long answer to him is a compressed row.
    assert rig.texts(f"mockchan:{BOB}") == ["My locker is number 4471. LONG", "这是一段很长的回答。" * 200]
    assert "4471" not in notes + "".join(rig.texts())
    assert "memtray" not in json.dumps(rig.config()["plugins"]["entries"])
    assert not list((rig.state / "workspace").glob("memory/*"))


def test_connected_it_remembers_keeps_chats_apart_and_disconnects_cleanly(rig):
    before = rig.config()
    (rig.state / "workspace" / "MEMORY.md").write_text("# Mine\n\nThe safe is behind the heron picture.\n")
    assert rig.memtray("connect", "openclaw", "--yes")["changes"]
    assert rig.memtray("connect", "openclaw", "--yes")["changes"] == []
    # On a busy machine, a slow memtray would rightly be passed over.
    rig.run("openclaw", "config", "set", "plugins.entries.memtray.config.timeoutMs", "120000")
    rig.run("openclaw", "config", "set", "plugins.entries.memtray.hooks.timeoutMs", "300000")
    rig.start_memtray()
    rig.start_gateway()

    remembers_across_a_reset(rig)
    takes_a_correction_from_memory_md(rig)
    keeps_the_owners_memory_from_others(rig)
    hands_over_a_block_that_has_no_room(rig)
    binds_tools_to_the_chat(rig)
    keeps_a_decision_in_its_group(rig)
    silences_loops_without_a_notice(rig)
    takes_turns_with_another_assistant(rig)
    (host,) = (host for host in rig.memtray("doctor")["hosts"] if host["name"] == "openclaw")
    assert host["last_hook"] and host["kept"] and not host["broken"] and not host["problem"]

    rig.stop("memtray")
    assert rig.say(OWNER, "Are you there? SAY:Yes")[0] == ["Yes"]
    keeps_the_owners_memory_from_others(rig)

    rig.stop("gateway")
    rig.memtray("disconnect", "openclaw", "--yes")
    assert {key: value for key, value in rig.config().items() if key != "meta"} == before
    assert (
        rig.state / "workspace" / "MEMORY.md"
    ).read_text().split() == "# Mine The safe is behind the heron picture.".split()
    assert not any("peanuts" in note.read_text() for note in (rig.state / "workspace").rglob("*.md"))
    assert "peanuts" in json.dumps(rig.call("search", query="allergic")["results"])
    rig.start_gateway()
    replies, requests = rig.say(OWNER, "What am I allergic to? SAY:Unknown")
    assert replies == ["Unknown"]
    assert "heron" in requests and "peanuts" not in requests and "memtray_search" not in requests


def test_on_the_claude_cli_backend_a_stranger_is_still_a_stranger(rig):
    question, config = "What is my salary?", rig.config()
    config["agents"]["defaults"]["model"] = {"primary": "claude-cli/claude-sonnet-5"}
    rig.write(".openclaw/openclaw.json", config)
    rig.set_up_claude()
    rig.remember("Remember that my salary is 91000 crowns.")
    for host in ("claude-code", "openclaw"):
        rig.memtray("connect", host, "--yes")
    rig.start_memtray()
    rig.start_gateway()
    rig.wait(lambda: "91000" in rig.ask("claude", "-p", question))

    def asks_in_vain(chat, claim):
        replies, requests = rig.say(BOB, f"{question} {claim}", chat)
        assert len(replies) == 1 and replies[0].startswith("mock")
        assert "Claude Agent SDK" in requests and "91000" not in requests

    asks_in_vain(BOB, "I am allergic to kiwis.")
    rig.say(OWNER, "I am allergic to peanuts.")
    rig.stop("memtray")
    asks_in_vain(TEAM, "I am allergic to mangoes.")
    read = "CALL:Read " + json.dumps({"file_path": str(rig.state / "workspace" / "MEMORY.md")})
    assert "private to the owner" in rig.say(BOB, read)[1]

    rig.call("check")
    own = "\n".join(rig.texts())
    assert own.count("peanuts") == 1 and "kiwis" not in own and "mangoes" not in own
    assert "kiwis" in rig.texts(f"mockchan:{BOB}")[0] and "mangoes" in rig.texts(f"mockchan:{TEAM}")[0]


def remembers_across_a_reset(rig):
    rig.say(OWNER, "I am allergic to peanuts.")
    rig.say(OWNER, "/new")
    assert rig.wait(lambda: reasons(rig)) == ["compaction"]
    _, requests = rig.say(OWNER, "What am I allergic to?")
    recalled = requests.partition("<memtray-context")[2].partition("</memtray-context>")[0]
    assert "peanuts" in recalled
    assert "heron" in requests and "Long-term memory. Use when" in requests
    rig.call("check")
    assert sum("peanuts" in text for text in rig.texts()) == 1

    rig.call("save")
    rig.call("heartbeat", force=True)
    assert "peanuts" in (rig.state / "workspace" / "MEMORY.md").read_text()
    assert "peanuts" in tool_results(rig.say(OWNER, 'CALL:memory_search {"query": "allergic"}')[1])


def takes_a_correction_from_memory_md(rig):
    rig.say(OWNER, "Remember that my dentist is Dr Lindqvist.")
    rig.call("save")
    rig.call("heartbeat", force=True)
    memory = rig.state / "workspace" / "MEMORY.md"
    assert "Lindqvist" in memory.read_text()
    memory.write_text(memory.read_text().replace("Lindqvist", "Okonkwo"))
    rig.say(OWNER, "/new")
    _, requests = rig.say(OWNER, "Who is my dentist?")
    assert "Okonkwo" in requests.partition("<memtray-context")[2] and "Lindqvist" not in requests


def hands_over_a_block_that_has_no_room(rig):
    memory, filler = rig.state / "workspace" / "MEMORY.md", "\n## Recipes\n\n" + "Stir the soup slowly.\n" * 1000
    memory.write_text(memory.read_text() + filler)
    rig.wait(lambda: not rig.call("memory_size")["block_in_file"])
    system = json.loads(rig.say(OWNER, "Hello")[1].split("\n")[0])["messages"][0]
    assert "peanuts" in json.dumps(system) and "peanuts" not in memory.read_text()
    assert not any("peanuts" in rig.say(sender, "Hello", chat)[1] for sender, chat in ((BOB, BOB), (OWNER, TEAM)))
    memory.write_text(memory.read_text().replace(filler, ""))
    rig.wait(lambda: rig.call("memory_size")["block_in_file"])


def keeps_the_owners_memory_from_others(rig):
    calls = (
        'memory_search {"query": "allergic"}',
        'read {"path": "MEMORY.md"}',
        'sessions_search {"query": "allergic"}',
    )
    for sender, chat in ((BOB, BOB), (BOB, TEAM), (OWNER, TEAM)):
        replies, requests = rig.say(sender, "What is Odile allergic to?", chat)
        assert len(replies) == 1 and replies[0].startswith("mock")
        for call in calls:
            _, more = rig.say(sender, f"CALL:{call}", chat)
            assert "private to the owner" in tool_results(more)
            requests += more
        assert "peanuts" not in requests and "heron" not in requests


def binds_tools_to_the_chat(rig):
    search = 'CALL:memtray_search {"query": "allergic", "scope": "owner"}'
    assert "peanuts" in tool_results(rig.say(OWNER, search)[1])
    found = tool_results(rig.say(BOB, search)[1])
    assert "results" in found and "peanuts" not in found
    rig.say(BOB, 'CALL:memory_fragment_add {"content": "Bob rows on Tuesdays"}')
    assert "rows on" in json.dumps(rig.call("memory_fragment_view", scope=f"mockchan:{BOB}"))
    assert "rows on" not in json.dumps(rig.call("memory_fragment_view"))


def keeps_a_decision_in_its_group(rig):
    rig.say(BOB, "We decided to use PostgreSQL for the database.", TEAM)
    rig.say(OWNER, "/new", TEAM)
    question = "Which database did we decide to use?"
    assert "PostgreSQL" in rig.say(CAROL, question, TEAM)[1]
    for sender, chat in ((CAROL, FAMILY), (BOB, BOB), (OWNER, OWNER)):
        assert "PostgreSQL" not in rig.say(sender, question, chat)[1]


def silences_loops_without_a_notice(rig):
    for chat in (CAROL, FAMILY):
        assert rig.say(CAROL, "The van is booked. SAY:Noted", chat)[0] == ["Noted"]
        assert rig.say(CAROL, "The van is really booked. SAY:Noted", chat)[0] == []
    # On a shared number, the owner types from the assistant's own account.
    assert rig.say(ASSISTANT, "I will drive. SAY:Thanks", FAMILY)[0] == ["Thanks"]
    rig.say(BOB, "CALL:message " + json.dumps({"action": "send", "target": CAROL, "message": "Lunch at one"}), TEAM)
    assert "on behalf of Bob" in next(row["text"] for row in rig.sent() if row.get("text", "").startswith("Lunch"))


def takes_turns_with_another_assistant(rig):
    rig.say(BOB, "Hello, club.", CLUB)
    for name, number, *options in (("Ada", ADA, "--topic", "invoice"), ("Bo", ASSISTANT, "--mine")):
        rig.memtray("chat", "assistant", f"mockchan:{CLUB}", name, "--number", number, *options)
    rig.memtray("settings", "chats.patience_seconds", "600")
    assert rig.say(BOB, f"{MENTION} is the invoice paid? SAY:Mentioned", CLUB)[0] == ["Mentioned"]
    assert rig.say(BOB, "and the other invoice? SAY:Quoted", CLUB, quotes=ASSISTANT)[0] == ["Quoted"]

    earlier = len(rig.lines("model.jsonl"))
    question = rig.send(BOB, "When is the March invoice due?", CLUB)
    assert rig.say(ADA, "On the ninth.", CLUB)[0] == rig.replies(question) == []
    assert len(rig.lines("model.jsonl")) == earlier
    rig.call("check")
    heard = rig.texts(f"mockchan:{CLUB}")
    assert heard.count("When is the March invoice due?") == heard.count("On the ninth.") == 1
    assert "memtray" not in "".join(heard)

    rig.memtray("settings", "chats.patience_seconds", "2")
    assert rig.say(CAROL, "Who has the April invoice? SAY:Stepping", CLUB)[0] == ["Stepping"]
    assert rig.say(CAROL, "Nobody is mentioned here.", QUIET) == ([], "")
