"""A chat's export holds messages that the host has already captured there, under other ids."""

from collections.abc import Iterable, Iterator

from core.importers.job import Job
from core.journal.messages import IMPORT, Incoming
from core.text.secrets import mask_secrets

# An export gives only the minute, and a busy host notes a message some time after it was sent.
_SECONDS_APART = 300


def not_yet_captured(job: Job, scope: str, messages: Iterable[Incoming]) -> Iterator[Incoming]:
    """Leave out, and count as duplicates, those captured with the same words at about the same time, one for one."""
    db, matched = job.library.db, set[int]()
    captured = "FROM messages INDEXED BY messages_by_time WHERE scope = ? AND source != ?"
    first = db.value(f"SELECT min(time) {captured}", (scope, IMPORT))
    for message in messages:
        if first is not None and message.time and message.time >= first - _SECONDS_APART:
            window, words = (message.time - _SECONDS_APART, message.time + _SECONDS_APART), _words(message.text)
            near = db.rows(f"SELECT seq, text {captured} AND time BETWEEN ? AND ?", (scope, IMPORT, *window))
            if twin := next((seq for seq, text in near if seq not in matched and text.split() == words), None):
                matched.add(twin)
                job.counts.update(["duplicates"])
                continue
        yield message


def _words(text: str) -> list[str]:
    return mask_secrets(text).split()
