"""Take back an import. Unlike forgetting, this bars nothing, and leaves backups and git history as they are."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.changes import device_id
from core.chats.folders import Chat, locate
from core.chats.meta import Meta, edit_meta, entries
from core.errors import UserError
from core.events import add_event, list_events
from core.facts import editing, merging
from core.facts.finding import scopes_with_facts
from core.facts.records import Fact, facts_with_ids, update_fact
from core.facts.revisions import versions
from core.facts.spans import spans_in, where_said
from core.facts.synonyms import read_map, replace_synonyms
from core.importers.ledger import PEOPLE, Added, drop_added, every_added, line_digest, meta_digest, save_added
from core.importers.preview import destination
from core.jobs.forget.records import remove_records
from core.journal import overlap, ranges
from core.journal.finding import last_said, speakers_since
from core.journal.messages import messages_with_ids
from core.library import Library
from core.scopes import OWNER
from core.settings import change_settings
from core.store.files import read_text
from core.views import ledger as views_ledger
from core.views.chat_lines import remove_lines
from core.views.committing import note_change
from core.views.layouts import layout_of
from core.views.ownership import sheet_name
from core.views.sync import updating
from core.views.workspace import IMPORTED

# Few enough that another writer never waits long for the database.
_BATCH = 2000
_EVERY_EVENT = -1


def list_imports(library: Library, limit: int) -> list[dict[str, Any]]:
    """Newest first. One whose chats have all been erased has nothing left to undo."""
    listed: list[dict[str, Any]] = []
    for added in reversed(every_added(library)):
        if not _was_erased(library, added):
            about = {"id": added.id, "time": library.clock.iso(added.time), "format": added.format}
            where = [destination(library, scope) for scope in added.scopes if _exists(library, scope)]
            listed.append(about | {"imported": added.imported, "destinations": where})
        if len(listed) == limit:
            break
    return listed


def drop_erased(library: Library) -> None:
    """Call this before an import, which may start such a chat again."""
    for added in every_added(library):
        if _was_erased(library, added):
            drop_added(library, added.id)


def undo_import(library: Library, id: str) -> dict[str, Any]:
    """The import stays listed until the last step, so an undo that is interrupted can be run again."""
    from core.recall.engine import Recall

    # A save that had already read a message would otherwise store its facts afterwards.
    with library.lock("heartbeat"), library.lock("save"):
        if not (added := next((each for each in every_added(library) if each.id == id), None)):
            raise UserError("There is no import `{id}` to undo.", "`memtray import --list` shows them.", id=id[:80])
        with updating(library):
            _take_back_revisions(library, added)
            counts, notes = _remove_messages(library, added)
            counts.update(_remove_facts(library, added))
        with library.lock("files"):
            counts["lines"] = sum(_remove_lines(library, added, name) for name in added.lines)
            counts["synonyms"] = _remove_synonyms(library, added)
            _tidy_chats(library, added)
            _remove_bare_notes(library, notes | _new_notes(library, added))
            if set_here := [name for name in added.settings if name in library.settings_file.written]:
                change_settings(library.places.settings, dict.fromkeys(set_here))
        removed = {kind: counts[kind] for kind in ("messages", "fragments", "lines", "synonyms")}
        with library.db.write():
            _hand_on(library, added)
            drop_added(library, id)
            add_event(library, "import_undone", id=id, format=added.format, removed=removed)
    library.part(Recall).files_changed()
    return {"id": id, "removed": removed, "kept": counts["kept"], "edited": counts["edited"]}


def _take_back_revisions(library: Library, added: Added) -> None:
    """Replay the history of each fact that was here before, without the other machine's changes."""
    for fact in facts_with_ids(library, added.revisions):
        *later, first = versions(library, fact)
        merging.merge(library, [[*(each for each in later if each.time not in added.revisions[fact.id]), first]], fact)


def _was_reworded(library: Library, added: Added, fact: Fact) -> bool:
    """Whether someone has put it in words of their own since, which importing again would not bring back."""
    since = (each for each in versions(library, fact) if each.time >= added.time and "content" in each.changed)
    return not fact.deleted and any(each.device == device_id(library) for each in since)


def _remove_messages(library: Library, added: Added) -> tuple[Counter[str], set[str]]:
    """Return the counts, and the names of the daily notes that showed the messages' facts."""
    counts, notes = Counter[str](), set[str]()
    requests = list_events(library, _EVERY_EVENT, kinds=["asked_to_forget"])
    for start, stop in _batches(added):
        with library.db.write():
            stored = ranges.ids_between(library, start, stop)
            ids = {id for seq, id in stored.items() if not overlap.is_claimed(library, seq)}
            stated = facts_with_ids(library, {span.fact for span in spans_in(library, ids)})
            notes.update(fact.noted_in for fact in stated if fact.noted_in and fact.scope == OWNER)
            for fact in (each for each in stated if each.message in ids and each.origin == "talk"):
                if _was_reworded(library, added, fact):
                    update_fact(library, fact, origin="added")
                    counts["edited"] += fact.id not in added.facts
            remove_records(library, ids, ())
            gone = len(stated) - len(facts_with_ids(library, [fact.id for fact in stated]))
            counts.update(messages=len(ids), fragments=gone, kept=len(stored) - len(ids))
            # An imported "forget what I said about…" may have reached facts that were here before.
            trashed = [fact for event in requests if event["message"] in ids for fact in event["trashed"]]
            for fact in (fact for fact in facts_with_ids(library, trashed) if fact.deleted):
                editing.restore(library, fact)
    return counts, notes


