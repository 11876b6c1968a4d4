"""Answer "what do you know about me?", "…about my sister?" and "what's coming up?" with hits that lead a context."""

import re
from collections.abc import Iterable
from itertools import islice, zip_longest

from msgspec.structs import replace

from core.facts.records import Fact, facts_with_ids
from core.library import Library
from core.models.verdicts import Need
from core.person.mentions import only_naming
from core.person.passing import said_in_passing, with_introductions
from core.person.people import People, people_in
from core.person.plans import OUTCOME, TASK, Plan, every_plan, is_about_owing, plans_in
from core.person.profile import latest_word, profile_facts
from core.person.relations import find_relations, folded
from core.person.roster import Person
from core.recall.hits import Hit, hits_of_facts
from core.scopes import OWNER, View
from core.text import words
from core.text.dates import find_dates

_MOST_LINES, _MOST_INTRODUCED, _MOST_IN_PASSING = 30, 5, 6
_ASKED_PROFILE_TOKENS = 450
_END_OF_PROMPT = 500
_RARE_WORD = 1e-5
_WHO_IS = re.compile(r"(?i)who(?: is| was|['’]?s) ([\w -]{2,30}?)(?: again)?\W{0,3}|(\w{2,4}?)是[谁誰]\w{0,2}\W{0,3}")
_PLAIN = re.compile(r"[^\W\d_]+")


def answer(library: Library, view: View, need: Need, prompt: str) -> list[Hit]:
    """What the views hold for a prompt with this need, the most wanted first. Other needs get nothing."""
    prompt = prompt[-_END_OF_PROMPT:]
    if view.everything:
        return []
    if need == "profile" and view.scope == OWNER:
        return _whole_profile(library, view)
    if need == "person":
        return _person(library, view, prompt)
    return _plans(library, view, prompt) if need == "plans" else []


def asks_only_about_someone(library: Library, view: View, prompt: str) -> bool:
    """The judge cannot know whether "who is Dave?" is about a celebrity or a friend."""
    asked = None if view.everything else _WHO_IS.fullmatch(prompt.strip())
    return bool(asked and people_in(library, view.scope).called(folded(asked[1] or asked[2])))


def about_those_named(library: Library, view: View, prompt: str) -> list[Hit]:
    """The newest few facts about whoever a prompt speaks of. They may bear on it, and go by another name."""
    if view.everything or view.in_chat:
        return []
    people = people_in(library, view.scope)
    meant = _meant(people, view, prompt[-_END_OF_PROMPT:])
    told = (each.fact for each in people.about(meant[0]) if each.certain) if len(meant) == 1 else iter(())
    facts = facts_with_ids(library, islice(told, _MOST_LINES))
    lasting = [fact for fact in facts if fact.category not in (TASK, OUTCOME)]
    chosen = sorted(lasting, key=lambda fact: (fact.layer != "deep", -fact.time))[:_MOST_IN_PASSING]
    return _newest_first(hits_of_facts(library, view, with_later(library, (fact.id for fact in chosen))))


def opening_profile(library: Library, view: View) -> list[Hit]:
    """The profile that opens a private thread. A chat gets none."""
    return _newest_first(hits_of_facts(library, view, profile_facts(library))) if view.scope == OWNER else []


def gone_by(library: Library, view: View) -> set[str]:
    """The plans whose days are over. They sound just like what is coming up."""
    today, plans = library.clock.today(), [] if view.everything else every_plan(library, view.scope)
    return {plan.told.id for plan in plans if plan.days and plan.state(today) == "past"}


def with_later(library: Library, ids: Iterable[str]) -> list[Fact]:
    """The facts, each after any statement that holds and may have changed it."""
    paired = (each for fact in facts_with_ids(library, ids) for each in (latest_word(library, fact), fact) if each)
    return list({fact.id: fact for fact in paired}.values())


def _whole_profile(library: Library, view: View) -> list[Hit]:
    """With more room than a thread's opening has, and who the owner's people are."""
    people = people_in(library, OWNER)
    introductions = (id for person in people.people for id in _introduction(person))
    holding = sorted(facts_with_ids(library, islice(introductions, _MOST_INTRODUCED)), key=lambda fact: fact.time)
    facts = [*profile_facts(library, _ASKED_PROFILE_TOKENS), *(each for each in holding if each.holds and each.sure)]
    return _newest_first(hits_of_facts(library, view, with_later(library, (fact.id for fact in facts))))


