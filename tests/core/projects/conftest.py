import subprocess

import pytest

from tests.support import require


@pytest.fixture
def git(tmp_path):
    require("git")

    def git(folder, *arguments):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        identity = ("-c", "user.name=Odile", "-c", "user.email=odile@example.org", "-c", "init.defaultBranch=main")
        subprocess.run(["git", *identity, *map(str, arguments)], cwd=tmp_path / folder, check=True, capture_output=True)
        return str(tmp_path / folder)

    return git


@pytest.fixture
def repo(git):
    """Make a repository with one commit, and return its folder."""

    def repo(folder, remote=None):
        path = git(folder, "init")
        git(folder, "commit", "--allow-empty", "-m", f"Start {folder}")
        if remote:
            git(folder, "remote", "add", "origin", remote)
        return path

    return repo


@pytest.fixture
def talk(call, clock):
    """Record a session in which the user and the assistant take turns, and save it."""

    def talk(thread, *texts, project="shop"):
        for number, text in enumerate(texts):
            clock.advance(minutes=1)
            call.say(text, thread=thread, project=project, role="assistant" if number % 2 else "user")
        call("save")

    return talk


@pytest.fixture
def opening(call):
    """What the hook hands a Claude Code session as it starts."""
    call("connect", host="claude-code", read_only=True)

    def opening(folder="shop", session="new", **fields):
        event = {"hook_event_name": "SessionStart", "session_id": session, "cwd": folder} | fields
        return call("hook", host="claude-code", event=event)["text"]

    return opening
