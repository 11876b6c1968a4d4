"""Where a fact applies that was given outright, and not said in a conversation."""

from core.facts.records import Applies
from core.library import Library
from core.models.model import Model
from core.models.verdicts import APPLIES, Turn

# What is added in a project belongs to it, unless the judge is this sure that it does not.
_SURE = 0.85


def proposed_place(library: Library, content: str, in_project: bool) -> Applies:
    usual: Applies = "project" if in_project else "life"
    judge = library.part(Model).judge
    if not (clauses := judge.weigh_message(Turn("user", content), []) if judge else []):
        return usual
    tokens = sum(clause.tokens for clause in clauses)
    chances = {place: sum(each.tokens * each.applies[place] for each in clauses) / tokens for place in APPLIES}
    likeliest = max(APPLIES, key=chances.__getitem__)
    return likeliest if likeliest != "project" and (not in_project or chances[likeliest] >= _SURE) else usual
