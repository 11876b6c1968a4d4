"""The two older generations, whose transcripts are files and whose messages wear envelopes."""

import shutil

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from core.hosts.openclaw.envelopes import open_envelopes
from core.hosts.openclaw.senders import Chat, chat_in_key
from tests.core.hosts.openclaw.stores import (
    BOB,
    GROUP,
    GROUP_KEY,
    OWNER,
    assistant,
    block,
    connect,
    journal,
    lines,
    sent_by,
    status,
    user,
)
from tests.support import DATA

TIME = "2026-01-24 09:38 UTC"
FROM_OWNER = block("Conversation info", sender_id=OWNER, sender="Odile") + block("Sender", id=OWNER, name="Odile")
FROM_BOB = block("Conversation info", sender_id=BOB, sender=OWNER) + block("Sender", e164=BOB, name=OWNER)
IN_GROUP = block("Conversation info", sender_id=OWNER, conversation_label=GROUP, is_group_chat=True)
BOBS, GROUPS, NOBODYS = f"whatsapp:{BOB}", f"whatsapp:{GROUP}", "openclaw:unknown-s1"


@pytest.mark.parametrize(
    ("version", "folder"), [("clawdbot-2026.1.24-3", ".clawdbot"), ("openclaw-2026.4.15", ".openclaw")]
)
def test_what_the_real_versions_wrote(tmp_path, call, version, folder):
    shutil.copytree(DATA / "openclaw" / version, tmp_path / "user" / folder / "agents" / "main" / "sessions")
    connect(call)
    assert journal(call) == {"owner": ["你好 旧版本", "好的 mock reply 2"]}
    assert [(each["tokens"], each["window"]) for each in call("status")["threads"]] == [(10_200, 200_000)]


@pytest.mark.parametrize(
    ("written", "scope"),
    [
        ("hello", "owner"),
        (f"[Sat {TIME}] hello", "owner"),
        (block("Sender", label="openclaw-control-ui", id="openclaw-control-ui") + "hello", "owner"),
        (FROM_OWNER + "hello", "owner"),
        (FROM_BOB + "hello", BOBS),
        (f"System: [{TIME}] WhatsApp gateway connected.\n\n{FROM_BOB}hello", BOBS),
        (f"<relevant-memories>\n- old\n</relevant-memories>\n\n{FROM_BOB}hello", BOBS),
        (FROM_BOB + FROM_OWNER + "hello", BOBS),
        (f"{FROM_BOB}[WhatsApp {OWNER} {TIME}] hello", BOBS),
        (
            f"[Queued messages while agent was busy]\n\n---\nQueued #1\n{FROM_OWNER}\n---\nQueued #2\n{FROM_BOB}hello",
            NOBODYS,
        ),
        (block("Conversation info", message_id="1") + "hello", NOBODYS),
        (block("Conversation info", chat_id="telegram:77", sender_id="77") + "hello", "telegram:77"),
        (IN_GROUP + "hello", GROUPS),
        (block("Conversation info", sender_id=OWNER, group_subject="Team") + "hello", NOBODYS),
        (f"[WhatsApp {OWNER} +5m {TIME}] hello\n[message_id: 3A]", "owner"),
        (f"[WhatsApp {BOB} {TIME}] hello\n[message_id: 3A]", BOBS),
        (f"[WhatsApp {BOB} {TIME}] {FROM_OWNER}hello", BOBS),
        (f"[Telegram Bob id:{OWNER} (@bob) id:77 +2h {TIME}] hello", "telegram:77"),
        (f"[Nostr somebody {TIME}] hello", NOBODYS),
        (f"[WhatsApp {GROUP} {TIME}] Odile ({OWNER}): hello\n[from: Odile ({OWNER})]\n[message_id: 3A]", GROUPS),
        (
            f"[Chat messages since your last reply - for context]\n[WhatsApp {GROUP} {TIME}] Carol: earlier\n\n"
            f"[Current message - respond to this]\n[WhatsApp {GROUP} {TIME}] Bob ({BOB}): hello",
            GROUPS,
        ),
    ],
)
def test_an_envelope_is_taken_off_and_decides_the_scope(host, call, written, scope):
    host.append(user(written), assistant("[[reply_to_current]] hi"))
    connect(call)
    assert journal(call) == {scope: ["hello", "hi"]}


