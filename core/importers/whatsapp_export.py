"""WhatsApp's "Export chat": a .txt, or a zip or folder that holds one."""

import codecs
import io
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from typing import IO

from core import limits
from core.chats.ids import WHATSAPP, ChatType
from core.chats.profiles import Participant, clean, note_chat
from core.errors import UserError
from core.importers.job import Format, Job
from core.importers.overlap import not_yet_captured
from core.importers.source import File, Source
from core.importers.whatsapp_lines import Entry, Order, entries
from core.importers.whatsapp_survey import Survey, local_time
from core.journal import gaps
from core.journal.messages import Incoming, journal_id
from core.library import Library
from core.store.encodings import decode
from core.text.strings import hex_digest

_THREAD = "whatsapp-export"
_OWN_CHAT = f"{WHATSAPP}:export-"
_TITLE = re.compile(
    r"(?:WhatsApp[ -]Chat (?:with|mit|-)|Chat de WhatsApp con|[与與和]) ?(.+?)(?: ?的 ?WhatsApp.*)?(?: ?\(\d+\))?"
)
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL)\b")
_CHAT_FILE_LINE = re.compile(r"\[\d{4}-\d\d-\d\d \d\d:\d\d\] ")
_LATEST_START = 10
_ENTRIES_TO_RECOGNISE = 200
_SAMPLE_LINES, _SAMPLE_LINE_BYTES = 500, 2**14
# One message may have gone to several chats in the same minute; this many make it the same chat.
_MESSAGES_IN_COMMON = 3


def _run(job: Job) -> None:
    file, *others = _exports_in(job.source)
    if others:
        raise UserError("{path} holds several WhatsApp exports.", "Import them one at a time.", path=job.source.path)
    with file.open() as stream:
        encoding = _encoding(file, iter(partial(stream.readline, _SAMPLE_LINE_BYTES), b""))

    def surveyed(order: Order | None) -> Survey:
        with _lines(file.open(), encoding) as lines:
            survey = Survey(entries(lines, order))
        if not survey.first:
            raise UserError("{path} holds no messages.", "Export the chat again.", path=job.source.path)
        return survey

    survey = surveyed(None)
    order = survey.order(job.date_order)
    if order and not survey.fits(order):
        survey = surveyed(order)
    job.details |= survey.describe(order)
    if not order:
        if job.dry_run:
            return
        raise survey.question()
    title = _title(job.source, file)
    scope = job.scope or _own_scope(job.library, survey, order, title)
    if gaps.gap_is_open(job.library, scope):
        raise UserError("The chat {scope} is excluded.", "Run `memtray chat include` on it first.", scope=scope)
    name = clean(title or survey.notice_sender or ", ".join(sorted(survey.senders)[:3]))
    job.details |= {"scope": scope, "name": name}
    with job.reading(file) as stream, _lines(stream, encoding) as lines:
        job.add_messages(scope, not_yet_captured(job, scope, _messages(job.library, entries(lines, order), order)))
    if (job.counts["imported"] or job.counts["duplicates"]) and not job.dry_run:
        people = map(Participant, sorted(survey.senders))
        note_chat(job.library, scope, type=_type(survey, title), name=name, participants=people)


def _exports_in(source: Source) -> list[File]:
    """The chat itself, rather than a text that was attached to it."""
    named = [file for file in source.files if file.path.name in ("_chat.txt", source.path.name)]
    found = list(filter(_is_export, named or source.with_suffix(".txt")))
    found = [file for file in found if file.path.stem == source.path.stem] or found
    return [file for file in found if _TITLE.fullmatch(file.path.stem)] or found


