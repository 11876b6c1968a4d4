"""The profile, people and plans."""

from collections.abc import Iterable
from datetime import date
from itertools import islice
from typing import Any, Literal

from core.errors import UserError
from core.facts.finding import find_fact
from core.facts.records import Fact, attributed, facts_with_ids, get_fact
from core.jobs.intake import lead_with_profile
from core.library import Library
from core.operations.arguments import Count, Limit, Name
from core.operations.registry import ANYONE, OWNER_AND_AGENT, Result, operation
from core.person import choosing
from core.person import plans as planning
from core.person import profile as profiling
from core.person.people import About, people_in
from core.person.roster import Person
from core.scopes import OWNER, View
from core.text.dates.pinning import without_dates
from core.text.tokens import count_tokens
from core.views.sync import refresh, updating

_MOST_NAMESAKES = 5


@operation(OWNER_AND_AGENT, reads_only=True)
def profile(library: Library) -> Result:
    """Who the user is, their people and standing wishes, in their own words.

    It is at most 300 tokens. Each of `lines` has its fact's `id`, and any `later` statement that may have changed it.
    """
    refresh(library)
    lines = profiling.profile_lines(library)
    said = {fact.id: fact for line in lines for fact in line.facts}.values()
    text = "\n".join(f"- [{library.clock.day(fact.time)}] {' '.join(fact.content.split())}" for fact in said)
    described = [
        _line(library, line.fact) | {"part": line.part, "later": line.later and _line(library, line.later)}
        for line in lines
    ]
    return {"text": text, "tokens": count_tokens(text), "lines": described}


@operation()
def profile_set(library: Library, *, id: Name, shown: bool) -> Result:
    """Pin one of the owner's facts to the profile, or leave it out. `fragment_undo` takes this back."""
    with updating(library), library.db.write():
        fact = find_fact(library, View.of_agent(OWNER), id)
        fact = profiling.put_in(library, fact) if shown else profiling.leave_out(library, fact)
        lead_with_profile(library)
    return {"id": fact.id, "revision": fact.revision}


@operation(ANYONE, reads_only=True)
def person(library: Library, view: View, *, name: Name, limit: Limit = 30) -> Result:
    """What is known of one person, by name, nickname or relation ("my sister").

    `people` has all whom the name fits, with `limit` facts among them. One that is not `certain` fits another too.
    """
    refresh(library)
    known = people_in(library, view.home)
    meant = known.find(name)[:_MOST_NAMESAKES]
    share = -(-limit // max(len(meant), 1))
    found = [_person(each, known.nicknames(each)) | _facts(library, known.about(each), share) for each in meant]
    if not found and name.strip() and (facts := _facts(library, known.naming(name.strip()), limit))["facts"]:
        found = [_person(Person([name.strip()]), []) | facts]
    return {"text": "\n\n".join(map(_as_text, found)), "people": found}


@operation(reads_only=True)
def people(library: Library, view: View, *, limit: Limit = 200, offset: Count = 0) -> Result:
    """List the people whom the facts speak of, relations first. `person` finds each by their `handle`."""
    refresh(library)
    known = people_in(library, view.home)
    listed = sorted(known.people, key=lambda each: (not each.ties, each.name.casefold()))
    return {"people": [_person(each, []) for each in listed[offset : offset + limit]], "total": len(listed)}


@operation()
def person_merge(library: Library, view: View, *, name: Name, other: Name) -> Result:
    """Say that two names, or a name and a relation, are one person. The choice is a fragment; delete it to undo."""
    with updating(library):
        return _chosen(choosing.merge(library, view.home, name, other))


@operation()
def person_split(library: Library, view: View, *, name: Name, other: Name) -> Result:
    """Say that a nickname or relation is not this person's. The choice is a fragment; delete it to undo."""
    with updating(library):
        return _chosen(choosing.split(library, view.home, name, other))


@operation(ANYONE, reads_only=True)
def plans(library: Library, view: View, *, state: planning.State = "open", limit: Limit = 50) -> Result:
    """List plans, to-dos and debts, soonest first.

    `when` is the first day and `until` the last, or null. `later` is a statement that closed or may have changed it.
    """
    refresh(library)
    found = planning.plans_in(library, view.home, state)
    facts = {fact.id: fact for fact in facts_with_ids(library, (plan.told.id for plan in found[:limit]))}
    today = library.clock.today()
    return {
        "plans": [_plan(library, plan, facts[plan.told.id], today) for plan in found[:limit] if plan.told.id in facts],
        "total": len(found),
    }


@operation()
def plan_set(library: Library, view: View, *, id: Name, state: Literal["open", "done", "cancelled"]) -> Result:
    """Close a plan by hand, or open it again."""
    with updating(library), library.db.write():
        if (fact := find_fact(library, view, id)).deleted or fact.truth == "earlier":
            raise UserError("That plan has been deleted or replaced meanwhile.", "Look at it again, then retry.")
        fact = planning.set_state(library, fact, state)
    return {"id": fact.id, "state": state, "revision": fact.revision}


def _line(library: Library, fact: Fact) -> dict[str, Any]:
    text = fact.content if fact.scope == OWNER else attributed(library, fact)
    return {"id": fact.id, "text": text, "time": library.clock.iso(fact.time), "sure": fact.sure, "pinned": fact.pinned}


def _person(person: Person, nicknames: list[str]) -> dict[str, Any]:
    return {
        "handle": person.handle,
        "name": person.name,
        "other_names": [*person.names[1:], *nicknames],
        "relations": list(dict.fromkeys(tie.label for tie in person.ties)),
    }


def _chosen(choice: choosing.Choice) -> Result:
    return {"id": choice.fact.id, "replaced": choice.replaced}


def _facts(library: Library, about: Iterable[About], limit: int) -> dict[str, Any]:
    found = dict(islice(about, limit + 1))
    facts = facts_with_ids(library, islice(found, limit))
    lines = []
    for fact in facts:
        later = profiling.latest_word(library, fact)
        beside = _line(library, later) if later and later.id not in found else None
        lines.append(_line(library, fact) | {"certain": found[fact.id], "later": beside})
    return {"facts": lines, "more": len(found) > limit}


def _as_text(person: dict[str, Any]) -> str:
    also = [*person["other_names"], *(each for each in person["relations"] if each != person["name"])]
    lines = [person["name"] + (f" ({', '.join(also)})" if also else "")]
    for fact in person["facts"]:
        for each in filter(None, (fact["later"], fact)):
            doubt = "" if fact["certain"] else "(may be about someone else) "
            lines.append(f"- [{each['time'][:10]}] {doubt}{' '.join(each['text'].split())}")
    return "\n".join(lines)


def _plan(library: Library, plan: planning.Plan, fact: Fact, today: date) -> dict[str, Any]:
    when = plan.when(today)
    later = profiling.latest_word(library, fact) if fact.holds else get_fact(library, fact.superseded_by)
    return _line(library, fact) | {
        "words": without_dates(plan.told.content),
        "when": when and str(when.first),
        "until": when and str(when.last),
        "state": plan.state(today),
        "debt": plan.is_debt,
        "later": _line(library, later) if later and later.holds else None,
    }
