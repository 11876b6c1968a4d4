"""A reading of a whole WhatsApp export that stores nothing: who is in it, when, and which lines were not read."""

from collections import Counter, deque
from collections.abc import Iterable
from typing import Any

from core.importers.whatsapp_dating import Dating
from core.importers.whatsapp_headers import Header
from core.importers.whatsapp_lines import Entry, entries
from core.text.secrets import mask_secrets

_SAMPLE = 20
_UNREAD_SHOWN = 5
# Far more than a WhatsApp group can hold.
_MOST_SENDERS = 5000


class Survey:
    def __init__(self, lines: Iterable[str], dating: Dating) -> None:
        self.dating = dating
        self.counts = Counter(text=0, placeholder=0, system=0, edited=0, unread=0)
        self.senders: set[str] = set()
        self.notice_sender = ""
        self.first: list[Entry] = []
        self.last: deque[Entry] = deque(maxlen=_SAMPLE)
        self._unread: list[dict[str, Any]] = []
        for entry in entries(lines, dating, self._count_unread):
            self._count(entry)

    @property
    def ends(self) -> list[Entry]:
        """The first and the last few messages, each once."""
        return [*self.first, *(entry for entry in self.last if entry.line > self.first[-1].line)]

    def span(self) -> list[str]:
        return [end.time.isoformat() for end in (self.first[0], self.last[-1])]

    def describe(self) -> dict[str, Any]:
        return {
            "messages": self.counts["text"] + self.counts["placeholder"],
            "system": self.counts["system"],
            "placeholders": self.counts["placeholder"],
            "edited": self.counts["edited"],
            "senders": sorted(map(mask_secrets, self.senders)),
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
        self.last.append(entry)

    def _count_unread(self, line: int, header: Header) -> None:
        self.counts["unread"] += 1
        if len(self._unread) < _UNREAD_SHOWN:
            self._unread.append({"line": line, "header": mask_secrets(header.text.strip())})
