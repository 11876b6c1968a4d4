import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.chats.folders import chats_on_disk, locate
from core.chats.ids import canonical_scope, chat_scope
from core.chats.profiles import start_chat
from core.errors import UserError

ids = st.text(max_size=40) | st.lists(
    st.sampled_from(
        "+ - 0 00 15550000002 1600000000 :7 @ . / .. \\ lid g us g.us c.us A a _ group: whatsapp: ( )".split()
    ),
    max_size=6,
).map("".join)
channels = st.sampled_from(["whatsapp", "telegram"])


def scope_or_none(channel, id, type=None):
    try:
        return chat_scope(channel, id, type)
    except UserError:
        return None


@pytest.mark.parametrize(
    "spelling",
    [
        "+15550000002",
        "15550000002",
        "+1 (555) 000-0002",
        "(+1) 555.000.0002",
        "0015550000002",
        "\u202a+1\xa0555\xa0000‑0002\u202c",
        "＋１５５５００００００２",
        "15550000002@s.whatsapp.net",
        "15550000002:7@S.WhatsApp.net",
        "15550000002@c.us",
        "15550000002@hosted",
        "whatsapp:+15550000002",
        "-15550000002",
        "15550000002-s-whatsapp-net",
    ],
)
def test_every_spelling_of_a_number_is_one_chat(spelling):
    assert canonical_scope(f"WhatsApp:{spelling}") == "whatsapp:+15550000002"


@pytest.mark.parametrize(
    ("spelling", "scope"),
    [
        ("whatsapp:15550000002@lid", "whatsapp:15550000002@lid"),
        ("whatsapp:15550000002:3@hosted.lid", "whatsapp:15550000002@lid"),
        ("whatsapp:15550000002-lid", "whatsapp:15550000002@lid"),
        ("whatsapp:group:120363000000000001@g.us", "whatsapp:120363000000000001@g.us"),
        ("whatsapp:120363000000000001-g-us", "whatsapp:120363000000000001@g.us"),
        ("whatsapp:120363000000000001", "whatsapp:120363000000000001@g.us"),
        ("whatsapp:15550000001-1600000000@g.us", "whatsapp:15550000001-1600000000@g.us"),
        ("whatsapp:15550000001-1600000000", "whatsapp:15550000001-1600000000@g.us"),
        ("whatsapp:+44 (0)7700 900123", "whatsapp:+447700900123"),
        ("whatsapp:07700 900123", "whatsapp:07700900123"),
        ("mockchan:15550000002:7@s.whatsapp.net", "mockchan:+15550000002"),
        ("telegram:15550000002", "telegram:15550000002"),
        ("telegram:-15550000002", "telegram:-15550000002"),
        ("slack:C01AbC", "slack:C01AbC"),
    ],
)
def test_other_ids_keep_their_meaning(spelling, scope):
    assert canonical_scope(spelling) == scope


@pytest.mark.parametrize("scope", ["", "all", "whatsapp:", ":1", "../x:1", "whatsapp:a\0b", "whatsapp:" + "9" * 400])
def test_what_is_no_scope_is_refused(scope):
    with pytest.raises(UserError):
        canonical_scope(scope)


@given(channels, ids, st.sampled_from([None, "group", "dm"]))
def test_a_canonical_scope_stays_as_it_is(channel, id, type):
    if scope := scope_or_none(channel, id, type):
        assert canonical_scope(scope) == scope


@given(st.lists(st.tuples(channels, ids), max_size=30))
def test_no_two_chats_share_a_folder_and_none_leaves_the_home(library, named):
    scopes = {scope_or_none(channel, spelt) for channel, id in named for spelt in (id, id.upper())} - {None}
    folders = [locate(library, scope).folder for scope in scopes]
    assert len({str(folder).casefold() for folder in folders}) == len(scopes)
    for folder in folders:
        assert folder.resolve().parent.name in ("groups", "dms")
        assert folder.resolve().is_relative_to(library.places.home.resolve())


def test_a_folder_leads_back_to_its_scope(library):
    scopes = {"whatsapp:+15550000002", "whatsapp:1-2@g.us", "whatsapp:../../x", "slack:Ab", "slack:aB", "line:家人"}
    for scope in scopes:
        start_chat(library, scope)
    assert {chat.scope for chat in chats_on_disk(library)} == scopes


def test_an_edit_of_meta_cannot_hand_a_folder_to_another_chat(library):
    start_chat(library, "slack:one").meta.write_text('{"scope": "slack:two"}')
    assert list(chats_on_disk(library)) == []
