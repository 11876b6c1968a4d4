"""ChatGPT's and Claude's data exports."""

import json
import zipfile

import pytest

from core.errors import UserError


def node(parent, role, *parts, kind="text", time=None, **more):
    message = {"author": {"role": role}, "content": {"content_type": kind, "parts": parts}, "create_time": time}
    return {"parent": parent, "message": message | more}


CHATGPT = {
    "title": "Trip",
    "create_time": 1_700_000_000.5,
    "mapping": {
        "answer": node("tool", "assistant", "Take the night train.\ue200cite\ue202turn0search1\ue201"),
        "root": {"parent": None, "message": None},
        "system": node("root", "system", "You are helpful"),
        "profile": node("system", "user", "hidden", metadata={"is_visually_hidden_from_conversation": True}),
        "abandoned": node("profile", "user", "a question that was then edited"),
        "ask": node(
            "profile", "user", {"asset_pointer": "x"}, "我住在成都", kind="multimodal_text", time=1_700_000_060
        ),
        "call": node("ask", "assistant", "search('trains')", recipient="web"),
        "tool": node("call", "tool", "results"),
    },
    "current_node": "answer",
    "conversation_id": "c1",
}
CLAUDE = {
    "uuid": "c1",
    "name": 'About "mapping": a word',
    "created_at": "2023-11-14T22:13:20Z",
    "chat_messages": [
        {"uuid": "ask", "sender": "human", "text": "我住在成都", "created_at": "2023-11-14T22:14:20.000000Z"},
        {"uuid": "thought", "sender": "assistant", "text": "hmm", "content": [{"type": "thinking", "thinking": "hmm"}]},
        {
            "uuid": "answer",
            "sender": "assistant",
            "text": "hmm Take the night train.",
            "content": [{"type": "tool_use", "name": "x"}, {"type": "text", "text": "Take the night train."}],
        },
    ],
}
EXPECTED = [
    ("ask", "user", "我住在成都", "2023-11-15T06:14:20+08:00"),
    ("answer", "assistant", "Take the night train.", "2023-11-15T06:14:20+08:00"),
]
either = pytest.mark.parametrize(("format", "conversation"), [("chatgpt", CHATGPT), ("claude", CLAUDE)])


def journal(call):
    return [(each["message_id"], each["role"], each["text"], each["time"]) for each in call("messages")["messages"]]


@either
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_only_speech_is_imported_and_only_once(call, tmp_path, format, conversation, encoding):
    path = tmp_path / "renamed.json"
    path.write_text(json.dumps([conversation], ensure_ascii=False, indent=1), encoding, newline="\r\n")
    assert call("import", path=str(path), dry_run=True)["imported"] == 2
    assert journal(call) == []
    result = call("import", path=str(path))
    assert (result["format"], result["scopes"], journal(call)) == (format, ["owner"], EXPECTED)
    assert call("import", path=str(path))["duplicates"] == 2
    call("forget", id=call("search", query="成都")["results"][0]["id"])
    call("import", path=str(path))
    assert journal(call) == EXPECTED[1:]


@either
def test_a_zip_in_several_parts(call, tmp_path, format, conversation):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for part in range(2):
            renamed = conversation | {"uuid": f"c{part}", "conversation_id": f"c{part}"}
            archive.writestr(f"export/conversations-00{part}.json", json.dumps([renamed, {"odd": 1}]))
        archive.writestr("export/chat.html", "<html>")
        archive.writestr("export/uploads/MEMORY.md", "- a file that was once attached")
    result = call("import", path=str(tmp_path / "export.zip"))
    assert (result["format"], result["imported"], result["skipped"]) == (format, 4, 2)


@either
def test_half_an_emoji_is_survived_and_a_cut_file_explained(call, tmp_path, format, conversation):
    path = tmp_path / "conversations.json"
    whole = json.dumps([conversation]).replace("night", "\\ud83d night \\udc00")
    path.write_text(whole)
    assert call("import", path=str(path))["imported"] == 2
    path.write_text(whole[:-20])
    with pytest.raises(UserError, match="cannot be read"):
        call("import", path=str(path))


def test_a_circular_tree_ends(call, tmp_path):
    mapping = {"a": node("b", "user", "one"), "b": node("a", "user", "two")}
    (tmp_path / "conversations.json").write_text(json.dumps([{"mapping": mapping, "current_node": "a"}]))
    assert call("import", path=str(tmp_path / "conversations.json"))["imported"] == 2
