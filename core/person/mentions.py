"""What one fact says about who is who, read without knowing anyone yet."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from core.facts.personal import Told
from core.facts.spans import spans_in
from core.journal.cuts import cut_out
from core.journal.messages import Message, messages_before, messages_with_ids
from core.library import Library
from core.person.names import name_beside, plain_names, word_beside, words_used_as_names
from core.person.relations import Related, find_relations, folded
from core.scopes import OWNER
from core.text.dates.pinning import without_dates

# The category of the facts that record a merge or a split by hand.
CHOICE = "people"
_PRONOUN = re.compile(r"\b(?:(she|her|hers|shes)|he|him|his|hes)\b|(?<![其吉])(?:(她)|他)(?![们們人妈])")
# "She" may stand for someone named up to this many turns, seconds and characters before.
_TURNS_BACK, _SECONDS_BACK, _CHARACTERS_BACK = 4, 3600, 400
_NOT_TO_BE_READ = ("handed", "played", "unwanted")
_DEFINITE = re.compile(r"(?i)(?:^|[，。]|\bthe )\Z")
_QUOTED = re.compile(r'["“「][^"“”「」]{20,}["”」]')
LONGEST_READ = 1000
_OPENING = 12


class Pronoun(NamedTuple):
    """A fact's first "he" or "she". `before` is what the speaker said just before the fact."""

    start: int
    gender: str
    before: str


class Mentions(NamedTuple):
    """`introduced` pairs relations with the names given for them, and `relations` are those with no name.

    `perhaps` pairs them with a word in small letters, which is a name if other facts use it as one.
    `searched` is the speaker, the text and what its pronoun may refer to, in lower case.
    """

    told: Told
    searched: bytes
    relations: tuple[Related, ...]
    introduced: tuple[tuple[Related, str], ...]
    perhaps: tuple[tuple[Related, str], ...]
    names: tuple[str, ...]
    name_like: tuple[str, ...]
    pronoun: Pronoun | None
    # Relations with no "my" that may well be the speaker's: "the girl's got a job".
    loose: tuple[Related, ...] = ()

    @property
    def whose(self) -> str | None:
        """Who says "my". In a chat each speaker has relations of their own."""
        return None if self.told.scope == OWNER else self.told.speaker


def read_mentions(library: Library, facts: Sequence[Told]) -> dict[str, Mentions]:
    read = {told.id: _read(told) for told in facts if told.applies != "project"}
    vague = [each for each in read.values() if each.pronoun and each.told.message]
    messages = messages_with_ids(library, [each.told.message or "" for each in vague])
    for each in vague:
        if each.pronoun and (message := messages.get(each.told.message or "")):
            before = _said_before(library, message, each.told.content)
            read[each.told.id] = each._replace(
                pronoun=each.pronoun._replace(before=before), searched=each.searched + _searchable(before)
            )
    return read


def _read(told: Told) -> Mentions:
    content = told.content[:LONGEST_READ]
    if told.category == CHOICE:
        return Mentions(told, b"", (), (), (), (), (), None)
    relations = find_relations(content)
    beside = {related: name for related in relations if (name := name_beside(content, related))}
    introduced = tuple((related, name.text) for related, name in beside.items())
    taken = beside.values()
    names = (x.text for x in plain_names(content) if not any(x.start < y.end and y.start < x.end for y in taken))
    unnamed = tuple(related for related in relations if related not in beside and related.own is not None)
    pronoun = first_pronoun(content)
    searched = _searchable(f"{told.speaker or ''} {content}")
    perhaps = tuple((related, word) for related in unnamed if (word := word_beside(content, related)))
    name_like = tuple(words_used_as_names(content))
    loose = tuple(
        each
        for each in relations
        if each.own is None and each.relation.use == "role" and _DEFINITE.search(content[: each.start][-5:])
    )
    return Mentions(told, searched, unnamed, introduced, perhaps, tuple(names), name_like, pronoun, loose)


def only_naming(scope: str, names: Sequence[str]) -> Mentions:
    """Stands for a prompt that shows these words to be people's names."""
    return Mentions(Told("", scope, "", "", None, None, 0), b"", (), (), (), tuple(names), (), None)


def first_pronoun(text: str) -> Pronoun | None:
    found = _PRONOUN.search(folded(text))
    return found and Pronoun(found.start(), "f" if found.lastindex else "m", "")


def _searchable(text: str) -> bytes:
    return f"{folded(text)}\n".encode(errors="replace")


def _said_before(library: Library, message: Message, content: str) -> str:
    """The speaker's own words only: a paste may be full of other people's relations."""
    earlier = [
        each
        for each in messages_before(library, message, _TURNS_BACK)
        if (each.role, each.speaker) == (message.role, message.speaker) and message.time - each.time < _SECONDS_BACK
    ]
    spans = spans_in(library, [each.id for each in (*earlier, message)])
    *texts, own = (
        cut_out(each.text, [x.extent for x in spans if x.source == each.id and x.kind in _NOT_TO_BE_READ])
        for each in (*earlier, message)
    )
    place = message.text.find(without_dates(content).rpartition(" … ")[2][:_OPENING])
    return _QUOTED.sub("", "\n".join([*texts, own[: max(place, 0)]])[-_CHARACTERS_BACK:])
