"""Choose which sentences of a passage to show for a query."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from core.facts.marks import Annotation
from core.recall.candidates import Field
from core.recall.entries import is_question
from core.recall.index import Place
from core.recall.need import wants_advice
from core.text import words
from core.text.restating import overlap
from core.text.sentences import Span
from core.text.tokens import count_tokens

# A sentence's score is its cosine, plus these.
_ALL_WORDS, _STATES_A_FACT, _ASKS = 0.35, 0.1, -0.1
_NEARLY_AS_GOOD, _FOR_AN_AGENT, _FOR_ADVICE = 0.08, 0.3, 0.6
_SHOWN_WHOLE_TOKENS, _BRIEF_TOKENS = 30, 8
_POINTS_BACK = re.compile(
    r"(?i)(?:(?:and|but|so|now) )?(?:it|its|he|hes|she|shes|they|his|her|their|that|thats|this|there)\b|[他她它这那]"
)


class Shown(NamedTuple):
    """`voice` is `handed` or `played` where the words are not the speaker's own."""

    extents: list[Span]
    voice: str | None


def choose(field: Field, text: str, place: Place, closeness: Sequence[float], annotation: Annotation) -> Shown:
    """The sentences that match best, and those without which they make no sense. All are in one voice."""
    sentences = [_own_part(each, annotation) for each in place.sentences or [(place.start, place.stop)]]
    voices = [_voice(sentence, annotation) for sentence in sentences]
    facts = [_facts_in(sentence, annotation) for sentence in sentences]
    if len(sentences) == 1:
        return Shown(sentences, voices[0])
    said = [text[start:stop] for start, stop in sentences]
    stating = [bool(each) for each in facts]
    scores = _scores(field, said, closeness, stating)
    best = max(range(len(said)), key=scores.__getitem__)
    if count_tokens(text[place.start : place.stop]) <= _SHOWN_WHOLE_TOKENS and len(set().union(*facts)) < 2:
        chosen = set(range(len(said)))
    else:
        chosen = {at for at, score in enumerate(scores) if score >= scores[best] - _NEARLY_AS_GOOD}
        chosen |= _needed_with(best, said, facts)
        if field.filters.reach:
            # An agent cannot open the rest, and what bears on advice is often not the sentence most like the request.
            margin = _FOR_ADVICE if wants_advice(field.query.need) else _FOR_AN_AGENT
            chosen |= {at for at, score in enumerate(scores) if stating[at] and score >= scores[best] - margin}
    runs: list[Span] = []
    previous = -2
    for at in sorted(at for at in chosen if voices[at] == voices[best]):
        joins = at == previous + 1 and (sentences[previous], sentences[at]) == tuple(place.sentences[previous : at + 1])
        runs.append((runs.pop()[0] if joins else sentences[at][0], sentences[at][1]))
        previous = at
    return Shown(runs, voices[best])


def _scores(field: Field, said: list[str], closeness: Sequence[float], stating: list[bool]) -> list[float]:
    weights = dict(zip(field.terms, field.weights.tolist(), strict=True))
    for synonym in field.query.synonyms:
        weights |= {term: max(weights.values()) for terms in synonym.alternatives for term in terms}
    held = [weights.keys() & words.terms(sentence) for sentence in said]
    found = sum(weights[term] for term in sorted(set().union(*held)))
    # Where the passage has only a minor word of the query, that word says little about which sentence is meant.
    scale = _ALL_WORDS / max(found, sum(weights[term] for term in field.query.words) / 2, 1e-6)
    cosines = closeness if len(closeness) == len(said) else [0.0] * len(said)
    return [
        cosine
        + scale * sum(weights[term] for term in sorted(terms))
        + (_STATES_A_FACT if states else _ASKS * is_question(sentence))
        for sentence, cosine, terms, states in zip(said, cosines, held, stating, strict=True)
    ]


def _needed_with(best: int, said: list[str], facts: list[set[str]]) -> set[int]:
    """The rest of its fact, what it refers to or what refers to it and, if it states nothing, the facts beside it."""
    needed = {at for at, each in enumerate(facts) if each & facts[best]}
    brief = not facts[best] and count_tokens(said[best]) < _BRIEF_TOKENS
    for at in (at for at in (best - 1, best + 1) if 0 <= at < len(said)):
        refers = _POINTS_BACK.match(said[max(at, best)]) and not (at > best and is_question(said[at]))
        if refers or (brief and at > best) or (facts[at] and not facts[best]):
            needed.add(at)
    return needed


def _facts_in(sentence: Span, annotation: Annotation) -> set[str]:
    stated = [*annotation.facts, *((mark.extent, mark.fact) for mark in annotation.marks)]
    return {fact.id if fact else str(extent) for extent, fact in stated if overlap(extent, sentence)}


def _own_part(sentence: Span, annotation: Annotation) -> Span:
    """Where a fact and another's words share a sentence, the fact."""
    facts = [extent for extent, _ in annotation.facts if overlap(extent, sentence)]
    return facts[0] if facts and any(overlap(span.extent, sentence) for span in annotation.foreign) else sentence


def _voice(sentence: Span, annotation: Annotation) -> str | None:
    """Of a sentence that is partly foreign, such as "Translate: …", the whole counts so, unless it states a fact."""
    if any(overlap(extent, sentence) for extent, _ in annotation.facts):
        return None
    return next((span.kind for span in annotation.foreign if overlap(span.extent, sentence)), None)