def _is_export(file: File) -> bool:
    head = file.head()
    try:
        encoding = _encoding(file, io.BytesIO(head).readlines()[: -1 if len(head) < file.size else None])
    except UserError:
        return False
    text = head.decode(encoding, "replace")
    found = list(islice(entries(io.StringIO(text, newline=None)), _ENTRIES_TO_RECOGNISE))
    if not found or found[0].line > _LATEST_START or _CHAT_FILE_LINE.match(text):
        return False
    return any(each.sender and not _LOG_LEVEL.search(each.sender) for each in found) or "WhatsApp" in file.path.name


def _encoding(file: File, lines: Iterable[bytes]) -> str:
    """A file may be too large to hold, so its first lines that are not plain ASCII speak for it."""
    if file.head().startswith((codecs.BOM_LE, codecs.BOM_BE)):
        return "utf_16"
    sample = islice((line for line in lines if not line.isascii()), _SAMPLE_LINES)
    return decode(b"".join(sample), file.path).encoding


@contextmanager
def _lines(stream: IO[bytes], encoding: str) -> Iterator[Iterable[str]]:
    with io.TextIOWrapper(stream, encoding, errors="replace") as text:
        yield iter(partial(text.readline, limits.MESSAGE_CHARACTERS + 1), "")


def _messages(library: Library, found: Iterable[Entry], order: Order) -> Iterator[Incoming]:
    """Identical messages in one minute are all real, and need not be adjacent; a temporary database counts them."""
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")
        count = "INSERT INTO seen VALUES (?, 1) ON CONFLICT DO UPDATE SET times = times + 1 RETURNING times"
        for entry in found:
            if entry.kind != "system" and (when := local_time(entry, order)):
                key = _key(entry, order)
                id = f"{key}-{seen.execute(count, (key,)).fetchone()[0]}"
                yield Incoming(entry.text, _THREAD, id, speaker=entry.sender or None, time=library.clock.moment(when))


def _key(entry: Entry, order: Order) -> str:
    """The same in any export of the chat, whatever the date format, the line ends or this machine's time zone."""
    said = hex_digest(f"{entry.sender}\n{' '.join(entry.text.split())}", 6)
    return f"{local_time(entry, order):%Y%m%d%H%M}-{said}"


def _own_scope(library: Library, survey: Survey, order: Order, title: str) -> str:
    """An export has no chat id, and many are called `_chat.txt`, so a chat is known by its messages and its title."""
    keys = list(dict.fromkeys(_key(entry, order) for entry in (*survey.first, *survey.last)))
    titled = hex_digest(title, 3) if title else ""
    earlier: list[str] = library.db.column("SELECT scope FROM threads WHERE scope GLOB ?", (f"{_OWN_CHAT}*",))
    for scope in earlier:
        its_title = scope.removeprefix(_OWN_CHAT).partition("-")[2]
        if (not titled or its_title in ("", titled)) and _overlaps(library, scope, keys):
            return scope
    return f"{_OWN_CHAT}{hex_digest(' '.join(keys[:_MESSAGES_IN_COMMON]), 5)}-{titled}".removesuffix("-")


def _overlaps(library: Library, scope: str, keys: list[str]) -> bool:
    ids = [journal_id(scope, _THREAD, f"{key}-1") for key in keys]
    common = library.db.value(f"SELECT count(*) FROM messages WHERE id IN ({', '.join('?' * len(ids))})", ids)
    stored = library.db.column("SELECT 1 FROM messages WHERE scope = ? LIMIT ?", (scope, _MESSAGES_IN_COMMON))
    return bool(common >= max(1, min(len(keys), len(stored))))


def _title(source: Source, file: File) -> str:
    named = filter(None, map(_TITLE.fullmatch, (file.path.stem, source.path.stem)))
    return next((found[1] for found in named if "WhatsApp" in found[0]), "")


def _type(survey: Survey, title: str) -> ChatType:
    """A DM is named after one of its two people. On iOS, the first notice comes in the chat's name."""
    return "group" if len(survey.senders | {title or survey.notice_sender} - {""}) > 2 else "dm"


FORMAT = Format("whatsapp", lambda source: bool(_exports_in(source)), _run)
