"""Where a fact applies, and whether every session there should open with it."""

import re

from core.facts.records import Applies, Fact
from core.facts.revisions import versions, was_touched
from core.library import Library
from core.models.model import Model
from core.models.verdicts import APPLIES, Turn
from core.text.tokens import count_tokens

# What is added in a project belongs to it, unless the judge is this sure that it does not.
_SURE = 0.85
_EVERY_PROJECT = re.compile(
    r"(?i)\b(?:in|for|on|across|to) (?:every|all|any|whatever|whichever)(?: \w+){0,2} (?:project|repo|codebase)"
    r"|\b(?:global|general) rule\b|(?:所有|全部|每[个個]|任何|不管哪[个個]).{0,3}(?:[项項]目|[专專]案|仓库|倉庫)"
)
# These may also mean everywhere in one project.
_EVERYWHERE = re.compile(r"(?i)\b(?:everywhere|globally|in general|generally|all my|no matter)\b|全局|全域|通用|不管")
_FOR_GOOD = re.compile(
    r"(?i)\b(?:always|never|whenever|every|must|prefer\w*|instead|rather|from now on|going forward|by default|we use"
    r"|stick|convention|in this (?:repo|project|codebase))\b"
    r"|禁止|必须|一律|统一|以后|今后|每次|总是|永远|默认|标准|规范|约定|改用|这个(?:项目|仓库)"
)
_AN_ORDER = re.compile(
    r"(?i)\b(?:only|each|all|should|avoid|not|don['’]?t|no|make sure|ensure|use[sd]?)\b|不[要用许能]|不需要|别|都"
)
# A wrong line here is handed to every session, so it takes more than being kept.
_WORTH_REPEATING = 0.8
_NEARLY_CERTAIN, _FEWEST_TOKENS, _FEWEST_TOKENS_OF_A_FACT = 0.98, 3, 7


def proposed_place(library: Library, content: str, in_project: bool) -> Applies:
    usual: Applies = "project" if in_project else "life"
    judge = library.part(Model).judge
    if not (clauses := judge.weigh_message(Turn("user", content), [], in_project=in_project) if judge else []):
        return place_in_project(usual, content) if in_project else usual
    tokens = sum(clause.tokens for clause in clauses)
    chances = {place: sum(each.tokens * each.applies[place] for each in clauses) / tokens for place in APPLIES}
    likeliest = max(APPLIES, key=chances.__getitem__)
    proposed = likeliest if likeliest != "project" and (not in_project or chances[likeliest] >= _SURE) else usual
    return place_in_project(proposed, content) if in_project else proposed


def place_in_project(proposed: Applies, content: str) -> Applies:
    """What is said in a project reaches the others only if it says so: a wrong guess would hand them its orders."""
    if _EVERY_PROJECT.search(content) or (proposed == "work" and _EVERYWHERE.search(content)):
        return "work"
    return "project" if proposed == "work" else proposed


def opens_sessions(library: Library, fact: Fact, lately: float) -> bool:
    """Whether it is a standing rule, or one that a person vouched for. Any other waits for a prompt to need it.

    An order or a loose decision that is not said to be for good counts only if it was given since `lately`, or twice.
    """
    if fact.source == "explicit" or fact.confidence is None or was_touched(versions(library, fact)):
        return True
    if fact.confidence < _WORTH_REPEATING:
        return False
    if count_tokens(fact.content) < _FEWEST_TOKENS or re.search("[?？](?![\"”'])", fact.content):
        return False
    if _FOR_GOOD.search(fact.content):
        return True
    is_recent = fact.asserted >= lately or fact.uses > 0
    if fact.category in ("decision", "fact"):
        is_telling = fact.category == "decision" or count_tokens(fact.content) >= _FEWEST_TOKENS_OF_A_FACT
        return is_telling and (fact.confidence >= _NEARLY_CERTAIN or (is_recent and fact.category == "decision"))
    return bool(_AN_ORDER.search(fact.content)) and is_recent
