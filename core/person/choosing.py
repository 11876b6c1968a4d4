"""Merge and split people by hand. A choice is a fact such as "Bo = Robert", so that it is exported, undone and
forgotten as any other is."""

from core.errors import UserError
from core.facts import editing
from core.facts.cleaning import storable
from core.facts.personal import choices_about_people
from core.facts.records import Fact, fact_id, insert_fact
from core.library import Library
from core.person.mentions import CHOICE
from core.person.relations import folded
from core.person.roster import DIFFERENT, SAME


def choose(library: Library, scope: str, first: str, second: str, *, same: bool) -> Fact:
    """Record that two names or relations are, or are not, one person. An earlier choice about the two is trashed."""
    names = [" ".join(storable(each).replace("=", " ").replace("≠", " ").split()) for each in (first, second)]
    wanted, sign = set(map(folded, names)), SAME if same else DIFFERENT
    if len(wanted) < 2 or "" in wanted:
        raise UserError("This needs two different names.", "Give a name, and another name or a relation.")
    for known in choices_about_people(library, scope):
        sides = folded(known.content).replace(DIFFERENT, SAME).split(SAME)
        if wanted in (set(sides), {side.partition(" (")[0] for side in sides}):
            if sign in known.content:
                return known
            editing.trash(library, known)
    now = library.clock.now()
    choice = Fact(
        id=fact_id(), scope=scope, content=sign.join(names), category=CHOICE, time=now, created=now, compared=True
    )
    return insert_fact(library, choice)
