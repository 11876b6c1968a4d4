"""Look through the workspace's history, and bring back an earlier block."""

from typing import Any

from core.documents.listing import memory_file
from core.errors import UserError
from core.heartbeat.block import parse_block
from core.heartbeat.editing import bring_back
from core.heartbeat.entries import Entry, entries_in_block, entries_saying, entry_id
from core.heartbeat.following import is_current
from core.heartbeat.hot import changing
from core.heartbeat.repository import Repository, git_program
from core.library import Library
from core.store.encodings import decode
from core.text.secrets import mask_secrets

_MEMORY = ("MEMORY.md", "memory")
_DIFF_CHARACTERS = 200_000


def list_commits(library: Library, limit: int, offset: int) -> tuple[list[dict[str, Any]], int]:
    """A page of the commits that touch memory, newest first, and how many there are."""
    repository = Repository(library)
    if not (git_program(library) and repository.head()):
        return [], 0
    total = int(repository.text("rev-list", "--count", "HEAD", "--", *_MEMORY))
    page = (f"--max-count={limit}", f"--skip={min(offset, total)}")
    log = repository.text("log", *page, "--format=%x00%H%n%ct%n%s", "--name-only", "--", *_MEMORY)
    return [
        {"commit": commit, "time": library.clock.iso(int(time)), "subject": mask_secrets(subject)}
        | {"files": list(filter(None, files))}
        for commit, time, subject, *files in (record.split("\n") for record in log.split("\0")[1:])
    ], total


def commit_diff(library: Library, commit: str) -> str:
    """What a commit changed in memory, with secrets masked."""
    plain = ("--format=", "--no-color", "--no-ext-diff", "--no-textconv")
    diff = _holding(library, commit).text("show", *plain, commit, "--", *_MEMORY)
    # Cut at the end of a line, as half a secret might not be recognised.
    end = diff.find("\n", _DIFF_CHARACTERS)
    return mask_secrets(diff if end < 0 else diff[:end])[:_DIFF_CHARACTERS]


def restore_block(library: Library, commit: str) -> tuple[int, int]:
    """Make the block what it was at a commit, less what was since forgotten or superseded.

    Entries that it did not have then go to the archives. Return how many came back, and how many went.
    """
    repository = _holding(library, commit)
    path = repository.inside(memory_file(library.workspace)) or "MEMORY.md"
    if not (block := parse_block(decode(repository.file_at(commit, path), path).text)):
        raise UserError("MEMORY.md had no memtray block at {commit}.", "Choose another commit.", commit=commit)
    with changing(library) as hot:
        others, restored = {entry.id: entry for entry in entries_in_block(library)}, 0
        for section, line in block.entries():
            known = [each for each in entries_saying(library, line.text) if line.day in (None, each.day)]
            day = line.day or library.clock.today()
            entry = known[-1] if known else Entry(entry_id(day, line.text), section.usual_kind, day, line.text)
            if not others.pop(entry.id, None) and is_current(library, entry):
                bring_back(hot, entry, filed=entry.filed)
                restored += 1
        for entry in others.values():
            hot.put(entry, "archive")
    return restored, len(others)


def _holding(library: Library, commit: str) -> Repository:
    repository = Repository(library)
    asked = ("rev-list", "--max-count=1", "--ignore-missing", f"{commit}^{{commit}}")
    if not (git_program(library) and repository.exists and repository.text(*asked)):
        raise UserError("There is no commit {commit}.", "`memtray history` lists them.", commit=commit)
    return repository
