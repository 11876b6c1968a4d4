"""Find the copies of a WhatsApp export's messages that earlier exports have put in a chat.

An export has no ids, and the next one may name its people, date its lines or word its media otherwise.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple

from core.importers.job import DateOrder
from core.importers.whatsapp_dating import ORDERS
from core.importers.whatsapp_lines import Entry, is_placeholder
from core.importers.whatsapp_survey import Survey
from core.journal import overlap, ranges
from core.journal.finding import last_said
from core.journal.messages import Message, journal_id, messages_with_ids
from core.library import Library
from core.text.secrets import mask_secrets
from core.text.strings import hex_digest

# One message may have gone to several chats in the same minute; this many make it the same chat.
MESSAGES_IN_COMMON = 3
_MOST_AT_ONCE = 500
_MINUTE, _ZONE_STEP, _HOUR, _DAY = 60, 900, 3600, 86_400
# A mention holds the contact's name as it was on the day of the export.
_MENTION = re.compile("@\u2068[^\u2069]*+\u2069")


class Timing(NamedTuple):
    """How an earlier export may have dated the entries: in which order, and how many seconds later."""

    order: DateOrder
    shift: int = 0


def said_digest(sender: str, text: str) -> str:
    return hex_digest(f"{sender}\n{' '.join(text.split())}", 6)


def by_minute(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    for _, group in groupby(entries, key=lambda entry: entry.time.replace(second=0)):
        while some := list(islice(group, _MOST_AT_ONCE)):
            yield some


def times_to_watch(library: Library, scope: str) -> list[datetime]:
    """A later export may begin before the chat and end after it, so it is probed where the chat ends, in any zone."""
    last = last_said(library, scope)
    return [library.clock.local(last + lead).replace(tzinfo=None) for lead in (0, -_DAY)] if last else []


class Copies:
    """Pairs an export's entries with stored messages, one for one."""

    def __init__(self, library: Library, scope: str, survey: Survey) -> None:
        self._library, self._scope, self._survey = library, scope, survey
        self._stored = overlap.count_exported(library, scope, MESSAGES_IN_COMMON)
        self._probes = survey.probes(times_to_watch(library, scope)) if self._stored else []
        # What this import stores comes from here on, and is a copy of nothing.
        self._stop = ranges.next_seq(library)
        self._taken: set[str] = set()
        self._as_read = Timing(survey.dating.order)
        self._shared: dict[Timing, list[tuple[Entry, Message]]] = {}

    def take(self, minute: Mapping[str, Entry]) -> set[int]:
        """Return the lines of those entries that are stored. They are of one minute, and given by their own ids."""
        found: set[int] = set()
        if not self._stored:
            return found
        ids = {journal_id(self._scope, overlap.EXPORT_THREAD, id): entry for id, entry in minute.items()}
        for id in messages_with_ids(self._library, ids):
            found.add(ids[id].line)
            self._taken.add(id)
        for timing in self._timings:
            for entry, copy in self._pairs([each for each in minute.values() if each.line not in found], timing):
                found.add(entry.line)
                self._taken.add(copy.id)
        return found

    def is_same_chat(self, retitled: bool) -> bool:
        """Under another title, one person's messages prove nothing: they may have been sent to many chats at once."""
        pairs = max(map(self._common, self._timings), key=len)
        senders = {entry.sender if entry.sender == (copy.speaker or "") else None for entry, copy in pairs}
        return len(pairs) >= self._enough and (not retitled or len(senders) > 1 or None in senders)

    @cached_property
    def misread_as(self) -> DateOrder | None:
        """The other order of day, month and year in which these messages were stored, if there is one."""
        order = self._survey.dating.order
        orders = (order, *(other for other in ORDERS if other != order))
        common = {each: len(self._common(Timing(each))) for each in orders}
        best = max(common, key=common.__getitem__)
        if best == order or common[best] < self._enough:
            return None
        # A daily message matches with day and month swapped, too; but a day past the 12th cannot have been a month.
        is_certain = {best, order} == {"dmy", "mdy"} and overlap.has_day_past_twelfth(self._library, self._scope)
        return None if is_certain else best

    @cached_property
    def _timings(self) -> list[Timing]:
        shifted = [self._as_read._replace(shift=shift) for shift in self._shifts()]
        misread = [Timing(self.misread_as)] if self.misread_as else []
        return [self._as_read, *misread, *shifted]

    def _shifts(self) -> list[int]:
        """A phone writes all of a chat in its present time zone. Summer time moves part of it by another hour."""
        matched, texts = {entry.line for entry, _ in self._common(self._as_read)}, defaultdict[int, set[str]](set)
        for entry in (each for each in self._probes if each.line not in matched and each.kind == "text"):
            time, digest = self._time(entry, self._as_read) or 0, said_digest(entry.sender, entry.text)
            near = overlap.exported_between(self._library, self._scope, time - _DAY + _MINUTE, time + _DAY - 1)
            for copy in messages_with_ids(self._library, [id for id, own, _ in near if digest in own]).values():
                if (shift := int(copy.time - time) // _MINUTE * _MINUTE) and not shift % _ZONE_STEP:
                    texts[shift].add(entry.text)
        shifts = [shift for shift in sorted(texts) if len(texts[shift]) >= MESSAGES_IN_COMMON]
        return list(dict.fromkeys(shift + summer for summer in (0, -_HOUR, _HOUR) for shift in shifts))

    def _time(self, entry: Entry, timing: Timing) -> float | None:
        """The start of the entry's minute."""
        dating, (order, shift) = self._survey.dating, timing
        time = dating.stamps.time(entry.header, order) if order != dating.order else entry.time
        return None if time is None else self._library.clock.moment(time.replace(second=0)) + shift

    @property
    def _enough(self) -> int:
        distinct = {(entry.time.replace(second=0), entry.sender, entry.text) for entry in self._probes}
        return max(1, min(self._stored, len(distinct)))

    def _common(self, timing: Timing) -> list[tuple[Entry, Message]]:
        """The distinct messages that the probes share with the chat."""
        if timing not in self._shared:
            pairs = (pair for minute in by_minute(self._probes) for pair in self._pairs(minute, timing))
            distinct = {(copy.time // _MINUTE, copy.speaker, copy.text): (entry, copy) for entry, copy in pairs}
            self._shared[timing] = list(distinct.values())
        return self._shared[timing]

    def _pairs(self, minute: Sequence[Entry], timing: Timing) -> Iterator[tuple[Entry, Message]]:
        """The surest matches are made first, so that one person's "ok" does not take another's."""
        if not minute or (start := self._time(minute[0], timing)) is None:
            return
        near = overlap.exported_between(self._library, self._scope, start, start + _MINUTE - 1)
        ids = [id for id, _, _ in near if id not in self._taken]
        stored = messages_with_ids(self._library, ids).values() if ids else ()
        free = {copy.seq: copy for copy in stored if copy.seq < self._stop}
        names = {copy.speaker or "" for copy in free.values()}
        tests: list[tuple[Callable[[Entry], Iterable[object]], Callable[[Message], object]]] = [
            (lambda entry: [said_digest(entry.sender, entry.text)], _stored_digest),
            (lambda entry: (said_digest(name, entry.text) for name in sorted(names)), _stored_digest),
            (self._loosely_said, self._loosely_stored),
        ]
        for keys_of_entry, key_of_copy in tests:
            if not (free and minute):
                return
            keyed, rest = defaultdict[object, list[Message]](list), []
            for _, copy in sorted(free.items(), reverse=True):
                keyed[key_of_copy(copy)].append(copy)
            for entry in minute:
                if copies := next(filter(None, map(keyed.get, keys_of_entry(entry))), None):
                    yield entry, free.pop(copies.pop().seq)
                else:
                    rest.append(entry)
            minute = rest

    def _loosely_said(self, entry: Entry) -> list[object]:
        if is_placeholder(entry.text):
            return [("media", entry.sender), ("media", None)]
        return [_words(_MENTION.sub("@", mask_secrets(entry.text)))]

    def _loosely_stored(self, copy: Message) -> object:
        """Any two placeholders may stand for one picture, if they are from one person or the first was renamed."""
        if is_placeholder(copy.text):
            return "media", copy.speaker if copy.speaker in self._survey.senders else None
        return _words(_MENTION.sub("@", copy.text))


def _words(text: str) -> str:
    return " ".join(text.split())


def _stored_digest(copy: Message) -> str:
    """It is taken from the id, since the text may have been masked or cut."""
    return (copy.message_id or "").partition("-")[2].partition("-")[0]
