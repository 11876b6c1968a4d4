"""The one reader: take what a person did to memtray's lines back into the facts, and tell that from an old copy."""

import math
from collections import defaultdict
from collections.abc import Sequence

from core.facts import editing
from core.facts.records import Fact, facts_with_ids, get_fact, update_fact
from core.journal import gaps
from core.library import Library
from core.scopes import View
from core.text.restating import similarity, wording_of
from core.views import ledger
from core.views.entries import remove_entry, written_entry
from core.views.layouts import Contents, Layout
from core.views.ledger import Row, Sheet, Work
from core.views.lines import Line, content_in, hot_line, noted_line, one_line
from core.views.workspace import MEMORY

# How alike a new line must be to a missing one to count as its rewording, where nothing else ties the two.
_REWORDED = 0.5
_MOST_PAIRS = 50_000
_WRITTEN_BY_THE_USER = 0.9


def revision_seen(sheet: Sheet, contents: Contents, rows: Sequence[Row]) -> float:
    """The revision of memtray's that the file's writer had before them. Later changes are news to it."""
    if contents.revision is not None:
        # A revision that this home never gave the file says nothing about this home's lines.
        return contents.revision if contents.revision <= sheet.revision else -1
    retired = {row.key for row in rows if row.retired} - {row.key for row in rows if row.is_shown}
    return -1 if any(line.key in retired for line in contents.lines) else math.inf


def stale_keys(library: Library, sheet: Sheet, contents: Contents, rows: Sequence[Row], seen: float) -> set[str]:
    """The file's lines that were retired, or forgotten, without its writer knowing."""
    keys = {line.key for line in contents.lines} - {row.key for row in rows if row.is_shown}
    stale = {row.key for row in rows if row.key in keys and (row.retired or 0) > seen}
    unknown = keys - {row.key for row in rows}
    elsewhere = ledger.rows_with_keys(library, sheet.scope, unknown)
    retired = {row.key for row in elsewhere if row.retired} - {row.key for row in elsewhere if row.is_shown}
    # A chat's lines have no day in their keys, so one that was logged anew could pass for a forgotten one.
    return stale | retired | gaps.barred_among(library, [key for key in unknown if not key.endswith("_")])


