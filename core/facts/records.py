"""The fact record, and every way to store or fetch one. Each write is an entry in the change log."""

import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any, Literal

import msgspec
from msgspec import Struct

from core.changes import log_changes
from core.facts import vectors
from core.library import Library
from core.store.database import AMONG, among
from core.text.restating import wording_digest
from core.text.strings import hex_digest
from core.text.words import keywords

Layer = Literal["surface", "deep"]
Source = Literal["explicit", "inferred"]
State = Literal["active", "unsure", "outdated", "archived", "trashed"]
# Said in a conversation; added as a fragment; written as an entry of hot memory; or lifted from a daily note.
Origin = Literal["talk", "added", "entry", "note"]
# A plan that was carried out is `done`.
Truth = Literal["current", "earlier", "withdrawn", "done"]
Applies = Literal["life", "work", "project"]
Place = Literal["block", "archive", "removed"]
Section = Literal["profile", "major", "learning", "daily"]
STARTING_WEIGHT: dict[Layer, float] = {"surface": 0.5, "deep": 0.8}
# The speaker of what an agent added, which the user may never have said.
AGENT = "agent"
# The reason in the change log for what only moves a fact's lines.
PLACED = "placed"


class Fact(Struct, frozen=True, kw_only=True):
    """One thing worth remembering.

    `associations` holds no synonyms: those are looked up on showing, so the map applies at once and stays private.
    """

    id: str
    scope: str
    content: str
    category: str = "general"
    associations: list[str] = []

    # Who said it, and when. `message` is the first to say it, and `asserted` when it was last said or corrected.
    origin: Origin = "added"
    source: Source = "explicit"
    role: str = "user"
    speaker: str | None = None
    message: str | None = None
    imported: bool = False
    time: float
    asserted: float = 0.0
    created: float

    # Where it applies.
    project: str | None = None
    applies: Applies = "life"
    shared: bool = False

    # Whether it is true. `amended_by` is a later fact that may have changed it, or has changed a part of it.
    # `confidence` is None until the judge has read it, and `compared` whether it was held against its neighbours.
    confidence: float | None = None
    sure: bool = True
    truth: Truth = "current"
    superseded_by: str | None = None
    amended_by: str | None = None
    compared: bool = False

    # How prominent it is, and whether it was deleted. `weight` is as it stood at `weighed`, or else at `created`.
    layer: Layer = "surface"
    pinned: bool = False
    archived: bool = False
    deleted: bool = False
    weight: float = STARTING_WEIGHT["surface"]
    importance: float = 0.5
    weighed: float | None = None
    last_used: float | None = None
    uses: int = 0

    # Where it is shown: its daily note or chat file, and its place in hot memory. From `held` it ages there anew.
    day: date | None = None
    noted_in: str | None = None
    hot: Place | None = None
    section: Section | None = None
    held: date | None = None

    revision: int = 1
    extra: dict[str, Any] = {}

    @property
    def state(self) -> State:
        """Deletion, truth, doubt and prominence in one word, the weightiest first."""
        if self.deleted:
            return "trashed"
        if self.truth != "current":
            return "outdated"
        return "archived" if self.archived else "active" if self.sure else "unsure"

    @property
    def holds(self) -> bool:
        return self.truth == "current" and not self.deleted

    @property
    def is_entry(self) -> bool:
        """Whether it exists only for hot memory."""
        return self.origin in ("entry", "note")

    @property
    def wording(self) -> str:
        return wording_digest(self.content)

    @property
    def voice(self) -> str:
        """Only facts of one voice can repeat or replace each other."""
        return f"{self.scope} {self.role}"


_FIELDS = Fact.__struct_fields__
_JSON_FIELDS = ("associations", "extra")
_MOST_ASSOCIATIONS = 100
_BATCH = 1000


def fact_id(source: str | None = None) -> str:
    """The id of the fact that comes from `source`, the same on any machine. With no source, a new one."""
    return f"frag_{hex_digest(source or uuid.uuid4().hex, 12)}"


