"""Hold each new fact against its neighbours: a repeat joins the known fact, and a change replaces or is linked to it.

Only a change that the judge is sure of hides anything. The judge is asked while the database is not locked.
"""

import re
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Literal, NamedTuple

from core.facts.finding import uncompared_facts
from core.facts.keeping import merge_repeat
from core.facts.records import STARTING_WEIGHT, Fact, get_fact, update_fact
from core.facts.revisions import revise
from core.library import Library
from core.models.changes import Nearness, chance_of_change, effect, is_worth_reading, signs_of
from core.models.model import Model
from core.models.threads import judge_each
from core.models.verdicts import Relation
from core.person.closing import Closing, matter_of, plan_ended_by
from core.person.plans import OUTCOME, TASK
from core.text.dates.pinning import without_dates
from core.text.restating import ECHOED_SHARE, similarity, terms_in, wording_of
from core.text.sentences import clause_spans
from core.text.words import tokens

if TYPE_CHECKING:
    from core.facts.neighbours import Neighbours
    from core.models.encoder import Encoder
    from core.models.judge import Judge

# What an earlier fact's truth becomes when a later one hides it.
Ending = Literal["earlier", "withdrawn", "done"]
Effect = Literal["none", "repeats", "amends"] | Ending
_ENDINGS: dict[Relation, Ending] = {"replaces": "earlier", "cancels": "withdrawn", "done": "done"}
_MAYBE_NEWS, _EVEN_ODDS, _PLAINLY_AN_ENDING, _PLAINLY_NEWS = 0.3, 0.5, 0.7, 0.9
_MAYBE_ENDED, _LIKELY, _SURELY_ENDED = 0.25, 0.6, 0.93
# News of a change often shares few words with what it changes, so it is held against more facts, and further ones.
_PAIRS, _PAIRS_FOR_NEWS, _STILL_FINDING = 3, 6, 2
_MISREAD, _WORDS_AFTER_VALUE, _FRAME_SHARE = 0.2, 2, 0.2
_COMPARED = 500
_AND = re.compile(r"(?i) (?:and|but|&) ")
_NUMBER = re.compile(r"\d+")
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+")


class Outcome(NamedTuple):
    """`fact` is the one that stands for the statement now."""

    fact: Fact
    kind: Literal["new", "repeated", "changed"]


class Pair(NamedTuple):
    earlier: Fact
    later: Fact
    effect: Effect
    # What the effect was worked out from, where the judge read the pair.
    relation: Mapping[Relation, float] = {}
    signs: Mapping[str, float] = {}


def compare_facts(library: Library, limit: int, just_added: Collection[str] = ()) -> dict[str, Outcome]:
    """Compare up to `limit` of the facts that wait for it, and return the outcomes by id. Hold the "save" lock.

    With no judge they go on waiting. Besides saved facts, those `just_added` may be merged into one that they repeat.
    """
    model, outcomes = library.part(Model), dict[str, Outcome]()
    if (
        not (waiting := uncompared_facts(library, limit))
        or not (judge := model.judge)
        or not (encoder := model.encoder)
    ):
        return outcomes
    from core.facts.neighbours import Neighbours

    def read_ahead(fact: Fact) -> None:
        """Both are cached, and the two share the lower layers' work."""
        encoder.vector(text := without_dates(fact.content))
        judge.news(text)

    judge_each(read_ahead, waiting)
    neighbours = library.part(Neighbours)
    if not neighbours.encode_waiting(encoder):
        return outcomes
    for id in (each.id for each in waiting):
        if fact := get_fact(library, id):
            pairs = pairs_for(judge, encoder, neighbours, fact) if fact.holds else []
            pairs = [pair for pair in pairs if not _has_a_likelier_link(library, judge, encoder, pair, pairs)]
            if fact.holds and fact.role == "user" and _tells_of_an_ending(judge, fact):
                pairs = _with_closing(plan_ended_by(library, judge, encoder, fact), fact, pairs)
            if fact.role == "assistant":
                told = neighbours.near(encoder, f"{fact.scope} user", fact.content)
                pairs = [Pair(other, fact, "repeats") for _, other in told if _is_echo(fact, other)] + pairs
            with library.db.write():
                outcomes[id] = _apply(library, fact, pairs, may_merge=fact.origin == "talk" or id in just_added)
    return outcomes


