"""What a coding agent tells memtray at a hook."""

from enum import Enum, auto
from typing import Annotated

from msgspec import Meta, Struct

from core import limits

_Name = Annotated[str, Meta(min_length=1, max_length=limits.NAME_CHARACTERS)]
_Prompt = Annotated[str, Meta(max_length=limits.MESSAGE_CHARACTERS)]


class Moment(Enum):
    """What a hook stands for, whatever its host calls it."""

    START = auto()
    PROMPT = auto()
    REPLY = auto()
    END = auto()


# Claude Code's names, which most other hosts have taken over.
USUAL_EVENTS = {
    "SessionStart": Moment.START,
    "UserPromptSubmit": Moment.PROMPT,
    "Stop": Moment.REPLY,
    "PreCompact": Moment.END,
    "SessionEnd": Moment.END,
}


class HookEvent(Struct):
    """The host's own fields, then what the hook's process gathered from its input and its environment.

    `window` is the size of the model's context, and `wake_ups` are the prompts that the thread has scheduled.
    `process` is the host's process id, where it gives one.
    """

    hook_event_name: _Name
    session_id: _Name = "unknown"
    transcript_path: str = ""
    cwd: str = ""
    prompt: _Prompt = ""
    submitted_prompt: _Prompt = ""
    source: str = ""
    agent_id: str = ""
    window: Annotated[int, Meta(ge=0, le=2**53)] = 0
    wake_ups: list[str] = []
    process: str = ""
    scripted: bool | None = None
    under_openclaw: bool = False
