"""Where a fact applies, and whether every session there should open with it."""

import re

from core.facts.records import Applies, Fact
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
_A_RULE = re.compile(
    r"(?i)\b(?:always|never|only|every|each|all|whenever|must|should|prefer\w*|instead|rather|avoid|not|don['’]?t|no"
    r"|make sure|ensure|from now on|by default|use[sd]?|decided|stick|rule|convention|lesson)\b"
    r"|不要|不用|不许|不能|不需要|别|禁止|必须|一律|统一|以后|今后|每次|总是|永远|都|默认|标准|规范|约定|决定|改用|教训"
)
_NEARLY_CERTAIN, _FEWEST_TOKENS, _FEWEST_TOKENS_OF_A_FACT = 0.95, 3, 7


def proposed_place(library: Library, content: str, in_project: bool) -> Applies:
    usual: Applies = "project" if in_project else "life"
    judge = library.part(Model).judge
    if not (clauses := judge.weigh_message(Turn("user", content), []) if judge else []):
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


def opens_sessions(fact: Fact) -> bool:
    """Whether it is a standing rule, or one that a person vouched for. Any other waits for a prompt to need it."""
    if fact.source == "explicit" or fact.confidence is None or fact.revision > 1:
        return True
    if fact.category == "fact":
        return fact.confidence >= _NEARLY_CERTAIN and count_tokens(fact.content) >= _FEWEST_TOKENS_OF_A_FACT
    return _A_RULE.search(fact.content) is not None and count_tokens(fact.content) >= _FEWEST_TOKENS
