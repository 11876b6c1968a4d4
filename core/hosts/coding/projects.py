"""Which project a working folder belongs to."""

from pathlib import Path


def project_of(folder: str | None) -> str | None:
    """Return the repository that holds the folder, or else the folder itself."""
    if not folder:
        return None
    path = Path(folder)
    try:
        # A repository of dotfiles would make the whole home one project.
        return next((str(up) for up in (path, *path.parents) if up != Path.home() and (up / ".git").exists()), folder)
    except OSError:
        return folder
