"""Which lines of any file are memtray's: those that show a fact, and stale ones in a copy that no fact owns."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from core.errors import UserError
from core.facts.records import facts_with_ids
from core.journal import gaps
from core.library import Library
from core.scopes import OWNER
from core.text.dates.stamps import without_stamp
from core.text.strings import line_key
from core.views import ledger
from core.views.block import START
from core.views.layouts import SAVED_MARK, BlockLayout, layout_of
from core.views.lines import Line, hot_line, one_line
from core.views.workspace import IMPORTED, MEMORY, OLD_NOTES


def own_line_numbers(library: Library, scope: str, path: Path, text: str) -> set[int]:
    """The numbers, from 0, of the lines that are never recalled as someone's note."""
    name = sheet_name(library, path)
    if scope != OWNER and path.is_relative_to(library.workspace):
        return set()
    lines = lines_in(library, scope, name, text)
    known = _known_keys(library, scope, lines)
    sheet = ledger.get_sheet(library, scope, name.replace(f"{OLD_NOTES}/", "memory/"))
    # In a file that memtray keeps, a line that it does not know is somebody's own. So is all that was imported.
    is_copy = scope == OWNER and not name.startswith(IMPORTED) and (sheet is None or name == MEMORY)
    own = (
        line for line in lines if line.key in known or (is_copy and line.under_mark and (line.prefix or line.section))
    )
    marks = (
        {number for number, raw in enumerate(text.split("\n")) if SAVED_MARK in raw} if SAVED_MARK in text else set()
    )
    return marks.union(*(line.numbers for line in own))


def without_stale_lines(library: Library, path: Path, text: str) -> str:
    """The text of one of the owner's files, less memtray's lines whose fact no longer says so."""
    name = sheet_name(library, path)
    lines = lines_in(library, OWNER, name, text)
    rows = ledger.rows_with_keys(library, OWNER, [line.key for line in lines])
    # An entry that has only moved to the archive is still true.
    holding = {fact.id: fact for fact in facts_with_ids(library, (row.fact for row in rows)) if not fact.deleted}
    true = {
        row.key
        for row in rows
        if row.is_shown or (row.fact in holding and hot_line(library, holding[row.fact]).key == row.key)
    }
    stale = _known_keys(library, OWNER, lines) - true
    return without_lines(library, OWNER, name, text, lambda line: line.key in stale) if stale else text


def sheet_name(library: Library, path: Path) -> str:
    """A file's path in the workspace, or its name in a chat's folder."""
    return path.relative_to(workspace).as_posix() if path.is_relative_to(workspace := library.workspace) else path.name


def lines_in(library: Library, scope: str, name: str, text: str) -> list[Line]:
    """The lines of a file that have the shape of memtray's, with those of a block wherever it stands."""
    lines = [] if name == MEMORY else layout_of(library, scope, name).read(text).lines
    if scope == OWNER and (START in text or name == MEMORY):
        try:
            lines += BlockLayout(MEMORY, library.translate, library.clock.today()).read(text).lines
        except UserError:
            lines += _known_bullets(library, text)
    return lines


def without_lines(library: Library, scope: str, name: str, text: str, unwanted: Callable[[Line], bool]) -> str:
    gone = {number for line in lines_in(library, scope, name, text) if unwanted(line) for number in line.numbers}
    return "\n".join(raw for number, raw in enumerate(text.split("\n")) if number not in gone)


def _known_keys(library: Library, scope: str, lines: list[Line]) -> set[str]:
    keys = {line.key for line in lines}
    dated = [key for key in keys if not key.endswith("_")]
    return {row.key for row in ledger.rows_with_keys(library, scope, keys)} | gaps.barred_among(library, dated)


def _known_bullets(library: Library, text: str) -> list[Line]:
    """Where the block's markers are damaged, its lines are known only by their text."""
    found = []
    for number, raw in enumerate(text.split("\n")):
        with suppress(IndexError):
            said = one_line(without_stamp(raw))
            row = ledger.rows_with_prefix(library, line_key(said, None))[0]
            found.append(Line(row.key, said, numbers=range(number, number + 1)))
    return found
