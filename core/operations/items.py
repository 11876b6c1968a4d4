"""Opening and forgetting whatever search returns."""

from typing import Annotated

from msgspec import Meta

from core.errors import UserError
from core.library import Library
from core.operations.arguments import Name
from core.operations.registry import ANYONE, OWNER_AND_AGENT, Result, operation
from core.recall.items import describe_item, find_item
from core.scopes import View


@operation(ANYONE, name="open", reads_only=True)
def open_item(library: Library, view: View, *, id: Name, around: Annotated[int, Meta(ge=0, le=200)] = 3) -> Result:
    """Read a search result in full, with the conversation around it."""
    return describe_item(library, view, find_item(library, view, id), around)


@operation(OWNER_AND_AGENT, destroys=True)
def forget(
    library: Library, view: View, *, id: Name | None = None, ids: tuple[Name, ...] = (), dry_run: bool = False
) -> Result:
    """Erase search results for good, only when the user asks. Show them a `dry_run` first, and then `remaining`.

    A message goes with its fragments. A fragment goes with its history, and is cut out wherever it was said or echoed.
    A dry run erases nothing, and lists what would go as `items`.
    """
    from core.jobs.forget import erasing

    if id is None and not ids:
        raise UserError("`forget` needs an `id`.", "Give the `id` of a search result, or several as `ids`.")
    return erasing.forget(library, view, ids if id is None else (id, *ids), dry_run=dry_run)


@operation(destroys=True)
def fragment_empty_trash(library: Library, view: View) -> Result:
    """Erase the fragments in the trash for good. Their messages stay searchable, but are not handed to agents."""
    from core.jobs.forget import erasing

    return erasing.empty_trash(library, view)
