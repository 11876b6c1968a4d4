"""Which projects' memories a thread is handed, and how those from elsewhere are labelled."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from core.journal.projects import project_name, projects_named_in
from core.library import Library
from core.recall.candidates import Reach
from core.recall.hits import Hit
from core.recall.need import Needs
from core.recall.query import is_a_question

# Between a project and private life a line crosses only for a prompt that asks for a memory, and if it is the answer.
_ASKS_FOR_A_MEMORY, _ANSWERS = 0.5, 0.3


class ProjectRules:
    """For one prompt, from a thread in `project` or, with None, from a private one."""

    def __init__(self, library: Library, project: str | None, prompt: str, need: Needs) -> None:
        self._library = library
        self._own = {project} if project else set()
        named = projects_named_in(library, prompt)
        asks = 1 - need["none"] - need["resume"] - need["advice"] >= _ASKS_FOR_A_MEMORY
        # With no judge every prompt seems to need a memory.
        asks &= need["recall"] < 1 or is_a_question(prompt)
        self.reach = Reach(frozenset(self._own | named), in_project=bool(project), across=asks)

    def labelled(self, hits: Iterable[Hit]) -> Iterator[Hit]:
        """Those that the thread may have. A linked statement can come from anywhere, so each hit is checked."""
        for hit in hits:
            if hit.project in self._own or not (hit.project or self.reach.in_project):
                yield hit
            elif hit.applies == "work":
                yield replace(hit, label="for all work") if hit.project else hit
            elif self._is_allowed(hit):
                is_private = hit.project is None or (hit.applies == "life" and hit.project not in self.reach.projects)
                private = "private" if is_private and self.reach.in_project else None
                yield replace(hit, label=private or f"project {project_name(self._library, hit.project or '')}")

    def _is_allowed(self, hit: Hit) -> bool:
        if hit.project in self.reach.projects or (hit.applies == "life" and not self.reach.in_project):
            return True
        between_projects = self.reach.in_project and hit.project and hit.applies != "life"
        return self.reach.across and hit.relevance >= _ANSWERS and not between_projects
