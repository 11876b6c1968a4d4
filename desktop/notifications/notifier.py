"""Turn events, from whichever process, into notifications."""

from core.events import last_event_outside, list_events
from core.library import Library
from desktop.notifications import Notice, Send
from desktop.notifications.wording import Event, is_news, notices

# A burst is over after this many polls with no news, or is cut short after that many with.
_QUIET_POLLS = 2
_LONGEST_BURST_POLLS = 20
_EVENTS_PER_POLL = 10_000


class Notifier:
    """Poll it about once a second. What happened before `since` is not replayed."""

    def __init__(self, library: Library, send: Send, since: float) -> None:
        self._library, self._send = library, send
        # Opening the store, or a missed night, may have made events already.
        self._seen = last_event_outside(library, since, library.clock.now())
        self._burst: list[Event] = []
        self._polls = self._quiet_polls = 0

    def poll(self) -> None:
        news = self._read_news()
        self._burst += news
        if not self._burst:
            return
        self._polls += 1
        self._quiet_polls = 0 if news else self._quiet_polls + 1
        if self._quiet_polls >= _QUIET_POLLS or self._polls >= _LONGEST_BURST_POLLS:
            burst, self._burst, self._polls = self._burst, [], 0
            for notice in notices(self._library, burst):
                self.tell(notice)

    def tell(self, notice: Notice) -> None:
        if self._library.settings.general.notifications:
            self._send(notice)

    def _newest(self) -> int:
        return max((event["seq"] for event in list_events(self._library, 1)), default=0)

    def _read_news(self) -> list[Event]:
        # Restoring a backup moves the newest event back, so this follows it in both directions.
        seen, self._seen = self._seen, self._newest()
        if self._seen <= seen:
            return []
        events = list_events(self._library, _EVENTS_PER_POLL, after=seen, before=self._seen + 1)
        return [event for event in reversed(events) if is_news(event)]
