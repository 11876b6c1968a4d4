"""Help a search to put the current fact first, where the saved fragments alone do not."""

from core.distil.changes import Change, change_by_rule
from core.distil.claims import Claim, claim_of, words
from core.distil.moods import is_question
from core.distil.tokens import SCALARS

_LONGEST = 200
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
    new = claim_of(newer)
    if "marker" not in new.whole.tags and not new.completed:
        return False
    old, asked = claim_of(older), _subject(claim_of(query))
    # A query that spells out the older statement asks for that one.
    if _subject(old) <= asked and not _has_figure(old):
        return False
    if wants_a_figure and _has_figure(old) and not _has_figure(new):
        return False
    shared = _subject(old) & _subject(new)
    kinds = _kinds(old) & _kinds(new)
    on_topic = shared & asked or ("marker" in new.whole.tags and (shared or kinds))
    return bool(on_topic) and change_by_rule(old, new) is not Change.NONE


def other_wordings(question: str) -> str:
    """For a question about a home, a job or the like, the words that its answer may hold instead of its own."""
    asked = _subject(claim_of(question[:_LONGEST])) if is_question(question[:_LONGEST]) else frozenset()
    return " ".join(ways for keys, ways in _STATED_AS.items() if asked.intersection(keys))


def _subject(claim: Claim) -> frozenset[str]:
    return words(token for token in claim.whole.affirmed + claim.whole.denied if token.kind not in SCALARS)


def _kinds(claim: Claim) -> set[str]:
    return {token.kind for token in claim.whole.affirmed if token.kind} - {*SCALARS, "name"}


def _has_figure(claim: Claim) -> bool:
    return any(token.kind in SCALARS for token in claim.whole.affirmed)
