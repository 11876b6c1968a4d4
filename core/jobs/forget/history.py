"""Forgetting in the workspace's git history."""

from collections.abc import Set
from typing import NamedTuple

from core.errors import UserError
from core.jobs.forget.plan import Plan
from core.journal import gaps
from core.library import Library
from core.views.history import forgotten_line_key
from core.views.repository import Repository, git_program
from core.views.rewriting import markdown_blobs, may_rewrite, replace_blobs


class InHistory(NamedTuple):
    """`contents` are the blobs to replace, `lines` the keys of the lines that say it, and `remains` what stays."""

    contents: dict[str, bytes]
    lines: set[str]
    remains: bool


def find_in_history(library: Library, plan: Plan, keys: Set[str]) -> InHistory:
    """`keys` are those of memtray's own lines. Where history cannot be read, it is taken to hold the text."""
    repository = Repository(library)
    if not (repository.exists and git_program(library) and plan.statements):
        return InHistory({}, set(), repository.exists and bool(plan.statements))
    own = {key.rpartition("_")[0] + "_" for key in keys}
    verdicts: dict[str, bool] = {}

    def says_it(line: str) -> bool:
        if line not in verdicts:
            likely = [each for each in plan.statements.values() if each.may_be_in(line.casefold())]
            verdicts[line] = bool(likely) and (forgotten_line_key(line) in own or any(x.is_in(line) for x in likely))
        return verdicts[line]

    contents = {}
    try:
        for id, file in markdown_blobs(repository):
            lines = file.text.split("\n")
            if len(kept := [line for line in lines if not says_it(line)]) < len(lines):
                contents[id] = file.bom + file.encode("\n".join(kept))
        rewritten = bool(contents) and may_rewrite(repository)
    except UserError:
        return InHistory({}, set(), True)
    found = {forgotten_line_key(line) for line, verdict in verdicts.items() if verdict}
    return InHistory(contents if rewritten else {}, found, bool(contents) and not rewritten)


def erase_from_history(library: Library, found: InHistory) -> bool:
    """Say whether the history is now rid of it. Either way, memtray no longer shows those lines."""
    gaps.bar_forgotten(library, ids=found.lines)
    try:
        if found.contents:
            replace_blobs(Repository(library), found.contents)
    except (UserError, OSError):
        return False
    return not found.remains
