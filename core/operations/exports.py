"""Taking everything out."""

from core.library import Library
from core.operations.arguments import Name
from core.operations.registry import Result, operation
from core.store.files import named_path


@operation()
def export(library: Library, *, path: Name) -> Result:
    """Write everything, as Markdown and JSON, to a new folder or, if `path` ends in .zip, a zip. `import` reads it."""
    from core.jobs.export import writing

    return writing.export(library, named_path(path))
