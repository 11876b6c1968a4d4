"""memtray's own export. Into an empty home it restores everything; into another it adds what that lacks."""

import tomllib
from pathlib import Path, PurePosixPath

import msgspec

from core.chats.folders import META, SHELVES, chats_on_disk, locate
from core.chats.lines import text_of
from core.chats.owners import owner_scopes, set_owner_scopes
from core.documents.listing import IMPORTED, memory_file
from core.errors import UserError
from core.exporting import layout
from core.fragments.synonyms import add_synonyms, parse_map, unknown_synonyms
from core.importers.job import Format, Job
from core.importers.memtray_rows import Rows
from core.importers.source import File, files_under
from core.importers.whole_files import lines_lacking, parse_json, place_markdown, read_whole, unreadable
from core.journal import gaps
from core.library import Library
from core.scopes import OWNER
from core.settings import change_settings
from core.store.files import read_text, write_bytes

# A folder on the old machine means nothing here.
_LOCAL_SETTINGS = ("general.workspace",)
_CHAT_SHELVES = ("whatsapp", "chats")


def _run(job: Job) -> None:
    if job.scope not in (None, OWNER):
        raise UserError("A memtray export keeps its own scopes.", "Import it without a scope.")
    files = _files(job)
    manifest = _manifest(files[PurePosixPath(layout.MANIFEST)])
    rows, erased = Rows(job, files), _erased_chat_folders(job.library)
    with job.library.lock("save"):
        rows.load()
    with job.library.lock("files"):
        rows.load_hot_entries()
        for name, file in _below(files, layout.WORKSPACE):
            _place_note(job, rows, file, name)
    scopes = {chat.folder: chat.scope for chat in chats_on_disk(job.library)}
    for name, file in _below(files, layout.CHATS):
        target = job.library.places.home / name
        if name.parts[0] in _CHAT_SHELVES and target.parent not in erased:
            _place_chat_file(job, rows, file, target, scopes.get(target.parent))
    if not job.dry_run:
        _take_preferences(job, files, manifest)


def _files(job: Job) -> dict[PurePosixPath, File]:
    """The export's files by their names in it, whether the user pointed at its folder, its zip or its manifest."""
    source = job.source
    if source.path.name == layout.MANIFEST:
        source = source._replace(path=source.path.parent)
    root = next(file.path.parent for file in source.files if file.path.name == layout.MANIFEST)
    return {file.path: file for file in files_under(source, root)}


def _below(files: dict[PurePosixPath, File], folder: PurePosixPath) -> list[tuple[PurePosixPath, File]]:
    return [(name.relative_to(folder), file) for name, file in files.items() if folder in name.parents]


def _manifest(file: File) -> layout.Manifest:
    try:
        manifest = msgspec.convert(parse_json(file), layout.Manifest)
    except msgspec.ValidationError as error:
        raise unreadable(file, error) from None
    if manifest.version > layout.VERSION:
        raise UserError("This export was written by a newer memtray.", "Install the newer memtray, then import it.")
    return manifest


def _place_note(job: Job, rows: Rows, file: File, name: PurePosixPath) -> None:
    workspace = job.library.workspace
    target = workspace / name
    if name.suffix.lower() != ".md" or name.parts[0] not in ("MEMORY.md", "memory"):
        return
    try:
        text = rows.without_unwanted(read_whole(file), merging=target.exists())
    except UserError:
        job.details.setdefault("unreadable_files", []).append(str(name))
        return
    # A MEMORY.md that is already here is the user's, and has a block of its own.
    if target == memory_file(workspace) and (present := read_text(target)).strip():
        if not (lacking := lines_lacking(text, present)):
            job.counts.update(["duplicates"])
            return
        target = workspace / IMPORTED / name
        text = "".join(f"{line}\n" for line in lacking if not line.startswith("<!--"))
    place_markdown(job, target, text)


def _erased_chat_folders(library: Library) -> set[Path]:
    return {locate(library, scope, type).folder for scope, _ in gaps.barred_pasts(library) for type in SHELVES}


def _place_chat_file(job: Job, rows: Rows, file: File, target: Path, scope: str | None) -> None:
    """`scope` is that of the chat, if this home already has it."""
    library = job.library
    if target.suffix == ".md":
        lines = rows.without_unwanted(read_whole(file), merging=target.exists()).split("\n")
        if scope:
            lines = [line for line in lines if not gaps.is_forgotten(library, 0, gaps.text_key(scope, text_of(line)))]
        place_markdown(job, target, "\n".join(lines))
    elif target.name == META and not job.dry_run:
        with library.lock("files"):
            if not target.exists():
                write_bytes(target, read_whole(file).encode())


def _take_preferences(job: Job, files: dict[PurePosixPath, File], manifest: layout.Manifest) -> None:
    """What is already set here stays as it is."""
    library = job.library
    if file := files.get(PurePosixPath(layout.SYNONYMS)):
        add_synonyms(library, unknown_synonyms(library, parse_map(read_whole(file), file.path)))
    if file := files.get(PurePosixPath(layout.SETTINGS)):
        path = library.places.settings
        with library.lock("files"):
            kept = {*_named_settings(read_text(path)), *_LOCAL_SETTINGS}
            try:
                theirs = _named_settings(read_whole(file))
            except tomllib.TOMLDecodeError as error:
                raise unreadable(file, error) from None
            change_settings(path, {name: value for name, value in theirs.items() if name not in kept})
    set_owner_scopes(library, owner_scopes(library) or manifest.owner_scopes)


def _named_settings(text: str) -> dict[str, object]:
    sections = {name: values for name, values in tomllib.loads(text).items() if isinstance(values, dict)}
    return {f"{section}.{key}": value for section, values in sections.items() for key, value in values.items()}


FORMAT = Format("memtray", lambda source: source.find(layout.MANIFEST) is not None, _run)
