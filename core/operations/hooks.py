"""What the coding agents' hooks ask for."""

from pathlib import Path

from core.errors import UserError
from core.hosts.coding import origins
from core.hosts.coding.agent import CodingAgent
from core.hosts.coding.hook_events import HookEvent, Moment
from core.hosts.coding.thread_notes import get_note, set_note
from core.hosts.connections import note_hook
from core.hosts.following import read_host
from core.hosts.host import find_host
from core.jobs import save as saving
from core.jobs.answering import Asker, answer, asker_in, open_session
from core.journal import threads
from core.journal.work import note_branch
from core.library import Library
from core.operations.arguments import Name, Text
from core.operations.registry import Result, operation
from core.scopes import View
from core.text.tokens import count_tokens

# Codex takes about this many tokens from a hook, and Claude Code 10,000 characters.
_LARGEST_BUDGET = 2500
_NEW_THREAD = "memtray:preview"


@operation()
def hook(library: Library, *, host: Name, event: HookEvent) -> Result:
    """Answer a hook: read the newest messages, save before they leave the context, and return `text` to inject."""
    if not isinstance(agent := find_host(host), CodingAgent):
        raise UserError(
            "{title} does not use this hook.", "Run `memtray connect {name}`.", title=agent.title, name=host
        )
    thread, moment = agent.thread(event.session_id), agent.hook_events.get(event.hook_event_name)
    if event.under_openclaw:
        origins.note_openclaw_thread(library, thread)
    if moment is None or origins.is_from_openclaw(library, thread, event.cwd, event.prompt, event.scripted):
        return {"text": ""}
    note_hook(library, host, event.hook_event_name)
    if event.process:
        origins.note_process(library, thread, event.process)
    if agent.is_unattended(library, event):
        return {"text": ""}
    read_host(library, host, [Path(event.transcript_path)] if event.transcript_path else None)
    if moment is Moment.REPLY:
        origins.note_wake_ups(library, thread, event.wake_ups)
    if event.window:
        threads.set_fill(library, thread, None, event.window)
    return {"text": _answer(library, agent, event, moment)}


@operation(reads_only=True)
def agent_view(library: Library, view: View, *, prompt: Text = "", project: Name | None = None) -> Result:
    """Show what an agent would be handed for a prompt in a new thread: a chat's, a project's or a private one.

    It makes the host's own call, but logs nothing. A coding session is first handed `opening`.
    """
    from core.recall.hits import describe_hit

    asker = asker_in(library, View.of_agent(view.home), _NEW_THREAD, None if view.in_chat else project)
    asker, budget = asker._replace(preview=True), _budget(library) if project else library.settings.recall.budget
    opening = open_session(library, asker, budget).text if asker.project else ""
    found = answer(library, asker, prompt, budget, recent=not asker.project)
    items = [describe_hit(library, hit) for hit in found.hits]
    return {"opening": opening, "text": found.text, "items": items, "tokens": count_tokens(opening + found.text)}


def _answer(library: Library, agent: CodingAgent, event: HookEvent, moment: Moment) -> str:
    thread = agent.thread(event.session_id)
    asker = asker_in(library, View.of_agent(), thread, event.cwd)
    match moment:
        case Moment.PROMPT | Moment.START if origins.is_shared(library, thread):
            pass
        case Moment.PROMPT:
            opening = _opening_if_due(library, asker, thread)
            recalled = answer(library, asker, event.submitted_prompt or event.prompt, _budget(library))
            return "\n".join(filter(None, (opening, recalled.text)))
        # A resumed or forked thread still holds what it was given when it began.
        case Moment.START if event.source not in ("resume", "fork"):
            if not agent.opens_with_prompt:
                return open_session(library, asker, _budget(library)).text
            set_note(library, "opening_due", thread, True)
        case Moment.END:
            saving.save_ended(library, View(), thread)
        case Moment.REPLY:
            note_branch(library, thread, asker.branch)
            saving.run_triggers(library, saving.due_threads(library, View(), thread))
    return ""


def _opening_if_due(library: Library, asker: Asker, thread: str) -> str:
    if not get_note(library, "opening_due", thread):
        return ""
    set_note(library, "opening_due", thread, None)
    return open_session(library, asker, _budget(library)).text


def _budget(library: Library) -> int:
    return min(library.settings.recall.budget, _LARGEST_BUDGET)
