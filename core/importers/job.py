"""One import: what an importer is given, and how it stores, counts and shows progress."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any, Literal, NamedTuple

from core import limits
from core.chats.folders import locate
from core.chats.meta import Meta, read_meta
from core.chats.profiles import chat_name
from core.errors import UserError
from core.facts.synonyms import SynonymMap, add_synonyms, read_map
from core.importers.ledger import Added, save_added
from core.importers.preview import Preview
from core.importers.source import File, Source, check_size
from core.journal import gaps, ranges
from core.journal import messages as journal
from core.library import Library
from core.scopes import OWNER

DateOrder = Literal["dmy", "mdy", "ymd"]
Calendar = Literal["gregorian", "ethiopian"]
# The keys of `left_out` and `trimmed` in a result. `other` is empty, forgotten or said during a pause.
Omission = Literal[
    "notices",
    "preface",
    "reasoning",
    "tools",
    "media",
    "hidden",
    "branches",
    "too_long",
    "unreadable",
    "erased",
    "excluded",
    "other",
]
# Few enough that another writer never waits long for the database.
_BATCH_MESSAGES = 1000


class Format(NamedTuple):
    """An importer. `recognises` must be quick and raise nothing on a file of another kind.

    So that it can be undone, `run` tells `Job.added` of whatever it stores other than through the job's methods.
    """

    name: str
    recognises: Callable[[Source], bool]
    run: Callable[["Job"], None]


class Options(NamedTuple):
    """What the user asked for; see the `import` operation. `scope` is None unless they named one."""

    scope: str | None = None
    date_order: DateOrder | None = None
    dry_run: bool = False
    year: int | None = None
    calendar: Calendar | None = None
    confirm: bool = False
    lift_bar: bool = False
    # The caller deletes the files afterwards, so an excluded chat's are taken too, and there is no undo.
    is_move: bool = False


class _DryRunError(Exception):
    """Rolls a transaction back."""


@dataclass
class Job:
    """`counts`, `left_out`, `trimmed`, `preview` and `details` become the result.

    `left_out` divides the whole items that were `skipped` by cause. `trimmed` counts parts cut from kept messages.
    """

    library: Library
    source: Source
    options: Options
    added: Added | None = None
    counts: Counter[str] = field(default_factory=lambda: Counter(imported=0, duplicates=0, skipped=0))
    left_out: Counter[Omission] = field(default_factory=Counter)
    trimmed: Counter[Omission] = field(default_factory=Counter)
    preview: Preview = field(default_factory=Preview)
    details: dict[str, Any] = field(default_factory=dict)
    scopes: set[str] = field(default_factory=set)
    names: dict[str, str] = field(default_factory=dict)
    # From 0 to 1. Another thread reads it.
    progress: float = 0.0
    _position: Callable[[], float] | None = None
    _chats_before: dict[str, Meta | None] = field(default_factory=dict)

    @property
    def scope(self) -> str | None:
        return self.options.scope

    @property
    def dry_run(self) -> bool:
        return self.options.dry_run

    def enter(self, scope: str, name: str = "") -> None:
        """Name a destination before storing anything there. `name` is used if it is a chat that has none yet."""
        if gaps.gap_is_open(self.library, scope):
            raise UserError("The chat {scope} is excluded.", "Run `memtray chat include` on it first.", scope=scope)
        self.scopes.add(scope)
        self.names[scope] = name
        self.watch_chat(scope)

    def enter_with_own_history(self) -> str:
        """Return where the owner's own history goes. A chat's people could recall it, so a chat needs `confirm`."""
        self.enter(scope := self.scope or OWNER)
        if scope != OWNER and not self.options.confirm:
            self.details["needs_confirmation"] = True
            if not self.dry_run:
                raise UserError(
                    "This is your own history. In the chat {name}, the assistant could tell it to anyone there.",
                    "Import it without a scope, or confirm with `confirm` (--confirm).",
                    name=chat_name(self.library, scope),
                )
        return scope

    def watch_chat(self, scope: str) -> None:
        """Note how a chat stands before anything is stored in it, since a save may start its folder at any time."""
        if self.added and scope != OWNER and scope not in self._chats_before:
            chat = locate(self.library, scope)
            self._chats_before[scope] = read_meta(chat.meta) if chat.folder.exists() else None

    def finish(self) -> None:
        """Complete the record of what was added, also after a failure."""
        for scope, before in self._chats_before.items():
            if self.added:
                self.added.add_chat(scope, before, read_meta(locate(self.library, scope).meta))
        self._save_added()

    def barred_until(self, scope: str) -> float:
        """The time before which an erase bars this scope's messages; 0 if none does, or the user lifts the bar."""
        stops = [stop for barred, stop in gaps.barred_pasts(self.library) if barred == scope]
        if stops and self.options.lift_bar:
            self.details["bar_lifted"] = True
            if not self.dry_run:
                gaps.lift_bar(self.library, scope)
            return 0
        return max(stops, default=0)

    def lift_bar_for_dry_run(self, scope: str) -> None:
        """Call this inside `writing`, which rolls it back."""
        if self.options.lift_bar and self.dry_run:
            gaps.lift_bar(self.library, scope)

    def file_starting(self, start: str) -> File | None:
        """A file of the source whose name starts so."""
        at = bisect_left(self._by_name, start, key=lambda file: file.path.name)
        return next((file for file in self._by_name[at : at + 1] if file.path.name.startswith(start)), None)

    @cached_property
    def _by_name(self) -> list[File]:
        return sorted(self.source.files, key=lambda file: file.path.name)

    def leave_out(self, cause: Omission, count: int = 1) -> None:
        self.counts["skipped"] += count
        self.left_out[cause] += count

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction, which a dry run rolls back, so that its counts are those of the real thing. Keep it short."""
        with suppress(_DryRunError), self.library.db.write():
            start = ranges.next_seq(self.library)
            yield
            if self.dry_run:
                raise _DryRunError
            # A duplicate uses up a `seq` too.
            if self.added and ranges.said_from(self.library, start, 1):
                self.added.add_messages(start, ranges.next_seq(self.library))
            self._save_added()
        if self._position:
            self.progress = self._position()

    def _save_added(self) -> None:
        if self.added and not self.dry_run:
            self.added.imported, self.added.scopes = self.counts["imported"], sorted(self.scopes)
            save_added(self.library, self.added)

    @contextmanager
    def reading(self, file: File) -> Iterator[IO[bytes]]:
        """Open a file, and let how far it has been read be the progress."""
        check_size(file.path, file.size)
        with file.open() as stream:
            self._position = lambda: stream.tell() / max(file.size, 1)
            try:
                yield stream
            finally:
                self._position = None

    def add_synonyms(self, new: SynonymMap) -> None:
        if new and not self.dry_run:
            before = read_map(self.library.places.synonyms)
            for key, words in add_synonyms(self.library, new).items():
                if self.added:
                    self.added.synonyms[key] = [word for word in words if word not in before.get(key, ())]

    def add_messages(self, scope: str, messages: Iterable[journal.Incoming]) -> None:
        """Put a stream of old messages in the journal. Give each an `id`, so that a second import adds nothing."""
        from core.recall.engine import Recall

        recall = self.library.part(Recall)
        for batch in _batches(self._admitted(messages, self.barred_until(scope))):
            with recall.recording(), self.writing():
                self.lift_bar_for_dry_run(scope)
                self._record(scope, batch)
            if not self.dry_run:
                recall.catch_up()

    def _admitted(self, messages: Iterable[journal.Incoming], barred_until: float) -> Iterator[journal.Incoming]:
        for message in messages:
            if len(message.text) > limits.MESSAGE_CHARACTERS:
                self.leave_out("too_long")
            elif message.time is not None and message.time < barred_until:
                self.leave_out("erased")
            else:
                self.preview.note(message.time)
                yield message

    def _record(self, scope: str, batch: list[journal.Incoming]) -> None:
        start = ranges.next_seq(self.library)
        stored = journal.record(self.library, scope, batch, journal.IMPORT)
        self.counts.update(imported=stored.recorded, duplicates=stored.duplicates, skipped=stored.skipped)
        # Read back, so that the preview shows nothing that was masked or forgotten.
        for message in ranges.said_from(self.library, start, self.preview.room):
            self.preview.show(*message)


def _batches(messages: Iterable[journal.Incoming]) -> Iterator[list[journal.Incoming]]:
    batch, characters = list[journal.Incoming](), 0
    for message in messages:
        batch.append(message)
        characters += len(message.text)
        if len(batch) == _BATCH_MESSAGES or characters > limits.MESSAGE_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
