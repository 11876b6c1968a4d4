"""Forgetting, as far as it concerns Markdown."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from core.documents.hiding import hide
from core.documents.listing import documents
from core.documents.passages import passages
from core.errors import UserError
from core.fragments.records import Fragment
from core.library import Library


def erase(library: Library, scope: str, fragments: Sequence[Fragment], texts: Sequence[str]) -> list[Path]:
    """Erase these from the block and the archives. Return other people's files in which they could only be hidden."""
    wanted = {" ".join(text.casefold().split()) for text in texts}
    hidden_in = []
    for document in documents(library):
        with suppress(UserError, OSError):
            found = passages(library, document) if document.scope == scope else []
            if matches := [each.text for each in found if " ".join(each.text.casefold().split()) in wanted]:
                hide(library, scope, matches)
                hidden_in.append(document.path)
    return hidden_in
