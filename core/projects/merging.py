"""Make two projects one."""

from collections.abc import Iterable

from core.facts.finding import facts_of_project
from core.facts.records import update_fact
from core.journal import projects, sessions
from core.journal.messages import move_messages
from core.journal.projects import Project
from core.library import Library


def merge_projects(library: Library, project: str, into: str) -> None:
    """Move a project's messages, sessions and facts to another. What the user chose for either holds for both."""
    with library.db.write():
        merged, kept = projects.ensure_project(library, project), projects.ensure_project(library, into)
        if merged.id == kept.id:
            return
        chosen = merged if merged.changed and not kept.changed else kept
        choices = kept._replace(name=chosen.name, ignored=kept.ignored or merged.ignored, changed=chosen.changed)
        projects.store_project(library, choices)
        projects.redirect_project(library, merged.id, kept.id)
        _move_records(library, merged.id, kept.id)


def adopt_projects(library: Library, theirs: Iterable[Project]) -> None:
    """Take in another home's projects. Of two choices by the user, the later one holds."""
    for project in (theirs := list(theirs)):
        ours = projects.ensure_project(library, project.id, project.name)
        if not project.merged_into and project.changed > ours.changed:
            projects.store_project(library, project._replace(id=ours.id))
    for project in theirs:
        if project.merged_into:
            merge_projects(library, project.id, project.merged_into)


def follow_merges(library: Library) -> None:
    """Move the records that came in from a backup or an export under a key which has since been merged."""
    in_use = sessions.sessions_by_project(library)
    for project in projects.every_project(library, with_merged=True):
        if project.merged_into and (project.id in in_use or facts_of_project(library, project.id)):
            _move_records(library, project.id, project.merged_into)


def _move_records(library: Library, project: str, into: str) -> None:
    move_messages(library, project, into)
    sessions.move_sessions(library, project, into)
    for fact in facts_of_project(library, project):
        update_fact(library, fact, "moved", project=into)
