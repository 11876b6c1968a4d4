"""Compaction moves facts that no longer earn their place to the archive. It destroys nothing."""

import json
from typing import Literal, NamedTuple

from core.clock import DAY
from core.events import add_event
from core.facts.editing import restore
from core.facts.finding import are_comparable
from core.facts.records import Fact, facts_with_ids, select_facts
from core.facts.revisions import revise
from core.facts.strength import UNUSED_DAYS, current_weight, current_weight_sql
from core.journal.messages import messages_with_ids
from core.library import Library
from core.scopes import OWNER, View
from core.store.state import get_state, set_state

Mode = Literal["gentle", "auto", "aggressive"]
_NEW = 7 * DAY
# What a project has settled stays true however long nobody mentions it.
_CONVENTIONS = ("decision", "preference", "lesson")
_LAST_RUN = "last_compaction"


class Rules(NamedTuple):
    """`long_unused` is the multiple of `unused_days` after which weight no longer protects a fact."""

    low_weight: float
    long_unused: int | None
    merges: bool


RULES: dict[Mode, Rules] = {
    "gentle": Rules(low_weight=0.3, long_unused=None, merges=False),
    "auto": Rules(low_weight=0.3, long_unused=3, merges=True),
    "aggressive": Rules(low_weight=0.55, long_unused=2, merges=True),
}


class Removal(NamedTuple):
    """`into` is the id of the fact that stays, for a duplicate."""

    fact: Fact
    reason: Literal["weak", "unused", "duplicate"]
    into: str | None = None


def plan(library: Library, view: View, mode: Mode, unused_days: int) -> list[Removal]:
    """Return what compaction would archive."""
    now, rules, unused = library.clock.now(), RULES[mode], unused_days * DAY
    visible, parameters = view.listing()
    current, used = f"state = 'active' AND listed AND {visible}", "coalesce(last_used, created)"
    faded = f"{current_weight_sql(now)} < {rules.low_weight}"
    if rules.long_unused:
        faded += f" OR {used} <= {now - rules.long_unused * unused}"
    idle = f"SELECT seq FROM facts WHERE {current} AND {used} <= {now - unused} AND ({faded})"
    removals = [
        Removal(each, "weak" if current_weight(each, now) < rules.low_weight else "unused")
        for each in select_facts(library, f"WHERE seq IN ({idle}) AND layer = 'surface' ORDER BY seq", parameters)
        if not _is_spared(each, now)
    ]
    if rules.merges:
        gone = {each.fact.id for each in removals}
        for ids in _equal_facts(library, current, parameters):
            removals += _duplicates(facts_with_ids(library, (id for id in ids if id not in gone)), now)
    return removals


def compact(
    library: Library, view: View, mode: Mode, unused_days: int = UNUSED_DAYS, *, unattended: bool = False
) -> list[Removal]:
    """Archive what `plan` gives. `unattended` takes only what memtray inferred and can still find by its message."""
    removals = plan(library, view, mode, unused_days)
    if unattended:
        inferred = [each for each in removals if each.fact.source == "inferred" and not _is_convention(each.fact)]
        said = messages_with_ids(library, [each.fact.message or "" for each in inferred])
        removals = [each for each in inferred if each.fact.message in said]
    if not removals:
        return []
    with library.db.write():
        # Planning holds no lock, so whatever was used or edited meanwhile stays.
        unchanged = {each.id: each for each in facts_with_ids(library, (each.fact.id for each in removals))}
        removals = [each for each in removals if unchanged.get(each.fact.id) == each.fact]
        for fact, _, into in removals:
            revise(library, fact, "merged" if into else "compacted", archived=True, superseded_by=into)
        set_state(library.db, _last_run_key(view), [each.fact.id for each in removals])
        add_event(library, "compacted", OWNER if view.everything else view.scope, mode=mode, count=len(removals))
    return removals


def restore_last_compaction(library: Library, view: View) -> list[Fact]:
    with library.db.write():
        archived = facts_with_ids(library, get_state(library.db, _last_run_key(view), []))
        set_state(library.db, _last_run_key(view), None)
        return [restore(library, fact) for fact in archived if fact.state == "archived"]


def _last_run_key(view: View) -> str:
    return f"{_LAST_RUN}:{view.scope}" if view.in_chat else _LAST_RUN


def _is_spared(fact: Fact, now: float) -> bool:
    return fact.layer == "deep" or fact.pinned or fact.shared or now - fact.created < _NEW


def _is_convention(fact: Fact) -> bool:
    return fact.project is not None and fact.category in _CONVENTIONS


def _equal_facts(library: Library, current: str, parameters: list[str]) -> list[list[str]]:
    """The ids of each set of facts that have one wording."""
    repeated = "SELECT wording FROM facts GROUP BY wording HAVING count(*) > 1"
    sql = f"SELECT json_group_array(id) FROM facts WHERE wording IN ({repeated}) AND {current} GROUP BY scope, wording"
    return [json.loads(ids) for ids in library.db.column(sql, parameters)]


def _duplicates(group: list[Fact], now: float) -> list[Removal]:
    ranked = sorted(group, key=lambda each: (_is_spared(each, now), current_weight(each, now), each.time), reverse=True)
    others = (each for each in ranked[1:] if are_comparable(each, ranked[0]) and not _is_spared(each, now))
    return [Removal(each, "duplicate", ranked[0].id) for each in others]
