"""WhatsApp's "Export chat": a .txt, or a zip or folder that holds one."""

import codecs
import io
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing
from functools import partial
from itertools import islice
from typing import IO

from core import limits
from core.chats.ids import ChatType
from core.chats.profiles import Participant, clean, note_chat
from core.errors import UserError
from core.importers.job import Format, Job
from core.importers.preview import destination
from core.importers.source import File, Source
from core.importers.whatsapp_dating import Dating, Stamps
from core.importers.whatsapp_headers import SENDER, find_header
from core.importers.whatsapp_lines import entries
from core.importers.whatsapp_repeats import captured_as, new_messages, own_scope, watched_times
from core.importers.whatsapp_survey import Survey
from core.store.encodings import decode

_TITLE = re.compile(
    r"(?:WhatsApp[ -]Chat (?:with|mit|-)|Chat de WhatsApp con|[与與和]) ?(.+?)(?: ?的 ?WhatsApp.*)?(?: ?\(\d+\))?"
)
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL)\b")
_DATE_AND_TIME = re.compile(r"\D{0,20}+\d{1,4}+(?:[^\d:]{1,20}+\d{1,4}+|:\d{1,4}+){3,5}\W{0,3}")
_LATEST_START = 10
_LINES_TO_RECOGNISE = 500
_SAMPLE_LINES, _SAMPLE_LINE_BYTES = 500, 2**14


def _run(job: Job) -> None:
    file, *others = _exports_in(job.source)
    if others:
        raise UserError("{path} holds several WhatsApp exports.", "Import them one at a time.", path=job.source.path)
    with file.open() as stream:
        encoding = _encoding(file, iter(partial(stream.readline, _SAMPLE_LINE_BYTES), b""))
    if not (survey := _survey(job, file, lambda: _lines(file.open(), encoding))):
        return
    title = _title(job.source, file)
    scope = job.scope or own_scope(job.library, survey, title)
    name = clean(title or survey.notice_sender or ", ".join(sorted(survey.senders)[:3]))
    job.enter(scope, name=name)
    job.details |= {"scope": scope, "name": name}
    if other := captured_as(job.library, scope, survey):
        job.details["same_as"] = destination(job.library, other)
    job.leave_out("notices", survey.counts["system"])
    job.leave_out("preface", int(survey.has_preface))
    with closing(_lines(job.reading(file), encoding)) as lines:
        job.add_messages(scope, new_messages(job, scope, survey, entries(lines, survey.dating)))
    if (job.counts["imported"] or job.counts["duplicates"]) and not job.dry_run:
        people = map(Participant, sorted(survey.senders))
        note_chat(job.library, scope, type=_type(survey, title), name=name, participants=people)


def _survey(job: Job, file: File, lines: Callable[[], Iterator[str]]) -> Survey | None:
    """A dry run describes any choice that the user must make. It is None until the year and calendar are known."""
    clock, calendar = job.library.clock, job.options.calendar
    stamps = Stamps(lines, job.options.year, clock.today().year, calendar or "gregorian")
    if stamps.omits_year:
        job.details |= {"year": job.options.year, "needs_year": not job.options.year}
        if not job.options.year:
            if job.dry_run:
                return None
            raise UserError("Some of its dates have no year.", "Give the year of the export with `year` (--year).")
    if calendar or stamps.may_be_ethiopian(clock.day(min(file.modified, clock.now()))):
        job.details |= {"calendar": calendar, "needs_calendar": not calendar}
        if not calendar:
            if job.dry_run:
                return None
            raise UserError(
                "Its dates may be in the Ethiopian calendar.",
                "Say which calendar the phone used with `calendar` (--calendar): gregorian or ethiopian.",
            )
    orders = stamps.orders(job.options.date_order)
    if len(orders) > 1 and not job.dry_run:
        raise stamps.question(orders)
    watched = watched_times(job.library)
    surveys = [Survey(lines(), Dating(stamps, order), watched) for order in orders]
    if not all(survey.first for survey in surveys):
        raise UserError("{path} holds no messages.", "Export the chat again.", path=job.source.path)
    job.details |= surveys[0].describe()
    if len(orders) > 1:
        spans = {f"if_{survey.dating.order}": survey.span() for survey in surveys}
        job.details |= {"date_order": "ambiguous", "orders": orders, **spans}
        job.preview.is_dated = False
    else:
        job.details |= dict(zip(("first", "last"), surveys[0].span(), strict=True), date_order=orders[0])
    return surveys[0]


