"""Putting back what was removed."""

from itertools import islice

from core.jobs import removals
from core.library import Library
from core.operations.arguments import Count, Limit
from core.operations.registry import Result, operation


@operation(reads_only=True)
def removal_list(library: Library, *, limit: Limit = 100) -> Result:
    """List the hot entries, synonyms and assistants that were removed in the last 90 days, newest first."""
    return {"removals": list(islice(removals.list_removals(library), limit))}


@operation()
def removal_undo(library: Library, *, seq: Count) -> Result:
    """Put back what a removal took. `seq` is from `removal_list`, or is the `removal` that the removing call gave."""
    removals.put_back(library, seq)
    return {"seq": seq}
