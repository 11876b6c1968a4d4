"""The records in a memtray export. Ids are the same in every home, so one that is already here is left as it is."""

import math
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import Any, TypeVar

import msgspec

from core.chats.ids import canonical_scope
from core.errors import UserError
from core.exporting import layout
from core.forgetting.rows import is_barred, recount_unsaved
from core.fragments.cleaning import storable
from core.fragments.records import Fragment, insert_fragment
from core.heartbeat.entries import Entry, get_entry, latest_revision, store_entry
from core.importers.job import Job
from core.importers.source import File
from core.importers.times import check_times
from core.importers.whole_files import unreadable
from core.journal import gaps
from core.journal.messages import Message

Row = TypeVar("Row")
_BATCH = 1000
_ENTRY_PREFIX = re.compile(r"\A- (?:\d{4}-\d\d-\d\d )?")


class Rows:
    """Loads the tables, and remembers which lines of the export's Markdown are therefore not wanted."""

    def __init__(self, job: Job, files: Mapping[PurePosixPath, File]) -> None:
        self._job, self._library, self._files = job, job.library, files
        self._new_fragments: set[str] = set()
        self._known_fragments: set[str] = set()
        self._forgotten_lines: set[str] = set()
        self._known_lines: set[str] = set()

    def load(self) -> None:
        self._load_messages()
        self._load_fragments()
        # Last, as an export's own bars must not keep out what it holds.
        self._load_bars()

    def load_hot_entries(self) -> None:
        """Their revisions are those of one block, so only a home with no hot memory of its own takes them."""
        library = self._library
        is_unused, present = not latest_revision(library), {None, *self._new_fragments, *self._known_fragments}
        for batch in self._batches("hot_entries", Entry):
            with self._job.writing():
                for entry in batch:
                    if get_entry(library, entry.id):
                        self._known_lines.add(entry.text)
                    elif entry.fragment not in present:
                        self._forgotten_lines.add(entry.text)
                    elif is_unused:
                        store_entry(library, entry)

    def without_unwanted(self, text: str, *, merging: bool) -> str:
        """Drop what was forgotten here and, from a file that exists, the lines that this home already looks after."""

        def wanted(line: str) -> bool:
            forms = (line, _ENTRY_PREFIX.sub("", line))
            known = merging and not self._known_lines.isdisjoint(forms)
            return not known and self._forgotten_lines.isdisjoint(forms)

        return "\n".join(filter(wanted, text.split("\n")))

    def _batches(self, table: str, row: type[Row]) -> Iterator[list[Row]]:
        if (file := self._files.get(layout.table_file(table))) is None:
            raise UserError("The export has no {path}.", "Import the whole export.", path=layout.table_file(table))
        decoder = msgspec.json.Decoder(row, strict=False)
        with self._job.reading(file) as stream:
            while lines := list(islice(stream, _BATCH)):
                try:
                    batch = [decoder.decode(line.removeprefix(BOM_UTF8)) for line in lines if line.strip()]
                    for record in batch:
                        check_times(record)
                except (msgspec.DecodeError, UnicodeDecodeError) as error:
                    raise unreadable(file, error) from None
                yield batch

    def _insert(self, table: str, row: Mapping[str, Any]) -> None:
        self._library.db.insert(table, row, "IGNORE")

    def _admit(self, table: str, record: Message | Fragment, text: str) -> bool:
        """Count a record, and say whether to store it."""
        if record.scope not in self._job.scopes:
            self._job.scopes.add(canonical_scope(record.scope))
        if self._library.db.row(f"SELECT 1 FROM {table} WHERE id = ?", (record.id,)):
            self._job.counts.update(["duplicates"])
            self._known_fragments.update([record.id] if table == "fragments" else [])
            return False
        if is_barred(self._library, record.scope, record.id, text, record.time):
            self._job.counts.update(["skipped"])
            return False
        self._job.counts.update(["imported"])
        return True

    def _load_messages(self) -> None:
        for batch in self._batches("messages", Message):
            with self._job.writing():
                for message in batch:
                    if self._admit("messages", message, message.text):
                        row = msgspec.structs.asdict(message) | {"seq": None, "text": storable(message.text)}
                        self._insert("messages", row)
        for threads in self._batches("threads", layout.ThreadRow):
            with self._job.writing():
                for thread in threads:
                    self._load_thread(thread)

    def _load_thread(self, thread: layout.ThreadRow) -> None:
        newest = "SELECT seq FROM messages WHERE scope = ? AND thread = ? ORDER BY seq DESC LIMIT 1 OFFSET ?"
        last, saved = (self._library.db.value(newest, (thread.scope, thread.thread, n)) for n in (0, thread.unsaved))
        if last is not None:
            # No host on this machine holds these messages in its context.
            self._insert("threads", msgspec.structs.asdict(thread) | {"saved_seq": saved or 0, "dropped_seq": last})
            recount_unsaved(self._library, thread.scope, thread.thread)

    def _load_fragments(self) -> None:
        """In one transaction: a second try would take a fragment that arrived without its history for a duplicate."""
        with self._job.writing():
            for fragment in chain.from_iterable(self._batches("fragments", Fragment)):
                if self._admit("fragments", fragment, fragment.content):
                    masked = msgspec.structs.replace(fragment, content=storable(fragment.content))
                    self._new_fragments.add(insert_fragment(self._library, masked).id)
            for table, shape in layout.OF_FRAGMENTS.items():
                for row in chain.from_iterable(self._batches(table, shape)):
                    self._load_attached(table, msgspec.to_builtins(row))

    def _load_attached(self, table: str, row: dict[str, Any]) -> None:
        lines = [row["line"]] if "line" in row else []
        if row["fragment"] in self._new_fragments:
            self._insert(table, row)
        elif row["fragment"] in self._known_fragments:
            self._known_lines.update(lines)
        else:
            self._forgotten_lines.update(lines)

    def _load_bars(self) -> None:
        db, now = self._library.db, self._library.clock.now()
        for batch in self._batches("gaps", layout.GapRow):
            with self._job.writing():
                for gap in batch:
                    # An excluded chat stays excluded, but an import does not pause capture.
                    stop = now if gap.stop is None and gap.scope == gaps.EVERYWHERE else gap.stop
                    if not db.row("SELECT 1 FROM gaps WHERE scope = ? AND start = ?", (gap.scope, gap.start)):
                        self._insert("gaps", {"scope": gap.scope, "start": gap.start, "stop": stop})
        for bars in self._batches("forgotten", layout.ForgottenRow):
            with self._job.writing():
                gaps.bar_until(self._library, [(bar.key, math.inf if bar.until is None else bar.until) for bar in bars])
