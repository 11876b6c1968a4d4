"""Where an upload or a download lies while it is being handled. An upload is not masked, so none may stay."""

import shutil
from tempfile import TemporaryDirectory

from core.library import Library
from core.store.files import make_private_folder


def scratch_folder(library: Library) -> TemporaryDirectory[str]:
    return TemporaryDirectory(dir=make_private_folder(library.places.transfers))


def clear_scratch(library: Library) -> None:
    """Remove what a kill in the middle of a transfer left."""
    shutil.rmtree(library.places.transfers, ignore_errors=True)
