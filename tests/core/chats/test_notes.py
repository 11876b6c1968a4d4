import pytest

from core.chats.owners import set_owner_scopes
from core.documents.owners import note_scope

OWNERS, BOBS = "+15550000001", "+15550000002"


def session(key, *senders, **fields):
    more = "".join(f', "{name}": {value}' for name, value in fields.items())
    envelope = 'user: Conversation info (untrusted metadata):\n```json\n{{"sender_id": "{}"{}}}\n```\nhello\n'
    head = f"# Session: 2026-03-09 23:42:10 UTC\n\n- **Session Key**: {key}\n- **Source**: whatsapp\n\n"
    return head + "".join(envelope.format(sender, more) for sender in senders)


@pytest.mark.parametrize(
    ("note", "scope"),
    [
        ("# 2026-03-10\n- Bought tea", "owner"),
        (session("agent:main:main", OWNERS), "owner"),
        (session(f"agent:main:whatsapp:direct:{OWNERS}"), "owner"),
        (session("agent:main:main", BOBS), f"whatsapp:{BOBS}"),
        (session(f"agent:main:whatsapp:work:direct:{BOBS}"), f"whatsapp:{BOBS}"),
        (session(f"agent:main:dm:{BOBS}"), f"whatsapp:{BOBS}"),
        (session("agent:main:whatsapp:group:12@g.us:thread:whatsapp-account-b", OWNERS), "whatsapp:12@g.us"),
        (session("agent:main:telegram:group:-100"), "telegram:-100"),
        (session("agent:main:main", OWNERS, BOBS), None),
        (session("agent:main:main", OWNERS, is_group_chat="true"), None),
    ],
)
def test_a_hosts_note_belongs_to_the_chat_that_it_records(library, note, scope):
    set_owner_scopes(library, [f"whatsapp:{OWNERS}"])
    assert note_scope(library, note) == scope


def test_until_the_owner_is_known_only_a_lone_voice_in_the_main_thread_is_theirs(library):
    assert note_scope(library, session("agent:main:main", BOBS)) == "owner"
    assert note_scope(library, session("agent:main:main", OWNERS, BOBS)) is None
    assert note_scope(library, session(f"agent:main:whatsapp:direct:{BOBS}")) == f"whatsapp:{BOBS}"


def test_such_a_note_is_found_only_in_its_chat_until_that_is_erased(call, library):
    note = library.workspace / "memory" / "2026-03-09-2342.md"
    note.parent.mkdir(parents=True)
    note.write_text(session("agent:main:whatsapp:group:12@g.us") + "user: The kiln is fired on Friday.\n")
    call("chat_init", id="12@g.us")
    assert call("search", query="kiln")["results"] == []
    assert call("search", query="kiln", scope="whatsapp:12@g.us")["results"]
    assert [copy["where"] for copy in call("chat_erase", id="12@g.us")["remaining"]] == [str(note)]
    assert call("chat_search", query="kiln")["results"] == []


def test_a_note_of_a_topic_belongs_to_the_topics_chat(library):
    note = "# Session: 2026-03-10\n- **Session Key**: agent:main:telegram:group:-100200:topic:7\n"
    assert note_scope(library, note) == "telegram:-100200"
