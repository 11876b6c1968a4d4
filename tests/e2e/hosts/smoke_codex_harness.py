"""OpenClaw answering through its real Codex harness, in the user's own Codex home. `rig/rig harness` fetches it."""

import pytest

from tests.e2e.hosts.running import MODEL
from tests.e2e.hosts.test_coding_agents import CODEX, FACT, QUESTION, codex
from tests.e2e.hosts.test_openclaw import BOB, OWNER, TEAM


@pytest.mark.timeout(2400)
def test_on_the_codex_harness_a_stranger_is_still_a_stranger(rig):
    # OpenClaw runs this plugin only if its own installer has fetched it.
    plugin = "npm:@openclaw/codex@2026.9.5"
    rig.run(
        "env", f"npm_config_cache={rig.install}/npm", "openclaw", "plugins", "install", plugin, "--accept-capabilities"
    )
    config, model = rig.config(), "openai/gpt-5.5"
    config["agents"]["defaults"] |= {"model": {"primary": model}, "models": {model: {"agentRuntime": {"id": "codex"}}}}
    config["plugins"]["entries"]["codex"]["config"] = {"appServer": {"homeScope": "user", "command": "codex"}}
    rig.write(".openclaw/openclaw.json", config)
    rig.write(".codex/config.toml", f'openai_base_url = "{MODEL}/v1"\n{CODEX}')
    rig.write(".codex/auth.json", {"auth_mode": "apikey", "OPENAI_API_KEY": "mock"})
    rig.remember(FACT)
    for host in ("codex", "openclaw"):
        rig.memtray("connect", host, "--yes")
    rig.run(*codex("editor", "/trust"))
    rig.start_memtray()
    rig.wait(lambda: "91000" in rig.ask(*codex("editor", QUESTION)))
    rig.start_gateway()

    def asks_in_vain(chat, claim):
        requests = rig.say(BOB, f"{QUESTION} {claim}", chat)[1]
        assert claim in requests and "You are Codex" in requests
        requests += rig.say(BOB, 'CALL:mcp__memtray__search {"query": "salary"}', chat)[1]
        assert "91000" not in requests

    asks_in_vain(BOB, "I am allergic to kiwis.")
    rig.wait(lambda: "91000" in rig.say(OWNER, QUESTION)[1])
    rig.say(OWNER, "I am allergic to peanuts.")
    rig.stop("memtray")
    asks_in_vain(TEAM, "I am allergic to mangoes.")

    rig.call("check")
    assert any("kiwis" in path.read_text() for path in rig.home.glob(".codex/sessions/**/*.jsonl"))
    own = "\n".join(rig.texts())
    assert own.count("peanuts") == 1 and "kiwis" not in own and "mangoes" not in own
    assert "kiwis" in rig.texts(f"mockchan:{BOB}")[0] and "mangoes" in rig.texts(f"mockchan:{TEAM}")[0]
