import shutil
import zipfile

import pytest

from core.chats.folders import locate
from core.importers.strays import move_strays, stray_folders

GROUP, DM = "whatsapp:120363000000000001@g.us", "whatsapp:+972500000001"
FILES = {
    "groups/120363000000000001-g-us/meta.json": '{"type": "group", "name": "The "A" team", "created": "2026-01-01"}',
    "groups/120363000000000001-g-us/decisions.md": "[2026-01-05 09:00] Launch on Friday\nunless it rains\n",
    "groups/120363000000000001-g-us/ideas.md": "[2026-01-06 09:00] A kite stall\n",
    "dms/-972500000001/meta.json": "{type: dm, phone: +972500000001, name: Noa, Levi, created: 2026-01-01T00:00:00Z}",
    "dms/-972500000001/context.md": "[2026-01-03 09:00] third\n",
    "dms/972500000001/context.md": "[2026-01-01 09:00] first, the password is hunter2x9\n",
    "dms/972500000001-s-whatsapp-net/context.md": "\ufeff[2026-01-02 09:00] second\r\n[2026-01-03 09:00] third\r\n",
    "dms/972500000001-lid/notes.md": "[2026-01-04 09:00] someone else\n",
}


@pytest.fixture
def workspace(tmp_path):
    for name, text in FILES.items():
        path = tmp_path / "workspace/memory/whatsapp" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return tmp_path / "workspace"


def test_spellings_merge_in_time_order_and_a_lid_stays_apart(call, library, workspace):
    result = call("import", path=str(workspace / "memory"))
    assert (result["imported"], result["duplicates"]) == (7, 1)
    names = {chat["scope"]: chat["name"] for chat in call("chat_list")["chats"]}
    assert names == {GROUP: 'The "A" team', DM: "Noa, Levi", "whatsapp:972500000001@lid": "972500000001@lid"}
    assert locate(library, DM).file("context.md").read_text().splitlines() == [
        "[2026-01-01 09:00] first, the password is [secret]",
        "[2026-01-02 09:00] second",
        "[2026-01-03 09:00] third",
    ]
    assert "unless it rains" in call("chat_context", id=GROUP)["text"]
    assert call("chat_search", query="kite")["results"][0]["scope"] == GROUP


@pytest.mark.parametrize("start", ["", "memory/whatsapp", "memory/whatsapp/dms", "memory/whatsapp/dms/972500000001"])
def test_any_level_is_recognised_and_a_second_import_adds_nothing(call, workspace, start):
    assert call("import", path=str(workspace / start), dry_run=True)["imported"]
    assert call("chat_list")["chats"] == []
    assert call("import", path=str(workspace / start))["imported"]
    assert call("import", path=str(workspace / start))["imported"] == 0
    assert all((workspace / "memory/whatsapp" / name).read_bytes() == text.encode() for name, text in FILES.items())


def test_what_was_forgotten_or_erased_does_not_come_back(call, workspace):
    call("import", path=str(workspace))
    call("forget", id=call("chat_search", query="Launch Friday")["results"][0]["id"])
    call("chat_erase", id=DM)
    assert call("import", path=str(workspace))["imported"] == 0
    assert "Launch" not in call("chat_context", id=GROUP)["text"]
    assert DM not in [chat["scope"] for chat in call("chat_list")["chats"]]


def test_strays_are_moved_out_of_the_workspace_whole(call, library, workspace):
    (workspace / "memory/whatsapp/dms/972500000001/photo.jpg").write_bytes(b"\xff\xd8")
    assert len(stray_folders(library, workspace)) == 5
    assert move_strays(library, workspace) == 5
    assert list((workspace / "memory").iterdir()) == []
    assert (locate(library, DM).folder / "photo.jpg").read_bytes() == b"\xff\xd8"
    assert "second" in call("chat_context", id=DM)["text"]


@pytest.mark.parametrize("top", ["workspace", "."])
def test_a_zipped_workspace_brings_its_chats_as_the_folder_does(call, library, workspace, tmp_path, top):
    (workspace / "MEMORY.md").write_text("- The awning leaks\n")
    packed = shutil.make_archive(tmp_path / "packed", "zip", workspace if top == "." else tmp_path, top)
    result = call("import", path=packed)
    assert (result["format"], result["imported"]) == ("layered-memory+whatsapp-skill", 8)
    assert {"scope": GROUP, "name": 'The "A" team'} in result["destinations"]
    assert call("import", path=str(workspace))["imported"] == 0
    assert not list(library.places.cache.rglob("*.md"))


def test_an_excluded_chat_takes_nothing_and_an_erased_one_only_when_its_bar_is_lifted(call, workspace):
    for type, scope in (("group", GROUP), ("dm", DM)):
        call("chat_init", type=type, id=scope, name="A")
    call("chat_exclude", id=GROUP)
    call("chat_erase", id=DM)
    assert call("import", path=str(workspace))["left_out"] == {"excluded": 3, "erased": 4}
    assert call("import", path=str(workspace), lift_bar=True)["imported"] == 3
    assert call("chat_search", query="kite")["results"] == []


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_a_workspace_is_found_in_a_zip_of_the_hosts_hidden_folder(call, tmp_path, separator):
    files = {f"workspace/memory/whatsapp/{name}": text for name, text in FILES.items()}
    files |= {"workspace/MEMORY.md": "- The awning leaks", "memory/main.sqlite": "", "openclaw.json": "{}"}
    files["workspace/memory/whatsapp/dms/../outside.md"] = "[2026-01-04 09:00] never unpacked"
    with zipfile.ZipFile(path := tmp_path / "backup.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(f"home/.openclaw/{name}".replace("/", separator), text)
    result = call("import", path=str(path))
    assert (result["format"], result["imported"]) == ("layered-memory+whatsapp-skill", 8)
