"""What a statement affirms and denies, in a form that can be compared with another's."""

import re
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from core.distil.dating import STAMP
from core.distil.lexicon import cues_in, has_han
from core.distil.sentences import LONGEST_SENTENCE
from core.distil.slots import Slot, slots
from core.distil.tokens import Token, tokens

# Each rewrites one way of saying something as the plainer one that the rules know.
_REWRITES = tuple(
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in (
        (r"\bmy \w+ and i\b|\b(?:me and|with) (?:my|our) (?:wife|husband|partner|family|kids|[a-z]+friend)\b", "we"),
        (r"我?[和跟](?:我的?)?(?:老婆|老公|家人|[男女]朋友|爸妈|父母)(?:一起|(?=[搬住]))", "我们"),
        (
            r"\b(?:replaced|swapped|traded(?: in)?|ditched|dropped|left) (.{2,40}?) (?:with|for|in favou?r of) ",
            r"switched from \1 to ",
        ),
        (r"(\bprefers? .{2,40}?) (?:over|to(?! [a-z]+ [a-z]+ )) (?=\w)", r"\1, not "),
        (r"^比起([^，,我]{1,12})[，,]?(.+)", r"\2，不\1"),
        (r"\b(?:no longer|stopped|quit) (?:work(?:s|ing)?) (?:at|for)\b", "left"),
        (r"每个?(?=(?:周|星期|礼拜)[一二三四五六日天](?!次))", "每周"),
        (r"\bthey(?:'ve| have)? (?=(?:\w+ed|put|cut|brought) (?:the|my|our|me|us)\b)", ""),
        (
            r"\b(?:set|put|push|bump|move|brought|pulled) (.{2,40}?) (?:in |up |down |back |forward )?to\b",
            r"changed \1 to",
        ),
        (r"\b(extended .{0,40}?)\b(?:through|until|till)\b", r"\1to"),
        (r"(?:下个?[周月]|明天|今天|这个?[周月])起", "以后"),
        (r"\b(?:to one|(?<=now )one)\b(?= \w)", "to 1"),
        (r"\bfrom (?:today|tomorrow|next \w+|(?-i:[A-Z])\w+(?= (?:the|we|i)\b))\b", "from now on"),
        (r"从(?:[今明]天|下个?[周月]|.{1,2}月份?)(?:起|开始)", "以后"),
        (r"\b(?:started )?us(?:e|ing) (\w+) as (?:my|our|the) ([\w ]{2,30})", r"\2 is \1"),
        (r"\b(?:i'm|i am) (?:so )?over (?!the\b|\d)", "I no longer like "),
        (r"\b(?:up|down) to (?=[$£€]?\d)", "changed to "),
        (r"\b(\w+) and i (?:have |are |got )?(?:broken? up|split(?: up)?|divorced|separated)", r"I left \1"),
        (r"\b(?:broke|split) up with\b", "left"),
        (r"[和跟与](.{1,4})(?:分手|离婚|分了)", r"离开\1"),
        (r"再也不", "不再"),
        (r"(给.{1,6})换了", r"\1买了"),
        (r"\bmy last day (?:at|with)\b", "left"),
        (r"在(.{2,8})的最后一天", r"离开\1"),
        (r"带着.{0,2}(?:孩子|娃)|(?<=\w) with my (?:\w+ )?(?:parents|kids|children|dog|cat)(?= in\b)", ""),
        (r"\b(?:started|begun|began) (?=(?:eat|drink|lik|enjoy)ing)", "now "),
        (r"\b(stopped|quit|gave up|given up|no longer|don't) drink(?:ing)?(?=$|[,.!]| (?:any|in|last))", r"\1 alcohol"),
    )
)
_COMPLETED = re.compile(r"(?i)[了啦](?:$|[，,。！! ])|\b(?:just|i've|we've|has been|have been)\b|刚|最近")
_POSSESSOR = re.compile(r"(?![我咱新现目最以今])[^\W\d的]{2,3}(?=的)")
_BEFORE_A_TRADE = ("become", "became", "当", "make")
_LONGEST_THING = 3
_NOTHING = frozenset[str]()


class Clause(NamedTuple):
    """`tags` are those of all its words, fillers included."""

    affirmed: tuple[Token, ...] = ()
    denied: tuple[Token, ...] = ()
    tags: frozenset[str] = _NOTHING


class Claim(NamedTuple):
    """`gist` is equal only for statements that say the same in one language. `whole` joins the clauses.

    `predicate` is what follows "is" or "switched to", `target` only the latter.
    `completed` is a weak sign of news, such as "just" or a closing 了.
    """

    gist: str
    whole: Clause = Clause()
    clauses: tuple[Clause, ...] = ()
    slots: tuple[Slot, ...] = ()
    people: frozenset[str] = _NOTHING
    verbs: frozenset[str] = _NOTHING
    target: frozenset[str] = _NOTHING
    predicate: frozenset[str] = _NOTHING
    possessor: str = ""
    past: bool = False
    completed: bool = False


def words(row: Iterable[Token], tag: str | None = None) -> frozenset[str]:
    return frozenset(token.word for token in row if tag is None or tag in token.tags)


def overlap(one: Set[object], other: Set[object]) -> bool:
    """Whether one is the other, or a part of it."""
    return one <= other or other <= one


def beyond_chance(shared: Set[str]) -> bool:
    """One Chinese character in common means little."""
    return len("".join(shared)) > 1


