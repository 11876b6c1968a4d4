import json
import shutil

import pytest

from core.errors import UserError

STATE = {
    "messageCount": 2,
    "lastSaveTime": 1_771_560_000_000,
    "currentTokens": 80_000,
    "totalTokens": 128_000,
    "conversationHistory": [
        {"role": "user", "content": "I am allergic to bees", "timestamp": "2026-02-20T04:00:00.000Z"},
        {"role": "assistant", "content": "Lovely"},
    ],
}
FILES = {
    "clawd/MEMORY.md": "# Memory\n\n- The apiary is in Fife\n",
    "clawd/.MEMORY.abstract.md": "layerzero",
    "clawd/memory/daily/2026-02-19.md": "- 给蜂箱换了新的巢框，下周再检查一次\n- password: hunter2hunter2\n",
    "clawd/memory/daily/.2026-02-19.overview.md": "layerone",
    "clawd/memory/2026-02-18-chat.md": "- **Session Key**: agent:main:telegram:group:42\n\nuser: grouptalk\n",
    "clawd/memory/whatsapp/dms/15550000002/notes.md": "[2026-02-01 10:00] dmtalk\n",
    ".clawd/.memory-trigger-state.json": json.dumps(STATE),
}


@pytest.fixture
def clawd(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "gbk" if "2026-02-19.md" in name else "utf-8")
    return tmp_path / "clawd"


def found(call, query):
    return call("search", query=query)["results"]


def test_notes_and_trigger_state_come_over(call, library, clawd):
    planned = call("import", path=str(clawd), dry_run=True)["imported"]
    assert list(library.workspace.rglob("*.md")) == []
    assert call("import", path=str(clawd))["imported"] == planned
    assert found(call, "apiary") and found(call, "bees")
    assert found(call, "巢框")[0]["time"].startswith("2026-02-19")
    copied = "".join(path.read_text("utf-8") for path in library.workspace.rglob("*.md"))
    assert not any(word in copied for word in ("layerzero", "layerone", "grouptalk", "dmtalk", "hunter2"))
    (thread,) = call("status")["threads"]
    assert (thread["tokens"], thread["window"]) == (80_000, 128_000)
    call("heartbeat", force=True)
    assert call("memory_fragment_view")["total"] == 1
    assert "巢框" not in "".join(path.read_text("utf-8") for path in library.workspace.glob("memory/archive*/*"))


def test_a_second_import_adds_only_what_is_new(call, clawd):
    call("import", path=str(clawd))
    call("forget", id=found(call, "apiary")[0]["id"])
    assert call("import", path=str(clawd))["imported"] == 0
    with (clawd / "MEMORY.md").open("a") as file:
        file.write("- Honey sells at the market\n")
    assert call("import", path=str(clawd))["imported"] == 1
    assert (len(found(call, "honey")), found(call, "apiary")) == (1, [])


def test_a_zip_and_a_lone_state_file(call, clawd, tmp_path):
    assert call("import", path=shutil.make_archive(tmp_path / "out", "zip", tmp_path, "clawd"))["imported"] >= 2
    assert call("import", path=str(tmp_path / ".clawd" / ".memory-trigger-state.json"))["imported"] == 2


def test_the_workspace_in_use_is_not_copied_into_itself(call, clawd):
    call("settings_update", changes={"general.workspace": str(clawd)})
    call("import", path=str(clawd))
    assert not (clawd / "memory" / "imported").exists()


def test_the_owners_notes_cannot_be_given_to_a_chat(call, clawd):
    with pytest.raises(UserError, match="owner's"):
        call("import", path=str(clawd), scope="telegram:42")
