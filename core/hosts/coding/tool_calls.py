"""Read a session's work from its tool calls: their names, arguments and outcomes. No output is kept."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from core.hosts.transcripts import Row, State, Worked
from core.journal.checks import failed_by_summary, hides_exit_code
from core.journal.work import Command, Todo, TodoState, Work
from core.library import Library
from core.projects.repositories import branch_of
from core.text.private import without_private
from core.text.secrets import mask_secrets

# Every host's names are in one table, as none uses another's name for a different job.
_SHELLS = {"Bash", "PowerShell", "bash", "run_shell_command", "exec_command", "shell", "shell_command"}
_EDITORS = {"Write", "Edit", "MultiEdit", "NotebookEdit", "write", "edit", "write_file", "replace", "apply_patch"}
_TODO_LISTS = {"TodoWrite", "todowrite", "todo_write", "write_todos", "update_plan"}
_TODO_STATES: dict[str, TodoState] = {"pending": "open", "blocked": "open", "in_progress": "doing", "completed": "done"}
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE)
_LONGEST_TEXT = 2000
# A repository tells only its present branch, which is the session's if the session is going on.
_ONGOING_SECONDS = 300


def intent_of(name: str, arguments: Row) -> Row:
    """Return what a call sets out to do, as a masked `command`, `files` or `todos`; empty for any other tool.

    It holds only JSON values, so that it can wait in a reader's state for the call's result.
    """
    try:
        return _intent(name, arguments)
    except (AttributeError, TypeError):
        # A model may write arguments of any shape, and what it said beside them still counts.
        return {}


def _intent(name: str, arguments: Row) -> Row:
    if name in _SHELLS and not _first(arguments, "run_in_background", "is_background"):
        command = _first(arguments, "command", "cmd")
        return {"command": _masked(_line_of(command))} if command else {}
    if name in _EDITORS:
        path = _first(arguments, "file_path", "filePath", "notebook_path")
        return {"files": [str(path)] if path else _PATCHED_FILE.findall(_first(arguments, "input", "patchText") or "")}
    if name in _TODO_LISTS:
        return {"todos": todos_in(_first(arguments, "todos", "plan") or ())}
    return {}


def todos_in(items: Iterable[Row]) -> list[Todo]:
    """Return a host's to-do list without the items that were cancelled."""
    return [
        Todo(_masked(_first(item, "content", "subject", "step", "description")), _TODO_STATES[item["status"]])
        for item in items
        if item.get("status") in _TODO_STATES
    ]


def await_result(state: State, id: str, name: str, arguments: Row) -> None:
    """Keep a call's intent, for a host that writes its result in a later row."""
    if intent := intent_of(name, arguments):
        state.setdefault("calls", {})[id] = intent


def awaited(state: State, id: str) -> Row:
    intent: Row = state.get("calls", {}).pop(id, {})
    return intent


class Outcome(NamedTuple):
    """How a call ended. A command that was refused or cut short has no `exit_code`."""

    ok: bool
    exit_code: int | None = None
    output: object = ""


def finished(thread: str, time: float, state: State, intent: Row, outcome: Outcome) -> Iterator[Worked]:
    """Yield what a call did. A command counts only if its exit code, or else its output, tells how its checks went."""
    ok, exit_code, output = outcome
    if state.get("openclaw"):
        return
    if "command" in intent and exit_code is not None:
        failed = failed_by_summary(str(output)) if hides_exit_code(intent["command"]) else exit_code != 0
        if failed is not None:
            yield Worked(thread, Work(time, commands=[Command(intent["command"], failed)]))
    elif ok and "todos" in intent:
        yield Worked(thread, Work(time, todos=[Todo(*each) for each in intent["todos"]]))
    elif ok and (files := list(_in_project(state, intent.get("files", ())))):
        yield Worked(thread, Work(time, files=files))


def labelled(
    library: Library, thread: str, time: float, state: State, branch: str | None = None, title: str | None = None
) -> Iterator[Worked]:
    """Yield the session's branch and title, where the host or the repository tells them."""
    if not branch and state.get("root") and library.clock.now() - time < _ONGOING_SECONDS:
        branch = branch_of(Path(state["root"]))
    # A detached checkout has no branch.
    branch = None if branch == "HEAD" else branch
    if (branch or title) and not state.get("openclaw"):
        yield Worked(thread, Work(time, branch, title))


def _in_project(state: State, paths: Iterable[str]) -> Iterator[str]:
    """Scratch files and the host's own plans lie outside the project, and are left out."""
    for path in paths if state.get("root") else ():
        if (whole := PurePath(state["folder"], path)).is_relative_to(state["root"]):
            yield whole.relative_to(state["root"]).as_posix()


def _line_of(command: str | Sequence[str]) -> str:
    """A list is a program's arguments; a shell's last one is the line that it runs."""
    if isinstance(command, str):
        return command
    return command[-1] if command[-2:-1] in (["-c"], ["-lc"], ["-Command"]) else " ".join(command)


def _masked(text: str) -> str:
    return mask_secrets(without_private(text[:_LONGEST_TEXT]))


def _first(row: Row, *keys: str) -> Any:
    return next(filter(None, map(row.get, keys)), None)
