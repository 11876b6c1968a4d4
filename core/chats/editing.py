"""The owner's edits of a chat's files, refused if the file changed since it was read."""

from pathlib import Path
from typing import Any

from core.chats.folders import FILES, Chat
from core.chats.meta import Meta, edit_meta
from core.chats.profiles import start_chat
from core.errors import UserError
from core.library import Library
from core.store.encodings import newline_of
from core.store.files import edit_text, read_text
from core.text.secrets import mask_secrets
from core.text.strings import hex_digest, well_formed


def describe_files(chat: Chat) -> list[dict[str, Any]]:
    return [_describe(path) for path in _files(chat)]


def replace_file(library: Library, chat: Chat, name: str, text: str, version: str | None) -> dict[str, Any]:
    if not (path := next((each for each in _files(chat) if name in (each.name, each.stem)), None)):
        files = ", ".join(each.name for each in _files(chat))
        raise UserError("This chat has no file `{file}`.", "Its files are: {files}.", file=name[:80], files=files)
    new = mask_secrets(well_formed(text)).replace("\r\n", "\n")

    def replace(old: str) -> str:
        if version not in (None, _version(read_text(path))):
            raise UserError(
                "{file} changed while it was being edited.", "Open it again, then redo the edit.", file=name
            )
        return new.replace("\n", newline_of(old))

    with library.lock("files"):
        start_chat(library, chat.scope, chat.type)
        edit_text(path, replace)
        return _describe(path)


def update_meta(library: Library, chat: Chat, changes: Meta) -> Chat:
    with library.lock("files"):
        chat = start_chat(library, chat.scope, chat.type)
        if not edit_meta(chat.meta, lambda meta: meta | changes):
            raise UserError("{path} is not a valid JSON object.", "Correct it, or delete it.", path=chat.meta)
    return chat


def _files(chat: Chat) -> list[Path]:
    return list(dict.fromkeys([*map(chat.file, FILES[chat.type]), *chat.markdown()]))


def _describe(path: Path) -> dict[str, Any]:
    text = read_text(path)
    return {"file": path.name, "text": mask_secrets(text), "version": _version(text)}


def _version(text: str) -> str:
    return hex_digest(text, 8)
