"""ChatGPT's and Claude's data exports."""

import io
import json
import shutil
import zipfile
from types import SimpleNamespace

import pytest

from core import limits
from core.errors import UserError
from core.importers.answer_markup import without_citations, without_reasoning
from core.text.speech import as_handed_over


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
    assert (result["format"], result["imported"], result["left_out"]["unreadable"]) == (format, 4, 2)


@either
def test_half_an_emoji_is_survived_and_a_cut_file_explained(call, tmp_path, format, conversation):
    path = tmp_path / "conversations.json"
    whole = json.dumps([conversation]).replace("night", "\\ud83d night \\udc00")
    path.write_text(whole)
    assert call("import", path=str(path))["imported"] == 2
    for damaged in (whole[:-20], f"// saved by hand\n{whole}"):
        path.write_text(damaged)
        with pytest.raises(UserError, match="cannot be read"):
            call("import", path=str(path))


def test_a_circular_tree_ends(call, tmp_path):
    mapping = {"a": node("b", "user", "one"), "b": node("a", "user", "two")}
    (tmp_path / "conversations.json").write_text(json.dumps([{"mapping": mapping, "current_node": "a"}]))
    assert call("import", path=str(tmp_path / "conversations.json"))["imported"] == 2


def test_a_missing_link_in_the_tree_loses_nothing(call, tmp_path):
    nodes = {id: each for id, each in CHATGPT["mapping"].items() if id not in ("tool", "abandoned")}
    (tmp_path / "conversations.json").write_text(json.dumps([CHATGPT | {"mapping": nodes}]))
    assert call("import", path=str(tmp_path / "conversations.json"))["imported"] == 2


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def in_parts(conversation):
    renamed = (conversation | {"uuid": f"c{part}", "conversation_id": f"c{part}"} for part in range(2))
    return [zipped({"conversations.json": json.dumps([each])}) for each in renamed]


@either
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_zips_inside_a_zip(call, tmp_path, format, conversation, method):
    parts = {f"User Online Activity/Conversations__{n}.zip": part for n, part in enumerate(in_parts(conversation))}
    uploads = {"User Online Activity/Files__0.zip": zipped({"memory/a.md": "- an upload"}), "report.html": ""}
    (tmp_path / "export.zip").write_bytes(zipped(parts | uploads, method))
    result = call("import", path=str(tmp_path / "export.zip"))
    assert (result["format"], result["imported"]) == (format, 4)
    zipfile.ZipFile(tmp_path / "export.zip").extractall(tmp_path / "unpacked")
    assert call("import", path=str(tmp_path / "unpacked"))["duplicates"] == 4


@either
def test_a_manifest_brings_the_zips_beside_it_or_names_the_missing(call, tmp_path, format, conversation):
    names = ["conversations-000.zip", "conversations-001.zip", "projects-000.zip"]
    listed = [{"export_url": f"https://example.org/download/{n}", "filename": name} for n, name in enumerate(names)]
    (manifest := tmp_path / "manifest-1.json").write_text(json.dumps({"data_files": listed}))
    for name, part in zip(names, in_parts(conversation), strict=False):
        with pytest.raises(UserError, match=f"not beside it: {name}"):
            call("import", path=str(manifest))
        (tmp_path / name).write_bytes(part)
    assert call("import", path=str(manifest))["imported"] == 4
    assert call("import", path=str(tmp_path))["duplicates"] == 4


@either
@pytest.mark.parametrize(
    "wrap", [lambda one: one, lambda one: {"version": 1, "conversations": [one]}, lambda one: {"data": {"c1": one}}]
)
def test_a_single_conversation(call, tmp_path, format, conversation, wrap):
    (tmp_path / "Trip.json").write_text(json.dumps(wrap(conversation)))
    assert (call("import", path=str(tmp_path / "Trip.json"))["format"], journal(call)) == (format, EXPECTED)


