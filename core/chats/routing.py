"""Which of a chat's files each saved item goes to."""

from collections.abc import Sequence

from core.fragments.records import Fragment
from core.library import Library


def file_in_chat(library: Library, scope: str, fragments: Sequence[Fragment]) -> None:
    """Write a save's new fragments to the chat's files. Runs before the save commits, so it must be safe to repeat."""
