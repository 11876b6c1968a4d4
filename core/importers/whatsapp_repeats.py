"""Tell which chat a WhatsApp export continues, and give ids to those of its messages that are new there."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime

from core.importers.job import DateOrder, Job
from core.importers.whatsapp_copies import MESSAGES_IN_COMMON, Copies, by_minute, said_digest, times_to_watch
from core.importers.whatsapp_dating import ORDERS
from core.importers.whatsapp_lines import Entry
from core.importers.whatsapp_survey import Survey
from core.importers.wording import EXPORT_CHAT
from core.journal import gaps, overlap
from core.journal.messages import Incoming
from core.journal.overlap import EXPORT_THREAD
from core.library import Library
from core.scopes import OWNER
from core.text.secrets import mask_secrets
from core.text.strings import hex_digest


def watched_times(library: Library) -> set[datetime]:
    return {time for scope in overlap.scopes_with_exports(library) for time in times_to_watch(library, scope)}


def own_scope(library: Library, survey: Survey, title: str) -> str:
    """Return the chat that earlier exports with these messages made, or else a new one."""
    titled = hex_digest(title, 3) if title else ""
    for scope in overlap.scopes_with_exports(library):
        if scope.startswith(EXPORT_CHAT):
            its_title = scope.removeprefix(EXPORT_CHAT).partition("-")[2]
            if Copies(library, scope, survey).is_same_chat(retitled=bool(titled) and its_title not in ("", titled)):
                return scope
    starts = {order: EXPORT_CHAT + hex_digest(" ".join(_first_keys(survey, order)), 5) for order in ORDERS}
    erased = (scope for scope, _ in gaps.barred_pasts(library) if scope.startswith(tuple(starts.values())))
    untitled = starts[survey.dating.order]
    return next(erased, f"{untitled}-{titled}".removesuffix("-"))


def captured_as(library: Library, scope: str, survey: Survey) -> str | None:
    """Another chat in which a host has captured several of the export's messages, if there is one."""
    said = {(library.clock.moment(each.time), mask_secrets(each.text)) for each in survey.probes()}
    twins = (overlap.twins_elsewhere(library, scope, EXPORT_THREAD, *each) for each in said)
    counts = Counter(other for found in twins for other in dict(found) if other != OWNER)
    return next((other for other, count in counts.most_common(1) if count >= MESSAGES_IN_COMMON), None)


def new_messages(job: Job, scope: str, survey: Survey, found: Iterable[Entry]) -> Iterator[Incoming]:
    """Yield the messages with their ids, less those stored under other ids, which are counted as duplicates."""
    copies, captured = Copies(job.library, scope, survey), overlap.Captured(job.library, scope)
    if copies.misread_as:
        job.details["stored_as"] = copies.misread_as
    # Identical messages in one minute are all real, and need not be adjacent; a temporary database counts them.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")
        count = "INSERT INTO seen VALUES (?, 1) ON CONFLICT DO UPDATE SET times = times + 1 RETURNING times"
        for minute in by_minute(each for each in found if each.kind != "system"):
            keys = ((_key(entry.time, entry), entry) for entry in minute)
            named = {f"{key}-{seen.execute(count, (key,)).fetchone()[0]}": entry for key, entry in keys}
            stored = copies.take(named)
            for id, entry in named.items():
                time = job.library.clock.moment(entry.time)
                if entry.line in stored or captured.match(time, entry.text):
                    job.counts["duplicates"] += 1
                else:
                    yield Incoming(entry.text, EXPORT_THREAD, id, speaker=entry.sender or None, time=time)


def _key(time: datetime, entry: Entry) -> str:
    """The same in any export of the chat, whatever the date format, the line ends or this machine's time zone."""
    return f"{time:%Y%m%d%H%M}-{said_digest(entry.sender, entry.text)}"


def _first_keys(survey: Survey, order: DateOrder) -> list[str]:
    times = ((survey.dating.stamps.time(entry.header, order) or entry.time, entry) for entry in survey.probes())
    return list(dict.fromkeys(_key(time, entry) for time, entry in times))[:MESSAGES_IN_COMMON]
