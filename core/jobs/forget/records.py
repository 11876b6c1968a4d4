"""Erasing from a database, which may be the present one, a backup, or another home's on its way in."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from core.facts import editing
from core.facts.finding import amended_by, facts_in_scope, facts_worded, replaced_by, scopes_with_facts, successors
from core.facts.records import Fact, associations_of, delete_facts, facts_with_ids, update_fact
from core.facts.retired import delete_retired, retired_after
from core.facts.revisions import revise, versions
from core.facts.spans import delete_spans, move_spans, said_in, where_said
from core.jobs.forget.logs import Erased, erase_from_logs
from core.jobs.forget.mentions import is_distinctive
from core.jobs.forget.plan import Plan
from core.journal import erasing, gaps
from core.journal.cuts import note_cuts, noted_cuts
from core.journal.finding import every_message
from core.journal.messages import Message, messages_with_ids
from core.library import Library
from core.scopes import OWNER
from core.text.restating import wording_digest
from core.views import ledger

_ERASED = "erased"


def erase_records(library: Library, plan: Plan) -> None:
    """Carry out a plan, and bar what it erases from coming back."""
    texts = [
        *plan.statements,
        *(each.text for each in plan.messages.values()),
        *(x.text for x, _ in plan.cuts.values()),
    ]
    keys = [gaps.text_key(plan.scope, text) for text in texts if is_distinctive(text)]
    keys += [gaps.wording_key(plan.scope, wording_digest(text)) for text in plan.statements]
    with library.db.write():
        gaps.bar_forgotten(library, ids=plan.messages, text_keys=keys)
        erase_from_logs(library, plan.erased, progress_too=plan.scope == OWNER)
        erase_facts(library, plan.fact_ids)
        delete_retired(library, facts=plan.fact_ids)
        delete_spans(library, facts=plan.fact_ids, sources=plan.messages)
        erasing.delete_messages(library, list(plan.messages.values()))
        for message, extents in plan.cuts.values():
            note_cuts(library, message.id, extents)
            erasing.cut_message(library, message, extents)
        for fact, content in plan.trimmed.values():
            _bar_lines(library, [fact.id])
            update_fact(library, fact, _ERASED, content=content, associations=associations_of(content))
            move_spans(library, fact.id, fact.id, wording_digest(content))


def erase_trashed(library: Library, facts: Collection[Fact]) -> None:
    """Erase facts with their history, but leave their messages."""
    texts = [version.fact.content for fact in facts for version in versions(library, fact)]
    erase_from_logs(library, Erased(texts, {fact.id for fact in facts}), progress_too=False)
    erase_facts(library, [fact.id for fact in facts])


def erase_facts(library: Library, ids: Collection[str]) -> None:
    """Delete facts, and bar them and their lines for good. What they had superseded stays outdated."""
    gaps.bar_forgotten(library, ids=ids)
    _bar_lines(library, ids)
    delete_facts(library, sorted(ids), _ERASED)


def _bar_lines(library: Library, facts: Collection[str]) -> None:
    gaps.bar_forgotten(library, ids={row.key for row in ledger.rows_of(library, facts)})


def remove_records(library: Library, message_ids: Collection[str], fact_ids: Collection[str]) -> None:
    """Delete these messages and facts, and the facts that only those messages said, barring nothing.

    What those facts had superseded is current again. Call this inside `sync.updating`.
    """
    removed = set(message_ids)
    with library.db.write():
        said = {span.fact for span in said_in(library, removed)}
        again = [span for span in where_said(library, said) if span.source not in removed]
        # An assistant that repeats what it was handed keeps no fact alive.
        replies = {x.id for x in messages_with_ids(library, {x.source for x in again}).values() if x.role != "user"}
        elsewhere = {span.fact for span in again if span.source not in replies}
        facts = [fact for fact in facts_with_ids(library, said - elsewhere) if fact.origin == "talk"]
        facts += facts_with_ids(library, fact_ids)
        ids = [fact.id for fact in facts]
        _unlink(library, facts)
        delete_facts(library, ids, "removed")
        delete_retired(library, facts=ids)
        delete_spans(library, facts=ids, sources=removed)
        messages = list(messages_with_ids(library, removed).values())
        erasing.delete_messages(library, messages)
        erasing.delete_empty_threads(library, {(message.scope, message.thread) for message in messages})


def _unlink(library: Library, going: list[Fact]) -> None:
    """What these facts had superseded is current again, unless one that stays has superseded them in turn."""
    ids = {fact.id for fact in going}
    heirs = {fact.id: next((x for x in successors(library, fact) if x.id not in ids), None) for fact in going}
    for fact in going:
        if heir := heirs[fact.id]:
            for older in replaced_by(library, [fact.id]):
                revise(library, older, "superseded", superseded_by=heir.id)
        else:
            editing.uncover(library, fact)
    for older in amended_by(library, ids):
        update_fact(library, older, "linked", amended_by=None)


def erase_barred(library: Library, statements: Mapping[str, Iterable[str]] | None = None) -> list[Plan]:
    """Erase whatever this database holds although it is barred, and return the plans that did anything.

    `statements` are forgotten wordings by scope. Without them, every message is held against the barred texts.
    """
    plans = [
        plan for plan in _plans(library, _barred_facts(library), erasing.barred_messages(library), statements) if plan
    ]
    with library.db.write():
        for plan in plans:
            erase_records(library, plan)
        cuts = noted_cuts(library)
        for message in messages_with_ids(library, cuts).values():
            erasing.cut_message(library, message, cuts[message.id])
        # These went with the trash, which leaves their messages.
        if emptied := facts_with_ids(library, gaps.barred_with_prefix(library, "frag_")):
            erase_trashed(library, emptied)
    copies = list(_plans(library, [], _barred_copies(library), None)) if statements is None else []
    for plan in copies:
        erase_records(library, plan)
    return plans + copies


def _plans(
    library: Library, facts: Iterable[Fact], messages: Iterable[Message], statements: Mapping[str, Iterable[str]] | None
) -> Iterator[Plan]:
    found = defaultdict[str, list[Fact | Message]](list, {scope: [] for scope in statements or ()})
    for record in list[Fact | Message]((*facts, *messages)):
        found[record.scope].append(record)
    erased_chats = dict(gaps.barred_pasts(library))
    for scope, records in found.items():
        plan = Plan(library, scope)
        if scope in erased_chats:
            # Nothing of the chat's past stays, so there is nothing in it to look for.
            past = [each for each in records if each.time < erased_chats[scope]]
            plan.messages = {each.id: each for each in past if isinstance(each, Message)}
            plan.fact_ids = {each.id for each in past if isinstance(each, Fact)}
            records = [each for each in records if each.time >= erased_chats[scope]]
        plan.add_facts(each for each in records if isinstance(each, Fact))
        plan.add_barred_messages([each for each in records if isinstance(each, Message)])
        plan.add_statements((statements or {}).get(scope, ()))
        plan.find_cuts()
        yield plan


def _barred_facts(library: Library) -> Iterator[Fact]:
    """The facts of an erased chat's past, and those that had a forgotten wording before it was forgotten."""
    for scope, until in gaps.barred_pasts(library):
        yield from (fact for fact in facts_in_scope(library, scope) if fact.time < until)
    for scope in scopes_with_facts(library):
        for key, until in gaps.barred_with_prefix(library, prefix := gaps.wording_key(scope, "")).items():
            wording = key.removeprefix(prefix)
            facts = facts_worded(library, scope, [wording]) + facts_with_ids(
                library, retired_after(library, scope, wording, 0)
            )
            for fact in facts:
                said = fact.created if fact.is_entry else fact.asserted if fact.wording == wording else fact.time
                if said < until or gaps.barred_among(library, [fact.id]):
                    yield fact


def _barred_copies(library: Library) -> list[Message]:
    messages = every_message(library) if gaps.any_forgotten(library) else iter(())
    distinctive = (each for each in messages if is_distinctive(each.text))
    return [each for each in distinctive if gaps.is_forgotten(library, each.time, gaps.text_key(each.scope, each.text))]