def effect_of(judge: "Judge", encoder: "Encoder", earlier: Fact, later: Fact) -> Effect:
    """What the later fact does to the earlier."""
    return _judged_alone(judge, encoder, earlier, later).effect


def pairs_for(judge: "Judge", encoder: "Encoder", neighbours: "Neighbours", fact: Fact) -> list[Pair]:
    """The fact with each of its neighbours, the likeliest change first.

    The judge reads a few pairs, and more for as long as news keeps ending things: one move outdates every old address.
    Plain news that has changed nothing so far gets a second look too.
    """
    news = 1 - judge.news(without_dates(fact.content))["state"]
    is_news = fact.role == "user" and news > _MAYBE_NEWS
    waiting = []
    for nearness, other in neighbours.of(judge, encoder, fact):
        # Old history that comes in late is the earlier of the two.
        earlier, later = (fact, other) if other.asserted > fact.asserted else (other, fact)
        kept_together = fact.asserted == other.asserted > max(fact.time, other.time)
        if not kept_together and is_worth_reading(nearness, news if later is fact else _EVEN_ODDS):
            waiting.append((earlier, later, nearness))
    pairs, count = list[Pair](), _PAIRS_FOR_NEWS if is_news else _PAIRS
    for start in range(0, len(waiting), count):
        pairs += judge_each(lambda each: _judged(judge, *each), waiting[start : start + count])
        found = sum(pair.relation["none"] < 1 - _SURELY_ENDED for pair in pairs[start:])
        is_unexplained = not (start or found) and news >= _PLAINLY_NEWS
        if not is_news or not (is_unexplained or found >= _STILL_FINDING):
            break
    return sorted(pairs, key=lambda pair: -chance_of_change(pair.signs))


def _has_a_likelier_link(library: Library, judge: "Judge", encoder: "Encoder", pair: Pair, pairs: list[Pair]) -> bool:
    """A fact has one link. It gives way to a likelier one, or to news that changes the linked statement too."""
    linked = get_fact(library, pair.earlier.amended_by) if pair.effect == "amends" else None
    if not linked or not linked.holds or any(x.earlier.id == linked.id and x.effect != "none" for x in pairs):
        return False
    known = _judged_alone(judge, encoder, pair.earlier, linked)
    return chance_of_change(known.signs) > chance_of_change({**pair.signs, "behind": 0})


def _judged_alone(judge: "Judge", encoder: "Encoder", earlier: Fact, later: Fact) -> Pair:
    from core.facts.neighbours import nearness_of

    return _judged(judge, earlier, later, nearness_of(judge, encoder, earlier.content, later.content))


def _tells_of_an_ending(judge: "Judge", fact: Fact) -> bool:
    return fact.category == OUTCOME or judge.news(without_dates(fact.content))["ending"] >= _PLAINLY_AN_ENDING


def _with_closing(closing: Closing | None, news: Fact, pairs: list[Pair]) -> list[Pair]:
    """News that something is off or done ends at most one plan, however loosely it names it."""
    others = [pair for pair in pairs if pair.earlier.category != TASK or pair.effect == "repeats"]
    if closing is None or closing.chance < _MAYBE_ENDED:
        return others
    ends = closing.chance >= (_LIKELY if news.sure else _SURELY_ENDED)
    closed = {plan.id for plan in closing.plans}
    others = [pair for pair in others if pair.earlier.id not in closed and not (ends and pair.effect == "amends")]
    return [*(Pair(plan, news, closing.truth if ends else "amends") for plan in closing.plans), *others]


