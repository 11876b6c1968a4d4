"""The full connection, with a stand-in for the `openclaw` command. tests/e2e/hosts runs the real one."""

import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UserError
from core.hosts.openclaw import patches
from core.hosts.openclaw.config import read_config, state_folder, workspace_of
from tests.core.hosts.openclaw.stand_in import patched
from tests.core.hosts.openclaw.stores import BOB, OWNER, connect, journal, status, user
from tests.support import ROOT

SETTINGS = {
    "commands": {"ownerAllowFrom": [OWNER, "*"]},
    "channels": {"whatsapp": {}},
    "plugins": {"allow": ["other"], "load": {"paths": ["/opt/other"]}},
    "tools": {"profile": "coding"},
}


@pytest.fixture
def command(environ, tmp_path, host):
    folder = tmp_path / "bin"
    folder.mkdir()
    script = folder / "openclaw"
    script.write_text(f"#!{sys.executable}\n{(ROOT / 'tests/core/hosts/openclaw/stand_in.py').read_text()}")
    script.chmod(0o755)
    environ["PATH"] = os.pathsep.join((str(folder), os.defpath))
    host.configure(SETTINGS)
    return script


def settings(host):
    return json.loads((host.folder / "openclaw.json").read_text())


def findings(call):
    return "\n".join(finding["error"] for finding in call("doctor")["findings"])


def workspace_text(host):
    return "".join(path.read_text() for path in (host.folder / "workspace").rglob("*.md"))


def test_a_preview_names_each_change_and_makes_none(command, host, call):
    plan = call("connect", host="openclaw", preview=True)
    shown = "\n".join(change["text"] for change in plan["changes"])
    assert "allowConversationAccess = true" in shown and 'tools.alsoAllow += "memtray"' in shown
    assert plan["owner_ids"] == [OWNER]
    assert [path.name for path in host.folder.iterdir()] == ["openclaw.json"]
    assert settings(host) == SETTINGS and not status(call)["connected"]


@pytest.mark.parametrize("undo", [lambda call: call("disconnect", host="openclaw"), connect])
def test_connecting_is_safe_to_repeat_and_undone_cleanly(command, host, call, library, undo):
    call.say("I am allergic to peanuts.")
    call("save")
    call("connect", host="openclaw")
    assert call("connect", host="openclaw")["changes"] == []
    assert library.workspace == host.folder / "workspace" and "peanuts" in workspace_text(host)
    assert settings(host)["plugins"]["allow"] == ["other", "memtray"]

    undo(call)
    assert settings(host) == SETTINGS
    assert not (host.folder / "memtray-plugin").exists() and "peanuts" not in workspace_text(host)
    assert any("peanuts" in note.read_text() for note in library.places.own_workspace.glob("memory/*.md"))


def test_what_the_user_set_meanwhile_is_kept(command, host, call):
    call("connect", host="openclaw")
    host.configure(
        patched(settings(host), {"session": {"dmScope": "per-peer"}, "agents": {"defaults": {"model": "m"}}})
    )
    call("disconnect", host="openclaw")
    assert settings(host) == SETTINGS | {"session": {"dmScope": "per-peer"}, "agents": {"defaults": {"model": "m"}}}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda host, command: command.unlink(), "was not found"),
        (lambda host, command: command.write_text("#!/bin/sh\necho OpenClaw 2026.4.15"), "2026.4.15"),
        (lambda host, command: host.configure({"hooks": {"internal": {"enabled": False}}}), "hooks.internal.enabled"),
        (lambda host, command: (host.folder / "openclaw.json").write_text("{oops"), "openclaw.json"),
    ],
)
def test_an_unfit_host_is_refused_with_the_cause(command, host, call, spoil, cause):
    spoil(host, command)
    with pytest.raises(UserError, match=cause):
        call("connect", host="openclaw")
    assert not status(call)["connected"] and not (host.folder / "memtray-plugin").exists()


def test_if_the_host_rejects_the_settings_nothing_is_left(command, host, call, library, environ):
    environ["OPENCLAW_CONFIG_READONLY"] = "1"
    with pytest.raises(UserError, match="read-only"):
        call("connect", host="openclaw")
    assert not status(call)["connected"] and library.workspace == library.places.own_workspace
    assert [path.name for path in host.folder.iterdir()] == ["openclaw.json"]
    del environ["OPENCLAW_CONFIG_READONLY"]
    call("connect", host="openclaw")
    call("disconnect", host="openclaw")
    assert settings(host) == SETTINGS


