"""Which open plan a piece of news ends.

"The hill trip is off" shares no word with "Manali in May". So the judge's reading of each pair is weighed with how near
the two are in meaning, and the plans compete.
"""

import math
import re
from collections.abc import Mapping
from datetime import date, timedelta
from typing import TYPE_CHECKING, Literal, NamedTuple

from core.facts.finding import are_comparable
from core.facts.records import Fact, facts_with_ids
from core.library import Library
from core.models.threads import judge_each
from core.person.mentions import first_pronoun
from core.person.plans import Plan, every_plan, is_about_owing
from core.text.dates import Mention
from core.text.dates.pinning import pinned_days, without_dates
from core.text.restating import share_a_word
from core.text.sentences import clause_spans

if TYPE_CHECKING:
    from core.models.encoder import Encoder
    from core.models.judge import Judge

# Fitted by tests/benchmarks/fit_closing.py. A score of 0 is as likely as that the news is about no plan that we know.
WEIGHTS = {"bias": 0.01, "ended": 0.74, "nearness": 0.95, "event_called_off": 0.44, "debt": -0.65}
_NEWEST, _SHARING, _LOOKED_THROUGH, _READ = 24, 6, 300, 4
# "That went well" comes a little after the day.
_AFTERWARDS, _FAR_OFF = timedelta(days=3), timedelta(days=14)
_DEADLINE = re.compile(r"(?i)\b(?:by|before|due|until|deadline|expires?|runs out)\b|前|截止|到期")
_OWN_PART = re.compile(r"(?i)\d|\b(?:i|me|my|we|us|our)\b|[我咱俺]")
_USUAL_COSINE, _SMOOTHING = 0.25, 0.02
# The odds that the news ends a second plan, and the chance that the two are one.
_LIKELY_ALONE, _ONE_PLAN = 1.5, 0.9


class Closing(NamedTuple):
    """`plans` are one plan, and any reminder of it such as "I still haven't paid her"."""

    plans: list[Fact]
    chance: float
    truth: Literal["done", "withdrawn"]


class Signs(NamedTuple):
    """`values` are named as `WEIGHTS` are."""

    values: dict[str, float]
    truth: Literal["done", "withdrawn"]


def plan_ended_by(library: Library, judge: "Judge", encoder: "Encoder", news: Fact) -> Closing | None:
    """The speaker's plan that this news of something done or called off is likeliest to be about."""
    plans = {plan.told.id: plan for plan in _candidates(library, news)}
    facts = [fact for fact in facts_with_ids(library, plans) if fact.holds and are_comparable(fact, news)]
    facts.sort(key=lambda fact: -_nearness(judge, encoder, matter_of(fact.content), news.content))
    facts = facts[:_READ]
    signs = judge_each(lambda x: signs_of(judge, encoder, x.content, news.content, bool(plans[x.id].days)), facts)
    odds = [math.exp(_weighed(each.values)) for each in signs]
    for number, fact in enumerate(facts):
        if signs[number].truth == "done" and _is_far_off(plans[fact.id], library.clock.day(news.time)):
            odds[number] = 0
    best = odds.index(max(odds)) if odds else None
    # Nothing has been done yet on a day that is still to come.
    if best is None or (signs[best].truth == "done" and _days_ahead(library, news)):
        return None
    rivals = (n for n, each in enumerate(odds) if n != best and each >= _LIKELY_ALONE)
    same = [best, *(n for n in rivals if _are_one_plan(judge, facts[n], facts[best]))]
    return Closing([facts[n] for n in same], sum(odds[n] for n in same) / (1 + sum(odds)), signs[best].truth)


def _are_one_plan(judge: "Judge", *plans: Fact) -> bool:
    earlier, later = (without_dates(matter_of(each.content)) for each in sorted(plans, key=lambda each: each.time))
    chances = judge.relate(earlier, later)
    return chances["adds"] + chances["repeat"] >= _ONE_PLAN


def signs_of(judge: "Judge", encoder: "Encoder", plan: str, news: str, has_days: bool) -> Signs:
    plan = matter_of(plan)
    chances = judge.relate(without_dates(plan), without_dates(news))
    values = {
        "bias": 1.0,
        "ended": _log_odds(chances["cancels"] + chances["done"] + chances["replaces"]),
        "nearness": _nearness(judge, encoder, plan, news),
        "event_called_off": has_days * chances["cancels"] / (chances["cancels"] + chances["done"] + 1e-9),
        # All news of the person to whom it is owed lies near a debt.
        "debt": float(is_about_owing(plan)),
    }
    return Signs(values, "withdrawn" if chances["cancels"] > chances["done"] else "done")


def matter_of(plan: str) -> str:
    """A plan less a closing remark on someone, as in "I owe Jo 50, she's taking her test", which has its own news."""
    later = clause_spans(plan, 0, len(plan))[1:]
    return next((plan[:start] for start, _ in later if _is_a_remark(plan[start:])), plan)


def _is_a_remark(rest: str) -> bool:
    pronoun = first_pronoun(rest)
    return pronoun is not None and pronoun.start == 0 and not (is_about_owing(rest) or _OWN_PART.search(rest))


def _nearness(judge: "Judge", encoder: "Encoder", plan: str, news: str) -> float:
    """For this the judge need not read the pair."""
    from core.facts.neighbours import nearness_of

    return 10 * (nearness_of(judge, encoder, plan, news).meaning - _USUAL_COSINE)


def _log_odds(chance: float) -> float:
    return math.log((chance + _SMOOTHING) / (1 - chance + _SMOOTHING))


def _weighed(values: Mapping[str, float]) -> float:
    return sum(WEIGHTS[name] * value for name, value in values.items())


def _candidates(library: Library, news: Fact) -> list[Plan]:
    since = library.clock.day(news.time) - _AFTERWARDS
    earlier = (plan for plan in every_plan(library, news.scope) if plan.told.time < news.time)
    plans = [plan for plan in earlier if plan.state(since) == "open"][:_LOOKED_THROUGH]
    if named := _days_ahead(library, news):
        plans = [x for x in plans if any(a.first <= b.last and b.first <= a.last for a in x.days for b in named)]
    older = [plan for plan in plans[_NEWEST:] if share_a_word(plan.told.content, news.content)]
    return plans[:_NEWEST] + older[:_SHARING]


def _is_far_off(plan: Plan, today: date) -> bool:
    """An event that is weeks away may be called off, but is not over. What has a deadline may be done early."""
    is_event = bool(plan.days) and not plan.is_debt and not _DEADLINE.search(plan.told.content)
    return is_event and plan.days[0].first > today + _FAR_OFF


def _days_ahead(library: Library, news: Fact) -> list[Mention]:
    return [each for each in pinned_days(news.content) if each.first > library.clock.day(news.time)]
