"""What a statement affirms and denies, in a form that can be compared with another's."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from core.distil.lexicon import cues_in
from core.distil.sentences import LONGEST_SENTENCE
from core.distil.slots import Slot, slots
from core.distil.tokens import SCALARS, Token, tokens

_TOGETHER = re.compile(
    r"(?i)\bmy \w+ and i\b|\b(?:me and|with) (?:my|our) \w+|我?[和跟](?:我的?)?(?:老婆|老公|家人|[男女]朋友|爸妈|父母)一?起?"
)
_REPLACED = re.compile(
    r"(?i)\b(?:replaced|swapped|traded(?: in)?) (.{2,40}?) (?:with|for) |把([^，。,]{2,20}?)换[成为]"
)
_RANKED = re.compile(r"(?i)(\bprefers? .{2,40}?) (?:over|to(?! [a-z]+ [a-z]+ )) (?=\w)")


class Clause(NamedTuple):
    """`tags` are those of all its words, fillers included."""

    affirmed: tuple[Token, ...]
    denied: tuple[Token, ...]
    tags: frozenset[str]


class Claim(NamedTuple):
    """`whole` joins the clauses. `target` is what a switch was to; `gist` is equal only for statements that say the same."""

    whole: Clause
    clauses: tuple[Clause, ...]
    slots: tuple[Slot, ...]
    people: frozenset[str]
    target: frozenset[str]
    predicate: frozenset[str]
    past: bool
    gist: str


def words(row: Iterable[Token], tag: str | None = None) -> frozenset[str]:
    return frozenset(token.word for token in row if tag is None or tag in token.tags)


@lru_cache(maxsize=2048)
def claim_of(text: str) -> Claim:
    if len(text) > LONGEST_SENTENCE:
        # A whole document is never one fact that another could replace.
        nothing = frozenset[str]()
        return Claim(
            Clause((), (), nothing), (), (), nothing, nothing, nothing, False, " ".join(text.casefold().split())
        )
    plain = _REPLACED.sub(lambda found: f"switched from {found[1] or found[2]} to ", _TOGETHER.sub(" we ", text))
    row = tokens(_RANKED.sub(r"\1, not ", plain))
    clauses = tuple(_clause(_with_roles(part)) for part in _split(row))
    whole = Clause(
        tuple(token for clause in clauses for token in clause.affirmed),
        tuple(token for clause in clauses for token in clause.denied),
        frozenset(tag for clause in clauses for tag in clause.tags),
    )
    about = next((clause for clause in clauses if clause.affirmed or clause.denied), whole)
    people = frozenset().union(*(words(about.affirmed + about.denied, tag) for tag in ("person", "other", "role")))
    return Claim(
        whole,
        clauses,
        tuple(slots(plain)),
        people,
        target=_after(row, "switch"),
        predicate=_after(row, "link"),
        past="past" in cues_in(text),
        gist=_gist(row if plain == text else tokens(text)) or text,
    )


def _split(row: Sequence[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in row:
        if "pause" in token.tags:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def _with_roles(row: Sequence[Token]) -> list[Token]:
    """In "invoice 1041 is due" the number is a label, not a value; in "Tom is my boss" the first word is a name."""
    verb = next((number for number, token in enumerate(row) if token.tags & {"link", "switch"}), 0)
    has_role = any("role" in token.tags for token in row)
    return [
        Token(token.word, frozenset({"label"}))
        if token.kind == "number" and number < verb
        else Token(token.word, frozenset({"kind:name"}))
        if "capital" in token.tags and has_role
        else token
        for number, token in enumerate(row)
    ]


def _clause(row: Sequence[Token]) -> Clause:
    tags = {tag for token in row for tag in token.tags}
    affirmed, denied, denying = list[Token](), list[Token](), ""
    for token in row:
        if not token.tags.isdisjoint(("negation", "disliking", "former")):
            denying = "all"
        elif "source" in token.tags and "switch" in tags:
            denying = "source"
        elif (
            "switch" in token.tags
            or token.word == {"source": "to", "all": "for"}.get(denying)
            and tags & {"switch", "ending"}
        ):
            denying = ""
        elif token.telling:
            (denied if denying else affirmed).append(token)
    # 咖啡戒了, "the trip is cancelled": the thing comes before the word that ends it.
    if denying == "all" and not denied:
        affirmed, denied = denied, affirmed
    if {"liking", "negation"} <= tags:
        tags = tags - {"liking"} | {"disliking"}
    return Clause(tuple(affirmed), tuple(denied), frozenset(tags))


def _after(row: Sequence[Token], tag: str) -> frozenset[str]:
    """The first telling words that follow the last word with this tag."""
    start = max((number + 1 for number, token in enumerate(row) if tag in token.tags), default=len(row))
    found: list[str] = []
    for token in row[start:]:
        if token.telling:
            found.append(token.word)
        elif found:
            break
    return frozenset(found)


def _gist(row: Sequence[Token]) -> str:
    """Fillers go. A role or an attribute may stand at either end ("Tom is my boss"); all else keeps its order."""
    loose, ordered = set[str](), list[str]()
    for token in row:
        if "ending" in token.tags or token.tags & {"former", "source"}:
            ordered.append(token.word)
        elif "negation" in token.tags:
            ordered.append("not")
        elif token.tags & {"role", "daypart", "when"} or (token.kind in SCALARS[:2] and _alone(token, row)):
            loose.add(token.word)
        elif token.tags.isdisjoint(("filler", "pause", "adding")):
            ordered.append(token.word)
    return " ".join([*ordered, *sorted(loose)])


def _alone(value: Token, row: Sequence[Token]) -> bool:
    return sum(token.kind == value.kind for token in row) == 1
