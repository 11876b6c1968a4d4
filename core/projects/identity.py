"""Which project a folder belongs to: that of its remote, else of its first commit, else the folder's own."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from core.journal import projects
from core.journal.projects import Checkout
from core.library import Library
from core.places import user_home
from core.projects import repositories
from core.projects.merging import merge_projects
from core.store.state import get_state, set_state
from core.text.strings import well_formed

_OLD_IDS_LOOKED_UP = "folder_projects_identified"


def project_of(library: Library, place: str | None) -> str | None:
    """Return the id of the project that a folder belongs to, or that another key stands for.

    Worktrees, clones and moved folders are one project. Git is run only for a folder that is new or has changed.
    """
    if not place:
        return None
    place = well_formed(place)
    if not Path(place).is_absolute():
        return _named(library, place)
    root = root_of(library, place)
    # On a full disk, the folder is taken for what it was before.
    with suppress(sqlite3.OperationalError):
        _identify_old_projects(library)
        return _identified(library, root)
    return known.project if (known := projects.get_checkout(library, str(root))) else _named(library, str(root))


def root_of(library: Library, folder: str) -> Path:
    return repositories.root_of(Path(folder), user_home(library.environ))


def _named(library: Library, key: str) -> str:
    """A key that is not known may be the name of just one project."""
    if found := projects.get_project(library, key):
        return found.id
    named = [each.id for each in projects.every_project(library) if each.title.casefold() == key.casefold()]
    return named[0] if len(named) == 1 else key


def _identified(library: Library, root: Path) -> str:
    known, stamp = projects.get_checkout(library, str(root)), repositories.config_stamp(root)
    # A folder that is gone stays what it was. A repository with nothing to name it by may have a commit by now.
    if known and (not stamp or (known.stamp == stamp and (known.remote or known.first_commit))):
        return known.project
    if not stamp:
        return _named(library, str(root))
    remote, commit = repositories.remote_of(root, library.environ), repositories.first_commit_of(root, library.environ)
    key = remote or (f"commit:{commit[:16]}" if commit else str(root))
    with library.db.write():
        project = projects.ensure_project(library, key, None if remote else root.name).id
        if (earlier := _earlier_project(library, root, known, remote, commit)) and earlier != project:
            merge_projects(library, earlier, project)
        if (seen := Checkout(str(root), project, stamp, remote, commit)) != known:
            projects.store_checkout(library, seen)
    return project


def _earlier_project(
    library: Library, root: Path, known: Checkout | None, remote: str | None, commit: str | None
) -> str | None:
    """The project that this same work belonged to before it had a commit or a remote, or before its remote moved."""
    if known is None:
        return found.id if (found := projects.get_project(library, str(root))) and not found.merged_into else None
    # Another repository may have been put in the same folder.
    is_same = known.first_commit == commit if known.first_commit else known.remote in (None, remote)
    return known.project if is_same else None


def _identify_old_projects(library: Library) -> None:
    """Format 7 named each project by its folder. Those folders are looked up once, so that their clones find them."""
    if not get_state(library.db, _OLD_IDS_LOOKED_UP):
        for folder in map(Path, projects.projects_never_seen(library)):
            if folder.is_absolute():
                _identified(library, folder)
        set_state(library.db, _OLD_IDS_LOOKED_UP, True)
