"""Which entries leave the block: by age, then by number, then by size. The profile and pinned entries never do."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta

from core.facts.finding import facts_in_block
from core.facts.records import Fact, update_fact
from core.library import Library
from core.views import writer
from core.views.block import Block
from core.views.lines import hot_line
from core.views.overflow import memory_text, planned_block

_STREAM_SHARE = 0.25
# One such entry would push out many others.
_OVERSIZED_SHARE = 0.5


def evict(library: Library) -> list[Fact]:
    """Send to the archives what the settings leave no room for, and return it. Call this inside `sync.updating`."""
    rules, today = library.settings.heartbeat, library.clock.today()
    too_old = today - timedelta(days=rules.stream_days)

    def least_important_first() -> list[Fact]:
        entries = (each for each in facts_in_block(library) if not each.pinned and each.section != "profile")
        return sorted(entries, key=lambda entry: (bool(entry.held and entry.held > too_old), entry.importance))

    entries = least_important_first()
    stream = (each for each in entries if each.section == "daily")
    leaving = [each for each in stream if max(each.day or today, each.held or date.min) <= too_old]
    for section, most in (("major", rules.major_entries), ("learning", rules.learning_entries)):
        leaving += [each for each in entries if each.section == section][:-most]
    archived = [update_fact(library, entry, hot="archive") for entry in leaving]
    while too_much := list(_over_budget(library, _planned_block(library), least_important_first(), rules.block_bytes)):
        archived += [update_fact(library, entry, hot="archive") for entry in too_much]
    return archived


def _planned_block(library: Library) -> Block:
    writer.follow_log(library)
    return planned_block(library, memory_text(library))


def _over_budget(library: Library, block: Block, entries: list[Fact], budget: int) -> Iterator[Fact]:
    line_sizes, headings = Counter[str](), dict[date | None, int]()
    for section, line in block.entries():
        line_sizes[line.key] += block.size(*line.raw)
        if section.day and section.heading:
            headings[section.day] = block.size(section.heading)
    sizes = Counter({entry.id: line_sizes[hot_line(library, entry).key] for entry in entries})
    stream = [entry for entry in entries if entry.section == "daily"]
    left_in_day = Counter(entry.day for entry in stream)
    size = block.file_size()
    stream_size = sum(sizes[entry.id] for entry in stream) + sum(headings.values())

    def order() -> Iterator[Fact]:
        yield from (entry for entry in entries if sizes[entry.id] > budget * _OVERSIZED_SHARE)
        yield from (entry for entry in stream if stream_size > budget * _STREAM_SHARE)
        yield from (entry for entry in entries if entry.section != "daily")
        yield from stream

    for entry in order():
        if size <= budget:
            return
        if freed := sizes.pop(entry.id, 0):
            if entry.section == "daily":
                left_in_day[entry.day] -= 1
                freed += 0 if left_in_day[entry.day] else headings.get(entry.day, 0)
                stream_size -= freed
            size -= freed
            yield entry
