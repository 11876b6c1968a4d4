"""Forgetting in Markdown, beyond the lines that show a fact: erase what is memtray's, and hide what others wrote."""

from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from core.documents.hiding import hide
from core.documents.listing import documents
from core.documents.passages import passages
from core.documents.records import Document, Passage
from core.errors import UserError
from core.jobs.forget.plan import Plan
from core.journal import gaps
from core.library import Library
from core.store.files import edit_text, remove_drafts
from core.views import chat_lines
from core.views.committing import note_change
from core.views.history import forgotten_line_key
from core.views.layouts import ARCHIVE_MARK
from core.views.lines import Line
from core.views.ownership import sheet_name, without_lines
from core.views.workspace import memory_file


class Found(NamedTuple):
    """A passage that says it. One in a chat's file or memtray's archive is erased, and any other only hidden."""

    document: Document
    passage: Passage
    is_erased: bool


def found(document: Document, passage: Passage) -> Found:
    is_ours = document.kind == "chat" or (document.kind == "archive" and ARCHIVE_MARK in document.read())
    return Found(document, passage, is_ours and "\n" not in passage.text)


def find_passages(library: Library, plan: Plan) -> Iterator[Found]:
    for document in _suspects(library, plan):
        with suppress(OSError, UserError):
            for passage in passages(library, document):
                folded = passage.text.casefold()
                if any(each.may_be_in(folded) and each.is_in(passage.text) for each in plan.statements.values()):
                    yield found(document, passage)


def erase_from_files(library: Library, plan: Plan, holding: list[Found], keys: Set[str]) -> list[Path]:
    """Hide or erase the passages, and take the lines with these keys out of every copy of memtray's files.

    Return the files that still hold it. Hold the "files" lock.
    """
    hidden = [each.passage.text for each in holding if not each.is_erased]
    erased = {chat_lines.text_of(each.passage.text) for each in holding if each.is_erased}
    with library.db.write():
        hide(library, plan.scope, hidden)
        lines = [forgotten_line_key(line) for text in (*hidden, *erased) for line in text.split("\n")]
        gaps.bar_forgotten(library, ids=lines, text_keys=[gaps.text_key(plan.scope, text) for text in erased])

    def unwanted(line: Line) -> bool:
        return line.key in keys or not erased.isdisjoint((line.text, line.written.removeprefix("- ")))

    left = [each.document.path for each in holding if not each.is_erased]
    remove_drafts(memory_file(library.workspace).resolve().parent)
    for document in {*_suspects(library, plan), *(each.document for each in holding if each.is_erased)}:
        try:
            _edit(library, document, unwanted)
        except (OSError, UserError):
            left.append(document.path)
    return list(dict.fromkeys(left))


def _edit(library: Library, document: Document, unwanted: Callable[[Line], bool]) -> None:
    def change(text: str) -> str:
        if (
            changed := without_lines(library, document.scope, sheet_name(library, document.path), text, unwanted)
        ) != text:
            note_change(library, document.path)
        return changed

    edit_text(document.path, change)


def _suspects(library: Library, plan: Plan) -> Iterator[Document]:
    for document in documents(library) if plan.statements else ():
        with suppress(OSError, UserError):
            folded = document.read().casefold() if document.scope == plan.scope else ""
            if any(each.may_be_in(folded) for each in plan.statements.values()):
                yield document
