"""Filtered, sorted pages of facts, and figures about them."""

import json
from collections import Counter
from typing import Any, Literal, get_args

from msgspec import Struct

from core.clock import DAY
from core.facts.records import Fact, Layer, Source, State, select_facts
from core.facts.strength import UNUSED_DAYS, current_weight_sql
from core.facts.synonyms import phrase_of
from core.library import Library
from core.scopes import View
from core.store.database import AMONG

Sort = Literal["time", "oldest", "kept", "weight", "uses", "used"]
_WEIGHT_BANDS = 10
_MOST_PATTERNS = 500
_ASSOCIATIONS_SHOWN = 20
_NEWEST_FOR_ASSOCIATIONS = 300


class Filters(Struct, frozen=True, kw_only=True):
    state: State = "active"
    layer: Layer | None = None
    category: str | None = None
    source: Source | None = None
    shared: bool | None = None
    text: str = ""
    # Leaves out what applies only to another project.
    seen_from: str | None = None


def list_facts(
    library: Library, view: View, filters: Filters, sort: Sort, limit: int, offset: int
) -> tuple[list[Fact], int]:
    """Return one page, and how many facts there are in all."""
    matching, parameters = _matching(view, filters)
    order = {
        "time": "time DESC, seq DESC",
        "oldest": "time, seq",
        "kept": "seq DESC",
        "weight": f"{current_weight_sql(library.clock.now())} DESC, time DESC, seq DESC",
        "uses": "uses DESC, time DESC, seq DESC",
        "used": "coalesce(last_used, created) DESC, seq DESC",
    }[sort]
    page = f"SELECT seq {matching} ORDER BY {order} LIMIT ? OFFSET ?"
    facts = select_facts(library, f"WHERE seq IN ({page}) ORDER BY {order}", (*parameters, limit, offset))
    return facts, library.db.value(f"SELECT count(*) {matching}", parameters)


def _matching(view: View, filters: Filters) -> tuple[str, list[object]]:
    # A shared fact reaches other scopes only while it is current.
    visible, scopes = view.listing(shared="shared" if filters.state == "active" else None)
    named = {name: getattr(filters, name) for name in ("state", "layer", "category", "source", "shared")}
    tests: list[tuple[str, object]] = [(f"{name} = ?", value) for name, value in named.items() if value is not None]
    tests += [("(applies != 'project' OR project = ?)", filters.seen_from)] if filters.seen_from else []
    tests += [("instr(lower(content), lower(?))", word) for word in filters.text.split()[:20]]
    where = " AND ".join(["listed", visible, *(test for test, _ in tests)])
    return f"FROM facts INDEXED BY facts_listed WHERE {where}", [*scopes, *(value for _, value in tests)]


def facts_naming(library: Library, view: View, words: list[str], limit: int) -> tuple[list[Fact], int]:
    """Return the current facts that hold any of these phrases, newest first, and their count."""
    phrases = [phrase for phrase in map(phrase_of, words) if phrase]
    matching, parameters = _matching(view, Filters())
    patterns = list({f"%{max(phrase, key=len)}%" for phrase in phrases})
    # SQLite refuses a very long chain of conditions.
    patterns = patterns if 0 < len(patterns) <= _MOST_PATTERNS else ["%" if patterns else ""]
    likely = " OR ".join(["content LIKE ?"] * len(patterns))
    rows = library.db.rows(f"SELECT seq, content {matching} AND ({likely})", (*parameters, *patterns))
    wanted = [f" {' '.join(phrase)} " for phrase in phrases]
    spaced = ((seq, f" {' '.join(phrase_of(content))} ") for seq, content in rows)
    found = [seq for seq, content in spaced if any(phrase in content for phrase in wanted)]
    clauses = f"WHERE seq {AMONG} ORDER BY time DESC LIMIT ?"
    return select_facts(library, clauses, (json.dumps(found), limit)), len(found)


def fact_stats(library: Library, view: View) -> dict[str, Any]:
    """Figures about the current facts."""
    now = library.clock.now()
    matching, parameters = _matching(view, Filters())
    total, deep, explicit, weight, uses, unused = library.db.rows(
        f"""SELECT count(*), total(layer = 'deep'), total(source = 'explicit'), avg({current_weight_sql(now)}),
            avg(uses), total(coalesce(last_used, created) < ?) {matching}""",
        (now - UNUSED_DAYS * DAY, *parameters),
    )[0]
    categories = library.db.rows(f"SELECT category, count(*) {matching} GROUP BY 1 ORDER BY 2 DESC, 1", parameters)
    return {
        "total": total,
        "by_layer": {"surface": total - int(deep), "deep": int(deep)},
        "by_category": dict(map(tuple, categories)),
        "by_source": {"explicit": int(explicit), "inferred": total - int(explicit)},
        "by_state": {
            state: total if state == "active" else count_facts(library, view, state) for state in get_args(State)
        },
        "avg_weight": round(weight or 0.0, 3),
        "avg_recall_frequency": round(uses or 0.0, 3),
        "unused_over_30days": int(unused),
    }


def count_facts(library: Library, view: View, state: State) -> int:
    matching, parameters = _matching(view, Filters(state=state))
    return int(library.db.value(f"SELECT count(*) {matching}", parameters))


def chart_figures(library: Library, view: View) -> dict[str, Any]:
    """How many facts fall in each tenth of weight, and the commonest associations of the newest."""
    matching, parameters = _matching(view, Filters())
    band = f"CAST(round({current_weight_sql(library.clock.now())}, 3) * {_WEIGHT_BANDS} AS INTEGER)"
    bands = Counter(library.db.column(f"SELECT min({band}, {_WEIGHT_BANDS - 1}) {matching}", parameters))
    newest = library.db.column(
        f"SELECT associations {matching} ORDER BY time DESC LIMIT {_NEWEST_FOR_ASSOCIATIONS}", parameters
    )
    words = Counter(word for associations in newest for word in json.loads(associations))
    return {
        "by_weight": [bands[index] for index in range(_WEIGHT_BANDS)],
        "top_associations": dict(words.most_common(_ASSOCIATIONS_SHOWN)),
    }


def count_active_between(library: Library, start: float, stop: float) -> int:
    """How many current facts, of any scope, were said from `start` until `stop`."""
    sql = "SELECT count(*) FROM facts WHERE state = 'active' AND time >= ? AND time < ? AND listed"
    return int(library.db.value(sql, (start, stop)))
