"""Exports that come wrapped: zips inside a zip, a folder of zips, or a manifest that names zips to download."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from core.errors import UserError
from core.importers.source import File, Source, files_in_zip, on_disk
from core.store.files import make_private_folder

# The string may be a name, a path or a link.
_ZIP_NAMED = re.compile(rb'([^"/\\:?=&]{1,200}\.zip)["?]')
_PART_NAMED = re.compile(rb'["/](conversations-\d{1,6}\.json)"')


@contextmanager
def unwrapped(source: Source, zips: list[File], scratch: Path, is_part: Callable[[Source], bool]) -> Iterator[Source]:
    """Give the files of these zips as one source. Of several, only those that are parts of an export are kept open."""
    with ExitStack() as kept:
        files = []
        for file in zips:
            with ExitStack() as one:
                held = one.enter_context(files_in_zip(file.path, one.enter_context(_seekable(file, scratch))))
                if len(zips) == 1 or is_part(Source(Path(file.path.name), held)):
                    files += held
                    kept.push(one.pop_all())
        yield Source(source.path, files)


def zips_in(source: Source) -> list[File]:
    """The zips that `source` names or holds. Where some are named for conversations, the others hold uploads."""
    return _listed_zips(source) or conversation_zips(source) or source.with_suffix(".zip")


def conversation_zips(source: Source) -> list[File]:
    zips = source.with_suffix(".zip")
    if source.is_folder:
        zips += [on_disk(path) for path in sorted(source.path.glob("*/Conversations_*.zip")) if path.is_file()]
    return [file for file in zips if _holding_conversations([file.path.name])]


def missing_parts(source: Source) -> list[str]:
    """The files of conversations that a manifest names, and that are not there."""
    manifests = (file for file in source.with_suffix(".json") if "manifest" in file.path.name.lower())
    named = {name.decode() for file in manifests for name in _PART_NAMED.findall(file.head())}
    return sorted(named - {file.path.name for file in source.files})


def _holding_conversations(names: list[str]) -> list[str]:
    return [name for name in names if "conversations" in name.lower()]


def _listed_zips(source: Source) -> list[File]:
    """memtray downloads nothing, so the zips must lie beside their manifest."""
    alone = len(source.files) == 1 and source.files[0].path.name == source.path.name
    manifests = [file for file in source.with_suffix(".json") if alone or "manifest" in file.path.name.lower()]
    heads = [file.head().replace(b"\0", b"") for file in manifests]
    listed = list(dict.fromkeys(name.decode(errors="replace") for head in heads for name in _ZIP_NAMED.findall(head)))
    is_manifest = not alone or "manifest" in source.path.name.lower() or any(b'"export_url"' in head for head in heads)
    if not is_manifest or not (names := _holding_conversations(listed) or listed):
        return []
    beside = [on_disk(path) for name in names if alone and (path := source.path.parent / name).is_file()]
    present = {file.path.name: file for file in beside or source.files}
    if missing := [name for name in names if name not in present]:
        raise UserError(
            "{path} only lists the export's files, and these are not beside it: {names}",
            "Download them with the links in it, then import them or their folder.",
            path=source.path,
            names=", ".join(missing[:10]),
        )
    return [present[name] for name in names]


@contextmanager
def _seekable(file: File, scratch: Path) -> Iterator[IO[bytes]]:
    """Each step back in a zip's member unpacks it from the start, so it is copied once, to a file with no name."""
    with file.open() as stream:
        if not file.is_packed:
            yield stream
            return
        # Half is left, so that memtray and other programs can go on writing.
        if file.size * 2 > shutil.disk_usage(make_private_folder(scratch)).free:
            raise UserError(
                "There is too little free space to unpack {path}, which takes {size} MB.",
                "Free some space, or unpack the outer zip on another disk and import that folder.",
                path=file.path,
                size=file.size // 2**20,
            )
        with TemporaryFile(dir=scratch) as copy:
            shutil.copyfileobj(stream, copy, 2**20)
            yield copy
