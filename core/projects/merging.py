"""Make two projects one."""

from core.facts.finding import facts_of_project
from core.facts.records import update_fact
from core.journal import projects, sessions
from core.journal.messages import move_messages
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
        move_messages(library, merged.id, kept.id)
        sessions.move_sessions(library, merged.id, kept.id)
        for fact in facts_of_project(library, merged.id):
            update_fact(library, fact, "moved", project=kept.id)
