"""The lines that show a fact. This alone decides what is shown where."""

from datetime import date
from typing import NamedTuple

from core.facts.records import Fact, Section, attributed
from core.library import Library
from core.scopes import OWNER
from core.text.dates.stamps import day_in
from core.text.secrets import mask_secrets, may_hold_secret
from core.text.strings import line_key, markdown_line
from core.views.chat_lines import stamp
from core.views.workspace import MEMORY, archive_name


class Line(NamedTuple):
    """A line as memtray writes it or finds it in a file.

    `prefix` is what stands before its text, such as `- 08:30 `. `numbers` are its places in the file, from 0.
    """

    key: str
    text: str
    prefix: str = ""
    day: date | None = None
    section: Section | None = None
    numbers: range = range(0)
    under_mark: bool = False

    @property
    def written(self) -> str:
        return self.prefix + self.text


def one_line(text: str) -> str:
    """The text as a line has it. Its lines are joined first, as that can bring a secret next to its label."""
    return markdown_line(mask_secrets(" ".join(text.split())))


def hot_line(library: Library, fact: Fact) -> Line:
    """The fact as an entry of hot memory or an archive."""
    text = one_line(attributed(library, fact))
    return Line(line_key(text, fact.day), text, f"- {fact.day} ", fact.day, fact.section)


def noted_line(library: Library, fact: Fact, name: str) -> Line:
    """The fact as a line of the daily note, or the chat's file, of this name."""
    text = one_line(attributed(library, fact))
    if fact.scope != OWNER:
        return Line(line_key(text, None), text, f"{stamp(fact.time)} ")
    return Line(line_key(text, day_in(name)), text, f"- {library.clock.local(fact.time):%H:%M} ", day_in(name))


def lines_of(library: Library, fact: Fact) -> dict[str, Line]:
    """The fact's lines, by the name of their sheet.

    Notes and archives are a record of their day, so what was true then stays in them. The block has only what holds.
    """
    if fact.deleted or not fact.sure:
        return {}
    lines = {fact.noted_in: noted_line(library, fact, fact.noted_in)} if fact.noted_in else {}
    if fact.hot == "block" and fact.holds:
        lines[MEMORY] = hot_line(library, fact)
    elif fact.hot == "archive" and fact.section and fact.day:
        lines[archive_name(fact.section, f"{fact.day:%Y-%m}")] = hot_line(library, fact)
    return lines


def may_be_drawn(fact: Fact, line: Line) -> bool:
    """Agents and git read the workspace, so a line that may hold a secret stays out. The fact is still recalled.

    An entry has no other place, and was written there on purpose.
    """
    return fact.scope != OWNER or fact.origin == "entry" or not may_hold_secret(line.text)


def content_in(library: Library, fact: Fact, text: str) -> str:
    """The content that a reworded line gives its fact: its text, less the speaker's name."""
    return text.removeprefix(one_line(attributed(library, fact)).removesuffix(one_line(fact.content)))
