import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UserError
from core.library import HOST_WORKSPACE
from core.problems import announce_settings_fault
from core.settings import read_settings
from core.store.state import set_state


def test_a_change_keeps_the_users_comments(call, library):
    library.places.settings.write_text("# mine\n[triggers]\nmessages = 5  # often\n")
    call("settings_update", changes={"triggers.messages": 7, "heartbeat.hour": 21})
    assert (library.settings.triggers.messages, library.settings.heartbeat.hour) == (7, 21)
    assert "# mine\n[triggers]\nmessages = 7  # often" in library.places.settings.read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_the_file_is_read_as_people_save_it(library, encoding):
    library.places.settings.write_bytes('[triggers]\r\nphrases = ["保存一下记忆"]\r\n'.encode(encoding))
    assert library.settings.triggers.phrases == ("保存一下记忆",)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[triggers]\nmessages = 0", "triggers.messages"),
        ("[triggers]\nfill = 75", "0.05 to 1"),
        ("[triggers]\nmesages = 5", "mesages"),
        ("[general]\nlanguage = 'fr'", "auto, en, zh"),
        ("[triggers]\n\nmessages =", "line 3"),
    ],
)
def test_a_bad_setting_is_named(call, library, text, named):
    library.places.settings.write_text(text + "\n")
    assert named in call("status")["problems"][0]["error"]


@pytest.mark.parametrize("line", ["hour = 25", "huor = 3", "hour = = 3", "[heartbeat"])
def test_saving_and_recall_go_on_beside_a_bad_setting(call, library, line):
    library.places.settings.write_text(f"[triggers]\nmessages = 1\n[heartbeat]\n{line}\n")
    call.say("Remember that my boat is called Heron.")
    assert call("fragment_list")["total"] == 1
    assert "Heron" in call("context", prompt="What is my boat called?")["text"]
    assert len(call("doctor")["findings"]) == 1


@pytest.mark.parametrize(
    "text",
    [
        '[triggers]\nauto_save = "false"',
        "[triggers]\nauto_save = False",
        "[triggers]\nauto_save = flase",
        "[triggers]\nauto_save: no",
        "[triggers]\nauto_save =",
        "[triggers]\nautosave = false",
        "[triggers]\nauto_save = true\nautosave = false",
        "[triggers]\nauto_save = true\nauto_save = false",
        "[triggers]\nauto_save = false\nauto_save = true",
        "[trigger]\nauto_save = false",
        "auto_save = false",
        '[general]\nworkspace = "C:\\Users\n[triggers]\nauto_save = false',
        "\0\x81",
    ],
)
def test_no_fault_turns_on_what_the_user_turned_off(call, library, text):
    library.places.settings.write_bytes(text.encode("latin_1"))
    assert (status := call("status"))["problems"] and status["auto_save"] is False


def test_a_switch_that_plainly_says_on_stays_on_and_no_backup_is_dropped(library):
    library.places.settings.write_text('[heartbeat]\ngit = True\nbackups = "30"')
    assert (library.settings.heartbeat.git, library.settings.heartbeat.backups) == (True, 365)


@pytest.mark.parametrize("line", ['workspace = "notes"', "workspace = 3", "workspace = notes"])
def test_a_bad_workspace_moves_no_line_and_none_to_a_host(call, library, tmp_path, line):
    set_state(library.db, HOST_WORKSPACE, str(tmp_path / "host"))
    call("hot_add", kind="major", text="We took the corner pitch.")
    library.places.settings.write_text(f"[general]\n{line}")
    assert library.workspace == library.places.own_workspace
    library.places.settings.write_text("")
    call("settings_update", changes={"general.workspace": str(tmp_path / "mine")})
    library.places.settings.write_text(f"[general]\n{line}")
    call("heartbeat", force=True)
    assert "corner pitch" in (tmp_path / "mine" / "MEMORY.md").read_text()


@given(st.text(alphabet='[]=\n". #a1', max_size=30), st.sampled_from(["git", "hour", "phrases", "[general]"]))
def test_any_file_gives_settings(tmp_path, noise, word):
    (path := tmp_path / "settings.toml").write_text(f"{noise[:15]}{word}{noise[15:]}")
    assert read_settings(path).settings.heartbeat.hour in range(24)


def test_a_bad_change_changes_nothing(call, library):
    with pytest.raises(UserError, match=r"heartbeat\.hour"):
        call("settings_update", changes={"triggers.messages": 7, "heartbeat.hour": 24})
    assert library.settings.triggers.messages == 20


@pytest.mark.parametrize("path", ["memory", "./memory", "~nobody-here/memory", "{file}", "{file}/inside"])
def test_a_workspace_that_cannot_work_is_refused(call, library, tmp_path, path):
    (file := tmp_path / "file").touch()
    with pytest.raises(UserError, match=r"whole path|not a folder"):
        call("settings_update", changes={"general.workspace": path.format(file=file)})
    assert not library.places.settings.exists()


def test_a_port_in_use_is_refused(call, library):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="in use"):
        call("settings_update", changes={"general.port": taken.getsockname()[1]})
    assert library.settings.general.port == 0


def test_the_command_mends_a_bad_file(program):
    program.home.mkdir()
    (program.home / "settings.toml").write_text("general = 1\n[heartbeat]\nhour = 25\n")
    assert "general" in program.run("status").stdout
    assert "from 0 to 23" in program.run("settings").stdout
    program.run("settings", "heartbeat.hour", "21")
    program.run("settings", "general.theme", "dark")
    assert program.call("status")["problems"] == []


def test_a_fault_is_announced_once_and_goes_when_it_is_mended(call, library):
    library.places.settings.write_text("[heartbeat]\nhour = 25\n")
    announce_settings_fault(library)
    announce_settings_fault(library)
    assert len(call("events", kinds=["problem"])["events"]) == len(call("status")["problems"]) == 1
    call("settings_update", changes={"heartbeat.hour": None})
    assert (call("status")["problems"], library.settings.heartbeat.hour) == ([], 22)
