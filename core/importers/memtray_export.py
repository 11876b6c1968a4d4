"""memtray's own export. Into an empty home it restores everything; into another it is merged."""

from contextlib import nullcontext, suppress
from pathlib import PurePosixPath

import msgspec

from core.chats.folders import META, chats_on_disk, locate
from core.chats.owners import owner_scopes, set_owner_scopes
from core.errors import UserError
from core.facts.synonyms import parse_map, unknown_synonyms
from core.importers.job import Format, Job
from core.importers.memtray_rows import exported_library
from core.importers.source import File, files_under
from core.importers.whole_files import lines_lacking, parse_json, place_markdown, read_whole, unreadable
from core.jobs.export import layout
from core.jobs.forget.erasing import erase_beyond_database
from core.jobs.merge import Merge
from core.journal import gaps
from core.journal.finding import message_count, speakers_since
from core.library import Library
from core.scopes import OWNER
from core.settings import change_settings
from core.store.files import read_bytes, read_text, write_bytes
from core.views import ledger
from core.views.chat_lines import text_of, time_of
from core.views.layouts import layout_of
from core.views.ownership import lines_in, without_lines
from core.views.sync import sync, updating
from core.views.workspace import IMPORTED, MEMORY
from core.views.writer import follow_log

# The other machine's folder and port mean nothing here.
_LOCAL_SETTINGS = ("general.workspace", "general.port")
_CHAT_SHELVES = ("whatsapp", "chats")


def _run(job: Job) -> None:
    if job.scope not in (None, OWNER):
        raise UserError("A memtray export keeps its own scopes.", "Import it without a scope.")
    files = _files(job)
    manifest = _manifest(files[PurePosixPath(layout.MANIFEST)])
    library = job.library
    with exported_library(job, files, manifest.version) as theirs, library.lock("heartbeat"), library.lock("save"):
        _copy_files(job, files, theirs)
        # Edits that were made by hand just before the export are taken in there.
        sync(theirs)
        _count_barred(job, theirs)
        merge = Merge(library, theirs, job.writing)
        if merge.brings_bars:
            job.details["erases"] = True
        if job.added:
            job.added.facts, job.added.revisions = merge.new_facts, merge.new_revisions
        for chat in chats_on_disk(theirs):
            job.watch_chat(chat.scope)
        with nullcontext() if job.dry_run else updating(library):
            merge.run()
            erased = [] if job.dry_run else merge.take_bars()
            if not job.dry_run:
                follow_log(library)
            _place_files(job, theirs)
        job.counts.update(merge.counts)
        job.scopes |= merge.scopes
        if erased:
            erase_beyond_database(library, erased)
        if not job.dry_run:
            _take_preferences(job, files, manifest, theirs)


def _count_barred(job: Job, theirs: Library) -> None:
    """Name the messages of chats that were erased here, or lift those bars. The merge counts them as skipped."""
    for scope, until in dict(sorted(gaps.barred_pasts(job.library))).items():
        past = message_count(theirs, scope) - sum(speakers_since(theirs, scope, until).values())
        if past and job.barred_until(scope):
            job.left_out["erased"] += past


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


def _copy_files(job: Job, files: dict[PurePosixPath, File], theirs: Library) -> None:
    """Put the export's Markdown where the scratch library has its own."""
    notes = [(name, file) for name, file in _below(files, layout.WORKSPACE) if name.parts[0] in (MEMORY, "memory")]
    chats = [(name, file) for name, file in _below(files, layout.CHATS) if name.parts[0] in _CHAT_SHELVES]
    for folder, named in ((theirs.workspace, notes), (theirs.places.home, chats)):
        for name, file in (each for each in named if each[0].suffix.lower() == ".md" or each[0].name == META):
            try:
                write_bytes(folder / name, read_whole(file).encode())
            except UserError:
                job.details.setdefault("unreadable_files", []).append(str(name))


def _place_files(job: Job, theirs: Library) -> None:
    """Bring over what people and hosts wrote. This home draws memtray's own lines from the merged facts."""
    library = job.library
    for path in sorted(theirs.workspace.rglob("*.[mM][dD]")):
        target = library.workspace / (name := path.relative_to(theirs.workspace).as_posix())
        text = _own_text(library, theirs, OWNER, name, read_text(path), target.exists())
        # A MEMORY.md that is already here is the user's.
        if name == MEMORY and (present := read_text(target)).strip():
            lacking = [line for line in lines_lacking(text, present) if not line.startswith("<!--")]
            target, text = library.workspace / IMPORTED / name, "".join(f"{line}\n" for line in lacking)
        if text.strip():
            place_markdown(job, target, text, own=_own_text(library, theirs, OWNER, name, text, merging=True))
    erased = dict(gaps.barred_pasts(library))
    for chat in (chat for chat in chats_on_disk(theirs) if chat.scope not in erased):
        folder = locate(library, chat.scope, chat.type).folder
        for path in chat.markdown():
            text = _own_text(library, theirs, chat.scope, path.name, read_text(path), (folder / path.name).exists())
            wanted = (line for line in text.split("\n") if not _is_forgotten(library, chat.scope, line))
            place_markdown(job, folder / path.name, "\n".join(wanted))
        if not job.dry_run and not (folder / META).exists():
            write_bytes(folder / META, read_bytes(chat.meta))


def _own_text(library: Library, theirs: Library, scope: str, name: str, text: str, merging: bool) -> str:
    """A file that is new here keeps its layout, and those of memtray's lines that still hold."""
    keys = [line.key for line in lines_in(theirs, scope, name, text)]
    drawn = {row.key for row in ledger.rows_with_keys(theirs, scope, keys)}
    kept = set() if merging else {row.key for row in ledger.rows_with_keys(library, scope, keys) if row.is_shown}
    text = without_lines(theirs, scope, name, text, lambda line: line.key in drawn and line.key not in kept)
    with suppress(UserError):
        text = layout_of(theirs, scope, name).without_marks(text) if merging else text
    return text


def _is_forgotten(library: Library, scope: str, line: str) -> bool:
    return gaps.is_forgotten(library, time_of(line) or 0, gaps.text_key(scope, text_of(line)))


def _take_preferences(job: Job, files: dict[PurePosixPath, File], manifest: layout.Manifest, theirs: Library) -> None:
    """What is already set here stays as it is."""
    library = job.library
    if file := files.get(PurePosixPath(layout.SYNONYMS)):
        job.add_synonyms(unknown_synonyms(library, parse_map(read_whole(file), file.path)))
    if file := files.get(PurePosixPath(layout.SETTINGS)):
        write_bytes(theirs.places.settings, read_whole(file).encode())
        with library.lock("files"):
            # A file that does not parse is never written.
            if "" not in (ours := library.settings_file).faults:
                left = {*ours.written, *theirs.settings_file.faults, *_LOCAL_SETTINGS}
                new = {name: value for name, value in theirs.settings_file.written.items() if name not in left}
                change_settings(library.places.settings, new)
                if job.added:
                    job.added.settings = list(new)
    set_owner_scopes(library, owner_scopes(library) or manifest.owner_scopes)


FORMAT = Format("memtray", lambda source: source.find(layout.MANIFEST) is not None, _run)
