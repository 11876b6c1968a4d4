"""The plugin's own logic, in Node, with no gateway and no memtray running."""

import json
import os
import shutil
import socket
import subprocess

import pytest

from assets import FOLDER
from core.chats.ids import canonical_scope
from core.hosts.openclaw.senders import Owners, Sender, chat_in_key
from tests.core.hosts.openclaw.stores import BOB, GROUP_KEY, MAIN, OWNER
from tests.support import cache_folder

APART = {"session": {"dmScope": "per-channel-peer"}}
OWNER_IDS = ["+1 555 000 0001", "telegram:77", "tg:78"]
BOBS_KEY = f"agent:main:whatsapp:direct:{BOB}"
FILES = [{"name": name, "path": f"/agent/{name}"} for name in ("SOUL.md", "MEMORY.md")]
DRIVER = """
import forRuns from "./index.js";
import forChannels from "../copy/index.js";
const { config, calls } = JSON.parse(process.argv[2]), hooks = {}, answers = [];
// As in the gateway, the channels' hooks go to one copy of the plugin, and a run's hooks to another.
for (const plugin of [forRuns, forChannels]) {
  const isOwn = (name) => /dispatch|sending|subagent/.test(name) === (plugin === forChannels);
  const on = (name, handler) => isOwn(name) && (hooks[name] ??= []).push(handler);
  plugin.register({ config, pluginConfig: { timeoutMs: 200 }, logger: {}, on, registerHook: on });
}
for (const [name, event, ctx] of calls) {
  let answer;
  for (const handler of hooks[name]) answer ??= await handler(event, ctx);
  answers.push(answer ?? event.context?.bootstrapFiles.map((file) => file.name) ?? null);
}
console.log(JSON.stringify(answers));
"""


@pytest.fixture
def node(tmp_path):
    program = shutil.which("node", path=cache_folder() / "openclaw" / "node" / "bin") or shutil.which("node")
    if not program:
        pytest.skip("needs node")
    folder = shutil.copytree(FOLDER / "openclaw", tmp_path / "plugin")
    link = {"home": str(tmp_path), "workspace": "/agent", "ownerIds": OWNER_IDS, "agentHeader": "X", "tools": []}
    link["stateFolder"] = "/state"
    (folder / "link.json").write_text(json.dumps(link))
    shutil.copytree(folder, tmp_path / "copy")

    def run(script, **given):
        (folder / "run.js").write_text(script)
        return json.loads(subprocess.check_output([program, folder / "run.js", json.dumps(given)]))

    return run


def bootstrap(key):
    return ["agent:bootstrap", {"context": {"sessionKey": key, "bootstrapFiles": FILES}}, None]


def tool(key, name, **params):
    return ["before_tool_call", {"toolName": name, "params": params}, {"sessionKey": key}]


@pytest.mark.parametrize(
    ("config", "private", "others"),
    [
        (
            APART,
            [MAIN, f"agent:main:whatsapp:direct:{OWNER}", "agent:main:telegram:direct:77", "agent:main:dashboard:1"],
            [BOBS_KEY, GROUP_KEY, "agent:main:discord:direct:77", "agent:main:voice:+1555", "agent:main:hook:mail", ""],
        ),
        ({}, [], [MAIN]),
        (APART | {"bindings": [{"match": {"channel": "signal"}, "session": {"dmScope": "main"}}]}, [], [MAIN]),
        ({"session": {"dmScope": "per-peer", "groupScope": "main"}}, ["agent:main:direct:77"], [MAIN]),
    ],
)
def test_only_the_owners_private_sessions_get_memory_md_and_the_hosts_search(node, config, private, others):
    calls = [call for key in private + others for call in (bootstrap(key), tool(key, "memory_search"))]
    answers = node(DRIVER, config=config, calls=calls)
    assert answers[::2] == [["SOUL.md", "MEMORY.md"]] * len(private) + [["SOUL.md"]] * len(others)
    assert [bool(answer) for answer in answers[1::2]] == [False] * len(private) + [True] * len(others)


def test_what_another_persons_turn_may_call(node, tmp_path):
    blocked = [
        tool(BOBS_KEY, "tool_call", id="openclaw:memory-core:memory_get"),
        tool(BOBS_KEY, "sessions_history"),
        tool(BOBS_KEY, "memtray__search"),
        tool(BOBS_KEY, "read", path="skills/../memory/2026-03-10.md"),
        tool(BOBS_KEY, "read", path=str(tmp_path / "app.json")),
    ]
    allowed = [tool(BOBS_KEY, "memory_fragment_search"), tool(BOBS_KEY, "read", path="skills/memtray/SKILL.md")]
    assert [bool(answer) for answer in node(DRIVER, config=APART, calls=blocked + allowed)] == [True] * 5 + [False] * 2


