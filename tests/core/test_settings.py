import socket

import pytest

from core.errors import UserError
from core.problems import list_problems, watched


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
    with pytest.raises(UserError) as refused:
        call("status")
    assert named in str(refused.value)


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
    assert "general" in program.run("status", check=False).stderr
    program.run("settings", "heartbeat.hour", "21")
    program.run("settings", "general.theme", "dark")
    assert program.call("status")["problems"] == []


def test_mending_a_value_clears_what_the_jobs_reported_of_it(call, library):
    library.places.settings.write_text("[heartbeat]\nhour = 25\n")
    with watched(library, "heartbeat"):
        call("heartbeat")
    assert list_problems(library)
    call("settings_update", changes={"heartbeat.hour": None})
    assert (call("status")["problems"], library.settings.heartbeat.hour) == ([], 22)
