"""Turn a message in a coding agent's transcript into what the journal keeps of it."""

from collections.abc import Iterable

from core.hosts.coding.origins import is_from_openclaw
from core.hosts.transcripts import Row, Said, Skipped, State
from core.journal.messages import Incoming
from core.library import Library
from core.projects.identity import project_of, root_of
from core.text.speech import as_handed_over


def enter_folder(library: Library, state: State, folder: str | None) -> None:
    """Note the folder that a session began in, with its project and the project's top folder."""
    if folder and "root" not in state:
        state.update(folder=folder, project=project_of(library, folder), root=str(root_of(library, folder)))


def entry_for(library: Library, message: Incoming, state: State, scripted: bool | None) -> Said | Skipped:
    """Skip OpenClaw's turns, replies included, and mark a scripted prompt as handed over.

    `scripted` is None where the host does not say who typed a prompt.
    """
    if message.role == "user":
        # A call that has no result by now will never get one.
        state.pop("calls", None)
        goes_on, folder = bool(scripted and state.get("openclaw")), state.get("folder")
        state["openclaw"] = goes_on or is_from_openclaw(library, message.thread, folder, message.text, scripted)
    if state.get("openclaw"):
        return Skipped()
    if scripted and message.role == "user":
        message.text = as_handed_over(message.text)
    message.project = state.get("project")
    return Said(message)


def text_of_parts(parts: Iterable[Row]) -> str:
    """Join the text in a message of Google's form, without the model's thoughts."""
    return "".join(part.get("text", "") for part in parts if not part.get("thought"))


def without_attached_files(prompt: str) -> str:
    """Gemini CLI and Qwen Code append the files that a prompt names with `@`."""
    return prompt.partition("--- Content from referenced files ---")[0].strip()
