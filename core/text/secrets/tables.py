"""Secrets in a column whose heading is their label: Markdown tables, CSV, and columns set off by tabs or spaces."""

import re
from collections.abc import Iterator

from core.text.secrets import Span
from core.text.secrets.labels import labels_in
from core.text.secrets.values import Look, value_at

_LONGEST_HEADING_ROW = 300
_HEADING = re.compile(r"""[*`"]{0,2}(?:\d?[^\W\d][\w /()#.?'&-]{0,30}|#)?[*`"]{0,2}\s*""")
_CELLS = {gap: re.compile(f"(?:^|{gap}) *+((?:(?!{gap}).)*)") for gap in (r"\|", "\t", ",", ";", "，", "  ")}
_GAP = re.compile("|".join(_CELLS))
_LEAST_LOOK = {"password": Look.WORD, "login": Look.NAME, "pin": Look.NUMBER, "key": Look.NAME, "token": Look.RANDOM}


def find(text: str) -> Iterator[Span]:
    cells: re.Pattern[str] | None = None
    width = start = 0
    columns: dict[int, Look] = {}
    for line in text.split("\n"):
        row = list(cells.finditer(line)) if cells and columns else []
        if row and len(row) == width:
            for column, least in columns.items():
                value = value_at(line[: row[column].end()], row[column].start(1))
                fills_cell = not line[value.end : row[column].end()].strip()
                # A capital word is more often a description, as in a table of a form's fields.
                if fills_cell and value.look >= least and (value.look > Look.WORD or _is_lowercase_word(value.text)):
                    yield start + value.start, start + value.end
        elif not re.fullmatch(r"[-=+|: ]+", line):
            cells, width, columns = _headings(line)
        start += len(line) + 1


def _is_lowercase_word(value: str) -> bool:
    return value.isascii() and value.isalpha() and value.islower()


def _headings(line: str) -> tuple[re.Pattern[str] | None, int, dict[int, Look]]:
    """Return how a row is cut, into how many cells, and the least that a secret looks like in each labelled column."""
    if len(line) > _LONGEST_HEADING_ROW or not (_GAP.search(line.strip()) and any(labels_in(line))):
        return None, 0, {}
    for cells in _CELLS.values():
        headings = cells.findall(line)
        if sum(map(bool, headings)) > 1 and all(map(_HEADING.fullmatch, headings)):
            columns = {
                column: _LEAST_LOOK[label.kind]
                for column, heading in enumerate(headings)
                for label in labels_in(heading.lower())
                if label.is_head and label.kind in _LEAST_LOOK and not label.word.startswith("log")
            }
            return cells, len(headings), columns
    return None, 0, {}