def test_the_writing_leaves_when_the_guards_are_switched_off(command, host, call):
    call("connect", host="openclaw")
    call.say("I am allergic to peanuts.")
    call("save")
    host.configure(patched(settings(host), {"plugins": {"entries": {"memtray": {"enabled": False}}}}))
    call("check")
    assert "peanuts" not in workspace_text(host)
    assert "guards are not active" in call("status")["problems"][0]["error"]
    assert findings(call).count("guards are not active") == 1
    call("connect", host="openclaw")
    assert "peanuts" in workspace_text(host) and call("status")["problems"] == []


def test_a_connection_that_fails_at_its_last_step_is_undone(command, host, call):
    call.say("I am allergic to peanuts.")
    call("save")
    unreadable = host.folder / "workspace/memory/whatsapp/dms/15550000002/context.md"
    unreadable.parent.mkdir(parents=True)
    unreadable.write_bytes(b"\x81\x00\x8d\x00")
    with pytest.raises(UserError, match="not a text file"):
        call("connect", host="openclaw")
    unreadable.unlink()
    assert "peanuts" not in workspace_text(host) and settings(host) == SETTINGS
    assert not status(call)["connected"] and not (host.folder / "memtray-plugin").exists()


def test_a_connection_that_cannot_be_undone_is_named_until_it_is_disconnected(command, host, call):
    # The host's command takes memtray's settings, and fails from then on.
    working = command.read_text()
    command.write_text(f"{working}\nif sys.argv[1] == 'config': Path(__file__).write_text('#!/bin/false'); sys.exit(1)")
    with pytest.raises(UserError):
        call("connect", host="openclaw")
    assert "cut short" in findings(call) and (host.folder / "memtray-plugin").exists()
    command.write_text(working)
    call("disconnect", host="openclaw")
    assert settings(host) == SETTINGS and "cut short" not in findings(call)


def test_an_earlier_plugin_still_guards_but_one_with_a_file_missing_does_not(command, host, call, library):
    call("connect", host="openclaw")
    folder = host.folder / "memtray-plugin"
    (folder / "index.js").write_text('import { Guard } from "./guard.js";')
    (folder / "loops.js").unlink()
    call("check")
    assert "not this memtray's" in findings(call) and library.workspace == host.folder / "workspace"
    (folder / "shared.js").unlink()
    call("check")
    assert "guards are not active" in findings(call) and library.workspace == library.places.own_workspace


def test_doctor_says_what_openclaw_leaves_out(command, host, call):
    call("connect", host="openclaw")
    (memory := host.folder / "workspace" / "MEMORY.md").parent.mkdir(exist_ok=True)
    memory.write_text("字" * 20_001)
    assert "do not mention the assistant" in findings(call) and "the host reads 20000" in findings(call)
    heard = {"channels": {"whatsapp": {"groups": {"*": {"requireMention": False}}}}}
    host.configure(patched(settings(host), heard | {"agents": {"defaults": {"bootstrapMaxChars": 30_000}}}))
    call("check")
    assert "mention" not in findings(call) and "too long" not in findings(call)


def test_the_guards_stay_until_a_move_that_failed_is_finished(command, host, call, library):
    call("connect", host="openclaw")
    call.say("I am allergic to peanuts.")
    call("save")
    obstacle = library.places.own_workspace / "memory"
    obstacle.parent.mkdir(exist_ok=True)
    obstacle.touch()
    for _ in range(2):
        with pytest.raises(UserError):
            call("disconnect", host="openclaw")
        assert "memtray" in settings(host)["plugins"]["entries"]
    obstacle.unlink()
    call("disconnect", host="openclaw")
    assert settings(host) == SETTINGS and "peanuts" not in workspace_text(host)


def test_a_plugin_left_by_an_earlier_memtray_is_removed_from_the_settings_too(command, host, call, library):
    call("connect", host="openclaw")
    library.db.run("DELETE FROM hosts")
    call("connect", host="openclaw")
    call("disconnect", host="openclaw")
    assert "memtray" not in json.dumps(settings(host))


def test_a_host_that_was_uninstalled_can_be_disconnected(command, host, call, library):
    call("connect", host="openclaw")
    command.unlink()
    call("disconnect", host="openclaw")
    assert not status(call)["connected"] and library.workspace == library.places.own_workspace


