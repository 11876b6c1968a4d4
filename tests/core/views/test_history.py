import pytest

from core.errors import UserError
from core.settings import change_settings
from core.views import repository as git

KEY = "sk-ant-" + "a1B2" * 8


@pytest.fixture
def started(repository):
    """A repository that the user made, with a commit of their own."""
    repository.git("init", "--quiet")
    repository.write("plan.txt", "one\n")
    repository.git("add", ".")
    repository.git("commit", "-qm", "Mine")
    return repository


def night(call, text="Signed the lease"):
    call("hot_add", kind="major", text=text)
    return call("heartbeat", force=True)


def hook(space, script):
    space.write(".git/hooks/pre-commit", f"#!/bin/sh\n{script}\n")
    (path := space.path / ".git/hooks/pre-commit").chmod(0o755)
    return path


@pytest.mark.parametrize(("language", "subject"), [("en", "Daily: update hot memory"), ("zh", "每日：更新热记忆")])
def test_a_repository_is_started_with_no_identity_set(call, repository, library, keep, language, subject):
    change_settings(library.places.settings, {"general.language": language})
    keep("The awning leaks")
    repository.write("memory/2026-03-09.md", "- The host's own note\n")
    call("hot_add", kind="daily", text="Long ago", date="2026-01-05")
    commit = night(call)["commit"]
    (listed,) = call("history")["commits"]
    assert (listed["commit"], listed["subject"]) == (commit, f"{subject} 2026-03-10")
    assert listed["files"] == ["MEMORY.md", "memory/2026-03-10.md", "memory/archive-daily/2026-01.md"]
    assert "+- 2026-03-10 Signed the lease" in call("history_diff", commit=commit[:8])["diff"]


def test_the_users_staged_and_unstaged_work_is_left_alone(call, started):
    started.write("plan.txt", "two\n")
    started.git("add", "plan.txt")
    started.write("plan.txt", "three\n")
    started.write("new.txt", "")
    night(call)
    assert started.git("show", "--name-only", "--format=").split() == ["MEMORY.md"]
    assert started.git("status", "--porcelain") == "MM plan.txt\n?? new.txt\n"


def test_a_staged_memory_file_waits(call, started):
    started.write("MEMORY.md", "staged\n")
    started.git("add", "MEMORY.md")
    assert "staged changes" in night(call)["problems"][0]["error"]
    assert started.git("show", ":MEMORY.md") == "staged\n"
    started.git("commit", "-qm", "Mine too")
    assert call("heartbeat", force=True)["commit"]


def test_a_repository_above_or_named_by_the_shell_is_never_touched(call, repository, library, monkeypatch):
    above = library.places.home
    repository.git("init", "--quiet", folder=above)
    before = sorted((above / ".git").rglob("*"))
    assert call("history")["commits"] == []
    for name, path in {"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index", "GIT_WORK_TREE": ""}.items():
        monkeypatch.setenv(name, str(above / path))
    assert night(call)["commit"]
    assert sorted((above / ".git").rglob("*")) == before


@pytest.mark.parametrize("obstacle", ["index.lock", "MERGE_HEAD", "failing hook", "hanging hook"])
def test_an_obstacle_costs_no_memory_and_the_commit_is_made_next_time(call, started, monkeypatch, obstacle):
    if "hook" in obstacle:
        path = hook(started, "echo no >&2; exit 1" if "failing" in obstacle else "sleep 600")
    else:
        (path := started.path / ".git" / obstacle).write_text(started.git("rev-parse", "HEAD"))
    with monkeypatch.context() as patch:
        patch.setattr(git, "PATIENCE_SECONDS", 3 if "hanging" in obstacle else 300)
        result = night(call)
    assert (result["commit"], [problem["key"] for problem in result["problems"]]) == (None, ["history"])
    assert "Signed the lease" in started.block
    path.unlink()
    assert started.git("status", "--porcelain") == "?? MEMORY.md\n"
    result = call("heartbeat")
    assert (result["commit"], result["problems"]) == (started.git("rev-parse", "HEAD").strip(), [])


def test_signing_is_never_asked_for(call, started):
    started.git("config", "commit.gpgsign", "true")
    started.git("config", "gpg.program", "false")
    assert night(call)["commit"]


def test_with_no_git_program_all_else_works(call, repository, library, tmp_path):
    path, library.environ["PATH"] = library.environ["PATH"], str(tmp_path)
    assert night(call).items() >= {"commit": None, "problems": []}.items()
    assert call("history")["state"] == "no_git"
    library.environ["PATH"] = path
    assert call("heartbeat", force=True)["commit"]


def test_a_file_that_would_add_a_secret_is_left_out(call, repository, keep):
    repository.write("MEMORY.md", f"# Mine\nkey: {KEY}\n")
    keep("The awning leaks")
    (problem,) = night(call)["problems"]
    assert problem["error"] == "MEMORY.md was left out of the commit, because line 2 looks like a secret."
    assert repository.git("ls-files") == "memory/2026-03-10.md\n"
    repository.edit(KEY, "elsewhere")
    assert call("heartbeat", force=True)["problems"] == []
    assert KEY not in repository.git("log", "-p")


def test_a_secret_that_the_user_committed_holds_nothing_up_and_is_masked(call, started):
    started.write("MEMORY.md", f"key: {KEY}\n")
    started.git("add", ".")
    started.git("commit", "-qm", "Mine too")
    assert KEY not in call("history_diff", commit=night(call)["commit"])["diff"]


def test_ignored_files_and_links_that_lead_out_are_not_committed(call, started, keep, tmp_path):
    started.write(".gitignore", "memory/\n")
    started.memory.symlink_to(tmp_path / "vault.md")
    keep("The awning leaks")
    assert night(call).items() >= {"commit": None, "problems": []}.items()


def test_an_earlier_block_is_restored_without_what_was_forgotten(call, repository):
    call("hot_add", kind="major", text="I collect zithers")
    night(call)
    repository.edit("- 2026-03-10 Signed the lease\n", "")
    repository.write("MEMORY.md", "# Added since\n" + repository.memory.read_text())
    call("forget", id=call("search", query="zithers")["results"][0]["id"])
    first = call("history")["commits"][-1]["commit"]
    night(call, "Newer news")
    assert call("history_restore", commit=first) == {"restored": 1, "archived": 1}
    assert [entry["text"] for entry in call("hot_view")["entries"]] == ["Signed the lease"]
    assert repository.memory.read_text().startswith("# Added since\n")
    assert "Newer news" in repository.archived


@pytest.mark.parametrize("commit", ["abcdef12", "a" * 40, "--output=x", "HEAD"])
def test_only_a_real_commit_can_be_named(call, started, commit):
    with pytest.raises(UserError):
        call("history_diff", commit=commit)
