"""Use strengthens a fragment. A surface fragment fades with disuse; a deep one does not."""

import msgspec

from core.clock import DAY
from core.fragments.records import Fragment, get_fragment
from core.library import Library

# Fading stops at the default search threshold, so that time alone never hides a memory.
FLOOR = 0.2
UNUSED_DAYS = 30
_HALF_FADED = 60 * DAY
_GAIN = 0.1


def current_weight(fragment: Fragment, now: float) -> float:
    if fragment.layer == "deep" or fragment.weight <= FLOOR:
        return fragment.weight
    idle = max(0, now - (fragment.weighed or fragment.created))
    return FLOOR + (fragment.weight - FLOOR) / (1 + idle / _HALF_FADED)


def current_weight_sql(now: float) -> str:
    """`current_weight` as an SQL expression, to sort and average by."""
    return f"""(CASE WHEN layer = 'deep' OR weight <= {FLOOR} THEN weight
        ELSE {FLOOR} + (weight - {FLOOR}) / (1 + max(0, {now} - coalesce(weighed, created)) / {_HALF_FADED}) END)"""


def reinforce(library: Library, fragment: Fragment, message: str | None = None) -> Fragment:
    """Count one use, which makes no revision. `message` is the journal id of a message that said it again."""
    now = library.clock.now()
    with library.db.write():
        current = get_fragment(library, fragment.id) or fragment
        if message is not None and not _note_repeat(library, current, message):
            return current
        weight = current_weight(current, now)
        weight += _GAIN * (1 - weight)
        library.db.run(
            "UPDATE fragments SET weight = ?, weighed = ?, last_used = ?, uses = uses + 1 WHERE id = ?",
            (weight, now, now, current.id),
        )
    return msgspec.structs.replace(current, weight=weight, weighed=now, last_used=now, uses=current.uses + 1)


def _note_repeat(library: Library, fragment: Fragment, message: str) -> bool:
    sql = "INSERT OR IGNORE INTO fragment_repeats VALUES (?, ?)"
    return message != fragment.message and library.db.run(sql, (fragment.id, message)).rowcount > 0
