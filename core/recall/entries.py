"""What the index holds about a passage of a message, a fragment or a file."""

import re
from collections.abc import Iterator
from datetime import timedelta
from enum import IntEnum

from msgspec import Struct

from core.clock import Clock
from core.documents.records import Document, Passage
from core.facts.records import Fact
from core.journal.messages import Message
from core.recall import topics
from core.text import words
from core.text.dates import Mention, find_dates
from core.text.dates.pinning import without_dates
from core.text.tokens import count_tokens

KINDS = ("message", "fragment", "memory", "note", "archive", "chat")
# About what the encoder reads at once.
_PASSAGE_TOKENS = 150
_SENTENCE = re.compile(r".{1,200}?(?:[。！？；\n]{1,4}|[.!?]\s|\Z)|.{1,200}[\s，、]|.{1,200}", re.DOTALL)
_LONGEST_MENTION_DAYS = 31
_FAMILY_LETTERS = 5


class Trait(IntEnum):
    """Bits that describe an entry. ECHO is a fragment that says only what its source message says."""

    ALIVE = 1 << 0
    SHARED = 1 << 1
    ECHO = 1 << 2
    DEEP = 1 << 3
    ASSISTANT = 1 << 4
    ASKS = 1 << 5
    ENDS_ASKING = 1 << 6
    FIRST_PERSON = 1 << 7
    SECOND_PERSON = 1 << 8
    TIME = 1 << 9
    NUMBER = 1 << 10
    NAME = 1 << 11
    PAST = 1 << 12
    POINTS_BACK = 1 << 13


_TRAIT_WORDS = {
    Trait.FIRST_PERSON: "i my me we our 我 咱",
    Trait.SECOND_PERSON: "you your u 你 您",
    Trait.TIME: """yesterday today tonight tomorrow ago last next recently week weekend month year since monday tuesday
        wednesday thursday friday saturday sunday january february march april june july august september october
        november december 昨 今天 今晚 今年 明天 明晚 明年 前天 后天 去年 前年 周 星期 礼拜 月 号 最近""",
    Trait.NUMBER: "two three four five six seven eight nine ten twice hundred 两 二 三 四 五 六 七 八 九 十 百 千 万",
}
_TRAIT_TERMS = {trait: frozenset(map(words.stem, listed.split())) for trait, listed in _TRAIT_WORDS.items()}
_TRAIT_PATTERNS = {
    Trait.ASKS: re.compile(r"[?？]|[吗呢](?!\w)"),
    Trait.ENDS_ASKING: re.compile(r"[?？吗呢]\W{0,4}\Z"),
    Trait.NUMBER: re.compile(r"\d"),
    Trait.NAME: re.compile(r"[a-z] [A-Z][a-z]|[\"“《「]"),
    Trait.PAST: re.compile(
        r"\b(?:I|[Ww]e)(?:'ve| just| recently| finally)? (?:[a-z]{2,12}ed|went|got|took|made|had)\b|了"
    ),
    Trait.POINTS_BACK: re.compile(r"(?i)\A(?:yes|yeah|yep|yup|no|nope|it|they|he|she)\b|\A[对是嗯它他她]"),
}


class Entry(Struct, kw_only=True):
    """`start` and `stop` mark the passage in its item's text. `thread` is set where neighbours matter."""

    item: str
    kind: str
    scope: str
    time: float
    start: int
    stop: int
    terms: set[str]
    length: int
    traits: int
    voice: str
    thread: str | None = None
    same_meaning_as: str | None = None


def facet(name: str, value: object) -> str:
    """A term that says something about an entry, and that no text can produce."""
    return f"{name}:{value}"


def family(term: str) -> str | None:
    """What related words such as photo, photographer and photography share."""
    return facet("family", term[:_FAMILY_LETTERS]) if len(term) >= _FAMILY_LETTERS and term.isalpha() else None


def days(mention: Mention) -> list[str]:
    """A term for each day meant, so that "yesterday" is found by its date. None for more than a month."""
    count = (mention.last - mention.first).days + 1
    return [
        facet("day", mention.first + timedelta(days=day)) for day in range(count * (count <= _LONGEST_MENTION_DAYS))
    ]


