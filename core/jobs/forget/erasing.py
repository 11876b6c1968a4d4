"""Forget: work out all that must go, show it, and erase it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from core.chats.turns import clear_excerpts
from core.errors import UserError
from core.events import add_event
from core.facts.finding import trashed_facts
from core.facts.records import Fact, facts_with_ids
from core.facts.spans import spans_in
from core.jobs.backups.copies import backups
from core.jobs.forget import remaining
from core.jobs.forget.backups import erase_from_backups
from core.jobs.forget.files import Found, erase_from_files, find_passages, found
from core.jobs.forget.history import InHistory, erase_from_history, find_in_history
from core.jobs.forget.logs import lines_of_progress
from core.jobs.forget.mentions import is_distinctive
from core.jobs.forget.plan import Plan
from core.jobs.forget.records import erase_records, erase_trashed
from core.jobs.forget.remaining import Copy
from core.jobs.forget.traces import clear_traces, note_traces
from core.journal import gaps
from core.journal.cuts import showing_cuts
from core.journal.finding import copies_elsewhere
from core.journal.messages import Message
from core.library import Library
from core.problems import as_user_errors
from core.recall.items import InFile, Item, find_item, split_id, unknown_id
from core.scopes import OWNER, View
from core.text.dates.stamps import without_stamp
from core.text.sentences import Span
from core.views import ledger
from core.views.sync import sync, updating


class Erasure(NamedTuple):
    """All that goes from one scope: its records, the passages that say it, and the keys of its lines."""

    plan: Plan
    passages: list[Found]
    keys: set[str]
    history: InHistory


def forget(library: Library, view: View, ids: Sequence[str], *, dry_run: bool = False) -> dict[str, Any]:
    """Erase these items and all that repeats them or, in a dry run, only list it. One bad id erases nothing."""
    # A save that had already read a message would otherwise store its facts afterwards.
    with library.lock("heartbeat"), library.lock("save"):
        sync(library)
        by_scope = defaultdict[str, list[tuple[Item, list[Span]]]](list)
        for id in dict.fromkeys(ids):
            if not view.changes((item := find_item(library, view, id)).scope):
                raise unknown_id(id)
            by_scope[item.scope].append((item, split_id(id)[1]))
        erasures = [_erasure(library, scope, items) for scope, items in by_scope.items()]
        if copies := [copy for each in erasures for copy in _copies(library, each.plan) if view.changes(copy[0].scope)]:
            for copy in copies:
                by_scope[copy[0].scope].append(copy)
            erasures = [_erasure(library, scope, items) for scope, items in by_scope.items()]
        plans = [each.plan for each in erasures]
        if dry_run:
            left = [copy for each in erasures for copy in _foreseen(library, each)] + remaining.elsewhere(
                library, plans
            )
            return _described(erasures, left) | {"dry_run": True} | _listed(library, erasures)
        left = [copy for each in erasures for copy in _erase(library, each)]
        return _described(erasures, left + clear_leftovers(library, plans))


def empty_trash(library: Library, view: View) -> dict[str, Any]:
    """Erase the facts in the trash, with their history. Their messages stay, marked."""
    with library.lock("save"):
        with updating(library), library.db.write():
            trashed = trashed_facts(library, view)
            erase_trashed(library, trashed)
            for scope, count in Counter(fact.scope for fact in trashed).items():
                note_traces(library)
                add_event(library, "forgotten", scope, messages=0, fragments=count, passages=0)
        left = clear_leftovers(library, []) if trashed else []
    counts = {"messages": 0, "fragments": len(trashed), "passages": 0}
    return {"erased": counts, "remaining": remaining.described(left)}


def erase_beyond_database(library: Library, plans: Sequence[Plan]) -> None:
    """Take out of the files, history and backups what these plans have erased from the database."""
    for plan in plans:
        _erase_outside(library, _with_files(library, plan, list(find_passages(library, plan))))
    note_traces(library)
    clear_leftovers(library, plans)


def clear_leftovers(library: Library, plans: Sequence[Plan]) -> list[Copy]:
    """Clear the bytes that are left in memtray's own files, and name the copies that are out of reach."""
    try:
        with as_user_errors():
            left = [] if clear_traces(library) else [remaining.in_log(library)]
            left += remaining.in_backups(library, erase_from_backups(library, plans))
    except UserError as error:
        left = [remaining.in_traces(library, error)]
    return left + remaining.elsewhere(library, plans)


