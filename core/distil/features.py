"""A statement as the classifier sees it."""

import re
from itertools import pairwise

from core.distil.lexicon import is_han, lexicon, units
from core.distil.moods import is_order
from core.distil.sentences import QUOTATION

CUE = "@"
_LENGTHS = (2, 3, 4, 6, 9, 14, 22)
_LONG_QUOTATION = 14
_ANCHORS = ("self", "we", "you", "pointing", "order", "negation")
_UNTELLING = frozenset({"filler", "light", "word", "pause", "sole"})
_SHAPES = {
    "digit": re.compile(r"\d|[二两三四五六七八九十][十百千万点岁年个号月]"),
    "clock": re.compile(r"(?i)\d:\d\d|\d ?[ap]m\b|\bat \d|[\d一二两三四五六七八九十]点"),
    "ahead": re.compile(
        r"(?i)\b(?:tomorrow|tmrw?|next (?!one)|\d\d?(?:st|nd|rd|th))|明天|后天|明年|下个?[周月]|[\d一二三四五六七八九十]号|[月年]底"
    ),
    "name": re.compile(r"[a-z,] [A-Z][a-z]|[小老阿][王李张刘陈杨赵黄周吴徐孙马朱胡林何高郑]"),
    "mine-is": re.compile(r"(?i)\b(?:my|our) [\w' -]{2,40} (?:is|are|was|has)\b|我们?[的家].{1,10}[是叫在]"),
    "i-am-a": re.compile(
        r"(?i)\b(?:i'?m|i am|we'?re|we are) (?:an?|from)\b|\bi (?:have|own|'ve got) (?:an?|two|three|\d)|我是|我有"
    ),
    "shout": re.compile("[!！]"),
}


def features(statement: str) -> set[str]:
    """Words and pairs of them, and, marked with `CUE`, the groups and shapes that carry over to other wordings."""
    text = QUOTATION.sub(lambda found: " QUOTED " if len(found[0]) > _LONG_QUOTATION else found[0], statement)
    words = ["0" if word[0].isdigit() else word for word in units(text.lower().rstrip(".。!！"))]
    found = lexicon("cues").tags_in(words) + lexicon("concepts").tags_in(words)
    tags = {tag for _, tag in found} - _UNTELLING
    tags |= {"value" for tag in tags if tag.startswith("kind:")}
    tags = {tag for tag in tags if not tag.startswith("kind:") or tag == "kind:day"}
    tags |= {name for name, shape in _SHAPES.items() if shape.search(text)}
    if is_order(text):
        tags.add("order")
    length = sum(0.6 if is_han(word) else 1 for word in words)
    cues = tags | {f"{anchor}+{tag}" for anchor in _ANCHORS if anchor in tags for tag in tags if tag != anchor}
    cues |= {f"^{tag}" for start, tag in found if start == 0 and tag in tags}
    cues |= {f">{least}" for least in _LENGTHS if length > least}
    return {*words, *map(" ".join, pairwise(["^", *words, "$"])), *(CUE + cue for cue in cues)}
