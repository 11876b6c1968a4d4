"""What ChatGPT's and Claude's data exports share: `conversations.json`, one array that may be too large to hold."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, TypeVar

import msgspec

from core.importers.job import Format, Job
from core.importers.source import File, Source
from core.importers.whole_files import unreadable
from core.journal.messages import Incoming
from core.scopes import OWNER
from core.store.encodings import decode

Conversation = TypeVar("Conversation")

_CHUNK_CHARACTERS = 2**16
# A title or answer that was cut in the middle of an emoji leaves half of one, at which the parser would stop.
_ESCAPES = re.compile(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")


def conversations_format(
    name: str, key: str, shape: type[Conversation], messages: Callable[[Job, Conversation], Iterable[Incoming]]
) -> Format:
    """An importer for an array of conversations that have `key`, each read as a `shape`."""
    opening = re.compile(rb'(?s)[\x80-\xff]{0,3}\s*+\[\s*+\{.*?(?<!\\)"%b"\s*+:' % key.encode())

    def files(source: Source) -> list[File]:
        # A large export comes as conversations-000.json, conversations-001.json and so on.
        named = (file for file in source.with_suffix(".json") if file.path.name.startswith("conversations"))
        candidates = source.files if len(source.files) == 1 else named
        return [file for file in candidates if opening.match(file.head().replace(b"\0", b""))]

    def run(job: Job) -> None:
        for file in files(job.source):
            said = (message for each in _conversations(job, file, shape) for message in messages(job, each))
            job.add_messages(job.scope or OWNER, said)

    return Format(name, lambda source: bool(files(source)), run)


def _conversations(job: Job, file: File, shape: type[Conversation]) -> Iterator[Conversation]:
    for item in _items(job, file):
        try:
            conversation = msgspec.convert(item, shape, strict=False)
        except msgspec.ValidationError:
            job.details["unreadable_conversations"] = job.details.get("unreadable_conversations", 0) + 1
            job.counts.update(["skipped"])
        else:
            yield conversation


def _items(job: Job, file: File) -> Iterator[Any]:
    import ijson

    items = ijson.sendable_list()
    parser = ijson.items_coro(items, "item")
    with job.reading(file) as stream, io.TextIOWrapper(stream, _encoding(file)) as text:
        try:
            for chunk in _chunks(text):
                parser.send(_ESCAPES.sub(lambda found: found[1] or "?", chunk).encode())
                yield from items
                items.clear()
            parser.close()
        except (ijson.JSONError, UnicodeDecodeError) as error:
            raise unreadable(file, error) from None


def _encoding(file: File) -> str:
    head = file.head()
    if head.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        return "utf_16"
    found = decode(head.rpartition(b'"')[0], file.path)
    return "utf_8_sig" if found.bom else found.encoding


def _chunks(text: IO[str]) -> Iterator[str]:
    """Pieces that end at a quotation mark, so that none ends inside an escape."""
    held: list[str] = []
    while piece := text.read(_CHUNK_CHARACTERS):
        whole, quote, rest = piece.rpartition('"')
        if quote:
            yield "".join([*held, whole, quote])
            held.clear()
        held.append(rest)
    yield from filter(None, held)
