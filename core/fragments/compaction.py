"""Compaction moves fragments that no longer earn their place to the archive. It destroys nothing."""

import json
from typing import Literal, NamedTuple

from core.clock import DAY
from core.distil.claims import claim_of
from core.distil.neighbours import sharing_a_gist
from core.events import add_event
from core.fragments.editing import changing
from core.fragments.records import Fragment, fragments_with_ids, select_fragments
from core.fragments.strength import UNUSED_DAYS, current_weight, current_weight_sql
from core.library import Library
from core.scopes import OWNER, View
from core.store.database import AMONG
from core.store.state import get_state, set_state

Mode = Literal["gentle", "auto", "aggressive"]
_NEW = 7 * DAY
_LAST_RUN = "last_compaction"


class Rules(NamedTuple):
    """`long_unused` is the multiple of `unused_days` after which weight no longer protects a fragment."""

    low_weight: float
    long_unused: int | None
    merges: bool


RULES: dict[Mode, Rules] = {
    "gentle": Rules(low_weight=0.3, long_unused=None, merges=False),
    "auto": Rules(low_weight=0.3, long_unused=3, merges=True),
    "aggressive": Rules(low_weight=0.55, long_unused=2, merges=True),
}


class Removal(NamedTuple):
    """`into` is the id of the fragment that stays, for a duplicate."""

    fragment: Fragment
    reason: Literal["weak", "unused", "duplicate"]
    into: str | None = None


def plan(library: Library, view: View, mode: Mode, unused_days: int) -> list[Removal]:
    """Return what compaction would archive."""
    now, rules, unused = library.clock.now(), RULES[mode], unused_days * DAY
    visible, parameters = view.listing()
    current, used = f"state = 'active' AND {visible}", "coalesce(last_used, created)"
    faded = f"{current_weight_sql(now)} < {rules.low_weight}"
    if rules.long_unused:
        faded += f" OR {used} <= {now - rules.long_unused * unused}"
    idle = f"SELECT seq FROM fragments WHERE {current} AND {used} <= {now - unused} AND ({faded})"
    removals = [
        Removal(each, "weak" if current_weight(each, now) < rules.low_weight else "unused")
        for each in select_fragments(library, f"WHERE seq IN ({idle}) AND layer = 'surface' ORDER BY seq", parameters)
        if not _is_spared(each, now)
    ]
    if rules.merges:
        gone = {each.fragment.id for each in removals}
        for ids in _equal_facts(library, current, parameters):
            removals += _duplicates(fragments_with_ids(library, (id for id in ids if id not in gone)), now)
    return removals


def compact(
    library: Library, view: View, mode: Mode, unused_days: int = UNUSED_DAYS, *, unattended: bool = False
) -> list[Removal]:
    """Archive what `plan` gives. `unattended` takes only what memtray inferred and can still find by its message."""
    removals = plan(library, view, mode, unused_days)
    if unattended:
        sql = "SELECT 1 FROM messages WHERE id = ?"
        inferred = (each for each in removals if each.fragment.source == "inferred")
        removals = [each for each in inferred if library.db.row(sql, (each.fragment.message,))]
    if not removals:
        return []
    with changing(library) as changes:
        # Planning holds no lock, so whatever was used or edited meanwhile stays.
        unchanged = {each.id: each for each in fragments_with_ids(library, (each.fragment.id for each in removals))}
        removals = [each for each in removals if unchanged.get(each.fragment.id) == each.fragment]
        for fragment, _, into in removals:
            changes.revise(fragment, "merged" if into else "compacted", state="archived", superseded_by=into)
        set_state(library.db, _last_run_key(view), [each.fragment.id for each in removals])
        add_event(library, "compacted", OWNER if view.everything else view.scope, mode=mode, count=len(removals))
    return removals


def restore_last_compaction(library: Library, view: View) -> list[Fragment]:
    with changing(library) as changes:
        archived = fragments_with_ids(library, get_state(library.db, _last_run_key(view), []))
        set_state(library.db, _last_run_key(view), None)
        return [changes.restore(fragment) for fragment in archived if fragment.state == "archived"]


def _last_run_key(view: View) -> str:
    return f"{_LAST_RUN}:{view.scope}" if view.in_chat else _LAST_RUN


def _is_spared(fragment: Fragment, now: float) -> bool:
    return fragment.layer == "deep" or fragment.shared or now - fragment.created < _NEW


def _equal_facts(library: Library, current: str, parameters: list[str]) -> list[list[str]]:
    """The ids of each set of fragments in which one speaker says one thing."""
    groups: dict[object, list[str]] = {}
    sql = f"""SELECT id, content, scope, role, speaker, project FROM fragments NOT INDEXED
              WHERE seq {AMONG} AND {current} ORDER BY seq"""
    for id, content, *voice in library.db.run(sql, (json.dumps(sharing_a_gist(library)), *parameters)):
        groups.setdefault((*voice, claim_of(content).gist), []).append(id)
    return [ids for ids in groups.values() if len(ids) > 1]


def _duplicates(group: list[Fragment], now: float) -> list[Removal]:
    ranked = sorted(group, key=lambda each: (_is_spared(each, now), current_weight(each, now), each.time), reverse=True)
    return [Removal(each, "duplicate", ranked[0].id) for each in ranked[1:] if not _is_spared(each, now)]
