"""A statement as the classifier sees it."""

import re
from itertools import pairwise

from core.distil.claims import claim_of
from core.distil.lexicon import has_han, lexicon, units
from core.distil.moods import is_order
from core.distil.sentences import QUOTATION
from core.distil.tokens import SCALARS

CUE = "@"
_LENGTHS = (2, 3, 4, 6, 9, 14, 22)
_LONG_QUOTATION = 20
_ANCHORS = ("self", "we", "you", "pointing", "order", "negation", "nobody", "liking", "standing")
_UNTELLING = frozenset({"filler", "light", "word", "pause", "sole"})
_ASIDE = re.compile(
    r"(?i)\b(?:btw|by the way|fyi|fwiw|for (?:context|reference|the record)|just so you know|heads up|i should mention"
    r"|(?:quick |life )?update(?=[:,])|(?:good|big|great) news|one thing to know is|guess what)\b[ ,:!]*+"
    r"|(?:对了|顺便(?:说|提)一[下句]|(?:跟你|和你)说一?[下声]|告诉你一?[下声]?|补充一[下点]|说明一下|背景是这样的?"
    r"|更新一下|好消息)[，,：: ]*+"
)
_SHAPES = {
    "quoted": re.compile(" quoted "),
    "under-way": re.compile(r"(?i)\b(?:i'?m|i am|we'?re|is) (?:\w+ )?\w+ing\b|我(?:正|还|现)?在[看等想找试弄]"),
    "i-did": re.compile(r"(?i)\b(?:i|we)(?:'ve| have| just| finally| recently){0,2} \w+ed\b"),
    "i-do": re.compile(r"(?i)^(?:i|we) (?!\w+ed\b)\w+ (?:an?|the|my|our|in|at|for)\b"),
    "is-a": re.compile(r"(?i)^\w+ (?:\w+ )?(?:is|are) (?:an?|the)\b|是一[门种个]"),
    "digit": re.compile(r"\d|[二两三四五六七八九十][十百千万点岁年个号月]"),
    "clock": re.compile(r"(?i)\d:\d\d|\d ?[ap]m\b|\bat \d|[\d一二两三四五六七八九十]点"),
    "ahead": re.compile(
        r"(?i)\b(?:tomorrow|tmrw?|next (?!one)|\d\d?(?:st|nd|rd|th))|明天|后天|明年|下个?[周月]"
        r"|[\d一二三四五六七八九十]号|[月年]底"
    ),
    "name": re.compile(r"[a-z,] [A-Z][a-z]|[小老阿][王李张刘陈杨赵黄周吴徐孙马朱胡林何高郑]"),
    "mine-is": re.compile(r"(?i)\b(?:my|our) [\w' -]{2,40} (?:is|are|was|has)\b|我们?[的家].{1,10}[是叫在]"),
    "i-am-a": re.compile(
        r"(?i)\b(?:i'?m|i am|we'?re|we are) (?:an?|from)\b|\bi (?:have|own|'ve got) (?:an?|two|three|\d)|我是|我有"
    ),
    "exception": re.compile(r"[a-z](?:Error|Exception)\b"),
    "shout": re.compile("[!！]"),
}


def features(statement: str) -> set[str]:
    """Words and pairs of them, and, marked with `CUE`, the groups and shapes that carry over to other wordings."""
    text = QUOTATION.sub(lambda found: " quoted " if len(found[0].encode()) > _LONG_QUOTATION else found[0], statement)
    text, asides = _ASIDE.subn("", text)
    words = ["0" if word[0].isdigit() else word for word in units(text.lower().rstrip(".。!！"))]
    found = lexicon("cues").tags_in(words) + lexicon("concepts").tags_in(words)
    tags = {tag for _, tag in found} - _UNTELLING
    tags |= {"value" for tag in tags if tag.startswith("kind:")}
    tags = {tag for tag in tags if not tag.startswith("kind:") or tag == "kind:day"}
    tags |= {name for name, shape in _SHAPES.items() if shape.search(text)}
    claim = claim_of(text)
    holds = {
        "aside": asides,
        "order": is_order(text),
        "nobody": tags.isdisjoint(("self", "we", "you", "person")),
        "slot": claim.slots,
        "target": claim.target,
        "empty": not claim.whole.affirmed + claim.whole.denied,
        "specific": any(token.kind not in (None, *SCALARS) for token in claim.whole.affirmed + claim.whole.denied),
    }
    tags |= {name for name, held in holds.items() if held}
    length = sum(0.6 if has_han(word) else 1 for word in words)
    cues = tags | {f"{anchor}+{tag}" for anchor in _ANCHORS if anchor in tags for tag in tags if tag != anchor}
    cues |= {f"^{tag}" for start, tag in found if start == 0 and tag in tags}
    cues |= {f">{least}" for least in _LENGTHS if length > least}
    return {*words, *map(" ".join, pairwise(["^", *words, "$"])), *(CUE + cue for cue in cues)}
