"""What a coding session has done besides talking. It comes from tool calls, and holds none of their output."""

from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from core.journal import gaps
from core.journal.checks import checks_in
from core.journal.projects import is_ignored
from core.journal.sessions import get_session
from core.library import Library
from core.scopes import OWNER
from core.text.private import without_private
from core.text.secrets import mask_secrets
from core.text.strings import well_formed

TodoState = Literal["open", "doing", "done"]
_MOST_FILES, _MOST_TODOS, _MOST_FAILING = 40, 30, 5
LONGEST_LINE, _LONGEST_COMMAND = 420, 2000


class Todo(NamedTuple):
    text: str
    state: TodoState


class Command(NamedTuple):
    line: str
    failed: bool


class Work(NamedTuple):
    """What one row of a transcript adds. `todos` is the host's whole list, or None if it has not changed."""

    time: float
    branch: str | None = None
    title: str | None = None
    files: Sequence[str] = ()
    todos: Sequence[Todo] | None = None
    commands: Sequence[Command] = ()


class Progress(Struct, frozen=True, omit_defaults=True):
    """All of a session's work so far, as of `time`.

    `files` has the latest last, and `failing` the checks whose last run failed. `written` is a handoff that an agent
    or the owner wrote, as `written_by` says.
    """

    time: float = 0.0
    branch: str | None = None
    title: str | None = None
    files: list[str] = []
    todos: list[Todo] = []
    failing: list[str] = []
    written: str | None = None
    written_at: float = 0.0
    written_by: Literal["agent", "user"] = "agent"


def note_work(library: Library, thread: str, work: Work) -> None:
    """Add to a session's progress. Nothing is kept of a thread with no message, a pause or an ignored project."""
    session = get_session(library, OWNER, thread)
    if not session or any(start <= work.time < stop for start, stop in gaps.gaps_of(library, OWNER)):
        return
    if is_ignored(library, session.project):
        return
    with library.db.write():
        before = progress_of(library, thread)
        # A transcript that is read again must not bring back an older state, or what was forgotten since.
        if work.time >= before.time and (after := _with(before, work)) != before:
            store_progress(library, thread, replace(after, time=work.time))


def note_branch(library: Library, thread: str, branch: str | None) -> None:
    """Not every transcript names the branch, or follows a change of it."""
    if branch:
        note_work(library, thread, Work(progress_of(library, thread).time, branch))


def _with(progress: Progress, work: Work) -> Progress:
    changed = list(dict.fromkeys(map(storable_line, work.files)))
    todos = [Todo(storable_line(text), state) for text, state in work.todos or ()]
    return replace(
        progress,
        branch=storable_line(work.branch) if work.branch else progress.branch,
        title=storable_line(work.title) if work.title else progress.title,
        files=[*(name for name in progress.files if name not in changed), *changed][-_MOST_FILES:],
        todos=progress.todos if work.todos is None else todos[:_MOST_TODOS],
        failing=_still_failing(progress.failing, work.commands),
    )


def _still_failing(failing: list[str], commands: Iterable[Command]) -> list[str]:
    """A check that passes clears the failures of the same check, and those of any part of what it ran."""
    for line, failed in commands:
        checks = list(map(storable_line, checks_in(line[:_LONGEST_COMMAND])))
        if failed and checks:
            failing = [*(each for each in failing if each != " && ".join(checks)), " && ".join(checks)]
        elif checks:
            failing = [each for each in failing if not all(_is_covered(part, checks) for part in each.split(" && "))]
    return failing[-_MOST_FAILING:]


def _is_covered(failed: str, passed: list[str]) -> bool:
    def operands(check: str) -> list[str]:
        return [word for word in check.split() if not word.startswith("-") and word not in ("run", "python", "python3")]

    wanted = operands(failed)
    return any(all(any(each.startswith(word) for each in wanted) for word in operands(check)) for check in passed)


def storable_line(text: str) -> str:
    return " ".join(mask_secrets(without_private(well_formed(text[:_LONGEST_COMMAND]))).split())[:LONGEST_LINE]


def progress_of(library: Library, thread: str) -> Progress:
    stored = library.db.value("SELECT work FROM sessions WHERE scope = ? AND thread = ?", (OWNER, thread))
    return msgspec.json.decode(stored or "{}", type=Progress)


def store_progress(library: Library, thread: str, progress: Progress) -> None:
    stored = msgspec.json.encode(progress).decode()
    library.db.update("sessions", {"scope": OWNER, "thread": thread}, {"work": stored})


def adopt_progress(library: Library, thread: str, theirs: Progress) -> None:
    """Take another home's progress for a session, if it is later than this one's."""
    ours = progress_of(library, thread)
    if (theirs.time, theirs.written_at) > (ours.time, ours.written_at):
        store_progress(library, thread, theirs)


def every_progress(library: Library) -> Iterator[tuple[str, Progress]]:
    rows = library.db.rows("SELECT thread, work FROM sessions WHERE scope = ? AND work IS NOT NULL", (OWNER,))
    return ((thread, msgspec.json.decode(stored, type=Progress)) for thread, stored in rows)


def texts_in(progress: Progress) -> list[str]:
    """Every line of free text that it holds."""
    lines = [progress.branch, progress.title, *progress.files, *progress.failing, *(x.text for x in progress.todos)]
    return list(filter(None, [*lines, *(progress.written or "").split("\n")]))


def without(progress: Progress, unwanted: Set[str]) -> Progress:
    """The progress with none of these lines."""

    def kept(lines: Iterable[str | None]) -> list[str]:
        return [line for line in lines if line and line not in unwanted]

    return replace(
        progress,
        branch="".join(kept([progress.branch])) or None,
        title="".join(kept([progress.title])) or None,
        files=kept(progress.files),
        todos=[todo for todo in progress.todos if todo.text not in unwanted],
        failing=kept(progress.failing),
        written="\n".join(kept((progress.written or "").split("\n"))) or None,
    )