def _erasure(library: Library, scope: str, items: Sequence[tuple[Item, list[Span]]]) -> Erasure:
    """Each item comes with the stretches of it that are meant, or with none if all of it is."""
    plan, named = Plan(library, scope), [found(*item) for item, _ in items if isinstance(item, InFile)]
    plan.add_facts(item for item, _ in items if isinstance(item, Fact))
    plan.add_messages([item for item, parts in items if isinstance(item, Message) and not parts])
    for item, parts in items:
        if isinstance(item, Message) and parts:
            plan.add_part(item, parts)
    plan.add_statements(without_stamp(each.passage.text) for each in named)
    passages = list(dict.fromkeys([*named, *find_passages(library, plan)]))
    lifted = spans_in(library, [gaps.passage_key(scope, each.passage.text) for each in passages])
    plan.add_facts(fact for fact in facts_with_ids(library, [span.fact for span in lifted]) if fact.origin == "note")
    plan.find_cuts()
    return _with_files(library, plan, passages)


def _copies(library: Library, plan: Plan) -> Iterator[tuple[Message, list[Span]]]:
    """A chat's export may lie in a scope of its own. Yield the copies there, or from there, with the parts that go."""
    for message, parts in (*((each, []) for each in plan.messages.values()), *plan.cuts.values()):
        for copy in copies_elsewhere(library, message) if is_distinctive(message.text) else ():
            yield copy, parts if copy.text == message.text else []


def _with_files(library: Library, plan: Plan, passages: list[Found]) -> Erasure:
    keys = {row.key for row in ledger.rows_of(library, [*plan.fact_ids, *plan.trimmed])}
    history = find_in_history(library, plan, keys) if plan.scope == OWNER else InHistory({}, set(), False)
    return Erasure(plan, passages, keys, history)


def _erase(library: Library, erasure: Erasure) -> list[Copy]:
    with updating(library), library.db.write():
        erase_records(library, erasure.plan)
        clear_excerpts(library, erasure.plan.scope)
        note_traces(library)
        add_event(library, "forgotten", erasure.plan.scope, **_counts([erasure]))
    return _erase_outside(library, erasure)


def _erase_outside(library: Library, erasure: Erasure) -> list[Copy]:
    with library.lock("files"):
        # A line that another fact shows too stays.
        shown = {row.key for row in ledger.rows_with_keys(library, erasure.plan.scope, erasure.keys) if row.is_shown}
        left = remaining.in_files(
            library, erase_from_files(library, erasure.plan, erasure.passages, erasure.keys - shown)
        )
    return left if erase_from_history(library, erasure.history) else [*left, remaining.in_history(library)]


def _foreseen(library: Library, erasure: Erasure) -> list[Copy]:
    left = remaining.in_files(library, [each.document.path for each in erasure.passages if not each.is_erased])
    return [*left, remaining.in_history(library)] if erasure.history.remains else left


def _described(erasures: Sequence[Erasure], left: list[Copy]) -> dict[str, Any]:
    return {"erased": _counts(erasures), "remaining": remaining.described(left)}


def _counts(erasures: Sequence[Erasure]) -> dict[str, int]:
    return {
        "messages": sum(len(each.plan.messages) + len(each.plan.cuts) for each in erasures),
        "fragments": sum(len(each.plan.facts) for each in erasures),
        "passages": sum(len(each.passages) for each in erasures),
    }


def _listed(library: Library, erasures: Sequence[Erasure]) -> dict[str, Any]:
    """Each thing that goes, with the words that go from it. `whole` is false where the rest of it stays."""
    items: list[dict[str, Any]] = []
    for plan, passages, _, _ in erasures:
        items += [{"kind": "fragment", "id": x.id, "text": x.content, "whole": True} for x in plan.facts.values()]
        items += [{"kind": "fragment", "id": x.id, "text": x.content, "whole": False} for x, _ in plan.trimmed.values()]
        for message, extents in (*((each, None) for each in plan.messages.values()), *plan.cuts.values()):
            text = " … ".join(message.text[start:stop] for start, stop in extents) if extents else message.text
            about = {"kind": "message", "id": message.id, "role": message.role, "speaker": message.speaker}
            items.append(about | {"text": showing_cuts(text), "whole": extents is None, "scope": message.scope})
        for document, passage, is_erased in passages:
            about = {"kind": document.kind, "id": passage.id, "path": str(document.path)}
            items.append(about | {"text": passage.text, "whole": True, "only_hidden": not is_erased})
        noted = lines_of_progress(library, plan.erased) if plan.scope == OWNER else {}
        for thread, lines in noted.items():
            items += [{"kind": "handoff", "id": thread, "text": line, "whole": True} for line in lines]
    rewritten = any(each.history.contents for each in erasures)
    return {"items": items, "backups": [path.name for path in backups(library.places)], "rewrites_history": rewritten}
