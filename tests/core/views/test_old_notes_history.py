"""`archive --days` never commits a note's removal without its new copy."""

import pytest

TEXT = "- The kiln was fired\n"


def committed(repository, name):
    paths = repository.git("ls-tree", "-r", "--name-only", "--full-tree", "HEAD").splitlines()
    return [path for path in paths if path.endswith(name.rpartition("/")[2])]


@pytest.fixture(params=["2026-01-05.md", "daily/2026-01-05 窑.md"])
def name(request, repository):
    repository.write(f"memory/{request.param}", TEXT)
    repository.git("init")
    repository.git("add", ".")
    repository.git("commit", "-m", "Mine")
    return request.param


def archive_and_commit(call):
    assert call("archive", days=30)["archived"] == 1
    call("heartbeat", force=True)


def test_a_move_is_committed_whole(call, repository, name):
    archive_and_commit(call)
    assert committed(repository, name) == [f"memory/archive/{name}"]


def test_a_copy_with_a_secret_holds_back_the_removal_until_it_is_clean(call, repository, name):
    repository.write(f"memory/{name}", f"{TEXT}- The wifi password is hunter2x9\n")
    archive_and_commit(call)
    assert committed(repository, name) == [f"memory/{name}"]
    repository.write(f"memory/archive/{name}", TEXT)
    call("heartbeat", force=True)
    assert committed(repository, name) == [f"memory/archive/{name}"]


def test_a_copy_that_git_ignores_holds_back_the_removal(call, repository, name):
    repository.write(".gitignore", "archive/\n")
    archive_and_commit(call)
    call("heartbeat", force=True)
    assert committed(repository, name) == [f"memory/{name}"]


def test_a_copy_that_the_user_staged_holds_back_the_removal(call, repository, name):
    call("archive", days=30)
    repository.git("add", "memory/archive")
    call("heartbeat", force=True)
    assert committed(repository, name) == [f"memory/{name}"]


def test_an_older_copy_of_the_same_name_does_not_stand_for_the_new_one(call, repository, name):
    repository.write(f"memory/archive/{name}", "- Another note\n")
    repository.git("add", ".")
    repository.git("commit", "-m", "Older")
    (repository.path / "memory/archive" / name).unlink()
    repository.write(f"memory/{name}", f"{TEXT}- The wifi password is hunter2x9\n")
    archive_and_commit(call)
    assert f"memory/{name}" in committed(repository, name)
