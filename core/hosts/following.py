"""Read the connected hosts' transcripts, and say how that is going."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.hosts.connections import Connection, connections
from core.hosts.host import Host, hosts
from core.hosts.intake import Intake
from core.hosts.transcripts import UnreadableError
from core.language import as_template
from core.library import Library
from core.problems import clear_problem, report_problem, watched


def read_hosts(library: Library) -> int:
    """Read what is new from every connected host, and return how many messages were kept."""
    tend_hosts(library)
    return sum(read_host(library, name) for name in connections(library))


def tend_hosts(library: Library) -> None:
    for name, connection in connections(library).items():
        with watched(library, f"{problem_key(name)}:settings"):
            hosts()[name].tend(library, connection)


def read_host(library: Library, name: str, only: Iterable[Path] | None = None) -> int:
    """Read what is new from one host, if it is connected: in all its transcripts, or in those among `only`."""
    host, connection = hosts().get(name), connections(library).get(name)
    if host is None or connection is None:
        return 0
    intake, folder = Intake(library, connection), connection.folder
    if only is None:
        paths = list(host.transcripts(folder))
    else:
        paths = [path for path in (_as_under(folder, given) for given in only) if host.is_transcript(folder, path)]
    for path in paths:
        _read_file(host, intake, path)
    if only is None:
        _finish_full_reading(library, connection, paths)
    if problem := reading_problem(library, host):
        report_problem(library, problem_key(name), problem)
    else:
        clear_problem(library, problem_key(name))
    return intake.kept


def _as_under(folder: Path, path: Path) -> Path:
    """A hook may spell the host's folder through a symlink, or without one."""
    if path.is_relative_to(folder) or not path.resolve().is_relative_to(folder.resolve()):
        return path
    return folder / path.resolve().relative_to(folder.resolve())


def _read_file(host: Host, intake: Intake, path: Path) -> None:
    with intake.library.lock("hosts"):
        # The user may disconnect during a long reading.
        if not intake.library.db.row("SELECT 1 FROM hosts WHERE name = ?", (host.name,)):
            return
        try:
            host.read(intake, path)
        except (FileNotFoundError, IsADirectoryError):
            return
        except OSError as error:
            intake.mark_unreadable(path, error.strerror or str(error))
        except UserError as error:
            intake.mark_unreadable(path, str(error))
        except UnreadableError as error:
            intake.mark_unreadable(error.path, error.reason)


def _finish_full_reading(library: Library, connection: Connection, paths: list[Path]) -> None:
    known = library.db.column("SELECT DISTINCT path FROM transcripts WHERE host = ?", (connection.name,))
    if gone := [path for path in set(known) - set(map(str, paths)) if not Path(path).exists()]:
        sql = "DELETE FROM transcripts WHERE host = ? AND path = ?"
        library.db.run_many(sql, [(connection.name, path) for path in gone])
    if not connection.caught_up:
        sql = "UPDATE hosts SET caught_up = 1, last_read = ? WHERE name = ?"
        library.db.run(sql, (library.clock.now(), connection.name))


def problem_key(name: str) -> str:
    return f"host:{name}"


def reading_problem(library: Library, host: Host) -> UserError | None:
    sql = "SELECT path, problem FROM transcripts WHERE host = ? AND problem IS NOT NULL ORDER BY path LIMIT 1"
    if not (row := library.db.row(sql, (host.name,))):
        return None
    return UserError(
        "{title}'s transcript {path} is unsupported or unreadable: {reason}.",
        "Its messages are not being remembered. Check the file, or update memtray if {title} was updated.",
        title=host.title,
        path=row["path"],
        reason=library.translate(as_template(row["problem"])),
    )


def host_status(library: Library) -> list[dict[str, Any]]:
    """Describe every host, connected or not. Of the messages `seen`, some are `kept` and the rest `skipped`.

    A host that is not `followed` only gets tools; one that is not `tested` was never run with memtray.
    """
    rows = {row["name"]: dict(row) for row in library.db.rows("SELECT * FROM hosts")}
    return [_describe(library, host, rows.get(name, {})) for name, host in hosts().items()]


def _describe(library: Library, host: Host, row: dict[str, Any]) -> dict[str, Any]:
    folder = Path(row["folder"]) if row else host.locate(library.environ)
    kept, broken = row.get("kept", 0), row.get("broken", 0)
    skipped = row.get("skipped", 0) + broken
    problem = reading_problem(library, host)
    times = {name: row.get(name) for name in ("last_read", "last_message", "last_hook")}
    return {
        "name": host.name,
        "title": host.title,
        "folder": str(folder),
        "found": folder.is_dir(),
        "followed": bool(host.patterns),
        "tested": host.tested,
        "connected": bool(row),
        "read_only": bool(row.get("read_only")),
        "seen": kept + skipped,
        "kept": kept,
        "skipped": skipped,
        "broken": broken,
        **{name: moment and library.clock.iso(moment) for name, moment in times.items()},
        "last_hook_name": row.get("last_hook_name"),
        "problem": problem and problem.describe(library.translate),
    }
