"""The projects that messages belong to, and the folders in which each was seen.

A project's id is the first key that it was known by: its remote, its first commit, its folder or a caller's name for
it. Any other key for it is a row that is `merged_into` it.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from core.library import Library

# A shorter name, such as "ui", is too often just a word.
_SHORTEST_NAME = 3


class Project(NamedTuple):
    """`name` is None unless the user gave one, or the id says nothing. `changed` is when the user last chose."""

    id: str
    name: str | None = None
    merged_into: str | None = None
    ignored: bool = False
    changed: float = 0.0

    @property
    def title(self) -> str:
        return self.name or re.split(r"[/\\]", self.id.rstrip("/\\"))[-1] or self.id


class Checkout(NamedTuple):
    """A folder as it was when its `stamp` was taken. `remote` holds no credentials."""

    folder: str
    project: str
    stamp: str
    remote: str | None
    first_commit: str | None


def get_project(library: Library, key: str) -> Project | None:
    """Return the project that this key stands for."""
    row = library.db.row("SELECT * FROM projects WHERE id = ?", (key,))
    if row and row["merged_into"]:
        row = library.db.row("SELECT * FROM projects WHERE id = ?", (row["merged_into"],))
    return Project(*row) if row else None


def ensure_project(library: Library, key: str, name: str | None = None) -> Project:
    """Return the project that this key stands for, and make it if there is none."""
    if found := get_project(library, key):
        return found
    library.db.insert("projects", Project(key, name)._asdict(), "IGNORE")
    return Project(key, name)


def is_ignored(library: Library, key: str | None) -> bool:
    return bool(key and (found := get_project(library, key)) and found.ignored)


def project_name(library: Library, id: str) -> str:
    return (get_project(library, id) or Project(id)).title


def every_project(library: Library, *, with_merged: bool = False) -> list[Project]:
    rows = library.db.rows("SELECT * FROM projects WHERE ? OR merged_into IS NULL ORDER BY id", (with_merged,))
    return [Project(*row) for row in rows]


def projects_named_in(library: Library, prompt: str) -> set[str]:
    """Return the ids of the projects whose name stands in the prompt as a name.

    A name that is one plain word, such as "api", counts only beside a word like "repo", or in backticks.
    """
    text = prompt.casefold()
    titles = ((project.id, project.title.casefold()) for project in every_project(library))
    return {id for id, title in titles if title in text and _is_named(title, text)}


def _is_named(title: str, text: str) -> bool:
    name = rf"(?<![a-z0-9_-]){re.escape(title)}(?![a-z0-9_-])"
    if not title.isalpha() and len(title) >= _SHORTEST_NAME:
        return re.search(name, text) is not None
    kind = r"(?:repo|repository|project|codebase|app|项目|專案|仓库|倉庫)"
    beside = rf"{name}(?:'s)? ?(?:那个|这个|的)?{kind}|{kind} ?{name}|`{name}`"
    # "How did we do it in atlas?", but not "in the api layer".
    within = rf"\b(?:in|for|from|on) {name}(?! (?!(?:and|or|but|we|i|you|too|as|for|to|last|yesterday)\b)[a-z])"
    return re.search(rf"{beside}|{within}|在 ?{name} ?[里裡中那]", text) is not None


def store_project(library: Library, project: Project) -> None:
    library.db.insert("projects", project._asdict(), "REPLACE")


def redirect_project(library: Library, key: str, into: str) -> None:
    """Let a key, and every key that led to it, stand for another project."""
    ensure_project(library, key)
    library.db.run("UPDATE projects SET merged_into = ?2 WHERE ?1 IN (id, merged_into)", (key, into))
    library.db.run("UPDATE checkouts SET project = ? WHERE project = ?", (into, key))


def get_checkout(library: Library, folder: str) -> Checkout | None:
    row = library.db.row("SELECT * FROM checkouts WHERE folder = ?", (folder,))
    return Checkout(*row) if row else None


def store_checkout(library: Library, checkout: Checkout) -> None:
    library.db.insert("checkouts", checkout._asdict(), "REPLACE")


def folders_of(library: Library, project: str) -> list[str]:
    return library.db.column("SELECT folder FROM checkouts WHERE project = ? ORDER BY folder", (project,))


def projects_never_seen(library: Library) -> list[str]:
    """The ids that were never looked up as folders."""
    sql = """SELECT id FROM projects WHERE merged_into IS NULL
             AND id NOT IN (SELECT folder FROM checkouts UNION ALL SELECT project FROM checkouts)"""
    return library.db.column(sql)


def ensure_projects(library: Library, keys: Iterable[str | None]) -> dict[str | None, Project]:
    return {key: ensure_project(library, key) for key in set(keys) if key}
