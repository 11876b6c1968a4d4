"""What Claude Code's and Codex's hooks ask for."""

from pathlib import Path

from msgspec import Struct

from core.capture import saving
from core.errors import UserError
from core.hosts.coding.agent import CodingAgent
from core.hosts.coding.projects import project_of
from core.hosts.connections import note_hook
from core.hosts.following import read_host
from core.hosts.host import find_host
from core.library import Library
from core.operations.arguments import Name, Text
from core.operations.recall import context
from core.operations.registry import Result, operation
from core.scopes import View

# Codex takes about this many tokens from a hook, and Claude Code 10,000 characters.
_LARGEST_BUDGET = 2500


class HookEvent(Struct):
    hook_event_name: Name
    session_id: Name = "unknown"
    transcript_path: str = ""
    cwd: str = ""
    prompt: Text = ""
    source: str = ""
    agent_id: str = ""


@operation()
def hook(library: Library, *, host: Name, event: HookEvent) -> Result:
    """Answer a hook: read the newest messages, save before they leave the context, and return `text` to inject."""
    if not isinstance(agent := find_host(host), CodingAgent):
        raise UserError(
            "{title} does not use this hook.", "Run `memtray connect {name}`.", title=agent.title, name=host
        )
    # A sub-agent is given no memory, and its turns are not the owner's.
    if event.agent_id:
        return {"text": ""}
    note_hook(library, host, event.hook_event_name)
    read_host(library, host, [Path(event.transcript_path)] if event.transcript_path else None)
    return {"text": _answer(library, event, agent.thread(event.session_id))}


def _answer(library: Library, event: HookEvent, thread: str) -> str:
    budget = min(library.settings.recall.budget, _LARGEST_BUDGET)
    match event.hook_event_name:
        case "UserPromptSubmit":
            project = project_of(event.cwd)
            found = context(
                library, View.of_agent(), prompt=event.prompt, budget=budget, thread=thread, project=project
            )
            return str(found["text"])
        case "SessionStart":
            from core.hosts.coding.opening import opening_context

            # A resumed thread still holds what it was given when it began.
            return "" if event.source == "resume" else opening_context(library, thread, project_of(event.cwd), budget)
        case "PreCompact" | "SessionEnd":
            saving.save_ended(library, View(), thread)
        case _:
            saving.run_triggers(library, saving.due_threads(library, View(), thread))
    return ""
