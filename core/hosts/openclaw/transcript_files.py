"""Transcripts as files: clawdbot, and OpenClaw up to 2026.7.1."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from core.hosts.intake import Intake
from core.hosts.jsonl import follow_lines
from core.hosts.openclaw.events import EventParser
from core.hosts.openclaw.sessions import Session, fill_of, session_from
from core.hosts.transcripts import UNKNOWN_FORMAT, Cursor, Dropped, UnreadableError
from core.journal.threads import select_threads
from core.scopes import EVERY_SCOPE, View
from core.store.files import read_text
from core.store.stamps import file_stamp
from core.text.strings import json_object

INDEX = "sessions.json"
# Other names, such as `.checkpoint.<id>.jsonl` and `.trajectory.jsonl`, are copies and traces.
_TRANSCRIPT = re.compile(r"(?P<session>[^.]+)\.jsonl(?P<ended>\.(?:reset|deleted)\..+)?")


class _Index(NamedTuple):
    sessions: Mapping[str, Session]
    file_names: list[str]


def read_index(intake: Intake, path: Path) -> None:
    """The host notes the context's fill here, after it has written the transcript."""
    for name in _index(path).file_names:
        if (transcript := path.with_name(name)).is_file():
            read_transcript(intake, transcript)
    intake.mark(path, "", Cursor(), None)


def read_transcript(intake: Intake, path: Path) -> None:
    if not (name := _TRANSCRIPT.fullmatch(path.name)):
        return
    # A deleted session of the database, whose rows no longer tell their chats, was read while it lived.
    if path.suffix == ".zst" and select_threads(intake.library, View(EVERY_SCOPE), name["session"]):
        return
    sessions = _index(path.with_name(INDEX)).sessions
    parser = EventParser(intake, name["session"], sessions.get)
    cursor = follow_lines(intake, path, parser)
    parser.note_chats()
    thread: str = cursor.state.get("thread") or name["session"]
    news = [Dropped(thread)] if name["ended"] else fill_of(sessions.get(thread, Session()), thread, cursor.state)
    seen = Cursor(stamp=f"{cursor.stamp} {news}")
    if news and seen != intake.cursor(path, "context"):
        intake.store(news, seen, path, "context")


def _index(path: Path) -> _Index:
    return _parsed_index(path, file_stamp(path))


@lru_cache(maxsize=16)
def _parsed_index(path: Path, stamp: str) -> _Index:
    # Without its index, a group's transcript could be taken for the owner's.
    if (entries := json_object(read_text(path) or "{}")) is None:
        raise UnreadableError(UNKNOWN_FORMAT, path)
    known = {key: entry for key, entry in entries.items() if isinstance(entry, dict) and entry.get("sessionId")}
    sessions = {str(entry["sessionId"]): session_from(key, entry) for key, entry in known.items()}
    files = (str(entry.get("sessionFile") or f"{entry['sessionId']}.jsonl") for entry in known.values())
    return _Index(sessions, [name for file in files if _TRANSCRIPT.fullmatch(name := PureWindowsPath(file).name)])
