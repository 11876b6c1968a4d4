"""Forgetting, as far as it concerns Markdown: erase what memtray wrote, and hide what others did."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from core.capture.daily_notes import MARK
from core.documents.hiding import hide
from core.documents.listing import documents, memory_file, note_paths
from core.documents.passages import passages
from core.errors import UserError
from core.fragments.records import Fragment
from core.heartbeat import archives
from core.heartbeat.changes import edit_own_file
from core.heartbeat.entries import Entry, one_line, select_entries
from core.heartbeat.following import PROBLEM
from core.heartbeat.hot import Hot, memory_text, publish
from core.journal.gaps import bar_forgotten
from core.library import Library
from core.problems import watched
from core.scopes import OWNER
from core.store.files import read_text, remove_drafts
from core.text.secrets import MASK
from core.text.strings import plain_form
from core.text.tokens import count_tokens

# A shorter text, such as "yes", is found inside too much that has nothing to do with it.
_DISTINCTIVE_TOKENS = 5
_STAMP = re.compile(r"\A(?:- )?(?:\d{4}-\d\d-\d\d|\d\d:\d\d) ")
_SAVED_LINE = re.compile(r"- \d\d:\d\d ")


class _Forgotten:
    def __init__(self, texts: Sequence[str]) -> None:
        forms = {_plain(one_line(form)) for text in texts for form in (text, _STAMP.sub("", text))}
        self._texts = forms - {""}
        self._distinctive = [text for text in self._texts if count_tokens(text) >= _DISTINCTIVE_TOKENS]
        words = (re.findall(r"\w+", text.replace(MASK, " ")) for text in self._texts)
        self._longest_words = {max(each, key=len, default="") for each in words}

    def may_be_in(self, markdown: str) -> bool:
        """A quick look that spares most files from being parsed."""
        folded = markdown.casefold()
        return any(word in folded for word in self._longest_words)

    def is_in(self, text: str) -> bool:
        plain = _plain(text)
        return not self._texts.isdisjoint((plain, _STAMP.sub("", plain))) or any(
            _holds(plain, each) for each in self._distinctive
        )

    def gave(self, entry: Entry) -> bool:
        """Whether the entry says a forgotten text, or was distilled from one in a note."""
        plain = _plain(entry.text)
        return self.is_in(entry.text) or (entry.from_note and any(_holds(each, plain) for each in self._distinctive))


def erase(library: Library, scope: str, fragments: Sequence[Fragment], texts: Sequence[str]) -> list[Path]:
    """Erase these from the block, the archives and memtray's lines in notes. Return the files that still hold them."""
    forgotten = _Forgotten([*texts, *(fragment.content for fragment in fragments)])
    with library.lock("files"):
        if scope == OWNER:
            _erase_entries(library, forgotten, {fragment.id for fragment in fragments})
            _erase_lines(library, forgotten)
        return _hide(library, scope, forgotten)


def _erase_entries(library: Library, forgotten: _Forgotten, fragment_ids: set[str]) -> None:
    with library.db.write():
        hot = Hot(library)
        # A MEMORY.md that cannot be used must not stop a forget: the text is then hidden, and the file named.
        with suppress(OSError, UserError):
            hot = Hot(library, memory_text(library.workspace))
            hot.take_edits(library.workspace)
        for entry in select_entries(library, "WHERE place != 'erased'"):
            if entry.fragment in fragment_ids or forgotten.gave(entry):
                hot.put(entry, "erased", text="", fragment=None, from_note=False)
                bar_forgotten(library, ids=[entry.id])
    with watched(library, PROBLEM):
        publish(library)


def _erase_lines(library: Library, forgotten: _Forgotten) -> None:
    """Reach the lines that the database does not know of, as in a note that was moved or after a restore."""
    workspace = library.workspace
    remove_drafts(memory_file(workspace).resolve().parent)
    for _, path in archives.archive_files(workspace):
        with suppress(OSError, UserError):
            if forgotten.may_be_in(read_text(path)):
                archives.remove_lines(library, path, lambda line: forgotten.is_in(line.text))
    for path in note_paths(workspace):
        with suppress(OSError, UserError):
            if MARK in (text := read_text(path)) and forgotten.may_be_in(text):
                edit_own_file(library, path, lambda text: _without_saved_lines(text, forgotten))


def _without_saved_lines(text: str, forgotten: _Forgotten) -> str:
    kept, is_ours = [], False
    for line in text.split("\n"):
        is_ours = MARK in line or (is_ours and bool(_SAVED_LINE.match(line)))
        if not (is_ours and MARK not in line and forgotten.is_in(line)):
            kept.append(line)
    return "\n".join(kept)


def _hide(library: Library, scope: str, forgotten: _Forgotten) -> list[Path]:
    holding: dict[Path, list[str]] = {}
    for document in documents(library):
        with suppress(OSError, UserError):
            is_suspect = document.scope == scope and forgotten.may_be_in(document.read())
            found = passages(library, document) if is_suspect else []
            if texts := [passage.text for passage in found if forgotten.is_in(passage.text)]:
                holding[document.path] = texts
    if holding:
        hide(library, scope, [text for texts in holding.values() for text in texts])
    return list(holding)


def _plain(text: str) -> str:
    return plain_form(text).rstrip(".。!！ ")


def _holds(whole: str, part: str) -> bool:
    """Whether `part` is in `whole` as whole words: "room 1" is not in "room 12"."""
    return part in whole and re.search(f"(?<![a-z0-9]){re.escape(part)}(?![a-z0-9])", whole) is not None
