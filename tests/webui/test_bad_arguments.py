"""Every operation, with every argument wrong in every way: it works or is refused, and nothing is lost."""

import json

import msgspec
import pytest

from core.operations import registry
from webui.app import create_app
from webui.guard import Guard

CHAT = "+15550000002"
WRONG_TYPES = [True, 1.5, [], {}, [[]], {"a": None}]
NUMBERS = [-1, 0, 10**12, 10**30, float("nan"), float("inf")]
TEXTS = ["", " \n", "a\0b", "~no-such-user/x", "%_\\'\"{0}[(*", "msg_0", "frag_0", "9999-12-31", "茶" * 300, "x" * 1001]


def sound_arguments(call):
    """A value that works, for each name that some operation requires."""
    call.say("Remember that I live in Lisbon", id="kept")
    for project in ("shop", "blog"):
        call.say("Fix the totals", thread=project, project=project)
    call("save")
    call("chat_log", type="dm", id=CHAT, content="Ana likes tea")
    call("synonym_map_add", key="tea", synonyms=["茶"])
    fragment = call("memory_fragment_add", content="The boat is called Petrel")["id"]
    entry = call("hot_add", kind="major", text="Bought a boat")["id"]
    texts = dict.fromkeys(["query", "prompt", "content", "text", "key", "name", "hook", "other", "folder"], "tea")
    return texts | {
        "id": {"chat": CHAT, "hot": entry, "archive": entry, "": fragment},
        "ids": [fragment],
        "messages": [{"text": "tea", "thread": "main", "id": "1", "speaker": "Al", "time": "2026-03-10T08:00"}],
        "assistants": [{"name": "Ivy", "id": "+15550000009", "owner": "Al", "topics": ["tea"]}],
        "event": {"hook_event_name": "UserPromptSubmit", "transcript_path": "t.jsonl", "cwd": "here", "prompt": "tea"},
        "changes": {"triggers.messages": 30, "general.workspace": ""},
        "synonyms": ["chai"],
        "words": ["tea"],
        "path": "out",
        "file": "notes.md",
        "kind": "major",
        "month": "2026-03",
        "commit": "abcd",
        "host": "codex",
        "session": "main",
        "seq": 1,
        "thread": "main",
        "project": "shop",
        "into": "blog",
        "shown": True,
        "state": "done",
    }


def spoilt(value):
    """Wrong values for the whole, and for each part of it."""
    yield from (*WRONG_TYPES, *NUMBERS, *TEXTS)
    if isinstance(value, list):
        yield from ([wrong] for wrong in spoilt(value[0]))
    if isinstance(value, dict):
        yield from ({wrong: 1} for wrong in TEXTS)
        yield from (value | {name: wrong} for name, part in value.items() for wrong in spoilt(part))


@pytest.mark.parametrize("family", sorted({name[0] for name in registry.operations()}))
def test_a_bad_argument_is_never_a_crash(family, library, call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    guard, sound, faults = Guard(), sound_arguments(call), []
    client = create_app(library, guard, lambda: None).test_client()
    for name, operation in registry.operations().items():
        if not name.startswith(family):
            continue
        known = sound | {"id": sound["id"].get(name.split("_")[0], sound["id"][""])}
        fields = msgspec.structs.fields(operation.arguments)
        given = {field.name: known[field.name] for field in fields if field.required or field.name == "id"}
        given |= {"scope": f"whatsapp:{CHAT}"} if name in ("chat_incoming", "chat_outgoing") else {}
        for argument in [field.name for field in fields] + ["scope"] * operation.scoped:
            for wrong in spoilt(known.get(argument, ["tea"] if argument.endswith("s") else None)):
                reply = client.post(
                    f"/api/{name}",
                    data=json.dumps(given | {argument: wrong}),
                    headers={"Authorization": f"Bearer {guard.token}"},
                    base_url="http://127.0.0.1:4321",
                )
                refused = reply.status_code == 400 and reply.json["hint"] and reply.json["error"]
                if reply.status_code != 200 and not refused:
                    faults.append(f"{name} {argument}={wrong!a:.80}: {reply.status_code}")
    assert not faults, "\n".join(faults)
    call("settings_update", changes=sound["changes"])
    assert "kept" in [message["message_id"] for message in call("messages")["messages"]]
    assert call("search", query="Lisbon")["results"]
    assert call("heartbeat", force=True)["result"] == "HEARTBEAT_OK"
