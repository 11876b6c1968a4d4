"""One import: what an importer is given, and how it stores, counts and shows progress."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import IO, Any, Literal, NamedTuple

from core import limits
from core.importers.source import File, Source, check_size
from core.journal import messages as journal
from core.library import Library

DateOrder = Literal["dmy", "mdy"]
# Few enough that another writer never waits long for the database.
_BATCH_MESSAGES = 1000


class Format(NamedTuple):
    """An importer. `recognises` must be quick and raise nothing on a file of another kind."""

    name: str
    recognises: Callable[[Source], bool]
    run: Callable[["Job"], None]


class _DryRunError(Exception):
    """Rolls a transaction back."""


@dataclass
class Job:
    """`scope` is None unless the user named one. `counts` and `details` become the result."""

    library: Library
    source: Source
    scope: str | None = None
    date_order: DateOrder | None = None
    dry_run: bool = False
    counts: Counter[str] = field(default_factory=lambda: Counter(imported=0, duplicates=0, skipped=0))
    details: dict[str, Any] = field(default_factory=dict)
    scopes: set[str] = field(default_factory=set)
    # From 0 to 1. Another thread reads it.
    progress: float = 0.0
    _position: Callable[[], float] | None = None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction, which a dry run rolls back, so that its counts are those of the real thing. Keep it short."""
        with suppress(_DryRunError), self.library.db.write():
            yield
            if self.dry_run:
                raise _DryRunError
        if self._position:
            self.progress = self._position()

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

    def add_messages(self, scope: str, messages: Iterable[journal.Incoming]) -> None:
        """Put a stream of old messages in the journal. Give each an `id`, so that a second import adds nothing."""
        from core.recall.engine import Recall

        self.scopes.add(scope)
        recall = self.library.part(Recall)
        for batch in _batches(messages):
            fitting = [message for message in batch if len(message.text) <= limits.MESSAGE_CHARACTERS]
            with recall.recording(), self.writing():
                stored = journal.record(self.library, scope, fitting, journal.IMPORT)
            if not self.dry_run:
                recall.catch_up()
            skipped = stored.skipped + len(batch) - len(fitting)
            self.counts.update(imported=stored.recorded, duplicates=stored.duplicates, skipped=skipped)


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
