"""A reading of a whole WhatsApp export that stores nothing: who is in it, when, and which lines were not read."""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from core.importers.whatsapp_dating import Dating
from core.importers.whatsapp_headers import Header, find_header
from core.importers.whatsapp_lines import Entry, entries
from core.text.secrets import mask_secrets

_SAMPLE = 20
_UNREAD_SHOWN = 5
# Far more than a WhatsApp group can hold.
_MOST_SENDERS = 5000


class Survey:
    def __init__(self, lines: Iterable[str], dating: Dating, watched: Iterable[datetime] = ()) -> None:
        """The messages that lead up to each `watched` time are kept as probes."""
        self.dating = dating
        self.has_preface = False
        self._watched, self._passed = sorted(watched), 0
        self._leading_up: dict[datetime, list[Entry]] = {}
        self.counts = Counter(text=0, placeholder=0, system=0, edited=0, unread=0, damaged=0)
        self.senders: set[str] = set()
        self.notice_sender = ""
        self.first: list[Entry] = []
        self.last: deque[Entry] = deque(maxlen=_SAMPLE)
        self._unread: list[dict[str, Any]] = []
        for entry in entries(self._noting_preface(lines), dating, self._count_unread):
            self._count(entry)

    def probes(self, watched: Iterable[datetime] = ()) -> list[Entry]:
        """The first and the last few messages, and the few up to these times: each once, in the file's order."""
        inner = (entry for time in watched for entry in self._leading_up.get(time, ()))
        found = {entry.line: entry for entry in (*self.first, *inner, *self.last)}
        return [found[line] for line in sorted(found)]

    def span(self) -> list[str]:
        return [end.time.isoformat() for end in (self.first[0], self.last[-1])]

    def describe(self) -> dict[str, Any]:
        return {
            "messages": self.counts["text"] + self.counts["placeholder"],
            "system": self.counts["system"],
            "placeholders": self.counts["placeholder"],
            "edited": self.counts["edited"],
            "senders": sorted(map(mask_secrets, self.senders)),
            "damaged": self.counts["damaged"],
            "unread": self.counts["unread"],
            "unread_lines": self._unread,
        }

    def _count(self, entry: Entry) -> None:
        self.counts[entry.kind] += 1
        self.counts["edited"] += entry.edited
        if entry.kind == "system":
            if entry.line == 1:
                self.notice_sender = entry.sender
            return
        if len(self.senders) < _MOST_SENDERS:
            self.senders.add(entry.sender)
        if len(self.first) < _SAMPLE:
            self.first.append(entry)
        self.counts["damaged"] += "\ufffd" in entry.text
        passed = bisect_left(self._watched, entry.time)
        for time in self._watched[self._passed : passed]:
            self._leading_up[time] = list(self.last)
        self._passed = passed
        self.last.append(entry)

    def _noting_preface(self, lines: Iterable[str]) -> Iterator[str]:
        """Pass the lines on, noting whether text stands above the first header."""
        rest = iter(lines)
        for line in rest:
            yield line
            if line.strip("\ufeff \t\n"):
                self.has_preface = not find_header(line)
                break
        yield from rest

    def _count_unread(self, line: int, header: Header) -> None:
        self.counts["unread"] += 1
        if len(self._unread) < _UNREAD_SHOWN:
            self._unread.append({"line": line, "header": mask_secrets(header.text.strip())})
