"""Compaction moves fragments that no longer earn their place to the archive. It destroys nothing."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from core.clock import DAY
from core.distil.claims import claim_of
from core.events import add_event
from core.fragments.editing import changing
from core.fragments.records import Fragment, fragments_with_ids, select_fragments
from core.fragments.strength import UNUSED_DAYS, current_weight
from core.library import Library
from core.scopes import OWNER, View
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
    current = f"WHERE state = 'active' AND {visible}"
    idle = select_fragments(
        library,
        f"{current} AND layer = 'surface' AND coalesce(last_used, created) <= ? ORDER BY seq",
        (*parameters, now - unused),
    )
    removals = list(_faded(idle, rules, unused, now))
    if rules.merges:
        faded = {each.fragment.id for each in removals}
        everything = select_fragments(library, f"{current} ORDER BY seq", parameters)
        removals += _duplicates([each for each in everything if each.id not in faded], now)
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
    return _LAST_RUN if view.widened().everything else f"{_LAST_RUN}:{view.scope}"


def _is_spared(fragment: Fragment, now: float) -> bool:
    return fragment.layer == "deep" or fragment.shared or now - fragment.created < _NEW


def _faded(unused_fragments: list[Fragment], rules: Rules, unused: float, now: float) -> Iterator[Removal]:
    for fragment in unused_fragments:
        idle = now - (fragment.last_used or fragment.created)
        if _is_spared(fragment, now):
            continue
        if current_weight(fragment, now) < rules.low_weight:
            yield Removal(fragment, "weak")
        elif rules.long_unused and idle >= rules.long_unused * unused:
            yield Removal(fragment, "unused")


def _duplicates(fragments: list[Fragment], now: float) -> Iterator[Removal]:
    groups: dict[object, list[Fragment]] = {}
    for each in fragments:
        groups.setdefault((each.scope, each.role, each.speaker, each.project, claim_of(each.content).gist), []).append(
            each
        )
    for group in groups.values():
        best = max(group, key=lambda each: (_is_spared(each, now), current_weight(each, now), each.time))
        yield from (
            Removal(each, "duplicate", best.id) for each in group if each is not best and not _is_spared(each, now)
        )
