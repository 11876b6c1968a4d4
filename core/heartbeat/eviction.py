"""Which entries leave the block: by age, then by number, then by size."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from core.heartbeat.block import Block
from core.heartbeat.entries import Entry, entries_in_block
from core.heartbeat.hot import Hot

_STREAM_SHARE = 0.25
# One such entry would push out many others.
_OVERSIZED_SHARE = 0.5


def evict(hot: Hot) -> list[Entry]:
    """Send to the archives what the settings leave no room for, and return it."""
    rules = hot.library.settings.heartbeat
    too_old = hot.library.clock.today() - timedelta(days=rules.stream_days)

    def least_important_first() -> list[Entry]:
        entries = entries_in_block(hot.library)
        return sorted(entries, key=lambda entry: (bool(entry.held and entry.held > too_old), entry.importance))

    entries = least_important_first()
    leaving = [each for each in entries if each.kind == "daily" and max(each.day, each.held or each.day) <= too_old]
    for kind, most in (("major", rules.major_entries), ("learning", rules.learning_entries)):
        leaving += [each for each in entries if each.kind == kind][:-most]
    archived = [hot.put(entry, "archive") for entry in leaving]
    while too_much := list(_over_budget(hot.planned(), least_important_first(), rules.block_bytes)):
        archived += [hot.put(entry, "archive") for entry in too_much]
    return archived


def _over_budget(block: Block, entries: list[Entry], budget: int) -> Iterator[Entry]:
    sizes, headings = Counter[str](), {}
    for section, line in block.entries():
        sizes[line.id] += block.size(*line.raw)
        if section.day and section.heading:
            headings[section.day] = block.size(section.heading)
    stream = [entry for entry in entries if entry.kind == "daily"]
    left_in_day = Counter(entry.day for entry in stream)
    size = block.file_size()
    stream_size = sum(sizes[entry.id] for entry in stream) + sum(headings.values())

    def order() -> Iterator[Entry]:
        yield from (entry for entry in entries if sizes[entry.id] > budget * _OVERSIZED_SHARE)
        yield from (entry for entry in stream if stream_size > budget * _STREAM_SHARE)
        yield from (entry for entry in entries if entry.kind != "daily")
        yield from stream

    for entry in order():
        if size <= budget:
            return
        if freed := sizes.pop(entry.id, 0):
            if entry.kind == "daily":
                left_in_day[entry.day] -= 1
                freed += 0 if left_in_day[entry.day] else headings.get(entry.day, 0)
                stream_size -= freed
            size -= freed
            yield entry