def apart(old: Clause, new: Clause, tag: str) -> bool:
    """Whether both have words with this tag, and none in common."""
    before, after = words(old.affirmed + old.denied, tag), words(new.affirmed + new.denied, tag)
    return bool(before and after and before.isdisjoint(after))


@lru_cache(maxsize=2048)
def claim_of(text: str) -> Claim:
    verbatim = " ".join(text.casefold().split())
    # A whole document is never one fact that another could replace.
    if len(text) > LONGEST_SENTENCE:
        return Claim(verbatim)
    plain = STAMP.sub("", text)
    for pattern, rewritten in _REWRITES:
        plain = pattern.sub(rewritten, plain)
    row = tokens(plain)
    clauses = tuple(_clause(_with_roles(part)) for part in _split(row))
    whole = Clause(
        tuple(token for clause in clauses for token in clause.affirmed),
        tuple(token for clause in clauses for token in clause.denied),
        frozenset(tag for clause in clauses for tag in clause.tags),
    )
    target = _target(row)
    return Claim(
        gist=f"{has_han(text)} {_gist(row if plain == text else tokens(text)) or verbatim}",
        whole=whole,
        clauses=clauses,
        slots=tuple(slots(plain)),
        people=_people(row),
        verbs=words(row, "light"),
        target=target,
        predicate=target or _following(row, [number for number, token in enumerate(row) if "link" in token.tags][:1]),
        possessor=found[0] if (found := _POSSESSOR.match(plain)) else "",
        past="past" in cues_in(text),
        completed=bool(_COMPLETED.search(text)),
    )


def _people(row: Sequence[Token]) -> frozenset[str]:
    """Whom the first clause is about. In "my emergency contact is my wife", she is the value."""
    first = next((part for part in _split(row) if any(token.telling for token in part)), [])
    verb = next((number for number, token in enumerate(first) if token.tags & {"link", "switch"}), 0)
    subject = first[:verb] if any("single" in token.tags for token in first[:verb]) else first
    # In "I've become a manager", the role is a trade and no other person.
    trade = next((number for number, token in enumerate(first) if token.word in _BEFORE_A_TRADE), len(first))
    return words(subject, "person") | words(subject, "other") | words(first[:trade], "role")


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

    def placed(number: int, token: Token) -> Token:
        if token.kind == "number" and (number < verb or _names_a_thing(row, number)):
            return Token(token.word, frozenset({"label"}))
        return Token(token.word, frozenset({"kind:name"})) if has_role and "capital" in token.tags else token

    return [placed(number, token) for number, token in enumerate(row)]


def _names_a_thing(row: Sequence[Token], position: int) -> bool:
    """Room 4 has a piano; fact number 4 about tea."""
    if not 0 < position < len(row) - 1:
        return False
    before, after = row[position - 1], row[position + 1]
    return (before.telling and "light" in after.tags) or (before.word == "number" and not after.kind)


def _clause(row: Sequence[Token]) -> Clause:
    tags = {tag for token in row for tag in token.tags}
    affirmed, denied = list[Token](), list[Token]()
    into = affirmed
    for token in row:
        if token.tags & {"negation", "disliking", "former"} or ("source" in token.tags and "switch" in tags):
            into = denied
        elif "switch" in token.tags or (token.word == "to" and {"source", "switch"} <= tags):
            into = affirmed
        elif token.telling:
            into.append(token)
    # 咖啡戒了, "the trip is cancelled": the thing may come before the word that ends it.
    if into is denied and not denied and len(affirmed) <= _LONGEST_THING:
        affirmed, denied = denied, affirmed
    # "Never give up" ends nothing.
    if any("negation" in one.tags and "ending" in other.tags for one, other in pairwise(row)):
        affirmed, denied = affirmed + denied, []
    if {"liking", "negation"} <= tags:
        tags = tags - {"liking"} | {"disliking"}
    return Clause(tuple(affirmed), tuple(denied), frozenset(tags))


def _target(row: Sequence[Token]) -> frozenset[str]:
    switches = [number for number, token in enumerate(row) if "switch" in token.tags][-1:]
    arrivals = [number for number, token in enumerate(row) if token.word == "to" and switches and number > switches[0]]
    # An English switch needs its "to": a book that changed my mind changed it to nothing.
    return _following(row, arrivals[:1] or [number for number in switches if not row[number].word.isascii()])


def _following(row: Sequence[Token], positions: Sequence[int]) -> frozenset[str]:
    """The telling words after a position, up to the next pause or "for"."""
    found: list[str] = []
    for token in row[positions[0] + 1 :] if positions else ():
        if found and ("pause" in token.tags or token.word in ("for", "as")):
            break
        found += [token.word] if token.telling else []
    return frozenset(found)


def _gist(row: Sequence[Token]) -> str:
    """Fillers go. A role or the one time may stand at either end ("Tom is my boss"); all else keeps its order."""
    loose, ordered = set[str](), list[str]()
    kinds = [token.kind for token in row]
    for token in row:
        if token.tags & {"ending", "former", "source", "switch", "habit", "significant"}:
            ordered.append(token.word)
        elif "negation" in token.tags:
            ordered.append("not")
        elif token.tags & {"role", "when"} or (token.kind in ("time", "day") and kinds.count(token.kind) == 1):
            loose.add(token.word)
        elif token.tags.isdisjoint(("filler", "pause", "adding")):
            ordered.append(token.unstemmed or token.word)
    return " ".join([*ordered, *sorted(loose)])
