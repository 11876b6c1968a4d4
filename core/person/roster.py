"""Join the names, nicknames and relations of one scope into people. Where a name fits two, it joins neither."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from core.person.mentions import CHOICE, Mentions
from core.person.names import is_chinese, is_only_a_name, parts_of, short_forms
from core.person.relations import Relation, find_relations, folded, relation_called
from core.scopes import OWNER

SAME, DIFFERENT = " = ", " ≠ "
_HANDLE = re.compile(r"(.+?) \((?:(.+): )?(.+)\)")


class Tie(NamedTuple):
    """How someone is related to a speaker, in that speaker's word. `whose` is None for the owner."""

    relation: Relation
    word: str
    whose: str | None

    def fits(self, other: "Tie") -> bool:
        return self.whose == other.whose and self.relation.fits(other.relation)

    @property
    def label(self) -> str:
        return f"{self.whose}: {self.word}" if self.whose else self.word


@dataclass(eq=False)
class Person:
    """`names` are as first written, and `forms` all the ways of writing them, in lower case.

    `introductions` are the facts that gave the name with a relation, oldest first, each with whether it holds.
    `is_current` is false where all of them were replaced or withdrawn.
    """

    names: list[str] = field(default_factory=list)
    ties: list[Tie] = field(default_factory=list)
    forms: set[str] = field(default_factory=set)
    introductions: dict[str, bool] = field(default_factory=dict)
    is_current: bool = False

    @property
    def name(self) -> str:
        return self.names[0] if self.names else self.ties[0].word

    @property
    def handle(self) -> str:
        """What tells this person from all others in the scope, and finds them again."""
        return f"{self.name} ({self.ties[0].label})" if self.ties and (self.names or self.ties[0].whose) else self.name

    def may_be(self, gender: str) -> bool:
        return all(tie.relation.gender in ("x", gender) for tie in self.ties)

    def add_name(self, name: str) -> None:
        if folded(name) not in map(folded, self.names):
            self.names.append(name.title() if name.islower() else name)
        # A surname of one character is in too many other words.
        self.forms |= {form for form in parts_of(name) if len(form) > 1}

    def absorb(self, other: "Person") -> None:
        for name in other.names:
            self.add_name(name)
        self.ties += [tie for tie in other.ties if tie not in self.ties]
        self.forms |= other.forms
        self.introductions |= other.introductions


