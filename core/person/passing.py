"""What was said of someone in passing, and so is in the journal but is no fact."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from core.facts.marks import Annotation, Excerpt, annotate
from core.journal.cuts import cut_out, showing_cuts
from core.journal.messages import messages_with_ids
from core.library import Library
from core.person.names import parts_of
from core.person.people import People
from core.person.roster import Person
from core.recall.engine import Recall
from core.recall.hits import Hit
from core.scopes import View
from core.text.restating import overlap
from core.text.sentences import sentence_spans

_SEARCHED, _MOST = 24, 5
_LONGEST_MESSAGE = 600


def said_in_passing(library: Library, view: View, people: People, person: Person) -> list[Hit]:
    """The speakers' own statements about a person that search finds and no fact holds, newest first."""
    names = [*(part for name in person.names for part in sorted(parts_of(name))), *people.nicknames(person)]
    query = " ".join([*names, *(tie.word for tie in person.ties)])
    found = library.part(Recall).search(view, query, _SEARCHED, kinds=("message",))
    hits = {hit.id: hit for hit in found if hit.role == "user" and hit.scope == view.scope}
    short = (each for each in messages_with_ids(library, hits).values() if len(each.text) <= _LONGEST_MESSAGE)
    messages = sorted(short, key=lambda each: -each.time)
    annotations = annotate(library, [Excerpt(x.id, x.scope, x.time, x.role, x.text, 0, len(x.text)) for x in messages])
    said = (
        replace(hits[message.id], text=sentence, mark=None, fragment=None)
        for message, annotation in zip(messages, annotations, strict=True)
        for sentence, unkept in _statements(message.text, annotation)
        if people.speaks_of(person, message.text, unkept, message.speaker if view.in_chat else None)
    )
    return list(islice(said, _MOST))


def _statements(text: str, annotation: Annotation) -> Iterator[tuple[str, str]]:
    """Each statement that holds and is the speaker's own, and the text with all but its unkept words blanked out."""
    barred = [each.extent for each in annotation.marks] + [each.extent for each in annotation.foreign]
    for start, stop in sentence_spans(text):
        if text[stop - 1] not in "?？" and not any(overlap((start, stop), each) for each in barred):
            others = [(0, start), (stop, len(text)), *(extent for extent, _ in annotation.facts)]
            yield showing_cuts(text[start:stop]), cut_out(text, others)
