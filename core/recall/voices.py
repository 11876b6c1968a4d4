"""Whose words a hit really holds, where the spans of its own message cannot tell."""

from core.facts.spans import spans_in
from core.journal.finding import answered_by
from core.journal.messages import Message, messages_before, messages_with_ids
from core.journal.threads import unsaved_threads
from core.library import Library
from core.models.model import Model
from core.models.statements import NEARBY_TURNS, read_message
from core.models.verdicts import Turn
from core.recall.hits import Hit
from core.scopes import View

# A reply is about a paste, or plays along, if this much of the message that it answers is foreign.
_MOSTLY = 0.5

Foreign = list[tuple[int, int, str]]


def voice_of(library: Library, hit: Hit) -> str | None:
    """`handed` or `played`, also in a message that is not saved yet, and for a reply such as a translation."""
    if hit.voice or hit.fragment or hit.kind != "message":
        return hit.voice
    for message in messages_with_ids(library, [hit.message or ""]).values():
        if asked := answered_by(library, message):
            foreign = _foreign_in(library, asked)
            if sum(stop - start for start, stop, _ in foreign) >= _MOSTLY * len(asked.text):
                return foreign[0][2]
        elif message.role == "user" and _is_unsaved(library, message):
            at = message.text.find(first := hit.text.partition(" … ")[0])
            return next((x for start, stop, x in _foreign_in(library, message) if start - len(first) < at < stop), None)
    return None


def _foreign_in(library: Library, message: Message) -> Foreign:
    if not _is_unsaved(library, message):
        return [
            (*span.extent, span.kind) for span in spans_in(library, [message.id]) if span.kind in ("handed", "played")
        ]
    earlier = [Turn(each.role, each.text) for each in messages_before(library, message, NEARBY_TURNS)]
    return list(read_message(library.part(Model).judge, Turn(message.role, message.text), earlier).foreign)


def _is_unsaved(library: Library, message: Message) -> bool:
    return any(message.seq > each.saved_seq for each in unsaved_threads(library, View(message.scope), message.thread))
