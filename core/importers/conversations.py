"""What ChatGPT's and Claude's data exports share: `conversations.json`, one array that may be too large to hold."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any, TypeVar

import msgspec

from core.importers.containers import missing_parts
from core.importers.job import Format, Job, Omission
from core.importers.source import File, Source, check_size, on_disk
from core.importers.whole_files import unreadable
from core.journal.messages import Incoming
from core.store.encodings import decode

Conversation = TypeVar("Conversation")

_CHUNK_CHARACTERS = 2**16
_DEEPEST = 3
_JSON = re.compile(rb"[\x80-\xff]{0,3}\s*+(?:\[\s*+)?\{")
_START = re.compile(rb'[\x80-\xff]{0,3}\s*+(?P<wrapped>\{[^\[]{0,1000}"conversations"\s*+:\s*+)?\[')
# A title or answer that was cut in the middle of an emoji leaves half of one, at which the parser would stop.
_ESCAPES = re.compile(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")


def conversations_format(
    name: str, key: str, shape: type[Conversation], messages: Callable[[Job, Conversation], Iterable[Incoming]]
) -> Format:
    """An importer for conversations that have `key`, each read as a `shape`: an array of them, or one alone."""
    has_key = re.compile(rb'(?<!\\)"%b"\s*+:\s*+[\[{]' % key.encode())

    def files(source: Source) -> list[File]:
        heads = ((file, file.head().replace(b"\0", b"")) for file in _candidates(source))
        # One that is named as JSON is taken however it starts, so that the parser can say what is wrong with it.
        return [
            file for file, head in heads if has_key.search(head) and (file.path.suffix == ".json" or _JSON.match(head))
        ]

    def run(job: Job) -> None:
        found, scope = files(job.source), job.enter_with_own_history()
        check_size(job.source.path, sum(file.size for file in found))
        job.details.setdefault("conversations", 0)
        if missing := missing_parts(job.source):
            job.details["missing_files"] = missing
        conversations = (each for file in found for each in _conversations(job, file, key, shape))
        job.add_messages(scope, (message for each in conversations for message in messages(job, each)))

    return Format(name, lambda source: bool(files(source)), run)


def count_parts(job: Job, is_kept: bool, omitted: Sequence[Omission]) -> None:
    """Count what a message lost: each part if the rest is kept, or else the message, under its first cause."""
    if is_kept:
        job.trimmed.update(omitted)
    else:
        job.leave_out(omitted[0] if omitted else "other")


def _candidates(source: Source) -> list[File]:
    """A large export comes as conversations-000.json and so on. Beside them, other JSON is the user's uploads."""
    if len(source.files) == 1 and not source.is_folder:
        return source.files
    found = source.with_suffix(".json")
    named = [file for file in found if file.path.name.lower().startswith("conversations")]
    in_their_folder = [file for file in found if file.path.parent.name == "conversations"]
    if source.is_folder and not named:
        below = (
            path for pattern in ("*/conversations*.json", "conversations/*.json") for path in source.path.glob(pattern)
        )
        in_their_folder = [on_disk(path) for path in sorted(set(below)) if path.is_file()]
    uppermost = [file for file in found if len(file.path.parts) == len(found[0].path.parts)]
    # Among notes, JSON is some tool's data.
    return named or in_their_folder or ([] if source.with_suffix(".md") else uppermost)


def _conversations(job: Job, file: File, key: str, shape: type[Conversation]) -> Iterator[Conversation]:
    for item in (each for whole in _items(job, file) for each in list(_having(key, whole, _DEEPEST)) or [whole]):
        try:
            conversation = msgspec.convert(item, shape, strict=False)
        except msgspec.ValidationError:
            job.details["unreadable_conversations"] = job.details.get("unreadable_conversations", 0) + 1
            job.leave_out("unreadable")
        else:
            job.details["conversations"] += 1
            yield conversation


def _having(key: str, item: object, depth: int) -> Iterator[object]:
    """The conversations in an item. Tools that save them wrap them in an object or a list of their own."""
    if isinstance(item, dict) and key in item:
        yield item
    elif depth and isinstance(item, dict | list):
        for inner in item.values() if isinstance(item, dict) else item:
            yield from _having(key, inner, depth - 1)


def _items(job: Job, file: File) -> Iterator[Any]:
    import ijson

    items = ijson.sendable_list()
    start = _START.match(file.head().replace(b"\0", b""))
    prefix = "" if not start else "conversations.item" if start["wrapped"] else "item"
    parser = ijson.items_coro(items, prefix, multiple_values=True)
    with job.reading(file) as stream, io.TextIOWrapper(stream, _encoding(file)) as text:
        try:
            for chunk in _chunks(text):
                parser.send(_ESCAPES.sub(lambda found: found[1] or "?", chunk).encode())
                yield from items
                items.clear()
            parser.close()
            yield from items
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
