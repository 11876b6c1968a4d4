"""Pick out what is worth keeping from a batch of messages."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct

from core.distil import classifier
from core.distil.compounds import separate_facts
from core.distil.dating import with_dates
from core.distil.exchanges import exchange
from core.distil.features import features
from core.distil.lexicon import cues_in
from core.distil.moods import remembered, statements
from core.distil.neighbours import catch_up
from core.distil.sentences import LONGEST_SENTENCE, own_sentences
from core.fragments.records import Layer
from core.journal import gaps
from core.journal.messages import Message
from core.journal.triggers import asks_to_save
from core.library import Library
from core.models.model import Model
from core.scopes import OWNER
from core.text.secrets import MASK

_ENCODED_PER_MESSAGE = 6
_KEPT_PER_REPLY = 3
_LONGEST_EXPLICIT = 4000
_CERTAIN = 100.0
_IMPORTANCE = {"decision": 0.7, "lesson": 0.7, "preference": 0.6, "person": 0.6}
_USUAL, _EXPLICIT, _VITAL, _MILESTONE, _ASSISTANT = 0.5, 0.75, 0.75, 0.85, 0.4


class Item(Struct, frozen=True):
    """A statement to keep. `category` is one of `classifier.CATEGORIES`."""

    text: str
    message: Message
    category: str = "fact"
    importance: float = _USUAL
    layer: Layer = "surface"
    explicit: bool = False


class _Candidate(Struct):
    text: str
    message: Message
    odds: float
    category: str | None = None
    asked_for: bool = False


def distil(library: Library, messages: Sequence[Message], earlier: Sequence[Message] = ()) -> list[Item]:
    """Return the items in `messages`. `earlier` came just before them, and is read only for context."""
    phrases = library.settings.triggers.phrases
    before = [earlier[-1] if earlier else None, *messages]
    found = [_candidates(message, previous, phrases) for message, previous in zip(messages, before, strict=False)]
    _settle_doubts(library, found)
    kept = (each for candidates in found for each in candidates if each.odds > 0)
    items = [_item(library, each, text) for each in kept for text in separate_facts(each.text)]
    # Done here so that `absorb`, inside the save's transaction, finds no backlog.
    catch_up(library)
    if not gaps.any_forgotten(library):
        return items
    return [
        item
        for item in items
        if not gaps.is_forgotten(library, item.message.time, gaps.text_key(item.message.scope, item.text))
    ]


def _candidates(message: Message, previous: Message | None, phrases: Sequence[str]) -> list[_Candidate]:
    sentences = own_sentences(message.text)
    if message.role == "assistant":
        return list(islice(_findings(message, sentences), _KEPT_PER_REPLY))
    sentences = [kept for sentence in sentences if (kept := _without_save_phrase(sentence, phrases))]
    asked_for, others = _asked_for(sentences)
    found = [_Candidate(text[:_LONGEST_EXPLICIT], message, _CERTAIN, asked_for=True) for text in asked_for]
    found += [_weighed(text, message) for text in _statements(others) if MASK not in text]
    if previous and not any(each.odds > classifier.DOUBT for each in found) and (pair := exchange(previous, message)):
        return [_Candidate(pair[0], message, _CERTAIN, category=pair[1])]
    return found


def _statements(sentences: Sequence[str]) -> Iterator[str]:
    return (text for sentence in sentences if len(sentence) <= LONGEST_SENTENCE for text in statements(sentence))


def _weighed(text: str, message: Message) -> _Candidate:
    return _Candidate(text, message, classifier.odds_by_wording(features(text)))


def _findings(reply: Message, sentences: Sequence[str]) -> Iterator[_Candidate]:
    """An assistant mostly explains or repeats. Only what it found out or arranged is news."""
    for sentence in sentences:
        cues = cues_in(sentence[:LONGEST_SENTENCE])
        specific = "finding" in cues or re.search(r"[\d周点]|day\b|tomorrow|明天", sentence) or "decision" in cues
        if cues & {"finding", "arranged"} and specific and "recalled" not in cues:
            category = "lesson" if "finding" in cues else "decision" if "decision" in cues else "task"
            yield from (
                _Candidate(text, reply, _CERTAIN, category) for text in _statements([sentence]) if text == sentence
            )


def _without_save_phrase(sentence: str, phrases: Sequence[str]) -> str:
    if not asks_to_save(sentence, phrases):
        return sentence
    clauses = re.split(r"(?<=[,;:，；：])", sentence)
    return "".join(clause for clause in clauses if not asks_to_save(clause, phrases)).strip(" ,;:，；：")


def _asked_for(sentences: Sequence[str]) -> tuple[list[str], list[str]]:
    """Part what the speaker asks to have remembered from the other sentences."""
    wanted, others = list[str](), list[str]()
    for number, sentence in enumerate(sentences):
        text = remembered(sentence)
        if text is None:
            others.append(sentence)
        elif text and not text.endswith((":", "：")):
            wanted.append(text)
        elif others and not sentence.endswith((":", "：")):
            wanted.append(others.pop())
        else:
            return [*wanted, *sentences[number + 1 :]], others
    return wanted, others


def _settle_doubts(library: Library, found: Sequence[Sequence[_Candidate]]) -> None:
    doubtful = [
        candidate
        for candidates in found
        for candidate in [each for each in candidates if abs(each.odds) < classifier.DOUBT][:_ENCODED_PER_MESSAGE]
    ]
    if doubtful and (encoder := library.part(Model).encoder):
        texts, by_wording = [each.text for each in doubtful], [each.odds for each in doubtful]
        for candidate, odds in zip(doubtful, classifier.odds_by_meaning(encoder, texts, by_wording), strict=True):
            candidate.odds = odds


def _item(library: Library, candidate: _Candidate, statement: str) -> Item:
    message, cues = candidate.message, cues_in(statement)
    category = candidate.category or classifier.category_of(features(statement))
    text = with_dates(statement, library.clock.day(message.time), cues, one_off=category == "task")
    if message.role == "assistant":
        return Item(text, message, category, _ASSISTANT)
    # Only the owner's words can be a standing instruction.
    owner = message.scope == OWNER
    explicit = owner and candidate.asked_for
    importance = max(
        _IMPORTANCE.get(category, _USUAL),
        _EXPLICIT * explicit,
        _VITAL * ("vital" in cues),
        _MILESTONE * ("milestone" in cues and category in ("fact", "person", "decision")),
    )
    lasting = category != "task" and ("vital" in cues or (category == "preference" and "standing" in cues))
    return Item(text, message, category, importance, "deep" if explicit or (owner and lasting) else "surface", explicit)