class Roster:
    """The people of a scope, and the facts that they are known from."""

    def __init__(self, mentions: list[Mentions]) -> None:
        ordered = sorted(mentions, key=lambda each: each.told.time)
        choices = [each.told.content for each in ordered if each.told.category == CHOICE]
        stated = [each for each in ordered if each.told.category != CHOICE]
        self.mentions, self.newest_first = mentions, stated[::-1]
        # The words that the facts use for each family of relations.
        self.words_for = defaultdict[str, set[str]](set)
        self.people = list[Person]()
        self._by_form = defaultdict[str, list[Person]](list)
        self._by_family = defaultdict[str, list[Person]](list)
        self._apart = {_pair(*each.split(DIFFERENT, 1)) for each in choices if DIFFERENT in each}
        self.name_like = set[str]().union(*(each.name_like for each in stated))
        self._introduce([each for each in stated if each.introduced or each.perhaps])
        self._add_nicknames()
        self._add_the_rest(stated)
        for first, second in (each.split(SAME, 1) for each in choices if SAME in each):
            self._join(first, second)

    def called(self, form: str) -> list[Person]:
        return self._by_form.get(form, [])

    def may_be_called(self, person: Person) -> set[str]:
        """Names in the facts that may be short for this person's, or the other way round, but were not joined to it."""
        used = {form for name in person.names for form in short_forms(name) if form in self.name_like}
        longer = (x for x in self.people if any(person.forms & short_forms(name) for name in x.names))
        used |= {form for each in longer for form in each.forms} if not person.ties else set()
        rivals = {form for form in used if person.ties and any(each.ties for each in self.called(form))}
        return {form for form in used - person.forms - rivals if not self._are_apart(person.name, form)}

    def tied(self, tie: Tie) -> list[Person]:
        """Those whom a relation with no name beside it may mean."""
        found = [each for each in self._by_family.get(tie.relation.family, ()) if any(map(tie.fits, each.ties))]
        return [each for each in found if not any(self._are_apart(name, tie.word) for name in each.names)]

    def find(self, handle: str) -> list[Person]:
        """Those whom a name, a nickname, a relation such as "my sister", or a person's `handle` may mean."""
        wanted = folded(" ".join(handle.split()))
        if parts := _HANDLE.fullmatch(wanted):
            exact = [each for each in self.people if folded(each.handle) == wanted]
            relation = relation_called(parts[3])
            named = self.called(parts[1])
            return exact or [x for x in named if relation and any(tie.relation.fits(relation) for tie in x.ties)]
        if named := self.called(wanted) or [each for each in self.people if wanted in map(folded, each.names)]:
            return named
        relation = relation_called(wanted)
        related = [each for each in find_relations(wanted) if each.end == len(wanted) and each.own is not False]
        relation = relation or (related[0].relation if related else None)
        return self.related(relation) if relation else []

    def related(self, relation: Relation) -> list[Person]:
        """Those who have this relation to any speaker."""
        family = self._by_family.get(relation.family, ())
        return [each for each in family if any(tie.relation.fits(relation) for tie in each.ties)]

    def _introduce(self, stated: list[Mentions]) -> None:
        former, met = set[tuple[Person, Tie]](), dict[tuple[str, Tie], Person]()
        for each in stated:
            for related, written in (*each.introduced, *(pair for pair in each.perhaps if pair[1] in self.name_like)):
                name = self._as_used(written)
                self.words_for[related.relation.family].add(related.word)
                if related.own is False or (related.own is None and related.relation.use != "many"):
                    continue
                tie = Tie(related.relation, related.word, each.whose)
                if self._are_apart(name, tie.word):
                    continue
                if (person := met.get((name, tie))) is None:
                    person = met[name, tie] = self._meet(name, tie)
                person.introductions[each.told.id] = each.told.truth == "current"
                if each.told.truth == "current" or each.told.category == "task":
                    person.is_current = True
                elif each.told.truth != "done":
                    former.add((person, tie))
        # "My boss Ines" stays so when that fact is outdated by her move, but not by "my boss is now Piet".
        for person, tie in former:
            can_pass_on = tie.relation.use in ("role", "house") or tie.relation.family == "partner"
            if can_pass_on and not person.is_current and any(other.is_current for other in self.tied(tie)):
                person.ties = [each for each in person.ties if each != tie]

    def _as_used(self, name: str) -> str:
        """Chinese has no spaces to end a name, so it may have run on into the next word. Its other uses show that."""
        runs_on = is_chinese(name) and name[:2] in self.name_like and self.name_like.isdisjoint(parts_of(name))
        return name[:2] if runs_on else name

    def _meet(self, name: str, tie: Tie) -> Person:
        namesakes = {person for form in parts_of(name) for person in self._namesakes(form, name)}
        fitting = [person for person in namesakes if any(map(tie.fits, person.ties))]
        self._extend(person := fitting[0] if len(fitting) == 1 else self._new(), name, tie)
        return person

    def _namesakes(self, form: str, name: str) -> Iterator[Person]:
        """Those with this name, or with a part of it. Ana Reyes and Ana Costa are two people."""
        for person in self.called(form):
            if folded(name) in person.forms or any(folded(each) in parts_of(name) for each in person.names):
                yield person

    def _add_nicknames(self) -> None:
        claims = defaultdict[str, list[Person]](list)
        for person in self.people:
            for form in {form for name in person.names for form in short_forms(name)} - person.forms:
                if (is_only_a_name(form) or form in self.name_like) and not self._are_apart(person.name, form):
                    claims[form].append(person)
        for form, claimants in claims.items():
            bearers = self.called(form)
            if len(claimants) == 1 and (person := claimants[0]) in self.people:
                if not bearers:
                    person.forms.add(form)
                    self._by_form[form].append(person)
                elif len(bearers) == 1 and any(tie.fits(own) for tie in bearers[0].ties for own in person.ties):
                    self._merge(person, bearers[0])

    def _add_the_rest(self, stated: list[Mentions]) -> None:
        """Names with no relation, the speakers of a chat, and relations with no name."""
        names = dict.fromkeys(name for each in stated for name in each.names)
        names |= dict.fromkeys(self._as_used(name) for each in stated for _, name in each.introduced if len(name) > 1)
        names |= dict.fromkeys(x.told.speaker for x in stated if x.told.speaker and x.told.scope != OWNER)
        for name in names:
            if not self.called(folded(name)):
                self._extend(self._new(), name, None)
        words = {(x.relation, x.word, each.whose): None for each in stated for x in each.relations if x.own}
        for related in (related for each in stated for related in each.loose):
            self.words_for[related.relation.family].add(related.word)
        # The exact come first, or one "sister" would stand for both 姐 and 妹.
        for tie in sorted(map(Tie._make, words), key=lambda tie: -tie.relation.path.count("/")):
            self.words_for[tie.relation.family].add(tie.word)
            if tie.relation.use != "many" and not self.tied(tie):
                self._extend(self._new(), None, tie)

    def _join(self, first: str, second: str) -> None:
        found = [self.find(handle)[:1] or [self._made_of(handle)] for handle in (first, second)]
        if found[0] != found[1]:
            named_first = sorted((found[0][0], found[1][0]), key=lambda person: not person.names)
            self._merge(*named_first)

    def _made_of(self, handle: str) -> Person:
        """Someone whom only the user's own choice names."""
        name = parts[1] if (parts := _HANDLE.fullmatch(handle)) else handle
        related = next((each for each in find_relations(name) if each.end == len(name)), None)
        person = self._new()
        self._extend(person, None if related else name, related and Tie(related.relation, related.word, None))
        return person

    def _new(self) -> Person:
        self.people.append(person := Person())
        return person

    def _extend(self, person: Person, name: str | None, tie: Tie | None) -> None:
        if name:
            person.add_name(name)
        if tie and tie not in person.ties:
            person.ties.append(tie)
        self._index(person)

    def _merge(self, person: Person, other: Person) -> None:
        person.absorb(other)
        self.people.remove(other)
        for listed in self._lists(other):
            listed.remove(other)
        self._index(person)

    def _index(self, person: Person) -> None:
        for listed in self._lists(person):
            listed += [person] * (person not in listed)

    def _lists(self, person: Person) -> Iterable[list[Person]]:
        families = {tie.relation.family for tie in person.ties}
        return [*(self._by_form[form] for form in person.forms), *(self._by_family[each] for each in families)]

    def _are_apart(self, first: str, second: str) -> bool:
        return bool(self._apart) and _pair(first, second) in self._apart


def _pair(first: str, second: str) -> frozenset[str]:
    """Two names or relations, whichever of a relation's words is used."""
    return frozenset(found.family if (found := relation_called(each)) else folded(each) for each in (first, second))