def test_pictures_count_toward_no_limit_but_an_inner_zip_needs_room(call, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_BYTES", 2**16)
    export = zipped({"conversations.json": json.dumps([CHATGPT]), "a.png": bytes(2**18)}, zipfile.ZIP_STORED)
    (path := tmp_path / "export.zip").write_bytes(export)
    assert call("import", path=str(path))["imported"] == 2
    path.write_bytes(zipped({"inner.zip": export}))
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=2**18))
    with pytest.raises(UserError, match="free space"):
        call("import", path=str(path))


ONE, OTHER = (json.dumps([CLAUDE | {"uuid": id}]) for id in "ab")
PARTS = {
    "zips of any name": {"a.zip": zipped({"conversations.json": ONE}), "b.zip": zipped({"conversations.json": OTHER})}
    | {"pictures.zip": zipped({"a.png": "x", "MEMORY.md": "- an upload"})},
    "more in a zip": {"conversations.json": ONE, "Conversations_2.zip": zipped({"conversations-1.json": OTHER})},
    "three deep": {"a.zip": zipped({"b.zip": zipped({"conversations-0.json": ONE, "conversations-1.json": OTHER})})},
    "unpacked parts": {"part-0/conversations.json": ONE, "part-1/conversations.json": OTHER},
    "a file each": {"conversations/a.json": ONE, "conversations/b.json": OTHER, "users.json": "[]"},
    "renamed": {"Trip.json": ONE, "Work.json": OTHER, "a.png": "x"},
}


@pytest.mark.parametrize("name", PARTS)
def test_every_part_is_found_in_a_zip_and_in_its_folder(call, tmp_path, name):
    (path := tmp_path / "export.zip").write_bytes(zipped(PARTS[name]))
    result = call("import", path=str(path))
    assert (result["format"], result["imported"]) == ("claude", 4)
    zipfile.ZipFile(path).extractall(tmp_path / "unpacked")
    assert call("import", path=str(tmp_path / "unpacked"))["duplicates"] == 4


def test_what_is_missing_from_a_zip_is_named(call, tmp_path):
    manifest = json.dumps({"files": ["conversations-000.json", "conversations-001.json"]})
    (path := tmp_path / "export.zip").write_bytes(zipped({"manifest.json": manifest, "conversations-000.json": ONE}))
    assert call("import", path=str(path))["missing_files"] == ["conversations-001.json"]
    path.write_bytes(zipped({"a.png": "x", "chat.html": "x"}))
    with pytest.raises(UserError, match=r"it holds a\.png, chat\.html"):
        call("import", path=str(path))


