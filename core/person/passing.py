"""What was said of someone in passing, and so is in the journal but is no fact."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from core.facts.marks import Excerpt, annotate
from core.facts.personal import Told
from core.journal.cuts import cut_out, showing_cuts
from core.journal.messages import Message, messages_with_ids
from core.library import Library
from core.person.mentions import read_mentions
from core.person.names import parts_of
from core.person.people import People
from core.person.relations import folded
from core.person.roster import Person
from core.recall.engine import Recall
from core.recall.hits import Hit
from core.scopes import View
from core.text.restating import overlap
from core.text.sentences import sentence_spans

_SEARCHED, _MOST = 24, 5
_LONGEST_MESSAGE = 600


class Sentence(NamedTuple):
    """`unkept` is the message's text with everything blanked out but those words of the sentence that are no fact."""

    hit: Hit
    message: Message
    text: str
    unkept: str


def said_in_passing(library: Library, view: View, people: People, person: Person) -> list[Hit]:
    """The speakers' own statements about a person that search finds and no fact holds, newest first."""
    names = [*(part for name in person.names for part in sorted(parts_of(name))), *people.nicknames(person)]
    said = (
        replace(hit, id=message.id, text=text, mark=None, voice=None, fragment=None)
        for hit, message, text, unkept in _sentences(library, view, [*names, *(tie.word for tie in person.ties)])
        if not text.endswith(("?", "？"))
        and people.speaks_of(person, message.text, unkept, message.speaker if view.in_chat else None)
    )
    return list(islice(said, _MOST))


def with_introductions(library: Library, view: View, people: People, words: Sequence[str]) -> People:
    """The people, joined also by what is no fact, such as "what do I get my son Arlo?", if it has these words."""
    told = [
        Told(f"{x.id} {number}", x.scope, text, "", x.speaker, None, x.time)
        for number, (_, x, text, _) in enumerate(_sentences(library, view, words))
    ]

    def is_new(name: str) -> bool:
        return not any(person.ties for person in people.called(folded(name)))

    read = read_mentions(library, told).values()
    new = [each for each in read if any(related.own and is_new(name) for related, name in each.introduced)]
    return People([*people.mentions, *new]) if new else people


def _sentences(library: Library, view: View, words: Sequence[str]) -> Iterator[Sentence]:
    """The sentences of the messages that search finds, as far as they hold and are the speaker's own."""
    found = library.part(Recall).search(view, " ".join(words), _SEARCHED, kinds=("message",))
    hits = {hit.message: hit for hit in found if hit.message and hit.role == "user" and hit.scope == view.scope}
    short = (each for each in messages_with_ids(library, hits).values() if len(each.text) <= _LONGEST_MESSAGE)
    messages = sorted(short, key=lambda each: -each.time)
    annotations = annotate(library, [Excerpt.of(each) for each in messages])
    for message, (facts, marks, foreign) in zip(messages, annotations, strict=True):
        barred, text = [each.extent for each in marks] + [each.extent for each in foreign], message.text
        for start, stop in sentence_spans(text):
            if not any(overlap((start, stop), each) for each in barred):
                unkept = cut_out(text, [(0, start), (stop, len(text)), *(extent for extent, _ in facts)])
                yield Sentence(hits[message.id], message, showing_cuts(text[start:stop]), unkept)
