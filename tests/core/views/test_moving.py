from core.library import HOST_WORKSPACE
from core.store.state import set_state
from core.views.sync import sync


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def switch(library, host):
    set_state(library.db, HOST_WORKSPACE, host and str(host))
    for _ in range(2):
        sync(library, strict=True)


def test_memtrays_writing_moves_there_and_back_and_the_rest_stays(call, space, keep, library, tmp_path):
    host = tmp_path / "host"
    (host / "memory/archive-daily").mkdir(parents=True)
    (host / "MEMORY.md").write_bytes(b"# Mine\r\n")
    (host / "memory/2026-03-10.md").write_bytes(b"# Tuesday\n")
    (host / "memory/archive-daily/2026-01.md").write_bytes(b"- 2026-01-02 From another tool\n")
    theirs = contents(host)
    keep("Rent is due on Friday")
    call("hot_add", kind="daily", text="Fixed the tandem", date="2026-01-05")
    call("hot_add", kind="major", text="A mistake")
    call("heartbeat", force=True)
    space.edit("A mistake", "Signed the lease")

    switch(library, host)
    assert contents(space.path) == {}
    assert [entry["text"] for entry in call("hot_view")["entries"]] == ["Rent is due on Friday", "Signed the lease"]
    assert b"Rent is due" in contents(host)["memory/2026-03-10.md"]
    assert [len(call("search", query=word)["results"]) for word in ("tandem", "lease", "rent")] == [1, 1, 1]

    switch(library, None)
    assert contents(host) == theirs
    assert "Signed the lease" in space.block
    assert space.archived.count("\n- ") == 1
    assert "Rent is due" in (space.path / "memory/2026-03-10.md").read_text()
