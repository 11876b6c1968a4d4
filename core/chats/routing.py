"""Writing in a chat's files: which file each saved item goes to, and lines that are logged on purpose."""

import re
from collections.abc import Sequence
from pathlib import Path

from core.chats.folders import Chat, FileName, locate
from core.chats.lines import add_lines, append_line, remove_lines, stamped, text_of, time_of
from core.chats.meta import entries, read_meta
from core.chats.owners import owner_scopes
from core.chats.profiles import Participant, note_chat, start_chat
from core.clock import DAY
from core.fragments.records import Fragment, attributed
from core.library import Library
from core.scopes import OWNER

_FILE_FOR: dict[str, FileName] = {
    "decision": "decisions.md",
    "person": "people.md",
    "preference": "notes.md",
    "fact": "notes.md",
}
# To the distiller, who someone is can be a plain fact.
_INTRODUCTION = re.compile(
    r"""\b(?i:my[ ]name(?:[ ]is|['’]s) | call[ ]me | introduc(?:e|ing))\b
    | \b(?i:i['’]?m | i[ ]am | this[ ]is | meet | welcome,?)[ ](?:[A-Z]\w{1,20}[ ]?){1,2}(?:[,.!(—-]|from\b|$)
    | (?:\b(?i:i['’]?m | i[ ]am) | ^(?!It|Th|\w+day)[A-Z]\w{1,20}[ ]is)[ ](?:our | your | the[ ]new)\b
    | \b(?i:i['’]?m | i[ ]am)[ ]an?[ ](?!bit|little|big|huge|fan)
    | 我叫 | 我的名字 | 叫我 | 这位是 | 介绍一下 | 新来的 | 新同事 | 欢迎\w{2,4}加入 | 大家好[，,！! ]*我是
    | (?:^|[，,])我是\w{2,3}(?:[，,。！]|$)""",
    re.VERBOSE,
)


def file_in_chat(library: Library, scope: str, fragments: Sequence[Fragment]) -> None:
    """Write a save's new fragments to the chat's files. Runs before the save commits, so it must be safe to repeat."""
    if not fragments:
        return
    by_file: dict[Path, list[str]] = {}
    with library.lock("files"), library.db.write():
        chat = start_chat(library, scope)
        note_chat(library, scope, participants=[Participant(each.speaker) for each in fragments if each.role == "user"])
        owner_names = _owner_names(library, chat)
        for fragment in fragments:
            path = chat.file(_file_for(fragment, owner_names))
            line = _line_for(library, fragment)
            library.db.run("REPLACE INTO chat_lines VALUES (?, ?, ?, ?)", (fragment.id, scope, path.name, line))
            by_file.setdefault(path, []).append(line)
        for path, lines in by_file.items():
            add_lines(path, lines)


def _file_for(fragment: Fragment, owner_names: set[str]) -> FileName:
    if fragment.category == "task" and (fragment.speaker or "").casefold() in owner_names:
        return "notes.md"
    if fragment.category == "fact" and _INTRODUCTION.search(fragment.content):
        return "people.md"
    return _FILE_FOR.get(fragment.category, "context.md")


def follow_fragment(library: Library, before: Fragment, after: Fragment) -> None:
    """Reword an edited fragment's line, drop a trashed one's, and put back a restored one's."""
    with library.lock("files"), library.db.write():
        if not (row := library.db.row("SELECT scope, file, line FROM chat_lines WHERE fragment = ?", (after.id,))):
            return
        path, line = locate(library, row["scope"]).folder / row["file"], _line_for(library, after)
        # A line that was removed by hand stays away.
        wanted = remove_lines(path, lambda other: other == row["line"]) or before.state == "trashed"
        if wanted and after.state != "trashed":
            add_lines(path, [line])
        library.db.run("UPDATE chat_lines SET line = ? WHERE fragment = ?", (line, after.id))


def log_line(library: Library, chat: Chat, file: str, content: str) -> tuple[Path, str]:
    """Add a line, and return it with its file. A repeat within a day moves to the end: it is the latest word."""
    now, path = library.clock.now(), chat.file(file)
    line = stamped(now, content)
    text = text_of(line)

    def same(other: str) -> bool:
        return other.endswith(text) and text_of(other) == text and now - (time_of(other) or 0) < DAY

    with library.lock("files"):
        start_chat(library, chat.scope, chat.type)
        append_line(path, line, replacing=same)
    return path, line


def _line_for(library: Library, fragment: Fragment) -> str:
    return stamped(fragment.time, attributed(library, fragment))


def _owner_names(library: Library, chat: Chat) -> set[str]:
    channel, owners = chat.scope.partition(":")[0], owner_scopes(library)
    people = entries(read_meta(chat.meta), "participants")
    return {OWNER, "主人"} | {
        str(each.get("name")).casefold() for each in people if f"{channel}:{each.get('id')}" in owners
    }
