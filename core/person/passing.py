"""What was said of someone in passing, and so is in the journal but is no fact."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from core.facts.marks import Annotation, Excerpt, annotate
from core.journal.cuts import showing_cuts
from core.journal.messages import Message, messages_with_ids
from core.library import Library
from core.recall.engine import Recall
from core.recall.hits import Hit
from core.scopes import View
from core.text.restating import overlap
from core.text.sentences import sentence_spans

_SEARCHED, _MOST = 24, 5
_LONGEST_MESSAGE = 600
_KEPT_SHARE = 0.8


def said_in_passing(
    library: Library, view: View, names: Sequence[str], is_about: Callable[[Message, str], bool]
) -> list[Hit]:
    """The speaker's own statements that search finds by these names and that `is_about` accepts, newest first."""
    found = library.part(Recall).search(view, " ".join(names), _SEARCHED, kinds=("message",))
    hits = {hit.id: hit for hit in found if hit.role == "user" and hit.scope == view.scope}
    short = (each for each in messages_with_ids(library, hits).values() if len(each.text) <= _LONGEST_MESSAGE)
    messages = sorted(short, key=lambda each: -each.time)
    annotations = annotate(library, [Excerpt(x.id, x.scope, x.time, x.role, x.text, 0, len(x.text)) for x in messages])
    said = (
        replace(hits[message.id], text=sentence, mark=None, fragment=None)
        for message, annotation in zip(messages, annotations, strict=True)
        for sentence in _unkept(message.text, annotation)
        if is_about(message, sentence)
    )
    return list(islice(said, _MOST))


def _unkept(text: str, annotation: Annotation) -> Iterator[str]:
    """The statements that hold, are in the speaker's own voice, and are not wholly a fact already."""
    barred = [each.extent for each in annotation.marks] + [each.extent for each in annotation.foreign]
    for start, stop in sentence_spans(text):
        kept = sum(max(0, min(stop, last) - max(start, first)) for (first, last), _ in annotation.facts)
        is_free = not any(overlap((start, stop), each) for each in barred)
        if is_free and kept < (stop - start) * _KEPT_SHARE and text[stop - 1] not in "?？":
            yield showing_cuts(text[start:stop])
