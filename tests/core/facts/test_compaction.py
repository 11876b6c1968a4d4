import pytest

from core.facts.compaction import compact
from core.facts.records import Fact, insert_fact
from core.scopes import View

DAY = 86_400


@pytest.fixture
def put(library, clock):
    def put(content, days_old, scope="owner", **fields):
        when = clock.now() - days_old * DAY
        id = f"frag_{library.db.value('SELECT count(*) FROM facts')}"
        insert_fact(library, Fact(id=id, scope=scope, content=content, time=when, created=when, **fields))

    return put


@pytest.fixture
def shelf(put, clock):
    put("weak and old", 40, weight=0.1)
    put("weak but used", 40, weight=0.1, last_used=clock.now() - DAY)
    put("weak but new", 2, weight=0.1)
    put("weak but deep", 900, weight=0.1, layer="deep")
    put("weak but shared", 900, weight=0.1, shared=True)
    put("strong, long unused", 100, weight=1.0)
    put("middling", 35)
    put("I like green tea", 10, weight=0.9)
    put("I like Green Tea!", 10)
    put("another chat's", 900, weight=0.1, scope="telegram:7")


def archived(call, **arguments):
    return {each["content"] for each in call("memory_fragment_compact", **arguments)["report"]["fragments"]}


def test_each_mode_takes_more_and_a_dry_run_nothing(call, shelf):
    gentle, auto, aggressive = (archived(call, mode=mode, dry_run=True) for mode in ("gentle", "auto", "aggressive"))
    assert gentle == {"weak and old"}
    assert auto == gentle | {"strong, long unused", "I like Green Tea!"}
    assert aggressive == auto | {"middling"}
    assert archived(call, mode="gentle", unused_days=50, dry_run=True) == set()
    assert call("memory_fragment_view")["total"] == 9


def test_compaction_is_reversible_and_idempotent(call, shelf):
    report = call("memory_fragment_compact")["report"]
    assert (report["mode"], report["before"], report["after"]) == ("auto", 9, 6)
    assert call("fragment_list", state="archived")["total"] == 3
    assert archived(call) == set()
    assert call("fragment_uncompact") == {"restored": 3}
    assert call("memory_fragment_view")["total"] == 9
    assert archived(call, mode="gentle") == set()


@pytest.mark.parametrize(
    ("one", "other", "merged"),
    [
        ("我喜欢绿茶", "我喜欢绿茶。", True),
        ("我喜欢绿茶", "我不喜欢绿茶", False),
        ("Anna owes Bob", "Bob owes Anna", False),
        ("Rent is 950", "Rent is 9.50", False),
        ("Anna is allergic to nuts", "Anna's son is allergic to nuts", False),
    ],
)
def test_only_the_same_fact_is_merged(call, put, one, other, merged):
    put(one, 10)
    put(other, 10)
    assert len(archived(call)) == merged


def test_the_night_spares_what_could_not_be_found_again(call, library, put):
    call.say("hello")
    message = call("messages")["messages"][0]["id"]
    put("asked for", 400, message=message)
    put("its message is gone", 400, source="inferred", message="msg_gone")
    put("picked out", 400, source="inferred", message=message)
    assert [each.fact.content for each in compact(library, View("all"), "gentle", unattended=True)] == ["picked out"]