def _exports_in(source: Source) -> list[File]:
    """The chat itself, rather than a text that was attached to it."""
    named = [file for file in source.files if file.path.name in ("_chat.txt", source.path.name)]
    found = list(filter(_is_export, named or source.with_suffix(".txt")))
    found = [file for file in found if file.path.stem == source.path.stem] or found
    return [file for file in found if _TITLE.fullmatch(file.path.stem)] or found


def is_named_as_export(source: Source) -> bool:
    """Whether the chat has the name that WhatsApp gave it, so that the files beside it are its attachments."""
    tops = {file.path.parent for file in source.files[:1]}
    chats = (file for file in _exports_in(source) if file.path.parent in tops)
    return any(file.path.name == "_chat.txt" or _title(source, file) for file in chats)


def _is_export(file: File) -> bool:
    """Headers that cannot be read count too, so that the import can name them. A chat's Markdown has the same form."""
    if file.path.suffix.lower() == ".md":
        return False
    head = file.head()
    try:
        encoding = _encoding(file, io.BytesIO(head).readlines()[: -1 if len(head) < file.size else None])
    except UserError:
        return False
    lines = list(islice(io.StringIO(head.decode(encoding, "replace"), newline=None), _LINES_TO_RECOGNISE))
    if not any(map(find_header, lines[:_LATEST_START])):
        return False
    senders = (SENDER.match(line, len(header.text)) for line in lines if (header := find_header(line)))
    return any(named and not _LOG_LEVEL.search(named[1]) for named in senders) or "WhatsApp" in file.path.name


def unread_start(source: Source) -> tuple[int, str] | None:
    """Of a lone file that is no export, the number and the start of an early line with a date and a time."""
    for file in source.with_suffix(".txt") if len(source.files) == 1 else ():
        for number, line in enumerate(file.head().decode(errors="replace").splitlines()[:_LATEST_START], 1):
            if found := _DATE_AND_TIME.match(line):
                return number, found[0]
    return None


def _encoding(file: File, lines: Iterable[bytes]) -> str:
    """A file may be too large to hold, so its first lines that are not plain ASCII speak for it."""
    if file.head().startswith((codecs.BOM_LE, codecs.BOM_BE)):
        return "utf_16"
    sample = list(islice((line for line in lines if not line.isascii()), _SAMPLE_LINES))
    # A file that was cut short, or damaged in one place, is still UTF-8.
    whole = [line for line in sample if "\ufffd" not in line.decode(errors="replace")]
    return decode(b"".join(whole if len(whole) * 2 >= len(sample) else sample), file.path).encoding


def _lines(opened: AbstractContextManager[IO[bytes]], encoding: str) -> Generator[str, None, None]:
    with opened as stream, io.TextIOWrapper(stream, encoding, errors="replace") as text:
        yield from iter(partial(text.readline, limits.MESSAGE_CHARACTERS + 1), "")


def _title(source: Source, file: File) -> str:
    named = filter(None, map(_TITLE.fullmatch, (file.path.stem, source.path.stem)))
    return next((found[1] for found in named if "WhatsApp" in found[0]), "")


def _type(survey: Survey, title: str) -> ChatType:
    """A DM is named after one of its two people. On iOS, the first notice comes in the chat's name."""
    return "group" if len(survey.senders | {title or survey.notice_sender} - {""}) > 2 else "dm"


FORMAT = Format("whatsapp", lambda source: bool(_exports_in(source)), _run)
