"""What is wrong or exposed, each with its remedy."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from core.errors import UserError
from core.hosts.connecting import connection_to, is_unfinished
from core.hosts.following import host_status, problem_key, reading_problem
from core.hosts.host import Host, hosts
from core.journal import gaps
from core.library import Library
from core.problems import as_user_errors, list_problems
from core.views import overflow

# A host may take this long to load a new plugin or hook.
_HOOK_GRACE_SECONDS = 600


def examine(library: Library) -> dict[str, Any]:
    findings = [
        {"host": name} | finding.describe(library.translate)
        for name, host in hosts().items()
        for finding in _findings(library, host)
    ]
    # A host's standing problems are among its findings.
    listed = tuple(map(problem_key, hosts()))
    others = [{"host": None} | problem for problem in list_problems(library) if not problem["key"].startswith(listed)]
    own = [{"host": None} | finding.describe(library.translate) for finding in _own_findings(library)]
    return {"hosts": host_status(library), "findings": own + others + findings}


def _own_findings(library: Library) -> Iterator[UserError]:
    if gaps.gap_is_open(library):
        yield UserError("Capture is paused, so nothing that is said now will be remembered.", "Run `memtray resume`.")
    # A file that cannot be read is one of the standing problems.
    with suppress(UserError, OSError):
        text = overflow.memory_text(library)
        if (size := overflow.size_of(library, text, overflow.planned_block(library, text))).too_long:
            yield UserError(
                "MEMORY.md is too long: {characters} characters, of which the host reads {limit}.",
                "`memtray slim` shows which sections it can move to topic files, and asks first.",
                characters=size.characters,
                limit=size.limit,
            )


def _findings(library: Library, host: Host) -> Iterator[UserError]:
    connection = connection_to(library, host)
    names = {"title": host.title, "name": host.name}
    if is_unfinished(library, host):
        yield UserError(
            "Connecting {title} was cut short.",
            "Run `memtray connect {name}` again, or `memtray disconnect {name}`.",
            **names,
        )
        return
    if not connection.folder.is_dir():
        if connection.connected:
            yield UserError(
                "{title}'s folder {folder} does not exist.",
                "If it has moved, run `memtray connect {name}` again.",
                folder=connection.folder,
                **names,
            )
        return
    if problem := reading_problem(library, host):
        yield problem
    unheard = "SELECT 1 FROM hosts WHERE name = ? AND last_message > max(connected, coalesce(last_hook, 0)) + ?"
    if not connection.read_only and library.db.row(unheard, (host.name, _HOOK_GRACE_SECONDS)):
        yield UserError(
            "{title} has had conversations in which no hook reached memtray, so it was given no memory.",
            "Keep memtray running, restart {title}, and run `memtray connect {name}` again.",
            **names,
        )
    try:
        with as_user_errors():
            yield from host.inspect(library, connection)
    except UserError as error:
        yield error