def test_doctor_names_each_exposure_until_it_is_put_right(command, host, call, environ, clock):
    notes = host.folder / "workspace" / "memory" / "whatsapp" / "dms" / BOB / "notes.md"
    notes.parent.mkdir(parents=True)
    notes.write_text("[2026-03-01 10:00] Bob rows on Tuesdays\n")
    environ["MEMTRAY_WORKSPACE"] = str(host.folder / "workspace")
    assert all(cause in findings(call) for cause in ("session.dmScope", "without its guards", "any group"))

    call("connect", host="openclaw")
    assert "rows on" in call("chat_context", type="dm", id=BOB)["text"]
    assert call("openclaw_move_chats") == {"moved": 1}
    assert not any(cause in findings(call) for cause in ("session.dmScope", "guards", "any group", "no hook"))
    assert "shell and file tools" in findings(call) and "not running" in findings(call)

    clock.advance(hours=1)
    host.append(user("hello", "2026-03-10T02:00:00Z"))
    call("check")
    assert "no hook" in findings(call)
    call("openclaw_hook", hook="before_prompt_build")
    assert "no hook" not in findings(call)
    (host.folder / "memtray-plugin" / "guard.js").write_text("// from another version")
    assert "not this memtray's" in findings(call)


def test_a_hook_before_compaction_saves_what_was_just_said(host, call):
    connect(call)
    host.insert(user("I am allergic to peanuts."))
    (save,) = call("openclaw_hook", hook="before_compaction", ending="s1")["saves"]
    assert (save["reason"], save["fragments"]) == ("compaction", 1)
    assert status(call)["last_hook_name"] == "before_compaction"


def test_the_command_asks_first_and_takes_the_answers(host, program):
    host.append(user("long ago"))
    for answer in ("", "n\n"):
        refused = program.run("connect", "openclaw", "--read-only", stdin=answer, check=False)
        assert refused.returncode == 1 and str(host.folder) in refused.stderr and "--yes" in refused.stderr
    done = json.loads(program.run("connect", "openclaw", "--read-only", "--json", stdin=f"y\n{BOB}, x:1\nn\n").stdout)
    assert (done["owner_ids"], done["imported"]) == ([BOB, "x:1"], 0)
    again = ("connect", "openclaw", "--read-only")
    assert "Messages imported: 0" in program.run(*again, stdin="\n\n").stdout
    assert "Messages imported: 0" in program.run(*again, "--yes").stdout
    program.run("disconnect", "openclaw", "--yes")
    assert "Messages imported: 0" in program.run(*again, "--yes").stdout
    assert "Messages imported: 1" in program.run(*again, "--yes", "--past").stdout
    assert "1 kept" in program.run("doctor").stdout
    assert "is disconnected" in program.run("disconnect", "openclaw", stdin="y\n").stdout


def test_the_folder_is_fixed_on_connecting(host, call, environ, tmp_path):
    host.append(user("hello"))
    environ["OPENCLAW_STATE_DIR"] = str(host.folder.rename(tmp_path / "elsewhere"))
    connect(call)
    del environ["OPENCLAW_STATE_DIR"]
    assert status(call)["folder"] == str(tmp_path / "elsewhere") and journal(call) == {"owner": ["hello"]}


def test_paths_follow_the_environment_and_json5_with_includes(tmp_path):
    environ = {"HOME": str(tmp_path), "OPENCLAW_HOME": "~/service"}
    assert state_folder(environ | {"OPENCLAW_PROFILE": "work"}) == tmp_path / "service" / ".openclaw-work"
    (tmp_path / "agents.json5").write_text("{list: [{id: 'a'}, {id: 'b', default: true, workspace: '~/桌面'},]}", "gbk")
    (tmp_path / "main.json").write_bytes(b'\xef\xbb\xbf// mine\r\n{agents: {$include: "./agents.json5"}}')
    assert workspace_of(read_config(tmp_path / "main.json"), tmp_path, environ) == tmp_path / "service" / "桌面"


SECTIONS = [
    {"session": {"dmScope": "main"}},
    {"session": {"reset": {"mode": "daily"}}},
    {"plugins": {"entries": {"other": {"enabled": True}}}},
    {"plugins": {"allow": ["other"]}},
    {"plugins": {"load": {"paths": ["/opt/other"]}}},
    {"tools": {"profile": "coding"}},
    {"tools": {"alsoAllow": ["other"]}},
    {"agents": {"defaults": {"startupContext": {"enabled": True}}}},
    {"agents": {"defaults": {}}},
]


@given(st.lists(st.sampled_from(SECTIONS)))
def test_undoing_gives_back_any_settings(sections):
    before = {}
    for section in sections:
        before = patched(before, section)
    wanted = patches.wishes(before, ROOT)
    after = patched(before, patches.patch_for(before, wanted))
    assert patches.wishes(after, ROOT) == []
    assert patched(after, patches.undoing_patch(after, ROOT, patches.undo_records(before, wanted))) == before
