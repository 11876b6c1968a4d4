"""What ChatGPT's and Claude's data exports share: `conversations.json`, one array that may be too large to hold."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from core.capture.journal import Incoming
from core.importers.job import Format, Job
from core.importers.nested import unreadable
from core.importers.source import File, Source
from core.scopes import OWNER

Conversation = TypeVar("Conversation")


def conversations_format(
    name: str, key: str, shape: type[Conversation], messages: Callable[[Job, Conversation], Iterable[Incoming]]
) -> Format:
    """An importer for an array of conversations that have `key`, each read as a `shape`."""
    opening = re.compile(rb'(?s)(?:\xef\xbb\xbf)?\s*+\[\s*+\{.*?(?<!\\)"%b"\s*+:' % key.encode())

    def files(source: Source) -> list[File]:
        # A large export comes as conversations-000.json, conversations-001.json and so on.
        named = (file for file in source.with_suffix(".json") if file.path.name.startswith("conversations"))
        return [file for file in (source.files if len(source.files) == 1 else named) if opening.match(file.head())]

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

    with job.reading(file) as stream:
        stream.read(len(codecs.BOM_UTF8) if file.head().startswith(codecs.BOM_UTF8) else 0)
        try:
            yield from ijson.items(stream, "item")
        except (ijson.JSONError, UnicodeDecodeError) as error:
            raise unreadable(file, error) from None