def test_every_agents_workspace_is_guarded(node, tmp_path_factory):
    mias = tmp_path_factory.mktemp("mia")
    (mias / "MEMORY.md").touch()
    (mias / "link.md").symlink_to("MEMORY.md")
    agents = {"entries": {"main": {}, "mia": {"workspace": str(mias)}, "tom": {}, "ann": {"workspace": "~/ann"}}}
    private = [f"{mias}/MEMORY.md", f"{mias}/link.md", f"file://{mias}/MEMORY.md", "~/ann/memory/2026-03-10.md"]
    private += ["/state/workspace-tom/DREAMS.md", "../workspace-tom/MEMORY.md", "/agent/tom/MEMORY.md"]
    calls = [tool(GROUP_KEY, "read", path=path) for path in (*private, f"{mias}/SOUL.md")]
    answers = node(DRIVER, config=APART | {"agents": agents}, calls=calls)
    assert [bool(answer) for answer in answers] == [True] * len(private) + [False]


def test_a_sub_agent_has_the_rights_of_whoever_started_it(node):
    children = {"agent:main:subagent:1": MAIN, "agent:main:subagent:2": GROUP_KEY}
    calls = [
        ["subagent_spawned", {"childSessionKey": key}, {"requesterSessionKey": by}] for key, by in children.items()
    ]
    calls += [tool(key, "memory_search") for key in (*children, "agent:main:subagent:unseen")]
    assert [bool(answer) for answer in node(DRIVER, config=APART, calls=calls)[2:]] == [False, True, True]


def test_the_main_session_stops_being_private_once_someone_else_is_routed_to_it(node):
    def arrival(sender):
        return ["before_dispatch", {"sessionKey": MAIN, "senderId": sender}, {"channelId": "whatsapp"}]

    answers = node(DRIVER, config=APART, calls=[arrival(OWNER), bootstrap(MAIN), arrival(BOB), bootstrap(MAIN)])
    assert answers[1::2] == [["SOUL.md", "MEMORY.md"], ["SOUL.md"]]


def test_a_hung_memtray_holds_back_no_reply(node, tmp_path):
    turn = {"sessionKey": BOBS_KEY, "channelId": "whatsapp", "trigger": "user"}
    calls = [
        ["reply_dispatch", {"ctx": {"SessionKey": BOBS_KEY, "Provider": "whatsapp", "Body": "hello"}}, {}],
        ["before_prompt_build", {"prompt": "hello"}, turn],
        ["reply_payload_sending", {"payload": {"text": "hi"}, "kind": "final", "runId": "1"}, turn],
    ]
    with socket.create_server(("127.0.0.1", 0)) as silent:
        (tmp_path / "app.json").write_text(
            json.dumps({"port": silent.getsockname()[1], "token": "t", "pid": os.getpid()})
        )
        assert node(DRIVER, config=APART, calls=calls) == [None] * 3


def test_the_plugin_and_the_reader_give_a_session_the_same_scope(node):
    chats = (
        "whatsapp:direct:+15550000001 whatsapp:work:direct:15550000002@s.whatsapp.net whatsapp:direct:15550000001@lid"
    )
    chats += (
        " telegram:direct:77 telegram:group:-100:topic:4 slack:channel:C0A:thread:1.2 matrix:channel:!a:example.org"
    )
    chats += " telegram:direct:78 feishu:group:oc_1:sender:ou_2 feishu:group:oc_1:topic:t:sender:ou_3"
    keys = [GROUP_KEY, *(f"agent:main:{chat}" for chat in chats.split())]
    script = """import { Guard } from "./guard.js";
        const { keys, ownerIds } = JSON.parse(process.argv[2]), guard = new Guard(() => ({ ownerIds }), () => ({}));
        console.log(JSON.stringify(keys.map((sessionKey) => guard.scopeOf({ sessionKey }))));"""
    by_plugin = list(map(canonical_scope, node(script, keys=keys, ownerIds=OWNER_IDS)))
    assert by_plugin[-3:] == ["owner", "feishu:oc_1", "feishu:oc_1"]
    assert by_plugin == [Owners(OWNER_IDS).scope_of(chat_in_key(key), Sender()) for key in keys]
