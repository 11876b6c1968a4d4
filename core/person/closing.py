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
from core.person.plans import Plan, every_plan
from core.text.dates import Mention
from core.text.dates.pinning import pinned_days, without_dates
from core.text.restating import share_a_word

if TYPE_CHECKING:
    from core.models.encoder import Encoder
    from core.models.judge import Judge

# Fitted by tests/benchmarks/fit_closing.py. A score of 0 is as likely as that the news is about no plan that we know.
WEIGHTS = {
    "bias": -0.22,
    "ended": 0.39,
    "nearness": 1.15,
    "shares_a_word": 1.79,
    "unnamed_to_do": -0.36,
    "event_called_off": 0.83,
    "named_to_do_done": 1.76,
}
_NEWEST, _SHARING, _LOOKED_THROUGH, _READ = 24, 6, 300, 4
# "That went well" comes a little after the day.
_AFTERWARDS, _FAR_OFF = timedelta(days=3), timedelta(days=14)
_DEADLINE = re.compile(r"(?i)\b(?:by|before|due|until|deadline|expires?|runs out)\b|前|截止|到期")
_USUAL_COSINE, _SMOOTHING = 0.25, 0.02


class Closing(NamedTuple):
    plan: Fact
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
    facts.sort(key=lambda fact: -_weighed(_likeness(judge, encoder, fact.content, news.content)))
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
    return Closing(facts[best], odds[best] / (1 + sum(odds)), signs[best].truth)


def signs_of(judge: "Judge", encoder: "Encoder", plan: str, news: str, has_days: bool) -> Signs:
    chances, likeness = judge.relate(without_dates(plan), without_dates(news)), _likeness(judge, encoder, plan, news)
    ended, shares = chances["cancels"] + chances["done"] + chances["replaces"], likeness["shares_a_word"]
    called_off = chances["cancels"] / (chances["cancels"] + chances["done"] + 1e-9)
    values = {
        "bias": 1.0,
        "ended": math.log((ended + _SMOOTHING) / (1 - ended + _SMOOTHING)),
        **likeness,
        # News of a debt or a to-do nearly always names it.
        "unnamed_to_do": float(not (shares or has_days)),
        "event_called_off": has_days * called_off,
        "named_to_do_done": (shares and not has_days) * (1 - called_off),
    }
    return Signs(values, "withdrawn" if chances["cancels"] > chances["done"] else "done")


def _likeness(judge: "Judge", encoder: "Encoder", plan: str, news: str) -> dict[str, float]:
    """The signs for which the judge need not read the pair."""
    from core.facts.neighbours import nearness_of

    nearness = 10 * (nearness_of(judge, encoder, plan, news).meaning - _USUAL_COSINE)
    return {"nearness": nearness, "shares_a_word": float(share_a_word(plan, news))}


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
