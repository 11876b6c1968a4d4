"""The one engine behind search, context, fragment search and chat search."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from msgspec.structs import replace

from core.facts.synonyms import Synonyms
from core.journal.cuts import showing_cuts
from core.library import Library
from core.models.model import Model
from core.recall import files, following
from core.recall.background import Background
from core.recall.candidates import Field, Filters
from core.recall.hits import Hit, find_hits, mark_matches
from core.recall.index import Index, needs_rebuilding
from core.recall.meaning import meaning_of
from core.recall.need import Needs, need_of
from core.recall.query import Query, both_ends, read_query
from core.recall.sources import texts_of
from core.scopes import View
from core.store.state import get_state
from core.text import words
from core.views.sync import refresh

Outcome = TypeVar("Outcome")

_log = logging.getLogger(__name__)
# Where a background thread works on a longer backlog, a search answers from what is indexed so far.
_LONGEST_BACKLOG_AWAITED, _MOST_FILES_AWAITED = 30_000, 500
_ENCODED_FOR_A_SEARCH, _ENCODED_WITH_NO_APP, _ENCODED_AT_ONCE = 32, 128, 64
_PAUSE_IN_AN_IMPORT = 0.25
# More files than this are looked over at intervals, instead of for every search.
_FEW_FILES, _SECONDS_BETWEEN_LISTINGS = 60, 2.0


class Recall:
    def __init__(self, library: Library) -> None:
        self._library, self._model = library, library.part(Model)
        self._index: Index | None = None
        self._background: Background | None = None
        self._searching, self._following = threading.Lock(), threading.RLock()
        self._recorders: set[int] = set()
        self._next_listing = self._last_recording = 0.0
        self._files_waiting = 0
        self._speakers = frozenset[str]()

    def search(self, view: View, query: str, limit: int = 10, need: Needs | None = None, **filters: Any) -> list[Hit]:
        """Return the best hits, best first. The other keyword arguments are those of `Filters`."""
        self.encode_ahead(query)
        wanted, asked = Filters(**filters), self.read(view, query, need)
        if not asked.weights:
            return []
        encoder = self._model.encoder

        def find(index: Index) -> list[Hit]:
            with _unless_disk_is_full():
                self._get_ready(index)
            with self._searching, index.db.reading():
                field = Field(index, view, asked, wanted, encoder)
                self._speakers = self._speakers.union(field.speakers)
                return find_hits(self._library, field, limit)

        hits = self._with_index(find)
        mark_matches(hits, asked)
        return hits

    def encode_ahead(self, query: str) -> None:
        """Start on a query's vectors, so that the judge and the keyword search can run meanwhile.

        They depend on the speakers whom it names. Earlier searches give a guess, and a wrong one only wastes the work.
        """
        if encoder := self._model.encoder:
            text = both_ends(query)
            meaning_of(encoder, text, self._speakers.intersection(words.terms(text)))

    def read(self, view: View, query: str, need: Needs | None = None) -> Query:
        text = both_ends(query)
        # The synonyms are the owner's, in whichever chat they search.
        synonyms = self._library.part(Synonyms).matches(text, View() if view.in_person else view)
        asked = read_query(text, self._library.clock, synonyms, need or need_of(self._library, text))
        return replace(asked, toward_answers=judge.toward_answers(text)) if (judge := self._model.judge) else asked

    @property
    def index(self) -> Index:
        return self._open()

    def files_changed(self) -> None:
        """Have the next search look the files over, however many there are."""
        self._next_listing = 0

    def whole_texts(self, hits: list[Hit]) -> dict[str, str]:
        """By id, the texts of which the hits are passages."""
        texts = self._with_index(lambda index: texts_of(self._library, index, [hit.id for hit in hits]))
        return {id: showing_cuts(text) for id, text in texts.items()}

    def _get_ready(self, index: Index) -> None:
        """Take in whatever a caller has been told is stored."""
        refresh(self._library)
        self._follow_files(index, _MOST_FILES_AWAITED if self._background else None)
        if not self._recorders:
            self._keep_up(index)
        waiting = self._unencoded(index)
        if waiting and (not self._background or (waiting <= _ENCODED_FOR_A_SEARCH and not self._recorders)):
            self._encode(index, _ENCODED_WITH_NO_APP)
        elif self._background and (waiting or self._files_waiting):
            self._background.wake()

    def _keep_up(self, index: Index) -> None:
        backlog = following.backlog(self._library, index)
        if self._background and backlog > _LONGEST_BACKLOG_AWAITED:
            self._background.wake()
        elif backlog:
            self._follow_store(index)

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Wrap a write of many messages. They are indexed at its end, so that no search meanwhile waits for them."""
        if not self._background:
            yield
            return
        self._with_index(self._keep_up)
        self._recorders.add(threading.get_ident())
        try:
            yield
            self._with_index(self._keep_up)
        finally:
            self._last_recording = time.monotonic()
            self._recorders.discard(threading.get_ident())
            self._background.wake()

    def status(self) -> dict[str, Any]:
        def count(index: Index) -> int:
            changed = len(self._changed_files(index)) or self._files_waiting
            return following.backlog(self._library, index) + changed + self._unencoded(index)

        semantic, unindexed = self._model.state, self._with_index(count)
        if unindexed and self._background:
            self._background.wake()
        return {"unindexed": unindexed, "semantic": semantic, "download": self._model.progress()}

    def start(self) -> None:
        """Prepare the encoder and keep the index current, in the background."""
        self._background = Background(self._library, self._work)

    def catch_up(self) -> None:
        """Make everything in the store searchable by keyword now, instead of at the next search."""
        self._with_index(self._follow_store)

    def settle(self) -> None:
        """Index and encode everything now."""
        self.files_changed()
        self._with_index(self._follow_files)
        while self._work(False, map):
            pass

    def purge(self) -> None:
        """After something was forgotten, and that is committed: leave nothing of it in the index."""

        def scrub(index: Index) -> None:
            self._follow_store(index)
            self.files_changed()
            self._follow_files(index)
            index.scrub()

        self._with_index(scrub)

    def close(self) -> None:
        """The app leaves the index open, as closing a connection that a request is still using would crash it."""
        if self._background:
            self._background.close()
        elif self._index:
            self._index.db.close()

    def _work(self, files_too: bool, map_texts: following.MapTexts) -> bool:
        """Do a short spell of what is waiting, and say whether there was any."""

        def step(index: Index) -> bool:
            if files_too or self._files_waiting:
                self._follow_files(index)
            if not self._recorders and following.backlog(self._library, index):
                with self._following:
                    following.follow_store(self._library, index)
                return True
            # An import takes one core, and searches need the other.
            if self._recorders or time.monotonic() < self._last_recording + _PAUSE_IN_AN_IMPORT:
                return False
            return bool(self._unencoded(index)) and self._encode(index, _ENCODED_AT_ONCE, map_texts)

        return self._with_index(step)

    def _follow_store(self, index: Index) -> None:
        goal = following.newest(self._library)
        while not following.has_reached(index, goal):
            with self._following:
                following.follow_store(self._library, index)

    def _changed_files(self, index: Index) -> files.ChangedFiles:
        if time.monotonic() < self._next_listing and not self._files_waiting:
            return {}
        count, changed = files.list_files(self._library, index)
        self._next_listing = time.monotonic() + _SECONDS_BETWEEN_LISTINGS * (count > _FEW_FILES)
        self._files_waiting = len(changed)
        return changed

    def _follow_files(self, index: Index, most: int | None = None) -> None:
        changed = self._changed_files(index)
        # A line that a person reworded is first taken back into its fact, or it would be indexed as a note.
        if changed and (most is None or len(changed) <= most) and refresh(self._library, thorough=True):
            for path, now in changed.items():
                with self._following:
                    files.follow_file(self._library, index, path, now)
            self._files_waiting = 0

    def _unencoded(self, index: Index) -> int:
        if self._model.state == "off":
            return 0
        marks = index.marks()
        return marks["rows"] - marks["encoded"]

    def _encode(self, index: Index, most: int, map_texts: following.MapTexts = map) -> bool:
        if encoder := self._model.encoder:
            vectors, upto = following.next_vectors(self._library, index, encoder, map_texts, most)
            with self._following:
                index.add_vectors(vectors, upto)
        return encoder is not None

    def _with_index(self, work: Callable[[Index], Outcome]) -> Outcome:
        """Run `work`, and once more on a new index if this one proves to be damaged."""
        index = self._open()
        try:
            return work(index)
        except sqlite3.DatabaseError as error:
            if not needs_rebuilding(error):
                raise
            _log.warning("The search index is being built anew: %s", error)
            return work(self._open(discarding=index))

    def _open(self, discarding: Index | None = None) -> Index:
        index, store_id = self._index, get_state(self._library.db, "store_id")
        if index is None or index is discarding or index.store_id != store_id or not index.db.path.exists():
            with self._library.lock("index"):
                if self._index is index or self._index is None:
                    folder = self._library.places.search_index
                    self._index = Index.open(folder, store_id, discarding.db.path if discarding else None)
                    self.files_changed()
                return self._index
        return index


@contextmanager
def _unless_disk_is_full() -> Iterator[None]:
    """What is already indexed can still be searched, and `status` counts the rest."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname not in ("SQLITE_FULL", "SQLITE_IOERR_WRITE"):
            raise
        _log.warning("The search index could not be brought up to date: %s", error)
