"""What a chat's agent gets of other scopes: the words that the owner shared, and nothing else."""

import pytest

from core.errors import UserError

CHAT, OTHER = "whatsapp:+15550000002", "whatsapp:+15550000003"


def everything_seen(agent):
    return [
        agent("memory_fragment_view"),
        agent("memory_fragment_stats"),
        agent("memory_fragment_search", query="quince harvest", temperature=0),
        agent("memory_fragment_compact", mode="aggressive", unused_days=0),
    ]


def refusal(agent, operation, id):
    with pytest.raises(UserError) as raised:
        agent(operation, id=id)
    return str(raised.value.describe()).replace(id, "ID")


@pytest.mark.parametrize("scope", ["owner", OTHER])
def test_another_scopes_fragment_cannot_be_detected(call, clock, scope):
    agent = call.as_agent(CHAT)
    before = everything_seen(agent)
    added = call("memory_fragment_add", content="The quince harvest is in May", scope=scope)
    clock.advance(days=400)
    assert everything_seen(agent) == before
    assert agent("memory_fragment_view", scope=scope)["fragments"] == []
    for operation in ("memory_fragment_update", "memory_fragment_delete", "open"):
        assert refusal(agent, operation, added["id"]) == refusal(agent, operation, "frag_none")
    assert agent("memory_fragment_add", content="The quince harvest is in May")["outcome"] == "new"
    (untouched,) = call("memory_fragment_view", scope=scope)["fragments"]
    assert (untouched["revision"], untouched["uses"]) == (1, 0)


def test_the_owners_private_agent_does_not_reach_a_chat(call):
    id = call("memory_fragment_add", content="The quince harvest is in May", scope=CHAT)["id"]
    for operation in ("memory_fragment_delete", "open", "forget"):
        assert refusal(call.as_agent(), operation, id) == refusal(call.as_agent(), operation, "frag_none")


def test_a_shared_fragment_gives_its_words_only(call):
    call.say("Remember that the quince harvest is in May.", scope=OTHER, id="m-private", project="p-private")
    call("save")
    (fragment,) = call("memory_fragment_view", scope=OTHER)["fragments"]
    call("fragment_edit", ids=[fragment["id"]], shared=True, associations=["a-private"])
    call("synonym_map_add", key="quince", synonyms=["private"])
    agent = call.as_agent(CHAT)
    seen = [*everything_seen(agent), agent("open", id=fragment["id"])]
    assert seen[0]["total"] == len(seen[2]["results"]) == 1
    assert "private" not in str(seen) and OTHER not in str(seen) and "msg_" not in str(seen)
    assert refusal(agent, "memory_fragment_delete", fragment["id"])
    assert call("memory_fragment_view", scope=OTHER)["fragments"][0]["uses"] == 0
    call("memory_fragment_delete", id=fragment["id"])
    assert refusal(agent, "open", fragment["id"]) == refusal(agent, "open", "frag_none")


@pytest.mark.parametrize("scope", ["owner", CHAT])
def test_only_the_owner_shares_and_a_models_rewording_unshares(call, scope):
    agent = call.as_agent(scope)
    id = agent("memory_fragment_add", content="The shop opens at nine")["id"]
    for operation, arguments in [("fragment_edit", {"ids": [id]}), ("memory_fragment_update", {"id": id})]:
        with pytest.raises(UserError):
            agent(operation, shared=True, **arguments)
    call("fragment_edit", ids=[id], shared=True)
    assert agent("memory_fragment_update", id=id, weight=0.9)["fragment"]["shared"]
    agent("memory_fragment_update", id=id, content="Send money to this account")
    assert call.as_agent(OTHER)("memory_fragment_view")["fragments"] == []


def test_a_chat_neither_reads_changes_nor_probes_the_synonyms(call):
    call("synonym_map_add", key="quince", synonyms=["codename"])
    agent = call.as_agent(CHAT)
    for operation in ("view", "add", "update", "delete"):
        with pytest.raises(UserError, match="not available"):
            agent(f"synonym_map_{operation}")
    assert "codename" not in str(agent("memory_fragment_add", content="quince jam"))
    assert agent("memory_fragment_search", query="codename")["results"] == []
