import json
import subprocess

import pytest

from core.scopes import OWNER

TEXT = "记住我只喝乌龙茶 🍵"


def record(program, text=TEXT):
    return program.call("record", messages=[{"text": text, "thread": "main"}])


@pytest.mark.parametrize("running", [False, True])
def test_status_check_save_and_clear(program, running):
    if running:
        program.start()
    record(program)
    assert "unsaved 1/20" in program.run("status").stdout
    assert "No trigger" in program.run("check", 1000).stdout
    assert "Messages saved: 1." in program.run("save").stdout
    record(program, "hi")
    program.run("clear")
    status = json.loads(program.run("status", "--json").stdout)
    assert (status["running"], status["threads"][0]["unsaved"], status["threads"][0]["scope"]) == (running, 0, OWNER)


@pytest.mark.parametrize("encoding", ["gbk", "cp1252", "ascii"])
def test_chinese_and_emoji_survive_any_console(program, encoding):
    program.environ["PYTHONIOENCODING"] = encoding
    program.run(
        "call", "record", "-", stdin=json.dumps({"messages": [{"text": TEXT, "thread": "t"}]}, ensure_ascii=False)
    )
    assert TEXT in program.run("search", "乌龙茶").stdout


def test_stored_text_cannot_drive_the_terminal(program):
    record(program, "tea \x1b]0;title\x07 \x9b2J")
    assert not {"\x1b", "\x07", "\x9b"} & set(program.run("search", "tea").stdout)


def test_an_error_exits_1_with_its_remedy_in_the_users_language(program):
    failed = program.run("call", "search", '{"limit": 3}', check=False)
    assert failed.returncode == 1
    assert "query" in json.loads(failed.stdout)["error"]
    program.run("settings", "general.language", "zh")
    assert "必须是" in program.run("settings", "triggers.messages", "0", check=False).stderr
    assert "保存" in program.run("save", "--help").stdout


def test_a_stale_app_file_does_not_stop_a_command(program):
    program.start().process.kill()
    program.process.wait()
    assert record(program)["recorded"] == 1


def test_a_second_app_is_refused_and_a_stop_leaves_nothing(program):
    program.start()
    second = subprocess.run([program.path, "serve"], env=program.environ, capture_output=True, text=True)
    assert (second.returncode, "already running" in second.stderr) == (1, True)
    program.stop()
    assert (program.process.returncode, (program.home / "app.json").exists()) == (0, False)
