"""Forgetting and git: memtray rewrites only a history that is its own."""

import pytest


@pytest.fixture
def committed(call, repository, keep, clock):
    """Three nights of commits. Returns the id of a fact that is in all of them."""

    def committed():
        fact = keep("I collect zithers", layer="deep")
        for day in range(3):
            call("hot_add", kind="daily", text=f"Swept the yard, round {day}")
            call("heartbeat", force=True)
            clock.advance(days=1)
        return fact.id

    return committed


def every_object(repository):
    return repository.git("cat-file", "--batch-all-objects", "--batch-check").split()[::3]


def holds(repository, word):
    blobs = (id for id in every_object(repository) if repository.git("cat-file", "-t", id) == "blob\n")
    return any(word in repository.git("cat-file", "-p", id) for id in blobs)


def shown(call):
    return "".join(call("history_diff", commit=each["commit"])["diff"] for each in call("history")["commits"])


def test_its_own_history_is_rewritten_and_keeps_all_else(call, repository, committed):
    id = committed()
    log = repository.git("log", "--format=%ad %s")
    repository.write("memory/mine.md", "- not committed yet\n")
    assert call("forget", id=id, dry_run=True)["rewrites_history"]
    assert call("forget", id=id)["remaining"] == []
    assert not holds(repository, "zithers") and holds(repository, "round 0")
    assert repository.git("log", "--format=%ad %s") == log
    assert "?? memory/mine.md" in repository.git("status", "--short")
    repository.git("fsck", "--strict")


def test_a_stash_does_not_bring_it_back(call, repository, committed):
    id = committed()
    repository.edit("round 2", "round two")
    repository.git("stash")
    call("forget", id=id)
    call("heartbeat", force=True)
    repository.git("stash", "pop")
    assert call("search", query="zithers")["results"] == []
    assert "zithers" not in repository.memory.read_text() and "round two" in repository.memory.read_text()


@pytest.mark.parametrize("whose", ["started by the user", "has a remote"])
def test_any_other_history_is_left_named_and_not_displayed(call, repository, committed, tmp_path, whose):
    if whose == "started by the user":
        repository.git("init")
    id = committed()
    if whose == "has a remote":
        repository.git("remote", "add", "origin", str(tmp_path / "vault"))
    head = repository.git("rev-parse", "HEAD")
    assert [copy["kind"] for copy in call("forget", id=id)["remaining"]] == ["git"]
    assert repository.git("rev-parse", "HEAD") == head
    assert "zithers" not in shown(call) and "round 1" in shown(call)
    repository.git("checkout", "--", ".")
    assert call("search", query="zithers")["results"] == []
