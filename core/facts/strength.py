"""Use strengthens a fact. A surface fact fades with disuse; a deep one does not."""

from core.clock import DAY
from core.facts.records import Fact, get_fact, update_fact
from core.library import Library

# Fading stops at the default search threshold, so that time alone never hides a memory.
FLOOR = 0.2
UNUSED_DAYS = 30
_HALF_FADED = 60 * DAY
_GAIN = 0.1


def current_weight(fact: Fact, now: float) -> float:
    if fact.layer == "deep" or fact.weight <= FLOOR:
        return fact.weight
    idle = max(0, now - (fact.weighed or fact.created))
    return FLOOR + (fact.weight - FLOOR) / (1 + idle / _HALF_FADED)


def current_weight_sql(now: float) -> str:
    """`current_weight` as an SQL expression, to sort and average by."""
    return f"""(CASE WHEN layer = 'deep' OR weight <= {FLOOR} THEN weight
        ELSE {FLOOR} + (weight - {FLOOR}) / (1 + max(0, {now} - coalesce(weighed, created)) / {_HALF_FADED}) END)"""


def reinforce(library: Library, fact: Fact) -> Fact:
    """Count one use, which makes no revision."""
    now = library.clock.now()
    with library.db.write():
        current = get_fact(library, fact.id) or fact
        weight = current_weight(current, now)
        weight += _GAIN * (1 - weight)
        return update_fact(library, current, None, weight=weight, weighed=now, last_used=now, uses=current.uses + 1)
