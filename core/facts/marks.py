"""Which words of a text no longer hold. A mark is worked out from its fact when it is asked for, so it never lags."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from core.facts.records import Fact, facts_with_ids, get_fact
from core.facts.retired import RetiredTerm, any_retired, retired_within
from core.facts.spans import FactSpan, spans_in
from core.journal.messages import Message
from core.library import Library
from core.text.restating import is_echo, overlap, quotations, terms_in, wording_of
from core.text.sentences import Span, sentence_spans

Why = Literal["deleted", "corrected", "withdrawn", "outdated"]
# The longest stretch of one text that is looked through for restatements.
_LONGEST_SEARCHED = 4000


class Excerpt(NamedTuple):
    """The stretch from `start` to `stop` of a message's or a passage's text.

    `source` is what spans know it by. `role` is `user`, `assistant` or `note`.
    """

    source: str
    scope: str
    time: float
    role: str
    text: str
    start: int
    stop: int

    @classmethod
    def of(cls, message: Message, extent: Span | None = None) -> "Excerpt":
        """With no `extent`, all of the message."""
        start, stop = extent or (0, len(message.text))
        return cls(message.id, message.scope, message.time, message.role, message.text, start, stop)


class Mark(NamedTuple):
    """`fact` is None once the fact has been erased."""

    extent: Span
    why: Why
    fact: Fact | None


class Annotation(NamedTuple):
    """What is known of an excerpt: the facts that it states and that hold, its marks, and its foreign text."""

    facts: list[tuple[Span, Fact]]
    marks: list[Mark]
    foreign: list[FactSpan]


def why_marked(fact: Fact | None, wording: str) -> Why | None:
    """Why this wording of a fact no longer holds, if it does not."""
    if fact is None or fact.deleted:
        return "deleted"
    if wording != fact.wording:
        return "corrected"
    return None if fact.truth == "current" else "withdrawn" if fact.truth == "withdrawn" else "outdated"


def annotate(library: Library, excerpts: Sequence[Excerpt]) -> list[Annotation]:
    """One annotation for each excerpt."""
    by_source = defaultdict[str, list[FactSpan]](list)
    for span in spans_in(library, {each.source for each in excerpts}):
        by_source[span.source].append(span)
    ids = [span.fact for spans in by_source.values() for span in spans if span.fact]
    facts = {fact.id: fact for fact in facts_with_ids(library, ids)}
    annotations = [_from_spans(each, by_source[each.source], facts) for each in excerpts]
    if any_retired(library):
        for excerpt, annotation in zip(excerpts, annotations, strict=True):
            # A compacted duplicate goes the way of the fact that absorbed it.
            known = [extent for extent, fact in annotation.facts if not fact.superseded_by]
            known += [mark.extent for mark in annotation.marks]
            restated = _restatements(library, excerpt)
            annotation.marks.extend(mark for mark in restated if not any(overlap(mark.extent, each) for each in known))
    return annotations


def is_marked(library: Library, excerpt: Excerpt) -> bool:
    return bool(annotate(library, [excerpt])[0].marks)


def _from_spans(excerpt: Excerpt, spans: list[FactSpan], facts: dict[str, Fact]) -> Annotation:
    annotation = Annotation([], [], [])
    for span in spans:
        if not overlap(span.extent, (excerpt.start, excerpt.stop)):
            continue
        if span.kind in ("handed", "played"):
            annotation.foreign.append(span)
        elif why := why_marked(facts.get(span.fact), span.wording):
            annotation.marks.append(Mark(span.extent, why, facts.get(span.fact)))
        elif span.kind == "said":
            annotation.facts.append((span.extent, facts[span.fact]))
    return annotation


def _restatements(library: Library, excerpt: Excerpt) -> Iterator[Mark]:
    """A retired wording that a person said before it was retired, or that an assistant or a note repeats."""
    text = excerpt.text[excerpt.start : min(excerpt.stop, excerpt.start + _LONGEST_SEARCHED)]
    for retired, terms in retired_within(library, excerpt.scope, terms_in(text)):
        fact = get_fact(library, retired.fact)
        if why := why_marked(fact, retired.wording):
            earlier = excerpt.time <= retired.until
            found = list(quotations(text, retired.digest, retired.length)) if earlier else []
            # A note is someone's own text, so it must say all of the wording, and before that was retired.
            if excerpt.role == "assistant" or (excerpt.role == "note" and earlier and len(terms) == retired.size):
                found = list(_echoes(text, retired, terms, fact if why == "corrected" else None, earlier)) or found
            if fact and why == "corrected":
                # The correction may quote the old words, and add to them.
                digest, length, _ = wording_of(fact.content)
                current = list(quotations(text, digest, length)) if length > retired.length else []
                found = [span for span in found if not any(overlap(span, each) for each in current)]
            yield from (Mark((excerpt.start + start, excerpt.start + stop), why, fact) for start, stop in found)


def _echoes(text: str, retired: RetiredTerm, terms: set[int], corrected: Fact | None, earlier: bool) -> Iterator[Span]:
    kept = terms_in(corrected.content) if corrected else frozenset()
    for start, stop in sentence_spans(text):
        shared = terms & terms_in(text[start:stop])
        # A correction may only add a word, such as "not". Then only the time tells the two apart.
        tells_the_old = shared - kept or (earlier and len(shared) == retired.size)
        if tells_the_old and is_echo(text[start:stop], len(shared), retired.size):
            yield start, stop
