"""The folders that the WhatsApp memory skill keeps under `memory/whatsapp/`."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from core.chats.folders import FILES, META, SHELVES, Chat, folder_name, locate, markdown_in
from core.chats.ids import WHATSAPP, ChatType, chat_scope, type_of
from core.chats.meta import edit_meta, read_meta
from core.chats.profiles import clean, start_chat
from core.documents.records import Document
from core.importers.job import Format, Job
from core.importers.source import File, Source, is_plain
from core.journal import gaps
from core.library import Library
from core.store.files import make_private_folder, read_text
from core.text.secrets import mask_secrets
from core.text.strings import map_texts
from core.views.chat_lines import add_lines, stamped, text_of, time_of

_USUAL_FILES = {name for names in FILES.values() for name in names}


class SkillFolder(NamedTuple):
    path: Path
    type: ChatType


def skill_folders(path: Path) -> list[SkillFolder]:
    """The chats in a workspace, or in any folder on the way down from there to one chat's."""
    found = []
    for type, shelf in SHELVES.items():
        shelves = [path / way / shelf for way in ("", WHATSAPP, f"memory/{WHATSAPP}")] + [path] * (path.name == shelf)
        folders = [each for root in shelves for each in sorted(root.glob("*"))] + [path] * (path.parent.name == shelf)
        found += [SkillFolder(folder, type) for folder in folders if folder.is_dir()]
    return [folder for folder in found if markdown_in(folder.path) or (folder.path / META).is_file()]


def scope_of(folder: SkillFolder) -> str:
    """The skill finds a chat by its folder's name, so that outranks meta.json wherever it is an id."""
    scope, meta = chat_scope(WHATSAPP, folder.path.name, folder.type), read_meta(folder.path / META)
    id = meta.get("jid") or meta.get("phone")
    if type_of(scope) or not id:
        return scope
    written = chat_scope(WHATSAPP, str(id), folder.type)
    return written if type_of(written) or folder_name(written) == folder.path.name else scope


def _packed_files(source: Source) -> list[File]:
    """The chats' files in a zip, each named `<shelf>/<chat>/<file>`."""
    packed = (file for file in source.files if len(file.path.parts) > 2 and all(map(is_plain, file.path.parts[-2:])))
    return [
        file._replace(path=PurePosixPath(*file.path.parts[-3:]))
        for file in packed
        if file.path.parts[-3] in SHELVES.values()
        and file.path.parts[-4:-3] in ((), (WHATSAPP,))
        and (file.path.suffix == ".md" or file.path.name == META)
    ]


def _recognises(source: Source) -> bool:
    return bool(_packed_files(source) if source.is_zip else skill_folders(source.path))


@contextmanager
def _as_folder(job: Job) -> Iterator[Path]:
    if not job.source.is_zip:
        yield job.source.path
        return
    with TemporaryDirectory(dir=make_private_folder(job.library.places.transfers)) as folder:
        for file in _packed_files(job.source):
            make_private_folder((path := Path(folder, file.path)).parent)
            with file.open() as packed, path.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            os.utime(path, (file.modified, file.modified))
        yield Path(folder)


def _run(job: Job) -> None:
    with _as_folder(job) as root:
        folders = skill_folders(root)
        for done, folder in enumerate(folders):
            job.progress = done / len(folders)
            _import_folder(job, folder, scope_of(folder))


def _import_folder(job: Job, folder: SkillFolder, scope: str) -> None:
    library, chat = job.library, locate(job.library, scope, folder.type)
    if not job.options.is_move and gaps.gap_is_open(library, scope):
        lines = (line for path in markdown_in(folder.path) for line in read_text(path).split("\n"))
        job.leave_out("excluded", sum(map(bool, map(text_of, lines))))
        return
    theirs = map_texts(clean, read_meta(folder.path / META))
    job.scopes.add(scope)
    job.names[scope] = job.names.get(scope) or str(theirs.get("name") or "")
    # A pause of capture does not concern what the skill wrote; that the chat was erased or excluded does.
    pauses, erased = gaps.gaps_of(library, gaps.EVERYWHERE), job.barred_until(scope)
    barred = [gap for gap in gaps.gaps_of(library, scope) if gap not in pauses and (gap[0] or erased)]
    with library.lock("files"):
        new = {path: list(_new_lines(job, chat, path, barred)) for path in markdown_in(folder.path)}
        if job.dry_run or (barred and not any(new.values())):
            return
        job.watch_chat(scope)
        chat = start_chat(library, scope, folder.type)
        edit_meta(chat.meta, lambda meta: meta | {key: value for key, value in theirs.items() if not meta.get(key)})
        for path, added in new.items():
            if job.added:
                job.added.add_lines(library, _target(chat, path), added, not _target(chat, path).exists())
            add_lines(_target(chat, path), added)


def _new_lines(job: Job, chat: Chat, path: Path, barred: list[tuple[float, float]]) -> Iterator[str]:
    """A line with no time of its own, such as the second of an entry, takes that of the line before."""
    present = {line.rstrip() for line in read_text(_target(chat, path)).split("\n")}
    texts = set(map(text_of, present))
    lines = mask_secrets(Document(path, chat.scope, "chat").read()).split("\n")
    time = next(filter(None, map(time_of, lines)), path.stat().st_mtime)
    for written in filter(text_of, lines):
        time = time_of(written) or time
        line = stamped(time, text_of(written) if time_of(written) else written)
        if line in present or (not time_of(written) and text_of(line) in texts):
            job.counts["duplicates"] += 1
        elif any(not start and time < stop for start, stop in barred):
            job.leave_out("erased")
        elif any(start <= time < stop for start, stop in barred) or _is_forgotten(job.library, chat, line, time):
            job.counts["skipped"] += 1
        else:
            job.counts["imported"] += 1
            present.add(line)
            job.preview.note(time)
            job.preview.show(text_of(line), time)
            yield line


def _is_forgotten(library: Library, chat: Chat, line: str, time: float) -> bool:
    return gaps.is_forgotten(library, time, gaps.text_key(chat.scope, text_of(line)))


def _target(chat: Chat, path: Path) -> Path:
    return chat.file(path.name.lower()) if path.name.lower() in _USUAL_FILES else chat.folder / path.name


FORMAT = Format("whatsapp-skill", _recognises, _run)
