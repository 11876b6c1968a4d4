"""Commit the files that memtray changed, and nothing else."""

import os
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Literal

from core.errors import UserError
from core.library import Library
from core.problems import clear_problem, report_problem
from core.store.encodings import decode
from core.store.files import read_text
from core.text.secrets import mask_secrets, may_hold_secret
from core.views.repository import Repository, git_program
from core.views.workspace import OLD_NOTES

_LEFT_OUT = "history_left_out"
_UNTRACKED = "??"


def note_change(library: Library, path: Path) -> None:
    """Have a file of the workspace committed. Call this before the write, so that a kill leaves no change unnoted."""
    if path.is_relative_to(workspace := library.workspace):
        library.db.run("INSERT INTO uncommitted (path) VALUES (?)", (path.relative_to(workspace).as_posix(),))


def forget_changes(library: Library) -> None:
    library.db.run("DELETE FROM uncommitted")


def history_state(library: Library) -> Literal["on", "off", "no_git"]:
    if not library.settings.heartbeat.git:
        return "off"
    return "on" if git_program(library) else "no_git"


def commit_changes(library: Library, day: date, subject: str = "") -> str | None:
    """Return the new commit, if there was anything to commit. What is not committed stays noted for next time."""
    with library.lock("files"):
        noted = library.db.rows("SELECT seq, path FROM uncommitted")
    repository = Repository(library)
    if not noted or history_state(library) != "on" or not repository.root.is_dir():
        return None
    repository.start()
    if repository.is_midway():
        raise UserError(
            "The repository in {path} is in the middle of a merge or a rebase, or on no branch.",
            "Finish that. No memory is lost, and the commit is made next time.",
            path=repository.root,
        )
    paths = {seq: repository.inside(library.workspace / path) for seq, path in noted}
    changed = _changed(repository, set(filter(None, paths.values())))
    objections = {path: why for path, state in changed.items() if (why := _objection(repository, path, state))}
    ready = {path: state for path, state in changed.items() if path not in objections}
    held_back = _removals_without_copy(repository, ready, set(objections))
    ready = {path: state for path, state in ready.items() if path not in held_back}
    if ready:
        _commit(repository, ready, subject or library.translate("Daily: update hot memory {day}", day=day))
    done = [(seq,) for seq, path in paths.items() if path not in objections and path not in held_back]
    library.db.run_many("DELETE FROM uncommitted WHERE seq = ?", done)
    if objections:
        report_problem(library, _LEFT_OUT, objections[min(objections)])
    else:
        clear_problem(library, _LEFT_OUT)
    return repository.head() if ready else None


def _changed(repository: Repository, paths: set[str]) -> dict[str, str]:
    """Git's two-letter state of each path that differs from the last commit and is not ignored."""
    tops = sorted({path.partition("/")[0] for path in paths})
    asked = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--", *tops)
    records = os.fsdecode(repository.run(*asked)).split("\0") if tops else []
    return {record[3:]: record[:2] for record in records if record[3:] in paths}


def _removals_without_copy(repository: Repository, ready: dict[str, str], left_out: set[str]) -> set[str]:
    """The notes that were moved among the old ones, but whose new copies are not being committed."""
    removed = (path for path, state in ready.items() if state == " D")
    copies = {path: f"{OLD_NOTES}/{path.removeprefix('memory/')}" for path in removed}
    waiting = {path: copy for path, copy in copies.items() if copy not in ready and (repository.root / copy).exists()}
    return {
        path for path, copy in waiting.items() if copy in left_out or not repository.run("ls-tree", "HEAD", "--", copy)
    }


def _objection(repository: Repository, path: str, state: str) -> UserError | None:
    if state[0] not in " ?":
        return UserError(
            "{path} was left out of the commit, because you have staged changes to it.",
            "Commit or unstage them. The file is then committed next time.",
            path=path,
        )
    if line := _new_secret(repository, path):
        return UserError(
            "{path} was left out of the commit, because line {line} looks like a secret.",
            "Take the secret out of the file. It is then committed next time.",
            path=path,
            line=line,
        )
    return None


def _new_secret(repository: Repository, path: str) -> int | None:
    """The number of the first line that may hold a secret, and that the last commit does not already have."""
    text, head = read_text(repository.root / path), repository.head()
    before = decode(repository.file_at(head, path), path).text if head else ""
    committed = set(before.replace("\r\n", "\n").split("\n"))
    new = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line not in committed]
    # A secret may be broken over lines, or follow its label's.
    unmasked = set(mask_secrets(text).split("\n")) if new else set()
    return next((number for number, line in new if line not in unmasked or may_hold_secret(line)), None)


def _commit(repository: Repository, states: dict[str, str], subject: str) -> None:
    """`--only` commits these files as they are on disk, and leaves what the user staged as it is."""
    if new := [path for path, state in states.items() if state == _UNTRACKED]:
        repository.on_paths(new, "add", "--intent-to-add")
    try:
        repository.on_paths(list(states), "commit", "--quiet", "--only", "--message", subject)
    except UserError:
        # The user's next `git commit -a` must not pick these up.
        with suppress(UserError):
            if new:
                repository.on_paths(new, "reset", "--quiet")
        raise
