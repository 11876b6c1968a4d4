"""A chat's files: which one a saved fact goes to, lines that are logged on purpose, and the owner's edits."""

import re
from pathlib import Path
from typing import Any

from core.chats.folders import FILES, Chat, FileName, locate
from core.chats.meta import Meta, edit_meta, entries, read_meta
from core.chats.owners import owner_scopes
from core.chats.profiles import start_chat
from core.clock import DAY
from core.errors import UserError
from core.facts.records import Fact
from core.library import Library
from core.scopes import OWNER
from core.store.encodings import newline_of
from core.store.files import edit_text, read_text
from core.text.secrets import mask_secrets
from core.text.strings import hex_digest, well_formed
from core.views.chat_lines import append_line, stamped, text_of, time_of
from core.views.sync import take_deliberate_edit, updating

_FILE_FOR: dict[str, FileName] = {
    "decision": "decisions.md",
    "person": "people.md",
    "preference": "notes.md",
    "fact": "notes.md",
}
# To the judge, who someone is can be a plain fact.
_INTRODUCTION = re.compile(
    r"""\b(?i:my[ ]name(?:[ ]is|['’]s) | call[ ]me | introduc(?:e|ing))\b
    | \b(?i:i['’]?m | i[ ]am | this[ ]is | meet | welcome,?)[ ](?:[A-Z]\w{1,20}[ ]?){1,2}(?:[,.!(—-]|from\b|$)
    | (?:\b(?i:i['’]?m | i[ ]am) | ^(?!It|Th|\w+day)[A-Z]\w{1,20}[ ]is)[ ](?:our | your | the[ ]new)\b
    | \b(?i:i['’]?m | i[ ]am)[ ]an?[ ](?!bit|little|big|huge|fan)
    | 我叫 | 我的名字 | 叫我 | 这位是 | 介绍一下 | 新来的 | 新同事 | 欢迎\w{2,4}加入 | 大家好[，,！! ]*我是
    | (?:^|[，,])我是\w{2,3}(?:[，,。！]|$)""",
    re.VERBOSE,
)


def file_for(library: Library, fact: Fact) -> str:
    """The name of the chat's file that a saved fact goes to."""
    chat = locate(library, fact.scope)
    if fact.category == "task" and (fact.speaker or "").casefold() in _owner_names(library, chat):
        return chat.file("notes.md").name
    if fact.category == "fact" and _INTRODUCTION.search(fact.content):
        return chat.file("people.md").name
    return chat.file(_FILE_FOR.get(fact.category, "context.md")).name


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


def describe_files(chat: Chat) -> list[dict[str, Any]]:
    return [_describe(path) for path in files_of(chat)]


def replace_file(library: Library, chat: Chat, name: str, text: str, version: str | None) -> dict[str, Any]:
    if not (path := next((each for each in files_of(chat) if name in (each.name, each.stem)), None)):
        files = ", ".join(each.name for each in files_of(chat))
        raise UserError("This chat has no file `{file}`.", "Its files are: {files}.", file=name[:80], files=files)
    new = mask_secrets(well_formed(text)).replace("\r\n", "\n")

    def replace(old: str) -> str:
        if version not in (None, _version(read_text(path))):
            raise UserError(
                "{file} changed while it was being edited.", "Open it again, then redo the edit.", file=name
            )
        return new.replace("\n", newline_of(old))

    with updating(library):
        start_chat(library, chat.scope, chat.type)
        edit_text(path, replace)
        take_deliberate_edit(library, chat.scope, path.name)
        return _describe(path)


def update_meta(library: Library, chat: Chat, changes: Meta) -> Chat:
    with library.lock("files"):
        chat = start_chat(library, chat.scope, chat.type)
        if not edit_meta(chat.meta, lambda meta: meta | changes):
            raise UserError("{path} is not a valid JSON object.", "Correct it, or delete it.", path=chat.meta)
    return chat


def files_of(chat: Chat) -> list[Path]:
    return list(dict.fromkeys([*map(chat.file, FILES[chat.type]), *chat.markdown()]))


def _describe(path: Path) -> dict[str, Any]:
    text = read_text(path)
    return {"file": path.name, "text": mask_secrets(text), "version": _version(text)}


def _version(text: str) -> str:
    return hex_digest(text, 8)


def _owner_names(library: Library, chat: Chat) -> set[str]:
    channel, owners = chat.scope.partition(":")[0], owner_scopes(library)
    people = entries(read_meta(chat.meta), "participants")
    return {OWNER, "主人"} | {
        str(each.get("name")).casefold() for each in people if f"{channel}:{each.get('id')}" in owners
    }
