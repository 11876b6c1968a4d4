"""Bringing in what the user already has."""

from typing import Annotated, Literal

from msgspec import Meta

from core.chats.ids import canonical_scope
from core.library import Library
from core.operations.arguments import Limit, Name
from core.operations.registry import Result, operation
from core.store.files import named_path


@operation(name="import")
def import_(
    library: Library,
    *,
    path: Name,
    scope: Name | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    year: Annotated[int, Meta(ge=2009, le=2499)] | None = None,
    calendar: Literal["gregorian", "ethiopian"] | None = None,
    confirm: bool = False,
    lift_bar: bool = False,
    dry_run: bool = False,
) -> Result:
    """Import a file, zip or folder, whose format is recognised. A second import adds nothing.

    With no `scope`, a WhatsApp export becomes a chat of its own, and an agent's history is the owner's; putting that
    in a chat needs `confirm`. `date_order` is needed where dates could be read in several orders, `year` where they
    have none, and `calendar` where they may be Ethiopian.
    `lift_bar` lets the past of an erased chat in again. `import_undo` takes the result's `id`.
    """
    from core.importers.running import Imports

    named = None if scope is None else canonical_scope(scope)
    return library.part(Imports).run(
        named_path(path), named, date_order, dry_run, year=year, calendar=calendar, confirm=confirm, lift_bar=lift_bar
    )


@operation(reads_only=True)
def import_list(library: Library, *, limit: Limit = 20) -> Result:
    """List the imports that can be undone, newest first, each with its `id`."""
    from core.importers.undoing import list_imports

    return {"imports": list_imports(library, limit)}


@operation(destroys=True)
def import_undo(library: Library, *, id: Name) -> Result:
    """Take away what an import added, with the fragments made from it. The same file can be imported again.

    `removed` counts what went. `kept` counts the messages that stay because a host has since brought them too.
    """
    from core.importers.running import Imports

    return library.part(Imports).undo(id)


@operation(reads_only=True)
def import_progress(library: Library) -> Result:
    """List the imports that are running, each with its `path`, counts, and `progress` from 0 to 1."""
    from core.importers.running import Imports

    return {"imports": library.part(Imports).progress()}
