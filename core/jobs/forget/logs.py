"""Take what is erased out of the two logs that hold text: what agents were handed, and sessions' progress."""

from collections.abc import Iterable, Set

from core.events import events_with_text, replace_event_text
from core.jobs.forget.mentions import Sought
from core.journal.work import every_progress, progress_of, store_progress, texts_in, without
from core.library import Library
from core.text.restating import telling_terms, terms_in

_GONE = "- […]"


class Erased:
    """Texts that are erased, with the ids of the items that held them and the threads in which they were said.

    Anywhere, a line goes if it restates one of the texts. Next to those items or threads, one word of them is enough.
    """

    def __init__(self, texts: Iterable[str], ids: Set[str], threads: Set[str] = frozenset()) -> None:
        self._sought = [Sought(text) for text in set(texts)]
        self._terms = frozenset[int]().union(*(telling_terms(each.text) for each in self._sought))
        self.ids, self.threads = ids, threads

    def is_in(self, line: str, is_near: bool) -> bool:
        if is_near:
            return bool(self._terms & terms_in(line))
        folded = line.casefold()
        return any(each.may_be_in(folded) and each.is_in(line) for each in self._sought)


def lines_of_progress(library: Library, erased: Erased) -> dict[str, list[str]]:
    """The lines of sessions' progress that must go, by thread."""
    found = {
        thread: [line for line in texts_in(progress) if erased.is_in(line, thread in erased.threads)]
        for thread, progress in every_progress(library)
    }
    return {thread: lines for thread, lines in found.items() if lines}


def erase_from_logs(library: Library, erased: Erased, *, progress_too: bool) -> None:
    """Call this in the transaction that erases. Sessions' progress is the owner's alone."""
    for seq, items, text in events_with_text(library):
        # An item is an id, the id of a part of a message, or a kind and a thread.
        is_near = any(x.partition(".")[0] in erased.ids or x.partition(":")[2] in erased.threads for x in items)
        lines = [
            _GONE if line.startswith("- ") and erased.is_in(line.partition(": ")[2], is_near) else line
            for line in text.split("\n")
        ]
        if "\n".join(lines) != text:
            replace_event_text(library, seq, "\n".join(lines))
    for thread, lines in lines_of_progress(library, erased).items() if progress_too else ():
        store_progress(library, thread, without(progress_of(library, thread), set(lines)))
