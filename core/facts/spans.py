"""Where each fact was said and echoed, and which words of a message are not the speaker's own."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from core.changes import log_changes
from core.library import Library
from core.store.database import AMONG, among

# `handed` and `played` text is not in the speaker's own voice, and `unwanted` text was asked not to be remembered.
SpanKind = Literal["said", "echo", "handed", "played", "unwanted"]
NO_FACT = ""


class FactSpan(NamedTuple):
    """A stretch of a message, or a whole passage of a note. `wording` is the fact's as it was said there."""

    source: str
    start: int
    stop: int
    fact: str
    kind: SpanKind
    wording: str = ""

    @property
    def extent(self) -> tuple[int, int]:
        return self.start, self.stop


def add_spans(library: Library, spans: Iterable[FactSpan]) -> None:
    """A span that is there already stays as it is."""
    with library.db.write():
        sql = "INSERT OR IGNORE INTO spans VALUES (?, ?, ?, ?, ?, ?)"
        added = [span for span in spans if library.db.run(sql, span).rowcount]
        if foreign := {span.source for span in added if span.kind in ("handed", "played")}:
            log_changes(library, sorted(foreign), "judged")


def spans_in(library: Library, sources: Iterable[str]) -> list[FactSpan]:
    """In the order of their text."""
    sql = f"SELECT * FROM spans WHERE source {AMONG} ORDER BY source, start"
    return [FactSpan(*row) for row in library.db.run(sql, (among(sources),))]


def spans_of(library: Library, facts: Iterable[str]) -> list[FactSpan]:
    sql = f"SELECT * FROM spans WHERE fact {AMONG}"
    return [FactSpan(*row) for row in library.db.run(sql, (among(fact for fact in facts if fact),))]


def said_in(library: Library, sources: Iterable[str]) -> list[FactSpan]:
    """Those of `spans_in` that state a fact."""
    return [span for span in spans_in(library, sources) if span.kind == "said"]


def where_said(library: Library, facts: Iterable[str]) -> list[FactSpan]:
    """Those of `spans_of` that are no echo."""
    return [span for span in spans_of(library, facts) if span.kind == "said"]


def every_span(library: Library) -> Iterable[FactSpan]:
    return (FactSpan(*row) for row in library.db.run("SELECT * FROM spans"))


def move_spans(library: Library, source: str, target: str, wording: str | None = None) -> None:
    """Give one fact's spans to another and, with a `wording`, count them as saying that."""
    sql = "UPDATE OR REPLACE spans SET fact = ?, wording = coalesce(?, wording) WHERE fact = ?"
    library.db.run(sql, (target, wording, source))


def delete_spans(library: Library, *, facts: Iterable[str] = (), sources: Iterable[str] = ()) -> None:
    library.db.run(f"DELETE FROM spans WHERE fact {AMONG}", (among(fact for fact in facts if fact),))
    library.db.run(f"DELETE FROM spans WHERE source {AMONG}", (among(sources),))


def delete_unwanted(library: Library, stretches: Iterable[tuple[str, int, int]]) -> None:
    """Take back the request not to remember these stretches, each a source with its start and stop."""
    sql = "DELETE FROM spans WHERE source = ? AND start = ? AND stop = ? AND kind = 'unwanted'"
    library.db.run_many(sql, stretches)