def _person(library: Library, view: View, prompt: str) -> list[Hit]:
    people = people_in(library, view.scope)
    meant, names = _meant(people, view, prompt), _likely_names(prompt)
    if not any(person.names and person.ties for person in meant):
        asked = [each.word for each in find_relations(prompt)] or names
        people = with_introductions(library, view, people, asked)
        meant = _meant(people, view, prompt)
    if not meant and (names := [name for name in names if next(people.naming(name), None)]):
        people = People([*people.mentions, only_naming(view.scope, names)])
        meant = [person for name in names for person in people.called(name)]
    lists = [people.about(person) for person in meant]
    in_turn = (each for row in zip_longest(*lists) for each in row if each)
    found = dict(islice(in_turn, _MOST_LINES))
    introductions = [id for person in meant[:_MOST_LINES] for id in _introduction(person)]
    hits = hits_of_facts(library, view, with_later(library, [*introductions, *found]))
    hits = [hit if found.get(hit.id, True) else replace(hit, label="may be about someone else") for hit in hits]
    return hits + (said_in_passing(library, view, people, meant[0]) if meant and len(found) < _MOST_LINES else [])


def _meant(people: People, view: View, prompt: str) -> list[Person]:
    meant = [person for each in people.references(prompt, None) for person in each.people]
    if not meant and view.in_chat:
        # Nothing says which of a chat's speakers is asking.
        meant = [person for each in find_relations(prompt) if each.own for person in people.related(each.relation)]
    return list(dict.fromkeys(meant))


def _introduction(person: Person) -> list[str]:
    """The first fact that says who the person is, if one holds."""
    return [id for id, holds in person.introductions.items() if holds][:1]


def _likely_names(prompt: str) -> list[str]:
    """For a prompt about someone who is not known: the words that are likeliest to be their name."""
    capitals = {word.casefold() for word in _PLAIN.findall(prompt)[1:] if word.istitle()}
    telling = _telling_words(prompt)
    return [word for word in telling if word in capitals][:2] or telling[-1:]


def _telling_words(prompt: str) -> list[str]:
    light = {words.stem(word) for word in words.LIGHT_WORDS}
    telling = (word for word in words.keywords(prompt) if words.stem(word) not in light)
    return [word for word in telling if word.isascii() or words.commonness(word) < _RARE_WORD]


def _plans(library: Library, view: View, prompt: str) -> list[Hit]:
    today, plans = library.clock.today(), plans_in(library, view.scope, "open")
    if is_about_owing(prompt):
        plans = [each for each in plans if each.is_debt] + [x for x in plans if not (x.is_debt or x.days)]
    elif asked := [each for each in find_dates(prompt, today, "future") if each.last >= today]:
        last = max(each.last for each in asked)
        plans = [plan for plan in plans if not (when := plan.when(today)) or when.first <= last] or plans
    if len(plans) > _MOST_LINES // 2:
        terms = [word.casefold() for word in words.searchable_parts(prompt)]
        plans = sorted(plans, key=lambda plan: -sum(term in plan.told.content.casefold() for term in terms))
    labels = {plan.told.id: _label(plan) for plan in plans[:_MOST_LINES]}
    hits = hits_of_facts(library, view, with_later(library, labels))
    listed = [replace(hit, label=labels.get(hit.id, "said later")) for hit in hits]
    return [*_on_the_subject(library, view, prompt, plans), *listed] if listed else []


def _on_the_subject(library: Library, view: View, prompt: str, plans: list[Plan]) -> list[Hit]:
    """For "when is my driving test?": the newest facts with a telling word of the prompt that no open plan has."""
    for mention in reversed(find_dates(prompt, library.clock.today())):
        prompt = f"{prompt[: mention.start]} {prompt[mention.end :]}"
    said, people = " ".join(plan.told.content.casefold() for plan in plans), people_in(library, view.scope)
    subjects = [] if is_about_owing(prompt) else _telling_words(prompt)
    found = (each.fact for word in subjects[:3] if word not in said for each in islice(people.naming(word), 2))
    return hits_of_facts(library, view, with_later(library, found))


def _label(plan: Plan) -> str:
    return "open debt" if plan.is_debt else "coming up" if plan.days else "open, no day given"


def _newest_first(hits: list[Hit]) -> list[Hit]:
    """An agent can then settle a change that the judge missed."""
    return sorted(hits, key=lambda hit: -(hit.time or 0))
