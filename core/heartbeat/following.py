"""Keep hot memory in step with the fragments that its entries repeat."""

from core.library import Library


def follow_fragments(library: Library) -> None:
    """Reword or withdraw the entries whose fragments changed. Call this after the change is committed."""
