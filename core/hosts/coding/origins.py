"""Tell the owner's turns in a coding agent from those that a program sent.

OpenClaw can answer through a coding agent, whoever wrote to it. Those turns are in its own transcript too, with their
sender, so in the coding agent's they are neither kept nor given memory.
"""

from contextlib import suppress
from pathlib import Path

from core.errors import UserError
from core.hosts.coding.thread_notes import get_note, set_note
from core.hosts.connections import Connection, connections
from core.hosts.openclaw import config
from core.hosts.openclaw.envelopes import has_envelope
from core.library import Library
from core.text.strings import hex_digest

# A host may shorten a scheduled prompt where it lists it.
_WAKE_UP_CHARACTERS = 200


def note_openclaw_thread(library: Library, thread: str) -> None:
    """Record what a hook saw in its environment, which the transcript does not show."""
    set_note(library, "openclaw", thread, True)


def is_from_openclaw(library: Library, thread: str, folder: str | None, prompt: str, scripted: bool | None) -> bool:
    """Return whether OpenClaw sent this prompt. `scripted` is None where the host does not say who typed it."""
    return (
        (scripted is not False and has_envelope(prompt))
        or bool(scripted and folder and _is_openclaw_workspace(library, Path(folder)))
        or bool(get_note(library, "openclaw", thread))
    )


def note_shared(library: Library, thread: str) -> None:
    """Record that a chat channel writes to this thread. Whoever is in it could ask for what the model was handed."""
    set_note(library, "shared", thread, True)


def is_shared(library: Library, thread: str) -> bool:
    return bool(get_note(library, "shared", thread))


def note_process(library: Library, thread: str, process: str) -> None:
    set_note(library, "process", thread, process)
    set_note(library, "latest_thread", process, thread)


def thread_after(library: Library, first: str) -> str:
    """The thread that the host's process is in now. An MCP server knows only the first, which `/clear` ends."""
    return str(get_note(library, "latest_thread", get_note(library, "process", first) or "") or first)


def note_wake_ups(library: Library, thread: str, prompts: list[str]) -> None:
    """Record which prompts a thread has scheduled for itself."""
    set_note(library, "wake_ups", thread, sorted(map(_digest, prompts)) or None)


def is_wake_up(library: Library, thread: str, prompt: str) -> bool:
    return _digest(prompt) in (get_note(library, "wake_ups", thread) or ())


def _digest(prompt: str) -> str:
    return hex_digest(prompt.strip()[:_WAKE_UP_CHARACTERS], 8)


def _is_openclaw_workspace(library: Library, folder: Path) -> bool:
    environ, settings = library.environ, {}
    connection = connections(library).get("openclaw") or Connection("openclaw", config.state_folder(environ))
    with suppress(UserError, OSError):
        settings = config.read_config(config.config_path(connection, environ))
    workspaces = config.workspaces_of(settings, connection.folder, environ)
    folder = folder.resolve()
    return folder.is_relative_to(connection.folder.resolve()) or folder in map(Path.resolve, workspaces)