def spans(text: str) -> list[tuple[int, int]]:
    """Cut a long text into passages, between sentences where it can."""
    if count_tokens(text) <= _PASSAGE_TOKENS:
        return [(0, len(text))]
    found, start, size = [], 0, 0
    for sentence in _SENTENCE.finditer(text):
        tokens = count_tokens(sentence[0])
        if size and size + tokens > _PASSAGE_TOKENS:
            found.append((start, sentence.start()))
            start, size = sentence.start(), 0
        size += tokens
    return [*found, (start, len(text))]


def message_entries(clock: Clock, message: Message) -> Iterator[Entry]:
    about = _facets(message.speaker, message.project, message.thread)
    for entry in _entries(clock, message.id, "message", message.scope, message.time, message.text, about):
        entry.thread, entry.voice = message.thread, f"{message.role} {message.speaker}"
        entry.traits |= Trait.ASSISTANT * (message.role == "assistant")
        yield entry


def is_searched(fact: Fact, *, archived_too: bool = False) -> bool:
    """A line that was lifted from a note is found in that note."""
    return not fact.deleted and (archived_too or not fact.archived) and fact.origin != "note"


def kind_of(fact: Fact) -> str:
    """An entry of hot memory goes by the file that shows it."""
    return "fragment" if not fact.is_entry else "archive" if fact.hot == "archive" else "memory"


def fact_entries(clock: Clock, fact: Fact, source: Message | None) -> Iterator[Entry]:
    associated = set(words.terms(" ".join(fact.associations)))
    about = associated | _facets(fact.speaker, fact.project, source.thread if source else None)
    traits = Trait.SHARED * fact.shared | Trait.DEEP * (fact.layer == "deep")
    traits |= Trait.ASSISTANT * (fact.role == "assistant")
    echoes = source is not None and source.scope == fact.scope and _adds_nothing(fact, source)
    for entry in _entries(clock, fact.id, kind_of(fact), fact.scope, fact.time, fact.content, about):
        entry.traits |= traits | Trait.ECHO * echoes
        if source and echoes and len(source.text) * 0.8 <= len(fact.content) <= _PASSAGE_TOKENS * 3:
            entry.same_meaning_as = source.id
        yield entry


def _adds_nothing(fact: Fact, source: Message) -> bool:
    """Whether the fact was never reworded, and adds nothing to its source but pinned dates."""
    added = (word.casefold() for word in fact.associations if not word.isdigit())
    said = source.text.casefold()
    unchanged = fact.asserted == fact.time or fact.revision == 1
    return unchanged and all(part in said for part in (without_dates(fact.content).casefold(), *added))


def passage_entries(clock: Clock, document: Document, passage: Passage) -> Iterator[Entry]:
    about = set(words.terms(passage.heading))
    for entry in _entries(clock, passage.id, document.kind, document.scope, passage.time or 0, passage.text, about):
        entry.traits |= Trait.ASSISTANT * (passage.speaker == "assistant")
        yield entry


def _facets(speaker: str | None, project: str | None, thread: str | None) -> set[str]:
    named = {"speaker": speaker and speaker.casefold(), "project": project, "thread": thread}
    found = {facet(name, value) for name, value in named.items() if value}
    if speaker and speaker.casefold() not in ("user", "assistant"):
        found.update(facet("name", term) for term in words.terms(speaker) if len(term) > 1)
    return found


def _entries(
    clock: Clock, item: str, kind: str, scope: str, time: float, text: str, about: set[str]
) -> Iterator[Entry]:
    for start, stop in spans(text):
        passage = text[start:stop]
        terms = set(words.terms(passage))
        traits = _traits(passage, terms)
        terms.update([*filter(None, map(family, terms))], topics.told(terms), about)
        if traits & Trait.TIME or (traits & Trait.NUMBER and re.search(r"\d[-/]\d|May", passage)):
            mentions = find_dates(passage, clock.day(time) if time else clock.today(), "nearest")
            terms.update(*(days(each) for each in mentions if time or not each.relative))
        yield Entry(
            item=item,
            kind=kind,
            scope=scope,
            time=time,
            start=start,
            stop=stop,
            terms=terms,
            length=count_tokens(passage),
            traits=traits,
            voice="",
        )


def _traits(text: str, terms: set[str]) -> int:
    traits: int = Trait.ALIVE
    for trait, listed in _TRAIT_TERMS.items():
        if not listed.isdisjoint(terms):
            traits |= trait
    for trait, pattern in _TRAIT_PATTERNS.items():
        if pattern.search(text):
            traits |= trait
    return traits
