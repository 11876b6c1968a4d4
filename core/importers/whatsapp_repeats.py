"""Tell which chat a WhatsApp export continues, and which of its messages are stored already. It has no ids itself."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime

from core.importers.job import DateOrder, Job
from core.importers.whatsapp_dating import ORDERS
from core.importers.whatsapp_lines import Entry
from core.importers.whatsapp_survey import Survey
from core.importers.wording import EXPORT_CHAT
from core.journal import gaps, overlap
from core.journal.messages import Incoming, journal_id
from core.journal.overlap import EXPORT_THREAD
from core.library import Library
from core.text.strings import hex_digest

# One message may have gone to several chats in the same minute; this many make it the same chat.
_MESSAGES_IN_COMMON = 3


def own_scope(library: Library, survey: Survey, title: str) -> str:
    """Return the chat that earlier exports with these messages made, or else a new one."""
    titled = hex_digest(title, 3) if title else ""
    for scope in overlap.scopes_with_exports(library):
        if scope.startswith(EXPORT_CHAT):
            its_title = scope.removeprefix(EXPORT_CHAT).partition("-")[2]
            if _Earlier(library, scope, survey).is_same_chat(retitled=bool(titled) and its_title not in ("", titled)):
                return scope
    starts = {order: EXPORT_CHAT + hex_digest(" ".join(_first_keys(survey, order)), 5) for order in ORDERS}
    erased = (scope for scope, _ in gaps.barred_pasts(library) if scope.startswith(tuple(starts.values())))
    untitled = starts[survey.dating.order]
    return next(erased, f"{untitled}-{titled}".removesuffix("-"))


def new_messages(job: Job, scope: str, survey: Survey, found: Iterable[Entry]) -> Iterator[Incoming]:
    """Yield the messages with their ids, less those stored under other ids, which are counted as duplicates."""
    earlier, captured = _Earlier(job.library, scope, survey), overlap.Captured(job.library, scope)
    if misread_as := earlier.misread_as():
        job.details["stored_as"] = misread_as
    # Identical messages in one minute are all real, and need not be adjacent; a temporary database counts them.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")
        count = "INSERT INTO seen VALUES (?, 1) ON CONFLICT DO UPDATE SET times = times + 1 RETURNING times"
        for entry in (each for each in found if each.kind != "system"):
            key, time = _key(entry.time, entry.sender, entry.text), job.library.clock.moment(entry.time)
            occurrence = seen.execute(count, (key,)).fetchone()[0]
            stored = earlier.take(entry, entry.time, occurrence)
            if not stored and misread_as:
                stored = earlier.take(entry, survey.dating.stamps.time(entry.header, misread_as), occurrence)
            if stored or captured.match(time, entry.text):
                job.counts.update(["duplicates"])
            else:
                yield Incoming(
                    entry.text, EXPORT_THREAD, f"{key}-{occurrence}", speaker=entry.sender or None, time=time
                )


def _key(time: datetime, sender: str, text: str) -> str:
    """The same in any export of the chat, whatever the date format, the line ends or this machine's time zone."""
    said = hex_digest(f"{sender}\n{' '.join(text.split())}", 6)
    return f"{time:%Y%m%d%H%M}-{said}"


def _first_keys(survey: Survey, order: DateOrder) -> list[str]:
    times = ((survey.dating.stamps.time(entry.header, order) or entry.time, entry) for entry in survey.ends)
    return list(dict.fromkeys(_key(time, entry.sender, entry.text) for time, entry in times))[:_MESSAGES_IN_COMMON]


class _Earlier:
    """What earlier exports put in one chat."""

    def __init__(self, library: Library, scope: str, survey: Survey) -> None:
        self._library, self._scope, self._survey = library, scope, survey
        self._stored = overlap.count_exported(library, scope, _MESSAGES_IN_COMMON)
        self._taken: set[str] = set()
        self._minute: tuple[datetime | None, dict[str, dict[str, list[str]]]] = (None, {})

    def take(self, entry: Entry, time: datetime | None, occurrence: int) -> str | None:
        """Return the id of this message's stored copy: under its sender, or under a name that this export lacks."""
        if not self._stored or time is None:
            return None
        id = journal_id(self._scope, EXPORT_THREAD, f"{_key(time, entry.sender, entry.text)}-{occurrence}")
        if overlap.is_stored(self._library, id):
            return id
        for name, copies in self._under_other_names(time.replace(second=0)).items():
            if other := next(
                (id for id in copies.get(_key(time, name, entry.text), ()) if id not in self._taken), None
            ):
                self._taken.add(other)
                return other
        return None

    def is_same_chat(self, retitled: bool) -> bool:
        """Under another title, one person's messages prove nothing: they may have been sent to many chats at once."""
        senders = self._common(self.misread_as() or self._survey.dating.order)
        return len(senders) >= self._enough() and (not retitled or len(set(senders)) > 1 or "" in senders)

    def misread_as(self) -> DateOrder | None:
        """The other order of day, month and year in which these messages were stored, if there is one."""
        order = self._survey.dating.order
        common = {each: len(self._common(each)) for each in (order, *(other for other in ORDERS if other != order))}
        best = max(common, key=common.__getitem__)
        if best == order or common[best] < self._enough():
            return None
        # A daily message matches with day and month swapped, too; but a day past the 12th cannot have been a month.
        is_certain = {best, order} == {"dmy", "mdy"} and overlap.has_day_past_twelfth(self._library, self._scope)
        return None if is_certain else best

    def _enough(self) -> int:
        distinct = {(entry.time.replace(second=0), entry.sender, entry.text) for entry in self._survey.ends}
        return max(1, min(self._stored, len(distinct)))

    def _common(self, order: DateOrder) -> list[str]:
        """The sender of each of the export's first and last messages that is stored; "" for one who was renamed."""
        senders, dating = {}, self._survey.dating
        for entry in self._survey.ends:
            time = entry.time if order == dating.order else dating.stamps.time(entry.header, order)
            if id := self.take(entry, time, 1):
                senders[id] = "" if id in self._taken else entry.sender
        self._taken.clear()
        return list(senders.values())

    def _under_other_names(self, minute: datetime) -> dict[str, dict[str, list[str]]]:
        """The ids of that minute's stored messages, by sender and key."""
        if self._minute[0] != minute:
            self._minute, start = (minute, {}), self._library.clock.moment(minute)
            for id, own_id, name in overlap.exported_between(self._library, self._scope, start, start + 59):
                if name not in self._survey.senders:
                    self._minute[1].setdefault(name, {}).setdefault(own_id.rpartition("-")[0], []).append(id)
        return self._minute[1]