def attributed(library: Library, fact: Fact) -> str:
    """The fact's text, after the name of whoever said it."""
    who = library.translate("Assistant") if fact.role == "assistant" else fact.speaker
    return f"{who}: {fact.content}" if who else fact.content


def associations_of(content: str) -> list[str]:
    return keywords(content)[:_MOST_ASSOCIATIONS]


def select_facts(library: Library, clauses: str, parameters: Sequence[object] = ()) -> list[Fact]:
    """Return the facts that SQL `clauses`, from WHERE on, pick. Only this package may call it."""
    rows = library.db.run(f"SELECT {', '.join(_FIELDS)} FROM facts {clauses}", parameters)
    # `dict(row)` would search the row for each name.
    decoded = [dict(zip(_FIELDS, row, strict=True)) for row in rows]
    for fields in decoded:
        fields.update({name: json.loads(fields[name]) for name in _JSON_FIELDS})
    return msgspec.convert(decoded, list[Fact], strict=False)


def get_fact(library: Library, id: str | None) -> Fact | None:
    return next(iter(select_facts(library, "WHERE id = ?", (id,))), None) if id else None


def facts_with_ids(library: Library, ids: Iterable[str], *, in_order_stored: bool = False) -> list[Fact]:
    """Return those that exist, by default in the order given."""
    wanted = list(dict.fromkeys(ids))
    found = select_facts(library, f"WHERE id {AMONG} ORDER BY +seq", (among(wanted),)) if wanted else []
    by_id = {fact.id: fact for fact in found}
    return found if in_order_stored else [by_id[id] for id in wanted if id in by_id]


def every_fact(library: Library) -> Iterator[Fact]:
    """Oldest record first."""
    ids = library.db.column("SELECT id FROM facts ORDER BY seq")
    for start in range(0, len(ids), _BATCH):
        yield from facts_with_ids(library, ids[start : start + _BATCH])


def insert_fact(library: Library, fact: Fact) -> Fact:
    """Store a new fact. With no associations given, it gets the words of its content."""
    fact = msgspec.structs.replace(
        fact,
        associations=fact.associations or ([] if fact.is_entry else associations_of(fact.content)),
        asserted=max(fact.asserted, fact.time),
        day=fact.day or library.clock.day(fact.time),
    )
    with library.db.write():
        library.db.insert("facts", _row(fact))
        vectors.expect_vector(library, fact.id, fact.voice)
        log_changes(library, [fact.id], "added")
    return fact


def update_fact(library: Library, fact: Fact, why: str | None = PLACED, **values: Any) -> Fact:
    """Set fields without making a revision, and return the fact as it is now. With no `why`, nothing is logged."""
    with library.db.write():
        current = get_fact(library, fact.id) or fact
        updated = msgspec.structs.replace(current, **values)
        before = _row(current)
        if changed := {name: value for name, value in _row(updated).items() if value != before[name]}:
            library.db.update("facts", {"id": fact.id}, changed)
            if "content" in changed:
                vectors.expect_vector(library, fact.id, fact.voice)
            if why:
                log_changes(library, [fact.id], why)
    return updated


def delete_facts(library: Library, ids: Sequence[str], why: str) -> None:
    """Delete the records with their revisions. Their spans and retired wordings stay, as marks."""
    with library.db.write():
        for table, column in (("facts", "id"), ("revisions", "fact")):
            library.db.run(f"DELETE FROM {table} WHERE {column} {AMONG}", (among(ids),))
        vectors.delete_vectors(library, ids)
        log_changes(library, ids, why)


def _row(fact: Fact) -> dict[str, object]:
    row: dict[str, object] = msgspec.to_builtins(fact)
    row |= {name: json.dumps(row[name], ensure_ascii=False) for name in _JSON_FIELDS}
    # An entry is listed among the fragments only once hot memory no longer shows it.
    return row | {"state": fact.state, "wording": fact.wording, "listed": not (fact.is_entry and fact.holds)}
