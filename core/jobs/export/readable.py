"""The Markdown in an export. It is for people: importing reads only the JSON."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from core.chats.folders import folder_name
from core.facts.records import Fact, attributed
from core.facts.strength import current_weight
from core.journal.cuts import showing_cuts
from core.journal.finding import every_message
from core.journal.messages import Message
from core.library import Library
from core.scopes import OWNER
from core.store.files import make_private_folder

# Tags and images would run, or be fetched, in a Markdown viewer.
_ACTIVE = re.compile(r"<|(?<=!)\[")
_ENTITIES = {"<": "&lt;", "[": "&#91;"}


def write_markdown(library: Library, folder: Path, fragments: Sequence[Fact]) -> None:
    _write(folder / "README.md", _readme(library))
    for scope, own in groupby(sorted(fragments, key=lambda each: (each.scope, each.time)), lambda each: each.scope):
        _write(_scope_folder(folder, scope) / "fragments.md", _fragments(library, scope, list(own)))
    messages = every_message(library, by_time=True)
    months = groupby(messages, lambda each: (each.scope, library.clock.iso(each.time)[:7]))
    for (scope, month), of_month in months:
        _write(_scope_folder(folder, scope) / f"{month}.md", _conversations(library, scope, month, of_month))


def _scope_folder(folder: Path, scope: str) -> Path:
    return folder / "readable" / (scope if scope == OWNER else f"{scope.partition(':')[0]}-{folder_name(scope)}")


def _write(path: Path, paragraphs: Iterable[str]) -> None:
    make_private_folder(path.parent)
    with path.open("a", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{paragraph}\n\n" for paragraph in paragraphs)


def _readme(library: Library) -> Iterator[str]:
    _ = library.translate
    yield "# " + _("memtray export")
    yield _("`readable/` has the fragments and conversations of the owner and of each chat, by month.")
    yield _("`files/` has MEMORY.md, the notes, the archives and the chats' files. `data/` has every record as JSON.")
    yield _("To bring it all into another memtray, run `memtray import` with the path of this export.")


def _fragments(library: Library, scope: str, fragments: list[Fact]) -> Iterator[str]:
    _ = library.translate
    yield f"# {_inline(scope)}"
    titles = {
        "active": _("Current"),
        "unsure": _("To check"),
        "outdated": _("Outdated"),
        "archived": _("Archived"),
        "trashed": _("Trash"),
    }
    for state, title in titles.items():
        if lines := [_fragment_line(library, each) for each in fragments if each.state == state]:
            yield f"## {title}"
            yield "\n".join(lines)


def _fragment_line(library: Library, fragment: Fact) -> str:
    about = f"{fragment.category}, {fragment.layer}, {current_weight(fragment, library.clock.now()):.2f}"
    return _inline(f"- {library.clock.day(fragment.time)} {attributed(library, fragment)} ({about})")


def _conversations(library: Library, scope: str, month: str, messages: Iterable[Message]) -> Iterator[str]:
    _ = library.translate
    unnamed = {"user": _("User"), "assistant": _("Assistant")}
    yield f"# {_inline(scope)} {month}"
    for thread, run in groupby(messages, lambda each: each.thread):
        yield f"## {_inline(thread)}"
        for message in run:
            when = library.clock.iso(message.time)[:16].replace("T", " ")
            quoted = "\n".join(f"> {line}" for line in _inert(showing_cuts(message.text)).splitlines())
            yield f"**{_inline(message.speaker or unnamed[message.role])}** {when}\n{quoted}"


def _inert(text: str) -> str:
    return _ACTIVE.sub(lambda found: _ENTITIES[found[0]], text)


def _inline(text: str) -> str:
    return _inert(" ".join(text.split()))
