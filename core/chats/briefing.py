"""What a chat's files say: the latest lines before a reply, and a digest of the week."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import Any

from core.chats.folders import FILES, Chat, FileName, locate
from core.chats.lines import Line, newest_first
from core.chats.listing import chats_by_activity
from core.chats.profiles import chat_name
from core.clock import DAY
from core.language import later
from core.library import Library
from core.scopes import OWNER, View

_HEADINGS: dict[str, str] = {
    "context.md": later("Recent"),
    "decisions.md": later("Decisions"),
    "people.md": later("People"),
    "notes.md": later("Notes"),
}
_LASTING_LINES = 10
_DIGEST_LINES = 20


def briefing(library: Library, view: View, limit: int = 10) -> list[Line]:
    """Return the latest lines of each file of the chat that the view is in, oldest first within a file."""
    return [] if view.home == OWNER else _latest(library, locate(library, view.home), limit)


def context_text(library: Library, chat: Chat, limit: int) -> str:
    if not chat.folder.is_dir():
        return library.translate("There is no memory of this chat yet.")
    return "\n".join([f"=== {chat_name(library, chat.scope)} ===", *_sections(library, _latest(library, chat, limit))])


def digest(library: Library, view: View, days: int) -> dict[str, Any]:
    """Return what happened lately in each chat that was active, as data and as text."""
    _, since = library.translate, library.clock.now() - days * DAY
    chats, text = [], []
    for chat, _active in chats_by_activity(library, view):
        sql = "SELECT speaker, count(*) FROM messages WHERE scope = ? AND time >= ? GROUP BY 1 ORDER BY 2 DESC, 1"
        spoken = library.db.rows(sql, (chat.scope, since))
        lines = [line for name in FILES[chat.type] for line in _since(library, chat, name, since)]
        if not spoken and not lines:
            continue
        about: dict[str, Any] = {"scope": chat.scope, "type": chat.type, "name": chat_name(library, chat.scope)}
        about |= {"messages": sum(count for _who, count in spoken), "speakers": [who for who, _n in spoken if who]}
        chats.append(about | {"lines": [describe_line(library, line) for line in lines]})
        text += [f"=== {about['name']} ===", _("Messages: {messages}", **about), *_sections(library, lines), ""]
    quiet = _("No chat was active in the last {days} days.", days=days)
    return {"since": library.clock.iso(since), "chats": chats, "text": "\n".join(text).strip() or quiet}


def describe_line(library: Library, line: Line) -> dict[str, Any]:
    return {
        "file": line.file,
        "line": line.number,
        "text": line.text,
        "time": line.time and library.clock.iso(line.time),
    }


def _latest(library: Library, chat: Chat, limit: int) -> list[Line]:
    limits = {name: limit if name == "context.md" else _LASTING_LINES for name in FILES[chat.type]}
    return [line for name, most in limits.items() for line in _last(newest_first(library, chat, chat.file(name)), most)]


def _since(library: Library, chat: Chat, name: FileName, since: float) -> list[Line]:
    dated = (line for line in newest_first(library, chat, chat.file(name)) if line.time)
    return _last(takewhile(lambda line: (line.time or 0) >= since, dated), _DIGEST_LINES)


def _last(newest: Iterator[Line], most: int) -> list[Line]:
    return list(islice(newest, most))[::-1]


def _sections(library: Library, lines: Sequence[Line]) -> Iterator[str]:
    for file, heading in _HEADINGS.items():
        if written := [line.written for line in lines if line.file == file]:
            yield f"--- {library.translate(heading)} ---"
            yield from written
