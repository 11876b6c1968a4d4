"""Bringing in what the user already has."""

from typing import Literal

from core.chats.ids import canonical_scope
from core.library import Library
from core.operations.arguments import Name
from core.operations.registry import Result, operation
from core.store.files import named_path


@operation(name="import")
def import_(
    library: Library,
    *,
    path: Name,
    scope: Name | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    dry_run: bool = False,
) -> Result:
    """Import a file, zip or folder, whose format is recognised. A second import adds nothing.

    With no `scope`, a WhatsApp export becomes a chat of its own, and an agent's history is the owner's.
    `date_order` is needed where day and month could be read either way.
    """
    from core.importers.running import Imports

    named = None if scope is None else canonical_scope(scope)
    return library.part(Imports).run(named_path(path), named, date_order, dry_run)


@operation(reads_only=True)
def import_progress(library: Library) -> Result:
    """List the imports that are running, each with its `path`, counts, and `progress` from 0 to 1."""
    from core.importers.running import Imports

    return {"imports": library.part(Imports).progress()}
