"""Plans, to-dos and debts: the facts that the judge took for one, and any that names a day still to come."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import filterfalse
from typing import Literal, NamedTuple

from core.facts.editing import restore
from core.facts.personal import Told
from core.facts.records import Fact, Truth
from core.facts.revisions import revise
from core.library import Library
from core.person.following import Follower
from core.text.dates.periods import Period
from core.text.dates.pinning import pinned_days, planned_days

State = Literal["open", "done", "cancelled", "past"]
# The categories of a plan or to-do, and of the news that one is off or done.
TASK, OUTCOME = "task", "outcome"
_NEVER_PLANS = ("preference", "lesson", "people")
_CLOSED: dict[Truth, State] = {"done": "done", "withdrawn": "cancelled"}
# A to-do with no day is past once it is this old. Imported history would otherwise leave years of them open.
LAPSES_AFTER = timedelta(days=90)
_OWING = re.compile(
    r"(?i)\b(?:ow(?:e[sd]?|ing)|debts?|lent|borrowed|repay|iou|(?:pay|paid|paying|give)(?: \w+){0,2} back)\b"
    r"|欠|借|垫|墊|还钱|还款|还清|没还|[债債账]"
)

# Whatever kind of fact the judge took it for, "owe" with a sum is a debt.
_SUM_OWED = re.compile(r"(?i)(?:\bowes?\b|欠)[^.,，。]{0,24}?(?:\d|[一二两三四五六七八九十][十百千万块])")


class Plan(NamedTuple):
    """`days` are those that it names, from the day on which it was `said`."""

    told: Told
    said: date
    days: tuple[Period, ...]
    is_debt: bool

    def when(self, today: date) -> Period | None:
        """Its next days or, if all have gone by, its last."""
        return next((each for each in self.days if each.last >= today), self.days[-1] if self.days else None)

    def state(self, today: date) -> State:
        if closed := _CLOSED.get(self.told.truth):
            return closed
        # Money is owed until it is paid, whatever day was named.
        if self.is_debt and not self.told.imported:
            return "open"
        if self.days:
            return "open" if max(each.last for each in self.days) >= today else "past"
        return "open" if self.told.pinned or today - self.said <= LAPSES_AFTER else "past"


def is_about_owing(text: str) -> bool:
    return _OWING.search(text) is not None


def every_plan(library: Library, scope: str) -> list[Plan]:
    """Newest first."""
    return library.part(_follower).current(scope)


def plans_in(library: Library, scope: str, state: State) -> list[Plan]:
    """Open plans come soonest first, and then those with no day. The others come newest first."""
    today = library.clock.today()
    found = [plan for plan in every_plan(library, scope) if plan.state(today) == state]
    if state != "open":
        return sorted(found, key=lambda plan: plan.days[-1].last if plan.days else plan.said, reverse=True)
    return sorted(found, key=lambda plan: when.last if (when := plan.when(today)) else date.max)


def set_state(library: Library, fact: Fact, state: Literal["open", "done", "cancelled"]) -> Fact:
    """Close a plan by hand, or open it again. The statement that had closed it stays as it is."""
    if state == "open":
        return fact if fact.truth == "current" else restore(library, fact, keep_both=True)
    return revise(library, fact, "edited", truth="done" if state == "done" else "withdrawn")


def _follower(library: Library) -> Follower[Plan, list[Plan]]:
    return Follower(library, _read, _gather)


def _read(library: Library, facts: Sequence[Told]) -> dict[str, Plan]:
    plans = {}
    for told in facts:
        is_task = told.category == TASK or bool(told.category != OUTCOME and _SUM_OWED.search(told.content))
        if told.truth == "earlier" or told.category in _NEVER_PLANS or not (is_task or "(" in told.content):
            continue
        said = library.clock.day(told.time)
        if is_task:
            days = planned_days(told.content, said)
        else:
            days = sorted(Period(pin.first, pin.last) for pin in pinned_days(told.content) if pin.first > said)
        is_debt = is_task and is_about_owing(told.content)
        # The day in "borrowed 50 today" is not when it is due.
        days = [each for each in days if not is_debt or each.last > said]
        # A project's own to-dos are in its handoff. A doubtful one with no day is mostly an order for that turn.
        if days or (is_task and told.applies != "project" and (told.sure or is_debt)):
            plans[told.id] = Plan(told, said, tuple(days), is_debt)
    return plans


def _gather(plans: list[Plan]) -> list[Plan]:
    """Newest first. A remark on a plan, or news that it is done or off, is not a plan unless it names another day."""
    closing = {plan.told.superseded_by for plan in plans}
    linked = {plan.told.amended_by: plan.told.message for plan in plans}

    def is_remark(plan: Plan) -> bool:
        if plan.told.category == OUTCOME:
            return plan.told.id in closing or plan.told.id in linked
        if not (plan.days or plan.is_debt) and plan.told.message and linked.get(plan.told.id) == plan.told.message:
            return True
        return plan.told.id in closing and not any(each.first > plan.said for each in plan.days)

    return sorted(filterfalse(is_remark, plans), key=lambda plan: (plan.told.time, plan.told.id), reverse=True)
