"""What a chat's files say: the latest lines before a reply, and a digest of the week."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from core.chats.folders import FILES, Chat, FileName, locate
from core.chats.listing import chats_by_activity
from core.chats.profiles import chat_name
from core.clock import DAY
from core.facts.records import get_fact
from core.journal.finding import speakers_since
from core.language import later
from core.library import Library
from core.scopes import OWNER, View
from core.store.files import read_text
from core.text.secrets import mask_secrets
from core.text.strings import line_key, markdown_line
from core.views import ledger
from core.views.chat_lines import text_of, time_of
from core.views.sync import refresh

_HEADINGS: dict[str, str] = {
    "context.md": later("Recent"),
    "decisions.md": later("Decisions"),
    "people.md": later("People"),
    "notes.md": later("Notes"),
}
_LASTING_LINES = 10
_DIGEST_LINES = 20


class ChatLine(NamedTuple):
    """`written` is the whole line, masked. One typed by hand may have no time."""

    written: str
    file: str
    number: int
    fragment: str | None

    @property
    def text(self) -> str:
        return text_of(self.written)

    @property
    def time(self) -> float | None:
        return time_of(self.written)


def briefing(library: Library, view: View, limit: int = 10) -> list[ChatLine]:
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
    refresh(library, thorough=True)
    for chat, _active in chats_by_activity(library, view):
        spoken = speakers_since(library, chat.scope, since)
        lines = [line for name in FILES[chat.type] for line in _since(library, chat, name, since)]
        if not spoken and not lines:
            continue
        about: dict[str, Any] = {"scope": chat.scope, "type": chat.type, "name": chat_name(library, chat.scope)}
        about |= {"messages": sum(spoken.values()), "speakers": [who for who in spoken if who]}
        chats.append(about | {"lines": [describe_line(library, line) for line in lines]})
        text += [f"=== {about['name']} ===", _("Messages: {messages}", **about), *_sections(library, lines), ""]
    quiet = _("No chat was active in the last {days} days.", days=days)
    return {"since": library.clock.iso(since), "chats": chats, "text": "\n".join(text).strip() or quiet}


def describe_line(library: Library, line: ChatLine) -> dict[str, Any]:
    return {
        "file": line.file,
        "line": line.number,
        "text": line.text,
        "time": line.time and library.clock.iso(line.time),
    }


def _latest(library: Library, chat: Chat, limit: int) -> list[ChatLine]:
    refresh(library)
    limits = {name: limit if name == "context.md" else _LASTING_LINES for name in FILES[chat.type]}
    return [
        line for name, most in limits.items() for line in _last(_newest_first(library, chat, chat.file(name)), most)
    ]


def _newest_first(library: Library, chat: Chat, path: Path) -> Iterator[ChatLine]:
    """The file's lines from its end, without those of memtray's whose fact no longer says so."""
    lines = read_text(path).split("\n")
    for number in range(len(lines), 0, -1):
        if line := lines[number - 1].rstrip():
            rows = ledger.rows_with_keys(library, chat.scope, [line_key(markdown_line(text_of(line)), None)])
            facts = (get_fact(library, row.fact) for row in rows if row.is_shown)
            holding = next((fact.id for fact in facts if fact and fact.holds), None)
            if holding or not rows:
                yield ChatLine(mask_secrets(line), path.name, number, holding)


def _since(library: Library, chat: Chat, name: FileName, since: float) -> list[ChatLine]:
    dated = (line for line in _newest_first(library, chat, chat.file(name)) if line.time)
    return _last(takewhile(lambda line: (line.time or 0) >= since, dated), _DIGEST_LINES)


def _last(newest: Iterator[ChatLine], most: int) -> list[ChatLine]:
    return list(islice(newest, most))[::-1]


def _sections(library: Library, lines: Sequence[ChatLine]) -> Iterator[str]:
    for file, heading in _HEADINGS.items():
        if written := [line.written for line in lines if line.file == file]:
            yield f"--- {library.translate(heading)} ---"
            yield from written
