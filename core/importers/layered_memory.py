"""A layered-memory workspace: MEMORY.md, the notes under `memory/`, and the state of its trigger script."""

from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from core.documents.owners import note_scope
from core.errors import UserError
from core.importers.job import Format, Job
from core.importers.source import File, Source, files_under, open_source, workspace_in
from core.importers.times import foreign_time
from core.importers.whole_files import parse_json, place_markdown, read_whole, unreadable
from core.journal import gaps, threads
from core.journal.messages import Incoming
from core.scopes import OWNER
from core.text.dates.stamps import day_in
from core.text.strings import well_formed
from core.views.workspace import IMPORTED

_MEMORY = "MEMORY.md"
_STATE = ".memory-trigger-state.json"
_THREAD = "layered-memory"

Tokens = Annotated[int, Meta(ge=0, le=10**12)]


class Said(Struct):
    role: str
    content: Any = None
    timestamp: Any = None


class TriggerState(Struct, rename="camel"):
    current_tokens: Tokens | None = None
    total_tokens: Tokens | None = None
    conversation_history: list[Said] = []


def _notes(source: Source) -> list[File]:
    """The Markdown, by its path in the workspace. The hidden L0 and L1 files only repeat it."""
    root = workspace_in(source)
    held = [file._replace(path="memory" / file.path) for file in files_under(source, root / "memory")]
    held = [file for file in held if file.path.suffix.lower() == ".md"]
    notes = [file for file in held if "whatsapp" not in file.path.parts]
    named = (file for file in source.files if str(file.path).lower() == str(root / _MEMORY).lower())
    memory = [file._replace(path=PurePosixPath(_MEMORY)) for file in named]
    # Alone in another program's zip, a MEMORY.md is an attachment, which someone else may have sent.
    return [*memory, *notes] if held or source.path.is_dir() or len(source.files) == 1 else []


def _recognises(source: Source) -> bool:
    return bool(_state_file(source) or _notes(source))


def _state_file(source: Source) -> File | None:
    """The script keeps its state in ~/.clawd, beside the workspace ~/clawd."""
    beside = source.path.parent / f".{source.path.name}" / _STATE
    if source.path.is_dir() and beside.is_file():
        with open_source(beside) as state:
            return state.files[0]
    lone = source.files if len(source.files) == 1 else []
    return source.find(_STATE) or next((file for file in lone if b'"conversationHistory"' in file.head()), None)


def _run(job: Job) -> None:
    if job.scope not in (None, OWNER):
        raise UserError("A workspace's notes are the owner's.", "Import them without a scope.")
    job.enter(OWNER)
    state = _read_state(file) if (file := _state_file(job.source)) else None
    workspace = job.library.workspace
    if job.source.path.resolve() not in (workspace.resolve(), (workspace / _MEMORY).resolve()):
        notes = _notes(job.source)
        for done, note in enumerate(notes):
            _copy_note(job, note, workspace / IMPORTED / note.path.as_posix().removeprefix("memory/"))
            job.progress = done / len(notes)
    if state:
        _take_state(job, state)


def _copy_note(job: Job, note: File, target: Path) -> None:
    try:
        text = read_whole(note)
    except UserError:
        job.details.setdefault("unreadable_files", []).append(str(note.path))
        job.leave_out("unreadable")
        return
    # A note about someone else's chat must not enter a workspace that other chats can search.
    if text.strip() and note_scope(job.library, text) == OWNER:
        if day := day_in(note.path.name):
            job.preview.note(job.library.clock.start_of(day))
        place_markdown(job, target, text)
    else:
        job.counts.update(["skipped"])


def _read_state(file: File) -> TriggerState:
    try:
        return msgspec.convert(parse_json(file), TriggerState, strict=False)
    except msgspec.ValidationError as error:
        raise unreadable(file, error) from None


def _take_state(job: Job, state: TriggerState) -> None:
    """The script's waiting messages join the journal, to be saved, and their thread takes its token count."""
    job.add_messages(OWNER, [message for said in state.conversation_history if (message := _message(job, said))])
    with job.writing():
        threads.set_fill(job.library, _THREAD, state.current_tokens, state.total_tokens or None)


def _message(job: Job, said: Said) -> Incoming | None:
    if said.role not in ("user", "assistant") or not isinstance(said.content, str):
        job.counts.update(["skipped"])
        return None
    time = foreign_time(job.library.clock, said.timestamp)
    # With a time, the journal recognises a message that it already has.
    id = None if time else gaps.text_key(said.role, well_formed(said.content))
    return Incoming(said.content, _THREAD, id, "user" if said.role == "user" else "assistant", time=time)


FORMAT = Format("layered-memory", _recognises, _run)