@pytest.mark.parametrize(
    "attached",
    [
        {"conversations.zip": zipped({"conversations.json": ONE})},
        {"conversations.json": ONE},
        {"fragments.json": '{"fragments": [{"content": "I owe Pim money"}]}'},
        {"MEMORY.md": "- I owe Pim money"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_an_export_that_was_attached_to_a_chat_is_not_the_owners(call, tmp_path, attached):
    (path := tmp_path / "chat.zip").write_bytes(zipped({"_chat.txt": "[25/03/2026, 10:00:00] Pim: hi\n"} | attached))
    zipfile.ZipFile(path).extractall(tmp_path / "unpacked")
    for each in (path, tmp_path / "unpacked"):
        assert (call("import", path=str(each))["format"], journal(call)) == ("whatsapp", [])


def test_a_chat_that_was_uploaded_to_an_assistant_is_passed_over(call, tmp_path):
    files = {"conversations.json": ONE, "file-1-chat.txt": "[25/03/2026, 10:00:00] Pim: hi\n"}
    (path := tmp_path / "export.zip").write_bytes(zipped(files))
    result = call("import", path=str(path))
    assert (result["format"], result["passed_over"]) == ("claude", ["whatsapp"])


@pytest.mark.parametrize(
    ("conversation", "left_out", "trimmed"),
    [(CHATGPT, {"hidden": 2, "branches": 1, "tools": 2}, {"media": 1}), (CLAUDE, {"reasoning": 1}, {"tools": 1})],
)
def test_what_is_left_out_is_counted(call, tmp_path, conversation, left_out, trimmed):
    (tmp_path / "conversations.json").write_text(json.dumps([conversation]))
    result = call("import", path=str(tmp_path / "conversations.json"))
    assert (result["left_out"], result["trimmed"], result["skipped"]) == (left_out, trimmed, sum(left_out.values()))


def test_claudes_pastes_are_handed_over_text_and_its_reasoning_is_cut(call, tmp_path):
    said = [
        {"uuid": "1", "sender": "human", "text": "", "attachments": [{"extracted_content": "The quarry lease"}]},
        {"uuid": "2", "sender": "assistant", "text": "<antThinking>private musing</antThinking>Here it is"},
        {"uuid": "3", "sender": "human", "text": "And this?", "attachments": [{"extracted_content": "I am Jo"}]},
    ]
    (tmp_path / "conversations.json").write_text(json.dumps([{"uuid": "u", "chat_messages": said}]))
    assert call("import", path=str(tmp_path / "conversations.json"))["trimmed"] == {"reasoning": 1}
    texts = [as_handed_over("The quarry lease"), "Here it is", "And this?", as_handed_over("I am Jo")]
    assert [text for _, _, text, _ in journal(call)] == texts


def test_chatgpts_pastes_are_read_from_their_files(call, tmp_path):
    attached = [{"id": "file-a1", "is_big_paste": True}, {"id": "file-b2", "mime_type": "application/pdf"}]
    conversation = {"mapping": {"ask": node(None, "user", "", metadata={"attachments": attached})}}
    files = {"conversations.json": json.dumps([conversation]), "file-a1-Pasted text.txt": "The quarry lease"}
    (tmp_path / "export.zip").write_bytes(zipped(files))
    assert call("import", path=str(tmp_path / "export.zip"))["trimmed"] == {"media": 1}
    assert [text for _, _, text, _ in journal(call)] == [as_handed_over("The quarry lease")]


@pytest.mark.parametrize(
    "marked",
    [
        'Go to \ue200entity\ue202["city","Lisbon","capital"]\ue201.\ue200filecite\ue202turn0file1\ue201',
        "\ue203Go to \ue200url\ue202Lisbon\ue202https://example.org\ue201.\ue204\ue200navlist\ue202a\ue202b\ue201\ue206",
        "Go to Lisbon.【4:0†source】&#8203;:contentReference[oaicite:0]{index=0}",
        "Go to Lisbon.citeturn0search1turn0news2\ue200cite\ue202turn0",
        'Go to <cite index="1-2">Lisbon</cite>.',
    ],
)
def test_citation_markers_go_and_names_stay(marked):
    assert without_citations(marked) == "Go to Lisbon."


@pytest.mark.parametrize(
    ("text", "kept", "count"),
    [
        ("a<thinking>one `code` two</thinking>b<antThinking>cut off", "ab", 2),
        ("Wrap it in `<thinking>` tags.", "Wrap it in `<thinking>` tags.", 0),
    ],
)
def test_reasoning_goes_unless_its_tag_is_only_mentioned(text, kept, count):
    assert without_reasoning(text) == (kept, count)


@either
def test_own_history_goes_into_a_chat_only_when_confirmed_and_never_into_an_excluded_one(
    call, tmp_path, format, conversation
):
    (tmp_path / "conversations.json").write_text(json.dumps([conversation]))
    given = {"path": str(tmp_path / "conversations.json"), "scope": "whatsapp:+15550000002"}
    call("chat_init", type="dm", id="+15550000002", name="Maya")
    plan = call("import", **given, dry_run=True)
    assert (plan["needs_confirmation"], plan["destinations"]) == (True, [{"scope": given["scope"], "name": "Maya"}])
    with pytest.raises(UserError, match=r"your own history.*Maya"):
        call("import", **given)
    call("chat_exclude", id="+15550000002")
    with pytest.raises(UserError, match="excluded"):
        call("import", **given, confirm=True)
    assert call("messages", scope="all")["messages"] == []
    call("chat_exclude", id="+15550000002", excluded=False)
    assert call("import", **given, confirm=True)["imported"] == 2
