"""Merge and split people by hand.

A choice is a fact such as "Bo = Robert", so that it is exported, undone and forgotten as any other is.
"""

from typing import NamedTuple

from core.errors import UserError
from core.facts import editing
from core.facts.cleaning import storable
from core.facts.personal import choices_about_people
from core.facts.records import Fact, fact_id, insert_fact
from core.library import Library
from core.person.mentions import CHOICE
from core.person.people import People, people_in
from core.person.relations import find_relations, folded
from core.person.roster import DIFFERENT, SAME, Person

_NAMED_IN_AN_ERROR = 5


class Choice(NamedTuple):
    """`replaced` are the opposite choices that went to the trash for it."""

    fact: Fact
    replaced: list[str]


def merge(library: Library, scope: str, name: str, other: str) -> Choice:
    people = people_in(library, scope)
    found = [_only(people, each) for each in (name, other)]
    handles = [person.handle if person else given for person, given in zip(found, (name, other), strict=True)]
    if found[0] and found[0] is found[1]:
        raise UserError("They are one person already.", "Give another name, a nickname or a relation.")
    return _record(library, scope, handles, SAME)


def split(library: Library, scope: str, name: str, other: str) -> Choice:
    """Say that a nickname or a relation does not belong to the person who has this name."""
    people = people_in(library, scope)
    if (person := _only(people, name)) is None or person not in people.find(other):
        raise UserError("They are not taken for one person.", "Give a name, and one of its nicknames or relations.")
    second = name if folded(other) == folded(person.name) else other
    return _record(library, scope, [person.name, _bare(second)], DIFFERENT)


def _only(people: People, name: str) -> Person | None:
    if len(found := people.find(name)) > 1:
        handles = ", ".join(each.handle for each in found[:_NAMED_IN_AN_ERROR])
        raise UserError("“{name}” fits more than one person.", "Give one of: {handles}.", name=name, handles=handles)
    return next(iter(found), None)


def _bare(name: str) -> str:
    """A relation without its "my"."""
    return next((each.word for each in find_relations(name) if each.end == len(name)), name)


def _record(library: Library, scope: str, given: list[str], sign: str) -> Choice:
    names = [" ".join(storable(each).replace("=", " ").replace("≠", " ").split()) for each in given]
    if "" in names or folded(names[0]) == folded(names[1]):
        raise UserError("This needs two different names.", "Give a name, and another name or a relation.")
    earlier = [
        each for each in choices_about_people(library, scope) if _sides(each.content) == _sides(SAME.join(names))
    ]
    now, content = library.clock.now(), sign.join(names)
    choice = Fact(id=fact_id(), scope=scope, content=content, category=CHOICE, time=now, created=now, compared=True)
    with library.db.write():
        for each in earlier:
            editing.trash(library, each)
        return Choice(insert_fact(library, choice), [each.id for each in earlier])


def _sides(content: str) -> set[str]:
    return {side.partition(" (")[0] for side in folded(content).replace(DIFFERENT, SAME).split(SAME)}
