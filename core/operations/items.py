"""Opening and forgetting whatever search returns."""

from typing import Annotated

from msgspec import Meta

from core.errors import UserError
from core.forgetting import erasing
from core.forgetting.finding import describe_item, find_item
from core.library import Library
from core.operations.arguments import Name
from core.operations.registry import ANYONE, OWNER_AND_AGENT, Result, operation
from core.scopes import View


@operation(ANYONE, name="open", reads_only=True)
def open_item(library: Library, view: View, *, id: Name, around: Annotated[int, Meta(ge=0, le=200)] = 3) -> Result:
    """Read a search result in full, with the conversation around it."""
    return describe_item(library, view, find_item(library, view, id), around)


@operation(OWNER_AND_AGENT, destroys=True)
def forget(library: Library, view: View, *, id: Name | None = None, ids: tuple[Name, ...] = ()) -> Result:
    """Erase search results for good, only when the user asks. Tell them what `remaining` lists.

    A message takes its fragments with it; a fragment, its history and every message that said it.
    """
    if id is None and not ids:
        raise UserError("`forget` needs an `id`.", "Give the `id` of a search result, or several as `ids`.")
    return erasing.forget(library, view, ids if id is None else (id, *ids)).describe()


@operation(destroys=True)
def fragment_empty_trash(library: Library, view: View) -> Result:
    """Erase the fragments in the trash for good. The messages that they came from stay."""
    return erasing.empty_trash(library, view).describe()
