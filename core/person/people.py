"""Which facts are about a person: by a name, by a relation, or by a "she" that follows either."""

import heapq
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple

from core.library import Library
from core.person.following import Follower
from core.person.mentions import LONGEST_READ, Mentions, first_pronoun, read_mentions
from core.person.names import is_a_thing, is_chinese, name_beside, parts_of
from core.person.relations import Related, find_relations, folded
from core.person.roster import Person, Roster, Tie

_WORDS = re.compile(r"[a-zß-ɏ]+(?:-[a-zß-ɏ]+)?")
_LONGEST_CHINESE_NAME = 4
_LONGEST_SUCCESSION = 4


class About(NamedTuple):
    """`certain` is false where the fact's name or relation fits someone else too."""

    fact: str
    certain: bool


class Reference(NamedTuple):
    """A place in a text, and those whom it may mean. With nobody, it means someone who is not known."""

    start: int
    people: Sequence[Person]
    gender: str = "x"

    def may_be(self, gender: str) -> bool:
        return any(each.may_be(gender) for each in self.people) if self.people else self.gender in ("x", gender)


class People(Roster):
    def about(self, person: Person) -> Iterator[About]:
        """The facts about a person that still hold, newest first."""
        related = {word for tie in person.ties for word in self.words_for[tie.relation.family]}
        perhaps = self.may_be_called(person)
        for fact in self._candidates([*person.forms, *map(folded, person.names), *related, *perhaps]):
            if meant := [each for each in self._subjects(fact, _LONGEST_SUCCESSION) if person in each]:
                yield About(fact.told.id, any(len(each) == 1 for each in meant))
            elif not perhaps.isdisjoint((*fact.name_like, *map(folded, fact.names))) or any(
                person in self.tied(Tie(each.relation, each.word, fact.whose)) for each in fact.loose
            ):
                yield About(fact.told.id, False)

    def naming(self, name: str) -> Iterator[About]:
        """As `about`, for a name that nothing has shown to be a person's."""
        name = folded(name)
        word = re.compile(re.escape(name) if is_chinese(name) else rf"(?<![a-z]){re.escape(name)}s?(?![a-z])")
        for fact in self._candidates([name]):
            before = fact.pronoun.before if fact.pronoun and self._is_open(fact) else ""
            *earlier, since = word.split(folded(before))
            if word.search(folded(fact.told.content)) or (earlier and not self.references(since, fact.whose)):
                yield About(fact.told.id, True)

    def nicknames(self, person: Person) -> list[str]:
        """The short forms that were joined to the person's names by rule, and that the facts use."""
        forms = sorted(person.forms.difference(*map(parts_of, person.names)))
        return [form.title() for form in forms if next(self._holding(form), None) is not None]

    def references(self, text: str, whose: str | None) -> list[Reference]:
        """Everyone whom a text speaks of, in order."""
        related = [each for each in find_relations(text) if each.own is not None]
        unnamed = [each for each in related if not name_beside(text, each)]
        return sorted([*self._by_name(text), *self._by_relation(unnamed, whose)], key=lambda x: x.start)

    def speaks_of(self, person: Person, text: str, part: str, whose: str | None) -> bool:
        """Whether `part`, which is the text with all else blanked out, means this person and no namesake."""
        meant = [each.people for each in self.references(part, whose)]
        if pronoun := first_pronoun(part):
            meant.append(self._antecedent(text[: pronoun.start], pronoun.gender, whose))
        return any(list(each) == [person] for each in meant)

    def _candidates(self, words: Iterable[str]) -> Iterator[Mentions]:
        """The facts that hold, and have any of the words in them or in what they refer back to. Newest first."""
        for number, _ in groupby(heapq.merge(*map(self._holding, words))):
            if (fact := self.newest_first[number]).told.truth == "current":
                yield fact

    def _holding(self, word: str) -> Iterator[int]:
        (text, ends), wanted, start = self._searched, word.encode(errors="replace"), 0
        while (found := text.find(wanted, start)) >= 0 and start < len(text):
            yield (number := bisect_right(ends, found))
            start = ends[number]

    def _subjects(self, fact: Mentions, depth: int) -> list[Sequence[Person]]:
        introduced = self._introduced.get(fact.told.id, [])
        named = self._by_name(fact.told.content[:LONGEST_READ])
        references = [x._replace(people=[y for y in x.people if y in introduced] or x.people) for x in named]
        references += self._by_relation(fact.relations, fact.whose)
        found = [*([each] for each in introduced), *(each.people for each in references)]
        is_open = self._is_open(fact)
        if (
            fact.pronoun
            and is_open
            and (meant := self._antecedent(fact.pronoun.before, fact.pronoun.gender, fact.whose))
        ):
            found.append(meant)
        elif depth and (is_open or not any(person.ties for each in found for person in each)):
            # A correction seldom says again whom it is about.
            for earlier in self._earlier.get(fact.told.id, ()):
                if is_open or earlier.told.superseded_by == fact.told.id:
                    found += self._subjects(earlier, depth - 1)
        return [*found, self.called(folded(fact.whose))] if fact.whose else found

    def _is_open(self, fact: Mentions) -> bool:
        """Whether the fact says "he" or "she" before it has named anyone who may be meant."""
        if not fact.pronoun:
            return False
        start, gender, _ = fact.pronoun
        return not any(each.may_be(gender) for each in self.references(fact.told.content[:start], fact.whose))

    def _antecedent(self, before: str, gender: str, whose: str | None) -> Sequence[Person]:
        last = next((each for each in reversed(self.references(before, whose)) if each.may_be(gender)), None)
        return [person for person in last.people if person.may_be(gender)] if last else []

    def _by_name(self, text: str) -> list[Reference]:
        lower = folded(text)
        found, words = [], list(_WORDS.finditer(lower))
        for word, following in zip(words, [*words[1:], None], strict=False):
            full = self.called(lower[word.start() : following.end()]) if following else []
            # People leave out the apostrophe in "odiles birthday".
            people = full or self.called(word[0]) or (self.called(word[0][:-1]) if word[0][-1] == "s" else [])
            if people and not is_a_thing(text, word.start()):
                found.append(Reference(word.start(), people))
        for start in () if lower.isascii() else (at for at, each in enumerate(lower) if each in self._initials):
            lengths = range(_LONGEST_CHINESE_NAME, 1, -1)
            if people := next(filter(None, (self.called(lower[start : start + each]) for each in lengths)), []):
                found.append(Reference(start, people))
        return found

    def _by_relation(self, relations: Sequence[Related], whose: str | None) -> list[Reference]:
        return [
            Reference(
                each.start,
                self.tied(Tie(each.relation, each.word, whose)) if each.own and each.relation.use != "many" else [],
                each.relation.gender,
            )
            for each in relations
        ]

    @cached_property
    def _initials(self) -> frozenset[str]:
        return frozenset(form[0] for person in self.people for form in person.forms if is_chinese(form))

    @cached_property
    def _searched(self) -> tuple[bytes, list[int]]:
        """All the facts as one text, which is many times quicker to look through, and where each of them ends."""
        texts = [self._with_earlier(x) if x.told.id in self._earlier else x.searched for x in self.newest_first]
        return b"".join(texts), list(accumulate(map(len, texts)))

    def _with_earlier(self, fact: Mentions, depth: int = _LONGEST_SUCCESSION) -> bytes:
        earlier = self._earlier.get(fact.told.id, ()) if depth else ()
        return fact.searched + b"".join(self._with_earlier(each, depth - 1) for each in earlier)

    @cached_property
    def _introduced(self) -> dict[str, list[Person]]:
        introduced: dict[str, list[Person]] = {}
        for person in self.people:
            for id in person.introductions:
                introduced.setdefault(id, []).append(person)
        return introduced

    @cached_property
    def _earlier(self) -> dict[str, list[Mentions]]:
        """For a fact that has replaced others, or may have changed them, those others."""
        earlier: dict[str, list[Mentions]] = {}
        for each in self.newest_first:
            if later := each.told.superseded_by or each.told.amended_by:
                earlier.setdefault(later, []).append(each)
        return earlier


def people_in(library: Library, scope: str) -> People:
    return library.part(_follower).current(scope)


def _follower(library: Library) -> Follower[Mentions, People]:
    return Follower(library, read_mentions, People)
