import json
from urllib.parse import urlsplit

import pytest

from core import limits
from core.wire import AGENT_HEADER
from webui.app import create_app
from webui.guard import Guard

BASE = "http://127.0.0.1:4321"


@pytest.fixture
def guard():
    return Guard()


@pytest.fixture
def site(library, guard):
    return create_app(library, guard, lambda: None)


@pytest.fixture
def post(site, guard):
    def send(name, body="{}", **headers):
        headers["Authorization"] = f"Bearer {guard.token}"
        return site.test_client().post(f"/api/{name}", data=body, headers=headers, base_url=BASE)

    return send


def test_every_route_refuses_strangers(site, guard):
    token = {"Authorization": f"Bearer {guard.token}"}
    refusals = [
        ({}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        (token | {"Host": "rebound.example:4321"}, 403),
        (token | {"Origin": "https://other.example"}, 403),
        (token | {"Origin": "null"}, 403),
        (token | {"Origin": "http://127.0.0.1:9999"}, 403),
        (token | {"Sec-Fetch-Site": "cross-site"}, 403),
    ]
    for rule in site.url_map.iter_rules():
        path = rule.rule.replace("<", "").replace(">", "")
        for method in rule.methods:
            for headers, status in refusals[2:] if rule.endpoint in ("static", "today.logo") else refusals:
                assert (
                    site.test_client().open(path, method=method, headers=headers, base_url=BASE).status_code == status
                )


def test_a_link_signs_one_browser_in_once(site, guard):
    link = urlsplit(guard.new_link(4321))
    first, second = site.test_client(), site.test_client()
    entered = first.get(f"{link.path}?{link.query}", base_url=BASE)
    assert "HttpOnly" in entered.headers["Set-Cookie"]
    assert guard.token not in entered.headers["Set-Cookie"]
    assert first.post("/api/status", base_url=BASE).status_code == 200
    assert second.get(f"{link.path}?{link.query}", base_url=BASE).status_code == 401


@pytest.mark.parametrize(
    ("name", "body", "named"),
    [
        ("recrod", "{}", "recrod"),
        ("record", "{}", "messages"),
        ("record", "{", "JSON"),
        ("record", "[]", "JSON"),
        ("record", b"\xff\xfe\xfd", "JSON"),
        pytest.param("record", "[" * 100_000, "JSON", id="deep"),
        ("messages", '{"limt": 1}', "limt"),
        ("messages", '{"limit": 0}', "limit"),
        ("messages", '{"scope": "nonsense"}', "nonsense"),
    ],
)
def test_an_error_names_its_cause_and_a_remedy(post, name, body, named):
    reply = post(name, body)
    assert reply.status_code == 400
    assert named in reply.json["error"]
    assert reply.json["hint"]


def test_a_request_past_the_limit_is_refused(post):
    reply = post("record", b" " * (limits.REQUEST_BYTES + 1))
    assert (reply.status_code, set(reply.json)) == (413, {"error", "hint"})


def test_half_an_emoji_costs_only_that_character(post):
    post("record", json.dumps({"messages": [{"text": "tea 🍵 \ud83c", "thread": "t"}]}))
    assert post("messages").json["messages"][0]["text"] == "tea 🍵 ?"


def test_an_agent_cannot_leave_the_scope_that_its_host_bound(post, call):
    call.say("the owner's")
    bound = {AGENT_HEADER: "whatsapp%3A%2B15550000002"}
    assert post("save", '{"scope": "owner"}', **bound).json["messages"] == 0
    assert post("messages", **bound).status_code == 400
    assert post("save", **{AGENT_HEADER: ""}).status_code == 400
    assert post("app/link", **bound).status_code == 400
