"""Merge another home's records into this one. Both homes end the same, in whichever order they are merged."""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import islice

from msgspec.structs import replace

from core.facts import editing, merging
from core.facts.finding import scopes_with_facts
from core.facts.records import every_fact, get_fact
from core.facts.retired import add_retired, every_retired
from core.facts.revisions import Version, versions
from core.facts.spans import add_spans, every_span, spans_of
from core.jobs.forget.plan import Plan
from core.jobs.forget.records import erase_barred
from core.journal import gaps, threads, unjudged, work
from core.journal.finding import every_message, last_seq, message_count
from core.journal.messages import adopt_message, messages_with_ids
from core.journal.projects import every_project
from core.library import Library
from core.projects.merging import adopt_projects, follow_merges
from core.scopes import EVERY_SCOPE, View
from core.text.secrets import mask_secrets

_BATCH = 1000


class Merge:
    """`writing` opens a transaction, which a dry run rolls back. `counts` and `scopes` say what was met.

    `new_facts` gets the ids of the facts that come in, and `new_revisions` the times of those that join known facts.
    """

    def __init__(self, library: Library, theirs: Library, writing: Callable[[], AbstractContextManager[None]]) -> None:
        self._library, self._theirs, self._writing = library, theirs, writing
        self.counts, self.scopes = Counter[str](), set[str]()
        self.new_facts, self.new_revisions = list[str](), dict[str, list[float]]()
        self._bars, self._gaps = gaps.barred_with_prefix(theirs, ""), gaps.every_gap(theirs)

    @property
    def brings_bars(self) -> bool:
        """Whether something was forgotten or erased there and not here. Ask before `take_bars`."""
        pasts = {(scope, stop) for scope, start, stop in self._gaps if start == 0 and stop}
        ours = gaps.barred_with_prefix(self._library, "")
        return bool(self._bars.keys() - ours.keys() or pasts.difference(gaps.barred_pasts(self._library)))

    def run(self) -> None:
        """Hold the "save" lock. Their bars are left for `take_bars`, as those must not keep out what they hold."""
        held = self._size()
        _copy_bars(self._library, self._theirs)
        erase_barred(self._theirs)
        self.counts["skipped"] += held - self._size()
        with self._writing():
            adopt_projects(self._library, every_project(self._theirs, with_merged=True))
        self._take_messages()
        # In one transaction: a second try would otherwise meet facts without their spans.
        with self._writing():
            self._take_facts()
            follow_merges(self._library)

    def take_bars(self) -> list[Plan]:
        """Forget here what was forgotten there, and return what that erased."""
        library, now = self._library, self._library.clock.now()
        with library.db.write():
            gaps.bar_until(library, self._bars.items())
            # An excluded chat stays excluded, but an import does not pause capture.
            gaps.add_gaps(
                library, [(x, start, stop or (now if x == gaps.EVERYWHERE else None)) for x, start, stop in self._gaps]
            )
        return erase_barred(library) if self._bars or self._gaps else []

    def _size(self) -> int:
        return message_count(self._theirs) + sum(1 for _ in every_fact(self._theirs))

    def _take_messages(self) -> None:
        library, messages, before = self._library, every_message(self._theirs), last_seq(self._library)
        while batch := list(islice(messages, _BATCH)):
            with self._writing():
                here = messages_with_ids(library, [message.id for message in batch])
                for message in batch:
                    stored = message.id not in here and adopt_message(
                        library, replace(message, text=mask_secrets(message.text))
                    )
                    self.counts["imported" if stored else "duplicates" if message.id in here else "skipped"] += 1
                    self.scopes.add(message.scope)
        with self._writing():
            for thread in threads.select_threads(self._theirs, View(EVERY_SCOPE), None):
                threads.adopt_thread(library, thread)
            for name, progress in work.every_progress(self._theirs):
                work.adopt_progress(library, name, progress)
            for stretch in unjudged.stretches(self._theirs) if last_seq(library) > before else ():
                unjudged.add_stretch(library, stretch._replace(after=before, upto=last_seq(library)))

    def _take_facts(self) -> None:
        library, theirs = self._library, self._theirs
        in_use, new_ids = bool(scopes_with_facts(library)), dict[str, str]()
        pairs = []
        for history in (versions(theirs, fact) for fact in every_fact(theirs)):
            fact = history[0].fact
            ours = merging.counterpart(library, history, spans_of(theirs, [fact.id]))
            if ours:
                new_ids[fact.id] = new_ids[ours.id] = merging.surviving_id(ours, fact)
            pairs.append((history, ours))

        def new_id(id: str) -> str:
            return new_ids.get(id, id)

        for history, counterpart in pairs:
            self._take_fact(merging.relinked(history, new_id), counterpart.id if counterpart else None, new_id, in_use)
        merging.follow_renamed(library, {old: new for old, new in new_ids.items() if old != new})
        add_spans(library, (span._replace(fact=new_id(span.fact)) for span in every_span(theirs)))
        add_retired(library, (term._replace(fact=new_id(term.fact)) for term in every_retired(theirs)))

    def _take_fact(
        self, history: merging.History, counterpart: str | None, new_id: Callable[[str], str], in_use: bool
    ) -> None:
        library, fact = self._library, history[0].fact
        self.scopes.add(fact.scope)
        if ours := counterpart and (get_fact(library, counterpart) or get_fact(library, new_id(counterpart))):
            own = merging.relinked(versions(library, ours), new_id)
            changed = merging.merge(library, [own, history], ours)
            if times := {each.time for each in history[:-1]} - {each.time for each in own[:-1]}:
                self.new_revisions.setdefault(new_id(ours.id), []).extend(sorted(times))
            self.counts["imported" if changed else "duplicates"] += 1
        elif gaps.is_barred(
            library, fact.scope, fact.id, fact.content, fact.created if fact.is_entry else fact.asserted
        ):
            self.counts["skipped"] += 1
        else:
            # It has yet to be held against this home's facts.
            compared = fact.compared and (fact.is_entry or not in_use)
            latest = history[0]._replace(fact=replace(fact, compared=compared))
            merging.merge(library, [[_masked(each) for each in (latest, *history[1:])]], None)
            editing.trash_if_retired(library, library, get_fact(library, fact.id) or fact)
            self.counts["imported"] += 1
            self.new_facts.append(fact.id)


def _copy_bars(source: Library, target: Library) -> None:
    with target.db.write():
        gaps.bar_until(target, gaps.barred_with_prefix(source, "").items())
        gaps.add_gaps(target, [(scope, 0, until) for scope, until in gaps.barred_pasts(source)])


def _masked(version: Version) -> Version:
    return version._replace(fact=replace(version.fact, content=mask_secrets(version.fact.content)))
