"""Erase for good: from the files first, so that after a failure the same id can be forgotten again."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from core.capture.daily_notes import remove_from_notes
from core.chats import erasing as chat_files
from core.errors import UserError
from core.events import add_event
from core.forgetting import remaining
from core.forgetting.finding import Item, find_item, unknown_id
from core.forgetting.reach import Reach, reach_of
from core.forgetting.remaining import Copy
from core.forgetting.rows import delete_rows
from core.forgetting.traces import clear_traces, note_traces
from core.fragments.records import select_fragments
from core.heartbeat import erasing as workspace_files
from core.heartbeat.following import follow_fragments
from core.journal import gaps
from core.library import Library
from core.problems import as_user_errors
from core.scopes import OWNER, View


class Erased(NamedTuple):
    counts: dict[str, int]
    remaining: list[Copy]

    def describe(self) -> dict[str, Any]:
        return {"erased": self.counts, "remaining": [copy._asdict() for copy in self.remaining]}


def forget(library: Library, view: View, ids: Sequence[str]) -> Erased:
    """Erase these items and all that repeats them. If one id is bad, nothing is erased."""
    # A save that had already read a message would otherwise store its facts afterwards.
    with library.lock("save"), library.lock("files"):
        by_scope: dict[str, list[Item]] = {}
        for id in dict.fromkeys(ids):
            item = find_item(library, view, id)
            if not view.changes(item.scope):
                raise unknown_id(id)
            by_scope.setdefault(item.scope, []).append(item)
        reaches = [reach_of(library, scope, items) for scope, items in by_scope.items()]
        copies = [copy for reach in reaches for copy in _erase(library, reach)]
    return _finish(library, reaches, copies)


def empty_trash(library: Library, view: View) -> Erased:
    """Erase the fragments in the trash, with their history. The messages that they came from stay."""
    visible, parameters = view.listing()
    with library.lock("save"), library.lock("files"):
        trashed = select_fragments(library, f"WHERE state = 'trashed' AND {visible}", parameters)
        scopes = {fragment.scope for fragment in trashed}
        reaches = [Reach(scope, fragments=[each for each in trashed if each.scope == scope]) for scope in scopes]
        copies = [copy for reach in reaches for copy in _erase(library, reach)]
    return _finish(library, reaches, copies)


def erase_scope(library: Library, scope: str, *, bar: bool = True) -> Erased:
    """Erase all that the database holds of one chat. With `bar`, what was said in it so far is never stored again."""
    with library.lock("save"), library.db.write():
        reach = Reach(scope, fragments=select_fragments(library, "WHERE scope = ?", (scope,)))
        if bar:
            gaps.bar_the_past(library, scope)
        delete_rows(library, [], reach.fragments)
        note_traces(library)
        messages = library.db.run("DELETE FROM messages WHERE scope = ?", (scope,)).rowcount
        for table in ("threads", "events"):
            library.db.run(f"DELETE FROM {table} WHERE scope = ?", (scope,))
    counts, copies = _finish(library, [reach], [])
    return Erased(counts | {"messages": messages}, copies)


def _erase(library: Library, reach: Reach) -> list[Copy]:
    if reach.scope == OWNER:
        for fragment in reach.fragments:
            remove_from_notes(library, fragment.id)
    chat_files.erase(library, reach.scope, reach.fragments, reach.texts)
    hidden_in = workspace_files.erase(library, reach.scope, reach.fragments, reach.texts)
    with library.db.write():
        delete_rows(library, reach.messages, reach.fragments)
        note_traces(library)
        ids = [message.id for message in reach.messages] + [fragment.id for fragment in reach.fragments]
        gaps.bar_forgotten(library, ids=ids, text_keys=[gaps.text_key(reach.scope, text) for text in reach.texts])
        add_event(library, "forgotten", reach.scope, **_counts([reach]))
    return remaining.in_files(library, hidden_in)


def _finish(library: Library, reaches: Sequence[Reach], copies: list[Copy]) -> Erased:
    if reaches:
        try:
            with as_user_errors():
                follow_fragments(library)
                copies += [] if clear_traces(library) else [remaining.in_log(library)]
        except UserError as error:
            copies.append(remaining.in_traces(library, error))
        copies += remaining.elsewhere(library, reaches)
    return Erased(_counts(reaches), list(dict.fromkeys(copies)))


def _counts(reaches: Sequence[Reach]) -> dict[str, int]:
    return {name: sum(len(getattr(each, name)) for each in reaches) for name in ("messages", "fragments", "passages")}