class Reading:
    """One sheet's edits. Use it inside a transaction. `edited` is the facts that they changed."""

    def __init__(self, library: Library, sheet: Sheet, layout: Layout, text: str | None, deliberate: bool) -> None:
        """`text` is None for a missing file. `deliberate` says that the file cannot be an old copy."""
        self._library, self._sheet, self._layout = library, sheet, layout
        self._rows = ledger.rows_in(library, sheet)
        self._contents = layout.read(text or "", self._rows)
        self._was_deleted = text is None and not layout.comes_back
        known = deliberate or self._was_deleted
        self._seen = math.inf if known else revision_seen(sheet, self._contents, self._rows)
        self._stale = set() if deliberate else stale_keys(library, sheet, self._contents, self._rows, self._seen)
        self._revision = 0
        self.edited = set[str]()

    def take_edits(self) -> Sheet:
        """Return the sheet, with the work that its file now needs."""
        shown = defaultdict[str, list[Row]](list)
        for row in (row for row in self._rows if row.is_shown):
            shown[row.key].append(row)
        present = {line.key: line for line in self._contents.lines}
        new = [line for key, line in present.items() if key not in shown and key not in self._stale]
        missing = [row for key, rows in shown.items() if key not in present for row in rows if row.drawn is not None]
        # The file has these facts as they once were, so their newer lines were never in it.
        behind = {row.fact for row in ledger.rows_with_keys(self._library, self._sheet.scope, self._stale)}
        removed, redrawn = (
            [row for row in missing if row.fact not in behind],
            [row for row in missing if row.fact in behind],
        )
        for row, line, fact in self._rewordings(removed, new):
            removed.remove(row)
            new.remove(line)
            self._correct(row, line, fact)
        for row in removed:
            self._remove(row) if self._was_seen(row) else redrawn.append(row)
        for line in new:
            self._add(line)
        for key, line in present.items() if self._sheet.name == MEMORY else ():
            redrawn += [row for row in shown.get(key, ()) if not self._follow_section(row, line)]
        ledger.store_rows(self._library, [row._replace(drawn=None) for row in redrawn])
        return self._with_work(bool(redrawn or self._stale))

    def _with_work(self, is_behind: bool) -> Sheet:
        sheet, carried = self._sheet, self._contents.revision
        if carried and carried > sheet.revision:
            ledger.next_revision(self._library, carried)
            sheet = sheet._replace(revision=carried)
        is_old = carried is not None and 0 <= carried < sheet.revision
        needs_revision = self._revision and self._layout.carries_revision and not self._was_deleted
        return sheet._replace(work=Work.REWRITE) if is_behind or is_old or needs_revision else sheet

    def _was_seen(self, row: Row) -> bool:
        return row.drawn is not None and row.drawn <= self._seen

    def _rewordings(self, missing: list[Row], new: list[Line]) -> list[tuple[Row, Line, Fact]]:
        """Pair missing lines with the new lines that reword them, the likeliest first."""
        candidates = [line for line in new if line.under_mark or line.prefix] if missing else []
        if not candidates or len(candidates) * len(missing) > _MOST_PAIRS * 20:
            return []
        facts = {fact.id: fact for fact in facts_with_ids(self._library, [row.fact for row in missing])}
        scored = []
        for row in (row for row in missing if row.fact in facts and not facts[row.fact].deleted):
            was = self._line_of(facts[row.fact])
            near = (
                candidates
                if len(candidates) * len(missing) <= _MOST_PAIRS
                else [x for x in candidates if x.prefix == was.prefix]
            )
            scored += [
                (score, row, line) for line in near if (score := self._likeness(row, was, line, facts[row.fact]))
            ]
        pairs, used = [], set[object]()
        for _, row, line in sorted(scored, key=lambda each: -each[0]):
            if used.isdisjoint((row, line.key)):
                used.update((row, line.key))
                pairs.append((row, line, facts[row.fact]))
        return pairs

    def _likeness(self, row: Row, was: Line, line: Line, fact: Fact) -> float:
        """0 unless the line may be a rewording. Words that differ wholly count only under the old line's own stamp."""
        content = content_in(self._library, fact, line.text)
        score = similarity(fact.content, content)
        in_place = self._was_seen(row) and line.section in (None, was.section)
        # Anyone's line may stand in a chat's file at the same minute, but not under the same speaker's name.
        if in_place and line.prefix == was.prefix and (self._layout.carries_revision or content != line.text):
            return 1 + score
        on_the_subject = (
            in_place and line.day == was.day and line.prefix in ("", was.prefix) and self._layout.name == MEMORY
        )
        if on_the_subject and wording_of(fact.content).terms & wording_of(content).terms:
            return 1 + score
        nearby = (line.under_mark or line.section) and (
            self._layout.carries_revision or line.prefix in ("", was.prefix)
        )
        return score if nearby and score >= _REWORDED and (self._was_seen(row) or score < 1) else 0

    def _line_of(self, fact: Fact) -> Line:
        is_noted = self._sheet.name == fact.noted_in
        return noted_line(self._library, fact, self._sheet.name) if is_noted else hot_line(self._library, fact)

    def _correct(self, row: Row, line: Line, fact: Fact) -> None:
        if content := content_in(self._library, fact, one_line(line.text)):
            # An agent may write these files too, so a shared fact stops being shared.
            values = {"content": content} if content != one_line(fact.content) else {}
            fact = editing.edit(self._library, View.of_agent(fact.scope), fact, values)
        if self._sheet.name != fact.noted_in:
            today = self._library.clock.today()
            update_fact(self._library, fact, day=line.day, section=line.section or fact.section, held=today)
        self._retire(row)
        self._show(line, fact, line.section or fact.section)

    def _remove(self, row: Row) -> None:
        """Only an entry goes with its line. Any other fact is still in its message or its note."""
        self._retire(row)
        if (fact := get_fact(self._library, row.fact)) is None or fact.deleted:
            return
        if self._sheet.name == fact.noted_in:
            update_fact(self._library, fact, noted_in=None)
        elif (fact.hot == "block") == (self._sheet.name == MEMORY):
            remove_entry(self._library, fact)

    def _add(self, line: Line) -> None:
        """A new line in the block is an entry. In any other file it is the writer's own, unless it was memtray's."""
        if self._sheet.name == MEMORY:
            section = line.section or ("major" if line.prefix or line.day == self._library.clock.today() else "daily")
            day = line.day or self._library.clock.today()
            fact = written_entry(
                self._library, section, day, line.text, _WRITTEN_BY_THE_USER, self._library.clock.today()
            )
            self._show(line, fact, section)
            return
        for fact in facts_with_ids(self._library, [row.fact for row in self._rows if row.key == line.key]):
            if (
                not line.section
                and not fact.deleted
                and noted_line(self._library, fact, self._sheet.name).key == line.key
            ):
                self._show(line, update_fact(self._library, fact, noted_in=self._sheet.name), None)

    def _follow_section(self, row: Row, line: Line) -> bool:
        """Take a move to another section. False if it is memtray that has moved the line since."""
        if line.section in (None, row.section) or row.drawn is None:
            return True
        if self._was_seen(row) and (fact := get_fact(self._library, row.fact)):
            self._show(line, update_fact(self._library, fact, section=line.section), line.section)
        return self._was_seen(row)

    def _show(self, line: Line, fact: Fact, section: str | None) -> None:
        section = section if self._sheet.name == MEMORY else None
        ledger.store_rows(self._library, [Row(*self._sheet[:2], line.key, fact.id, section, self._this_revision())])
        self.edited.add(fact.id)

    def _retire(self, row: Row) -> None:
        # Where no revision can tell an old copy, the person may put back what they took out.
        can_tell = self._layout.carries_revision and not self._was_deleted
        ledger.store_rows(self._library, [row._replace(retired=self._this_revision() if can_tell else 0)])
        self.edited.add(row.fact)

    def _this_revision(self) -> int:
        self._revision = self._revision or ledger.next_revision(self._library, self._contents.revision or 0)
        return self._revision
