import pytest

SCOPE = "whatsapp:+15550000002"
LINES = ["08:00 - Al: ok", "09:01 - Al: ok", "09:01 - Al: The gate password is Xk29mqz"]


@pytest.fixture
def bring(call, tmp_path):
    (export := tmp_path / "chat.txt").write_text("".join(f"13/02/2026, {line}\n" for line in LINES), encoding="utf-8")
    return lambda: call("import", path=str(export), scope=SCOPE)


def hear(call, id, text, time):
    message = {"id": id, "text": text, "thread": "host", "time": f"2026-02-13T{time}"}
    return call("record", scope=SCOPE, messages=[message])["recorded"]


def test_what_an_export_brought_is_not_stored_again_by_the_host(call, bring):
    bring()
    said = [("a", "ok", "09:01:40"), ("b", "The gate password is Xk29mqz", "09:02:05"), ("c", "ok", "09:03:00")]
    assert [hear(call, *each) for each in said] == [0, 0, 1]
    assert [hear(call, *each) for each in reversed(said)] == [0, 0, 0]
    assert bring()["imported"] == 0
    assert len(call("messages", scope=SCOPE)["messages"]) == 4
