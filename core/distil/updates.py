"""Help a search to put the current fact first, where the saved fragments alone do not."""

from itertools import pairwise

from core.distil.changes import other_setting
from core.distil.claims import Claim, claim_of, words
from core.distil.likeness import rival_subjects
from core.distil.moods import is_question
from core.distil.tokens import SCALARS

_LONGEST = 200
_EMPTY_VERBS = frozenset({"have", "use", "go", "make", "like", "take", "want"})
_ASKED_AS = {"home": "live", "employer": "work", "occupation": "work"}
# The ways to state what a question asks for, by the question's word as in concepts.txt.
_STATED_AS = {
    ("live", "home", "city", "address", "城市", "家"): "moved move based relocated settled apartment flat house home "
    "搬 住 定居 常驻 坐标 租房 人在",
    ("work", "company", "title", "role", "employ"): "joined hired promoted offer employer job work retired left "
    "入职 跳槽 离职 升职 转行 退休 上班 工作",
    ("salary",): "earn raise pay make income 月薪 年薪 涨薪 薪水 收入",
    ("old", "age"): "turned 岁",
}


def may_update(older: str, newer: str, query: str, wants_a_figure: bool) -> bool:
    """Whether the newer text tells of a change to what the query asks about.

    This is too weak a sign to mark the older one outdated, but enough to show the newer one before it.
    """
    if max(len(older), len(newer), len(query)) > _LONGEST:
        return False
    old, new, asked = claim_of(older), claim_of(newer), _subject(claim_of(query))
    only_denies = new.whole.denied and not new.whole.affirmed
    if (only_denies and words(new.whole.denied).isdisjoint(_subject(old) - old.verbs)) or _sets_apart(asked, old, new):
        return False
    if wants_a_figure and _has_figure(old) and not _has_figure(new):
        return False
    unrelated = "adding" in new.whole.tags or other_setting(old, new) or rival_subjects(old, new)
    return not unrelated and _continues(old, new, asked)


def _sets_apart(asked: frozenset[str], old: Claim, new: Claim) -> bool:
    """Who owns the billing service? Not whoever now owns the search service."""
    before, after = _subject(old), _subject(new)
    named = {two.word for one, two in pairwise(old.whole.affirmed) if one.word in asked - after and two.word in asked}
    return any(two.word in named and one.word not in before for one, two in pairwise(new.whole.affirmed))


def _continues(old: Claim, new: Claim, asked: frozenset[str]) -> bool:
    """The plainer the word of change, the less the two need to have in common."""
    before, after = _subject(old), _subject(new)
    # That both are about Finn, whom the query names, says nothing.
    whom = asked & (old.people | words(old.whole.affirmed, "kind:name"))
    shared, topic = before & after - whom, asked & before - whom
    kinds = _kinds(old) & _kinds(new)
    if "marker" in new.whole.tags:
        return bool(shared or asked & after - whom or kinds - {"name"})
    return bool(new.completed and shared & asked) or bool(topic and topic <= after and kinds)


def other_wordings(question: str) -> str:
    """For a question about a home, a job or the like, the words that its answer may hold instead of its own."""
    asked = _subject(claim_of(question[:_LONGEST])) if is_question(question[:_LONGEST]) else frozenset()
    return " ".join(ways for keys, ways in _STATED_AS.items() if asked.intersection(keys))


def _subject(claim: Claim) -> frozenset[str]:
    said = words(token for token in claim.whole.affirmed + claim.whole.denied if token.kind not in SCALARS)
    return said | claim.verbs - _EMPTY_VERBS | {_ASKED_AS.get(slot.name, slot.name) for slot in claim.slots}


def _kinds(claim: Claim) -> set[str]:
    return {token.kind for token in claim.whole.affirmed if token.kind} - {*SCALARS}


def _has_figure(claim: Claim) -> bool:
    return any(token.kind in SCALARS for token in claim.whole.affirmed)
