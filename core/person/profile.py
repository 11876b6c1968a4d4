"""The profile: what a new assistant should know first, in the owner's own words. It needs no model."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from core.facts.finding import successors
from core.facts.personal import important_facts
from core.facts.records import Fact, get_fact, update_fact
from core.facts.revisions import revise
from core.library import Library
from core.person.mentions import first_pronoun
from core.person.plans import OUTCOME, TASK
from core.person.relations import find_relations
from core.text.restating import share_a_word
from core.text.secrets import MASK, may_hold_secret
from core.text.tokens import count_tokens

Part = Literal["self", "people", "wishes"]
PARTS: tuple[Part, ...] = ("self", "people", "wishes")
TOKENS = 300
# For a line's bullet, day and speaker.
_LINE_TOKENS = 6
_LONGEST_LINE = 90
_CONSIDERED = 200
# A fact that is not deep fills room that is left, if it is at least this important.
_FILLING, _LEFT_OUT = 0.6, 0.4
# For each line that the people and the wishes get, the owner gets this many.
_TURNS: dict[Part, int] = {"self": 2, "people": 1, "wishes": 1}
# The name was said first, and would otherwise be the first to make room.
_NAMING = re.compile(r"(?i:\bmy name|\bcall me |^name\b)|\b[Ii](?:['’]?m| am) [A-Z][a-z]|我叫|叫我|我的?名字")


class Line(NamedTuple):
    """`later` is a statement that may have changed the fact, or has changed a part of it."""

    fact: Fact
    part: Part
    later: Fact | None

    @property
    def facts(self) -> list[Fact]:
        return [self.later, self.fact] if self.later else [self.fact]


def profile_lines(library: Library, tokens: int = TOKENS) -> list[Line]:
    """The lines that fit, by part and then oldest first."""
    chosen, shown = list[Line](), set[str]()
    for line in _by_rank(library):
        costs = [count_tokens(each.content) + _LINE_TOKENS for each in line.facts if each.id not in shown]
        fits = sum(costs) <= tokens and (line.fact.pinned or max(costs, default=0) <= _LONGEST_LINE)
        if fits and not any(MASK in each.content or may_hold_secret(each.content) for each in line.facts):
            tokens -= sum(costs)
            chosen.append(line)
            shown.update(each.id for each in line.facts)
    beside = {line.later.id for line in chosen if line.later}
    kept = (line for line in chosen if line.later or line.fact.id not in beside)
    return sorted(kept, key=lambda line: (PARTS.index(line.part), line.fact.time))


def profile_facts(library: Library, tokens: int = TOKENS) -> list[Fact]:
    """The facts of `profile_lines`, once each, with a later statement before the one that it may have changed."""
    return list({fact.id: fact for line in profile_lines(library, tokens) for fact in line.facts}.values())


def latest_word(library: Library, fact: Fact) -> Fact | None:
    """The statement that may have changed a fact or, if that was replaced in its turn, the one that holds now."""
    later = get_fact(library, fact.amended_by)
    if later is None or (later.message and later.message == fact.message) or not _may_bear_on(later, fact):
        return None
    return next((each for each in (later, *successors(library, later)) if each.holds), None)


def _may_bear_on(later: Fact, fact: Fact) -> bool:
    """With no word in common, news of a relative changes nothing of the speaker, and only plans change plans."""
    if share_a_word(later.content, fact.content):
        return True
    is_plan, later_is_plan = (each.category in (TASK, OUTCOME) for each in (fact, later))
    of_another = _part(later) == "people" and _part(fact) != "people" and not first_pronoun(fact.content)
    return not (of_another or (is_plan and not later_is_plan) or (later.category == TASK and not is_plan))


def put_in(library: Library, fact: Fact) -> Fact:
    return revise(library, fact, "edited", pinned=True, sure=True)


def leave_out(library: Library, fact: Fact) -> Fact:
    """The fact is still recalled when it bears on a prompt."""
    if fact.is_entry:
        update_fact(library, fact, section="major")
    return revise(library, fact, "edited", pinned=False, layer="surface", importance=min(fact.importance, _LEFT_OUT))


def _by_rank(library: Library) -> list[Line]:
    """The pinned, then the deep, then the rest. Among equals the parts take turns, so that none crowds out another."""
    ranked, taken = [], Counter[tuple[int, Part]]()
    facts = important_facts(library, _FILLING, _CONSIDERED)
    for fact in sorted(facts, key=lambda fact: not _NAMING.search(fact.content)):
        leads = fact.layer == "deep" or fact.is_entry or (fact.category == "fact" and _NAMING.search(fact.content))
        tier, part = 0 if fact.pinned else 1 if leads else 2, _part(fact)
        if tier < 2 or fact.category in ("preference", "fact"):
            later = latest_word(library, fact)
            ranked.append(
                (tier, taken[tier, part] // _TURNS[part], Line(fact, part, later if _counts(later) else None))
            )
            taken[tier, part] += 1
    return [line for _, _, line in sorted(ranked, key=lambda each: each[:2])]


def _counts(later: Fact | None) -> bool:
    return later is not None and later.sure and later.role == "user"


def _part(fact: Fact) -> Part:
    if fact.category == "preference":
        return "wishes"
    return "people" if any(each.own for each in find_relations(fact.content[:200])) else "self"