def _judged(judge: "Judge", earlier: Fact, later: Fact, nearness: Nearness) -> Pair:
    told = matter_of(earlier.content) if earlier.category == TASK else earlier.content
    texts = without_dates(told), without_dates(later.content)
    chances = judge.relate(*texts)
    if _has_another_value(*texts) and _has_another_value(*reversed(texts)):
        # The judge can take 900 for 950. At a statement's end that is a new value, and else maybe another thing.
        meant: Relation = "replaces" if max(_differences(*texts), default=0) <= _WORDS_AFTER_VALUE else "adds"
        chances = chances | {"repeat": 0.0, meant: chances[meant] + _MISREAD * chances["repeat"]}
        total = sum(chances.values())
        chances = {name: chance / total for name, chance in chances.items()}
    ending = _ENDINGS[max(_ENDINGS, key=chances.__getitem__)]
    ending = "earlier" if ending == "done" and earlier.category != TASK else ending
    # A fact in doubt hides nothing, and one project's way does not end a wish for all of the user's work.
    may_hide = later.sure and (earlier.applies, later.applies) != ("work", "project")
    same_frame = in_same_frame(earlier, later)
    # The judge overlooks details that still hold, such as a medicine's name beside its old dose.
    may_hide &= same_frame or earlier.category == TASK or _says_one_thing(texts[0])
    found: Effect = "none"
    signs = signs_of(chances, judge.news(texts[1]), nearness)
    match effect(chances, signs, same_frame=same_frame):
        case "hides" if may_hide:
            found = ending
        case "hides" | "links":
            found = "amends"
        case "repeats" if _NUMBER.findall(earlier.content) == _NUMBER.findall(later.content):
            found = "repeats"
    return Pair(earlier, later, found, chances, signs)


def in_same_frame(earlier: Fact, later: Fact) -> bool:
    """Whether the two differ only in one stretch near the end. "Box 1 is in the attic" is about another box."""
    texts = without_dates(earlier.content), without_dates(later.content)
    # Two texts with nothing in common also differ in one stretch.
    if similarity(*texts) < _FRAME_SHARE:
        return False
    found = _differences(*texts)
    return len(found) <= 1 and max(found, default=0) <= _WORDS_AFTER_VALUE


def _says_one_thing(statement: str) -> bool:
    return len(clause_spans(statement, 0, len(statement))) == 1 and not _AND.search(statement)


def _differences(first: str, second: str) -> list[int]:
    """For each stretch in which the texts differ, how many of the first's words follow it."""
    old, new = ([token for token in tokens(text[:_COMPARED]) if token.isalnum()] for text in (first, second))
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [len(old) - end for kind, _, end, _, _ in changes if kind != "equal"]


def _has_another_value(text: str, other: str) -> bool:
    """Whether it holds a number or a name that the other text lacks."""
    has_number = not set(_NUMBER.findall(text)) <= set(_NUMBER.findall(other))
    return has_number or any(name.lower() not in other.lower() for name in _NAME.findall(text))


def _is_echo(reported: Fact, told: Fact) -> bool:
    """Whether an assistant says again what memory holds. Were that kept, recall would feed on itself."""
    terms = wording_of(told.content).terms
    return len(terms) > 1 and len(terms & terms_in(reported.content)) >= ECHOED_SHARE * len(terms)


def _apply(library: Library, fact: Fact, pairs: list[Pair], may_merge: bool) -> Outcome:
    def is_as_judged(judged: Fact) -> bool:
        return (now := get_fact(library, judged.id)) is not None and now.revision == judged.revision

    if not is_as_judged(fact):
        return Outcome(fact, "new")
    pairs = [pair for pair in pairs if is_as_judged(pair.earlier) and is_as_judged(pair.later)]
    repeated = [pair.later if pair.earlier is fact else pair.earlier for pair in pairs if pair.effect == "repeats"]
    if repeated and may_merge and fact.revision == 1:
        return Outcome(merge_repeat(library, fact, repeated[0]), "repeated")
    hidden = set[str]()
    for pair in (pair for pair in pairs if pair.earlier.holds and pair.later.holds):
        earlier, later = pair.earlier, pair.later
        if pair.effect == "amends" and not (earlier is fact and earlier.amended_by):
            update_fact(library, earlier, "linked", amended_by=later.id)
        elif pair.effect in _ENDINGS.values() and hidden.isdisjoint((earlier.id, later.id)):
            hidden.add(revise(library, earlier, "superseded", truth=pair.effect, superseded_by=later.id).id)
            if pair.effect == "earlier":
                _pass_on_prominence(library, earlier, later)
    fact = update_fact(library, get_fact(library, fact.id) or fact, None, compared=True)
    return Outcome(fact, "changed" if hidden - {fact.id} else "new")


def _pass_on_prominence(library: Library, earlier: Fact, later: Fact) -> None:
    """A new home matters as much as the old one did, however casually it was mentioned."""
    if later.origin == "talk" and (earlier.layer, later.layer) == ("deep", "surface"):
        weight, importance = max(later.weight, STARTING_WEIGHT["deep"]), max(later.importance, earlier.importance)
        update_fact(library, later, "judged", layer="deep", weight=weight, importance=importance)
