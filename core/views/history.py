"""Look through the workspace's history, and bring back an earlier block."""

import re
from typing import Any

from core.errors import UserError
from core.facts.finding import facts_in_block
from core.facts.records import update_fact
from core.journal import gaps
from core.library import Library
from core.scopes import OWNER
from core.store.encodings import decode
from core.text.dates.stamps import without_stamp
from core.text.secrets import mask_secrets
from core.text.strings import line_key
from core.views import ledger
from core.views.entries import bring_back
from core.views.layouts import layout_of
from core.views.lines import one_line
from core.views.repository import Repository, git_program
from core.views.sync import updating
from core.views.workspace import MEMORY, memory_file

# After the line numbers, git quotes a line of the file.
_HUNK = re.compile(r"(?m)^(@@+ [^@\n]* @@+).*")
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
    """What a commit changed in memory, with secrets masked and without what was forgotten."""
    plain = ("--format=", "--no-color", "--no-ext-diff", "--no-textconv")
    diff = _holding(library, commit).text("show", *plain, commit, "--", *_MEMORY)
    # Cut at the end of a line, as half a secret might not be recognised.
    end = diff.find("\n", _DIFF_CHARACTERS)
    shown = _HUNK.sub(r"\1", mask_secrets(diff if end < 0 else diff[:end])[:_DIFF_CHARACTERS])
    return "\n".join(line for line in shown.split("\n") if not is_forgotten_line(library, line[1:]))


def forgotten_line_key(raw: str) -> str:
    """Barring this keeps a line out of the history that is shown, on whatever day and in whatever file it stood."""
    return line_key(one_line(without_stamp(raw)), None)


def is_forgotten_line(library: Library, raw: str) -> bool:
    if not (text := without_stamp(raw)):
        return False
    keys = [gaps.text_key(OWNER, text), gaps.passage_key(OWNER, text)]
    return bool(gaps.barred_with_prefix(library, forgotten_line_key(raw)) or gaps.barred_among(library, keys))


def restore_block(library: Library, commit: str) -> tuple[int, int]:
    """Make the block what it was at a commit, less what was since corrected, superseded or forgotten.

    Entries that it did not have then go to the archives. Return how many came back, and how many went.
    """
    repository = _holding(library, commit)
    path = repository.inside(memory_file(library.workspace)) or MEMORY
    text = decode(repository.file_at(commit, path), path).text
    with updating(library, strict=True), library.db.write():
        rows = ledger.rows_in(library, ledger.Sheet(OWNER, MEMORY))
        lines, revision = layout_of(library, OWNER, MEMORY).read(text, rows)
        if revision == -1:
            raise UserError("MEMORY.md had no memtray block at {commit}.", "Choose another commit.", commit=commit)
        before = {fact.id: fact for fact in facts_in_block(library)}
        wanted = {fact.id for line in lines if (fact := bring_back(library, line))}
        others = [update_fact(library, fact, hot="archive") for id, fact in before.items() if id not in wanted]
    return len(wanted - before.keys()), len(others)


def _holding(library: Library, commit: str) -> Repository:
    repository = Repository(library)
    asked = ("rev-list", "--max-count=1", "--ignore-missing", f"{commit}^{{commit}}")
    if not (git_program(library) and repository.exists and repository.text(*asked)):
        raise UserError("There is no commit {commit}.", "`memtray history` lists them.", commit=commit)
    return repository
