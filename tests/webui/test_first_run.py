import shutil
from pathlib import Path

from playwright.sync_api import expect

from core import limits
from core.recall.engine import Recall
from tests.support import DATA
from webui.scratch import clear_scratch, scratch_folder

SECRET = "Tr0ub4dor-9911"
EXPORT = f"""\
13/02/2026, 09:00 - Maya: The wifi password is {SECRET}
13/02/2026, 09:01 - Otto: We decided to paint the door green.
"""


def upload(tab, text, name="WhatsApp Chat with Maya.txt"):
    tab.main.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def test_a_new_user_previews_connects_and_disconnects(environ, call, tab):
    sessions = Path(environ["HOME"], ".openclaw", "agents", "main", "sessions")
    shutil.copytree(DATA / "openclaw" / "openclaw-2026.4.15", sessions)
    tab.visit("/")
    tab.shows("Welcome to memtray")
    tab.press("Connect")
    tab.press("Read-only")
    expect(tab.drawer).to_contain_text("without changing them")
    assert not any(host["connected"] for host in call("hosts")["hosts"])
    tab.press("Make these changes")
    tab.reports("OpenClaw is connected.")
    (host,) = (host for host in call("hosts")["hosts"] if host["connected"])
    assert (host["read_only"], host["kept"] > 0) == (True, True)
    tab.shows(f"kept {host['kept']},")
    tab.press("Check the setup")
    expect(tab.main.locator("#findings .notice").first).to_be_visible()
    tab.press("Disconnect")
    tab.press("Make these changes")
    tab.reports("OpenClaw is disconnected.")


def test_a_full_connection_changes_nothing_until_it_is_confirmed(environ, tab):
    (folder := Path(environ["HOME"], ".claude")).mkdir()
    tab.visit("/welcome")
    tab.press("Connect")
    expect(tab.drawer).to_contain_text(str(folder / "settings.json"))
    assert not list(folder.iterdir())
    tab.press("Make these changes")
    tab.reports("Claude Code is connected.")
    assert "memtray" in (folder / "settings.json").read_text(encoding="utf-8")


def test_the_models_download_is_followed(tab, monkeypatch):
    state = {"unindexed": 0, "semantic": "preparing", "download": {"done": 30_000_000, "total": 120_000_000}}
    monkeypatch.setattr(Recall, "status", lambda recall: state)
    tab.visit("/welcome")
    tab.shows("30.0 MB / 120.0 MB")
    state["semantic"] = "ready"
    tab.shows("Search by meaning is on")


def test_an_upload_is_previewed_then_imported_and_no_copy_stays(library, call, tab):
    tab.visit("/chats/import")
    upload(tab, EXPORT)
    tab.shows("New: 2. Already here: 0.")
    assert call("chat_list")["total"] == 0
    tab.press("Import", tab.main.locator("form"))
    tab.reports("Imported: 2.")
    assert [chat["name"] for chat in call("chat_list")["chats"]] == ["Maya"]
    assert not list(library.places.home.rglob("*.txt"))
    assert SECRET not in str(call("messages", scope="all"))
    upload(tab, EXPORT)
    tab.shows("New: 0. Already here: 2.")


def test_a_dropped_file_shows_its_progress(library, tab, tmp_path):
    (path := tmp_path / "WhatsApp Chat with Maya.txt").write_text(EXPORT, encoding="utf-8")
    tab.visit("/chats/import")
    zone, devtools = tab.main.locator(".dropzone").bounding_box(), tab.page.context.new_cdp_session(tab.page)
    corner = {"x": zone["x"] + 20, "y": zone["y"] + zone["height"] - 10}
    dragged = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "data": dragged} | corner)
    tab.shows("New: 2.")
    # The import has to wait for this lock before it can name the chat.
    with library.lock("files"):
        tab.main.get_by_role("button", name="Import", exact=True).click()
        expect(tab.main.locator(".while-busy progress[value]")).to_be_visible()
    tab.reports("Imported: 2.")


def test_ambiguous_dates_are_asked_about(call, tab):
    tab.visit("/welcome")
    upload(tab, EXPORT.replace("13/02", "01/02"))
    tab.field("Feb 1, 2026").check()
    tab.press("Import")
    tab.reports("Imported: 2.")
    assert call("messages", scope="all")["messages"][0]["time"].startswith("2026-02-01")


def test_a_wrong_file_is_explained_by_its_own_name(tab):
    tab.visit("/chats/import")
    upload(tab, "Shopping list", "list.txt")
    expect(tab.main.get_by_role("alert").locator("strong")).to_have_text(
        "list.txt is not in a format that memtray imports."
    )


def test_only_an_upload_may_pass_the_request_limit(request, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_BYTES", 2**20)
    tab = request.getfixturevalue("tab")
    tab.visit("/chats/import")
    upload(tab, EXPORT + "".join(f"14/02/2026, 09:00 - Maya: {n} {'word ' * 30_000}\n" for n in range(8)))
    tab.shows("New: 10.")
    assert tab.page.request.post("/fragments/add", form={"content": "x" * 2**21}).status == 413


def test_what_a_kill_left_of_an_upload_is_removed(library):
    folder = scratch_folder(library)
    (left := Path(folder.name, "chat.txt")).write_text(EXPORT, encoding="utf-8")
    clear_scratch(library)
    assert not left.exists()
    folder.cleanup()
