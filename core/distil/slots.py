"""What a person has one of at a time, and the many ways to state it: a home, an employer, an age."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core.distil.lexicon import HAN
from core.distil.tokens import Token, tokens

_VALUE = (
    r"(?P<value>(?:(?!\b(?:with|near|for|since|because|and|but|as|last|this|next|now|so|from|after|when|where|to|in|on|at)\b)"
    r"[^,;!?()—]){2,60})"
)
_NAME = r"(?P<value>(?-i:[A-Z])[\w&.-]*+(?: (?-i:[A-Z])[\w&.-]*+){0,3})"
_FROM = r"(?:from [\w ]{2,30}? )?"
_PLACE = rf"(?P<value>(?:(?![了做当的])[{HAN}\w ]){{2,20}})"
_SHORT = rf"(?P<value>(?:(?![在了])[{HAN}\w ]){{2,14}}?)"
_WAYS = {
    "home": (
        rf"\b(?:liv(?:e|es|ing)|based|resid(?:e|es|ing)|settled|located)(?: now| here| back)? (?:in|at|on) {_VALUE}",
        rf"\b(?:moved|moving|relocated|relocating|emigrated)(?: back| house| over| out| home)? {_FROM}(?:in)?to {_VALUE}",
        rf"\b(?:(?:home |new )?address is|home is)(?: now)?(?: in| at)? {_VALUE}",
        rf"\b(?:new (?:flat|apartment|house|place|home)(?: is)?|(?:i'?m|we'?re|i am|we are)(?: now| back)?(?= in (?-i:[A-Z])[\w ]{{2,20}} (?:now|these days|for good))) in {_VALUE}",
        rf"(?:(?<![记抓坚挡忍])住(?![院宿过酒])[在到]?|定居在?(?!了)|搬家?[到去来回至进]了?|(?:住址|家庭?地址|新地址|新家)[是在]|(?<=我)家在){_PLACE}",
        rf"[在到去来]{_SHORT}(?:定居|生活|安家|住(?![院宿]))",
    ),
    "employer": (
        rf"\b(?:work(?:s|ing)?|employed)(?: now| full.time)?(?: as an? [\w ]{{2,30}}?)? (?:at|for|by) {_VALUE}",
        rf"\b(?:job|position|role|gig|offer|first day|employer|hired)(?: is)?(?: now)?(?: as an? [\w ]{{2,30}}?)? (?:at|with|by|from|is) {_NAME}",
        rf"\b(?:joined|joining|start(?:ed|ing) at|(?:i'?m|i am|is)(?: now)? (?:an? [\w ]{{2,30}}? )?(?:at|with)(?= \w+ now)|(?:i'?m|i am|is)(?: now)? an? [\w ]{{2,30}}? at) {_NAME}",
        rf"(?:入职了?|跳槽?[到去]了?|就职于|任职于|供职于|新?(?:公司|东家|单位)是|新工作在|(?<=职)[，,]?去了|(?<=工作了)[，,]?(?:现在)?[去在]了?){_PLACE}",
        rf"[在到去]了?{_SHORT}(?:工作|上班|任职|就职|入职|实习|当(?![时然地天])|做(?=[前后产运销设开测研数算财会]))",
    ),
    "age": (
        r"(?:\b(?:i'?m|i am|turned)(?: now)? |(?:今年|满|已经|我))(?P<value>[1-9]\d?|[二三四五六七八九]?十[一二三四五六七八九]?)"
        r"(?= years? old|岁| now| today| yesterday| last|了|[.,!，。]|$)",
    ),
    "school": (
        rf"\b(?:stud(?:y|ies|ying)|student|enrolled) at {_NAME}",
        rf"(?:就读于|转学[到去]了?){_PLACE}",
        rf"在{_SHORT}(?:上学|读书|念书)",
    ),
    "occupation": (
        rf"\b(?:work(?:s|ing)? as|promoted to|job title is(?: now)?|retrained as) {_VALUE}",
        rf"(?:转行做了?|职业是|升职?[为成]了?|我是做){_PLACE}",
    ),
}
_PATTERNS = [(name, re.compile(way, re.IGNORECASE)) for name, ways in _WAYS.items() for way in ways]
_HINT = re.compile(
    r"(?i)liv|based|resid|settl|locat|mov|emigr|address|home|new|work|employ|job|posit|role|gig|offer|day|hired|join|start"
    r"|i'?m|i am| is |we'?re|we are|turned|stud|enrol|promot|retrain|[住居搬址家在到去职槽司位岁年满我学行升]"
)
_CLAUSE_START = re.compile(r"(?i)[,;:，；：—]| and (?!i\b)| but | so ")
_NOT_NOW = re.compile(
    r"(?i)\b(?:used to|not|never|no longer|if|want|hope|thinking|consider\w*|might|may|would|was|were|plan\w*|dream\w*)\b|n't|'d\b"
    r"|以前|之前|曾经|原来|小时候|不|没|想|考虑|可能|如果|打算|出差|旅游|旅行"
)
_VAGUE = ("dwelling", "premises", "setting")


class Slot(NamedTuple):
    """`owner` is empty for the speaker. Values of another `grain` can both be true: a street, a town, a country."""

    name: str
    owner: frozenset[str]
    grain: str
    value: frozenset[str]
    start: int


def slots(text: str) -> list[Slot]:
    return list({slot[:3]: slot for slot in _slots(text)}.values()) if _HINT.search(text) else []


def _slots(text: str) -> Iterator[Slot]:
    for name, pattern in _PATTERNS:
        if not (found := pattern.search(text)):
            continue
        lead = _CLAUSE_START.split(text[: found.start()])[-1]
        written = tokens(f"- {found['value']}")
        value = [token for token in written if token.telling and token.tags.isdisjoint(_VAGUE)]
        if value and not _NOT_NOW.search(lead) and _fits(name, value):
            owner = (
                _owner(tokens(lead))
                if tokens(lead) or found[0][0] in "iI我"
                else _owner(_subject(text[: found.start()]))
            )
            yield Slot(name, owner, _grain(name, written), frozenset(token.word for token in value), found.start())


def _fits(name: str, value: list[Token]) -> bool:
    """A day or an app that something moved to is no home."""
    if name == "home":
        return any(token.kind in (None, "name") for token in value) and value[0].kind in (None, "name", "number")
    return name != "employer" or value[0].kind not in ("day", "time", "number", "arrangement")


def _subject(before: str) -> list[Token]:
    """A clause with no subject of its own is about whoever the sentence began with."""
    return [
        token for token in tokens(before)[:2] if not token.tags.isdisjoint(("person", "other", "role", "kind:name"))
    ]


def _owner(lead: list[Token]) -> frozenset[str]:
    telling = [number for number, token in enumerate(lead) if token.telling and token.kind not in ("day", "number")]
    telling = [number for number in telling if not number or "source" not in lead[number - 1].tags]
    mine = [number for number, token in enumerate(lead) if "self" in token.tags]
    if telling and mine and mine[-1] > telling[-1]:
        return frozenset()
    return frozenset(lead[number].word for number in telling) - {"work", "live"}


def _grain(name: str, value: list[Token]) -> str:
    tags = {tag for token in value for tag in token.tags}
    if name == "employer":
        return "place" if tags & {"town", "country"} and len(value) == 1 else ""
    if name != "home" or "town" in tags:
        return ""
    return "street" if "premises" in tags else "country" if "country" in tags else ""