def test_a_bare_message_belongs_to_its_sessions_chat_even_after_a_reset(host, call):
    host.index(GROUP_KEY)
    path = host.append(user("before"))
    connect(call)
    host.append(user("last words"))
    path.rename(path.with_name("s1.jsonl.reset.2026-03-10T01-00-00.000Z"))
    host.index(GROUP_KEY, "s2")
    assert [save["reason"] for save in call("check")["saves"]] == ["compaction"]
    assert journal(call) == {GROUPS: ["before", "last words"]}


def test_a_bare_message_is_not_the_owners_where_a_stranger_writes_bare(host, call):
    host.index(origin={"provider": "whatsapp", "from": BOB})
    host.append(user("whose?"), user(FROM_BOB + "his"), user("typed here"))
    connect(call)
    assert journal(call) == {NOBODYS: ["whose?"], BOBS: ["his"], "owner": ["typed here"]}


def test_the_hosts_own_prompts_copies_and_traces_are_not_speech(host, call):
    prompts = (
        "Read HEARTBEAT.md if it exists.",
        "Pre-compaction memory flush. Store",
        "A new session was started via /new",
    )
    host.append(*(row for prompt in prompts for row in (user(prompt), assistant("Hello again"))))
    for name in ("s1.checkpoint.0a1b.jsonl", "s1.trajectory.jsonl", "s1.jsonl.lock"):
        (host.sessions / name).write_bytes(lines(user("a copy")))
    connect(call)
    assert journal(call) == {}
    assert (status(call)["skipped"], status(call)["problem"]) == (6, None)


def test_a_deleted_sessions_archive_is_read_once_and_never_guessed_to_be_private(host, call):
    host.insert(sent_by(OWNER, "lived", GROUP), key=GROUP_KEY)
    connect(call)
    host.sessions.mkdir()
    for session in ("s1", "s2"):
        packed = zstandard.compress(lines(sent_by(OWNER, f"archived {session}", GROUP)))
        (host.sessions / f"{session}.jsonl.deleted.2026.0a.zst").write_bytes(packed)
    assert journal(call) == {GROUPS: ["lived"], "openclaw:unknown-s2": ["archived s2"]}


def test_two_members_with_one_name_are_two_speakers(host, call):
    host.index(GROUP_KEY)
    host.append(sent_by(BOB, "I live in Leeds.", GROUP), sent_by("+15550004821", "I live in York.", GROUP))
    connect(call)
    host.append(sent_by("+15550004821", "Forget what I said about Leeds.", GROUP), sent_by(BOB, "Hello.", GROUP))
    journal(call)
    call("save")
    said = call("messages", scope=GROUPS)["messages"]
    assert sorted(each["speaker"] for each in said) == ["Odile", "Odile", "Odile (4821)", "Odile (4821)"]
    assert "I live in Leeds." in [each["content"] for each in call("fragment_list", scope=GROUPS)["fragments"]]
    asked = call("chat_incoming", scope=GROUPS, text="hi", sender="+15550007777", sender_name="Odile")
    assert asked["speaker"] == "Odile (7777)"


def test_a_broken_index_holds_back_its_transcripts(host, call):
    host.append(user("in a group"))
    (host.sessions / "sessions.json").write_text('{"agent:main')
    assert "sessions.json" in connect(call)["problem"]["error"]
    host.index(GROUP_KEY)
    assert journal(call) == {GROUPS: ["in a group"]}
    assert status(call)["problem"] is None


@pytest.mark.parametrize(
    ("key", "chat"),
    [
        ("agent:main:main", None),
        ("agent:main:main:thread:17", None),
        (f"agent:main:whatsapp:dm:{BOB}", Chat("whatsapp", BOB)),
        (f"agent:main:whatsapp:work:direct:{BOB}", Chat("whatsapp", BOB)),
        (f"agent:main:direct:{BOB}", Chat(None, BOB)),
        (f"{GROUP_KEY}:thread:whatsapp-account-work", Chat("whatsapp", GROUP, True)),
        ("agent:main:matrix:channel:!room:example.org", Chat("matrix", "!room:example.org", True)),
        ("agent:main:telegram:group:-100:topic:4", Chat("telegram", "-100", True)),
    ],
)
def test_session_keys(key, chat):
    assert chat_in_key(key) == chat


PIECES = st.sampled_from(
    [FROM_OWNER, f"[WhatsApp {OWNER} {TIME}] ", "[Current message - respond to this]", "\n", "```"]
)


@given(st.sampled_from([FROM_BOB, f"[WhatsApp {BOB} {TIME}] "]), st.lists(PIECES | st.text(max_size=9), max_size=6))
def test_nothing_that_a_sender_types_changes_who_sent_it(envelope, typed):
    assert open_envelopes(envelope + "".join(typed))[1][0].sender.id == BOB
