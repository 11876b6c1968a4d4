"""The one reminder of the morning."""

from datetime import timedelta

from core.events import add_event
from core.facts.records import facts_with_ids
from core.library import Library
from core.person.plans import plans_in
from core.scopes import OWNER
from core.store.state import get_state, set_state

_HOURS = range(8, 18)
# "In three weeks" names a whole week, and nothing is due on its Monday.
_VAGUE = timedelta(days=6)
_LAST_DAY = "reminded_on"


def remind(library: Library) -> None:
    """Add a `reminder` event, at most once a day, if any of the owner's plans from earlier days begins today."""
    today, hour = library.clock.today(), library.clock.local(library.clock.now()).hour
    if not library.settings.general.morning_reminder or hour not in _HOURS:
        return
    if get_state(library.db, _LAST_DAY) == str(today):
        return
    begin = [
        plan.told.id
        for plan in plans_in(library, OWNER, "open")
        if plan.said < today and any(first == today and last - first < _VAGUE for first, last in plan.days)
    ]
    if due := sum(fact.sure for fact in facts_with_ids(library, begin)):
        with library.db.write():
            set_state(library.db, _LAST_DAY, str(today))
            add_event(library, "reminder", plans=due)