def _batches(added: Added) -> Iterator[tuple[int, int]]:
    """The latest first, so that a fact goes with the message that first said it."""
    for first, stop in reversed(added.messages):
        yield from ((start, min(start + _BATCH, stop)) for start in reversed(range(first, stop, _BATCH)))


def _remove_facts(library: Library, added: Added) -> dict[str, int]:
    """A fact that someone has since said too, or reworded, is no longer only the import's."""
    spans = where_said(library, added.facts)
    messages = messages_with_ids(library, {span.source for span in spans})
    said = {span.fact for span in spans if span.source in messages}
    facts = [fact for fact in facts_with_ids(library, added.facts) if fact.id not in said]
    ids = [fact.id for fact in facts if not _was_reworded(library, added, fact)]
    for start in range(0, len(ids), _BATCH):
        remove_records(library, (), ids[start : start + _BATCH])
    return {"fragments": len(ids), "edited": len(facts) - len(ids)}


def _remove_lines(library: Library, added: Added, name: str) -> int:
    """Return how many lines with text went. A line that the user has edited or added since stays."""
    path, digests = library.places.home / name, set(added.lines[name])
    if not path.is_file():
        return 0
    count = sum(line_digest(line) in digests for line in read_text(path).split("\n") if line.strip())
    remove_lines(path, lambda line: line_digest(line) in digests)
    if name in added.files and not read_text(path).strip():
        path.unlink()
        _remove_empty_folders(path.parent, library.workspace / IMPORTED)
    return count


def _remove_empty_folders(folder: Path, top: Path) -> None:
    with suppress(OSError):
        for each in (each for each in (folder, *folder.parents) if each.is_relative_to(top)):
            each.rmdir()


def _new_notes(library: Library, added: Added) -> set[str]:
    paths = (library.places.home / name for name in added.files)
    return {sheet_name(library, path) for path in paths if path.is_relative_to(library.workspace)}


def _remove_bare_notes(library: Library, names: set[str]) -> None:
    """Years of history would otherwise leave a note of bare headings for each day."""
    for name in names:
        path, layout = library.workspace / name, layout_of(library, OWNER, name)
        with suppress(UserError):
            if path.is_file() and not (
                layout.read(text := read_text(path)).lines or layout.without_marks(text).strip()
            ):
                note_change(library, path)
                path.unlink()


def _remove_synonyms(library: Library, added: Added) -> int:
    present, count = read_map(library.places.synonyms) if added.synonyms else {}, 0
    for key in added.synonyms.keys() & present.keys():
        rest = [word for word in present[key] if word not in added.synonyms[key]]
        count += len(present[key]) - len(rest)
        replace_synonyms(library, key, rest or None)
    return count


def _tidy_chats(library: Library, added: Added) -> None:
    with_facts = set(scopes_with_facts(library))
    for chat in (locate(library, scope) for scope in added.chats if scope not in with_facts):
        if chat.folder.is_dir() and last_said(library, chat.scope) is None and _holds_nothing(chat):
            shutil.rmtree(chat.folder)
            with library.db.write():
                views_ledger.delete_scope(library, chat.scope)
    for scope, digests in added.meta.items():
        _restore_meta(library, locate(library, scope), set(digests))


def _holds_nothing(chat: Chat) -> bool:
    blank = {path for path in chat.markdown() if not read_text(path).strip()}
    return blank | {chat.meta} >= set(chat.folder.iterdir())


def _restore_meta(library: Library, chat: Chat, digests: set[str]) -> None:
    """Take out the name and the people that the import brought, but for those who still speak in the chat."""
    speaking = speakers_since(library, chat.scope, 0)

    def restore(meta: Meta) -> Meta:
        people = entries(meta, PEOPLE)
        staying = [each for each in people if each.get("name") in speaking or meta_digest(PEOPLE, each) not in digests]
        blanked = {key: "" for key, value in meta.items() if meta_digest(key, value) in digests}
        return meta | blanked | ({PEOPLE: staying} if staying != people else {})

    if chat.meta.exists():
        edit_meta(chat.meta, restore)


def _hand_on(library: Library, undone: Added) -> None:
    """A chat or a file that this import made, and that another has filled too, goes when the last is undone."""
    for other in (each for each in every_added(library) if each.id != undone.id):
        chats = [scope for scope in undone.chats if scope in other.scopes]
        files = [name for name in undone.files if name in other.lines]
        if chats or files:
            other.chats += chats
            other.files += files
            save_added(library, other)


def _was_erased(library: Library, added: Added) -> bool:
    has_facts = bool(facts_with_ids(library, added.facts[:_BATCH]))
    return bool(added.scopes) and not has_facts and not any(_exists(library, scope) for scope in added.scopes)


def _exists(library: Library, scope: str) -> bool:
    return scope == OWNER or locate(library, scope).folder.is_dir() or last_said(library, scope) is not None
