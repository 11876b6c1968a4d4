"""What a person has one of at a time, and the many ways to state it: a home, an employer, an age."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core.distil.lexicon import HAN
from core.distil.tokens import SCALARS, Token, tokens

_LINKS = "with|near|for|since|because|and|but|as|last|this|next|now|so|from|after|when|where|to|in|on|at|these|instead"
_VALUE = rf"(?P<value>(?:(?!\b(?:{_LINKS})\b)[^,;!?()—]){{2,60}})"
_NAME = r"(?P<value>(?-i:[A-Z])[\w&.'-]*+(?: (?-i:[A-Z])[\w&.-]*+){0,3})"
_FEW = r"(?:[\w-]{1,20} ){0,4}?"
_I_AM = r"(?:i'?m|i am|we'?re|we are)"
_DWELLING = r"(?:flat|apartment|house|place|home|condo|lease|cottage|studio|room|bungalow)"
_PLACE = rf"(?P<value>(?:(?![了做当的住]|工作|上班)[{HAN}\w ]){{2,20}})"
_SHORT = rf"(?P<value>(?:(?![在了])[{HAN}\w ]){{2,14}}?)"
_WAYS = {
    "home": (
        r"\b(?:liv(?:e|es|ing)|(?<=ve )lived|based|resid(?:e|es|ing)|settled|located|renting)"
        rf"(?: now| here| back| down| downtown| alone| we| with {_FEW}\w+)? (?:in|at|on|out of) {_VALUE}",
        r"\b(?:mov(?:ed?|ing)|relocat\w+|emigrated|retired|(?:(?<=i )|(?<=we )|(?<='ve ))shifted) "
        r"(?:back |house |over |out |home |up |down |across \w+ )?"
        rf"(?:from {_FEW})?(?:in)?to (?!an? |the (?!us|uk)){_VALUE}",
        rf"\b(?:(?:home |new |my )address|(?<!work )home)(?: is|:)(?: now)?(?: in| at)? {_VALUE}",
        r"\b(?:my|our|new|(?:signed|into|rent|renting) an?|bought an?(?=.{0,60}\b(?:live|moved))) "
        rf"(?:new |own )?{_DWELLING}(?: is)?"
        rf"(?: now)? in {_NAME}",
        rf"\b{_I_AM}(?: now(?= in)| back for good|(?= in [\w ]{{2,20}} (?:now|these days|for good))) in {_NAME}",
        rf"\b{_NAME} is (?:now )?(?:my |our )?(?:new )?home\b",
        rf"\b{_NAME} is where (?:i|we) live\b",
        rf"\b(?:call|an?) {_NAME} (?:home|resident)\b",
        rf"(?:\bback(?=.{{2,30}} for good)|\bi stay|^{_I_AM}(?= in \w+\.?$)) in {_NAME}",
        r"(?:(?<![记抓坚挡忍])住(?![院宿过酒址这那])[在到进]?|定居在?|搬家?[到去来回至进]|"
        r"(?:住址|家庭?地址|新地址|新家)(?:[是在]|改[成为])|(?:(?<=[我们的])家|房子)在|坐标|(?:^|(?<=我)|现在|目前)人在|常驻"
        rf"|移居|移民到?|落户在?|迁[居往]|(?<=家)迁到|(?<=回国了[，,])现在在)了?{_PLACE}",
        rf"在{_SHORT}[买租]了.{{0,3}}房.{{0,8}}[搬住]",
        rf"\b{_I_AM} from {_NAME}(?= and (?:i )?still live)",
        rf"[在到去来回]{_SHORT}(?:定居|生活|发展|安家|安顿|养老|落脚|租房|住(?![院宿过]))",
    ),
    "employer": (
        rf"\b(?:work(?:s|ing)?|employed)(?: now| full.time| over)? (?:as {_FEW})?(?:at|for|by) (?!me\b|you\b){_VALUE}",
        r"\b(?:job|position|role|gig|first (?:day|week)|employer|company(?= is)|hired|"
        rf"(?:accepted|took|signed) \w+ offer)(?: is)?(?: now)? (?:as {_FEW})?"
        rf"(?:at |with |by |from |(?<=is )|(?<=now )){_NAME}",
        rf"\b(?:job|position|role|first day) (?:at|with) {_VALUE}",
        rf"\bi(?:'m| am)? do(?:ing)? {_FEW}(?:at|for) {_NAME}",
        rf"\b(?:joined|joining|start(?:ed|ing)?(?: work)? at|(?:jobs|companies),? {_FEW}(?:at|with|to)) {_NAME}",
        rf"\b(?:(?:{_I_AM}|is)(?: now)? (?:an?|the) {_FEW}at|{_I_AM}"
        rf"(?: now (?:at|with)| (?:at|with)(?= \w+ now))) {_NAME}",
        r"(?:入职|跳槽?[到去]|就职于|任职于|供职于|(?:公司|东家|单位)是|新工作是?在|(?<=职)[，,]?去|"
        rf"(?:(?<=工作)|(?<=工作了)|(?<=职了))[，,](?:现在)?[去在]|加入(?=.{{2,8}}公司))了?{_PLACE}",
        rf"(?:在|[到去]了?){_SHORT}(?:工作|上班|任职|就职|入职|报到|实习|干了|当(?![时然地天])|做"
        r"(?=[前后产运销设开测研数算财会]))",
        rf"(?<=我)(?:现在|就)?是{_SHORT}的(?:员工|.{{0,6}}(?:师|员|经理|总监)|人了)",
        rf"接了{_SHORT}的 ?offer",
    ),
    "age": (
        r"(?:\b(?:i'?m|i am|turned)(?: now)? |今年|满|已经|我)"
        r"(?P<value>[1-9]\d?|[二三四五六七八九]?十[一二三四五六七八九]?)"
        r"(?= years? old|岁| now| today| yesterday| last|了|[!，。]|[.,](?!\d)|$)",
    ),
    "school": (
        rf"\b(?:(?:stud(?:y|ies|ying)|student|enrolled) at|transferred to) {_NAME}",
        rf"\b(?:go(?:es)? to|attends?|start(?:ed|s)? at) {_NAME}(?: school|(?<=school)|(?<=academy)|(?<=primary)"
        r"|(?<=college)|(?<=university)|(?<=elementary)|(?<=high))",
        rf"(?:就读于|转学[到去]了?){_PLACE}",
        rf"在{_SHORT}(?:上学|读书|念书)",
    ),
    "occupation": (
        r"\b(?:work(?:s|ing)?(?: now)? as|promoted to|(?:job|my) (?:title|role) is(?: now)?|retrained as|"
        rf"(?:job|career) as) {_VALUE}",
        r"现在[做当](?P<value>\w{1,6}[师员长])",
        rf"(?:[转改]行[做当]|(?:职业|职位)是|升职?[为成]|(?<=我)是做|(?<=[升转][职行]了[，,])现在[是做])了?{_PLACE}",
    ),
}
_PATTERNS = [(name, re.compile(way, re.IGNORECASE)) for name, ways in _WAYS.items() for way in ways]
_JOBLESS = re.compile(
    r"(?i)\b(?:(?:quit|left|lost) my job|(?:got|been|was) (?:laid off|fired|made redundant)|i(?:'ve)? "
    r"(?:resigned|retired|went freelance)|i'?m (?:now )?(?:unemployed|self-employed|freelancing|between jobs))\b"
    r"|辞职了|离职了|被裁|失业了|退休了|待业|单干了"
)
_CLAUSE_START = re.compile(r"(?i)[,;:，；：—]| and (?!i\b)| but | so ")
_NOT_NOW = re.compile(
    r"(?i)\b(?:used to|not|never|no longer|if|want|hope|thinking|consider\w*|might|may|would|were|plan\w*|dream\w*)\b"
    r"|n't|'d\b|以前|之前|曾经|原来|小时候|不|没|想|考虑|可能|如果|打算|出差|旅游|旅行"
)
_POSSESSED = re.compile(r"(?i)^ ?my (?!family|new|own)\w+ (?:just |has |is )?$")
_VAGUE = ("dwelling", "premises", "setting", "kind:daypart")
_OWNERS = ("person", "other", "role", "kind:name", "body")


class Slot(NamedTuple):
    """`owner` is empty for the speaker. Values of another `grain` can both be true: a street, a town, a country."""

    name: str
    owner: frozenset[str]
    grain: str
    value: frozenset[str]


def slots(text: str) -> list[Slot]:
    found = {slot[:3]: slot for slot in _slots(text)}
    if (ended := _JOBLESS.search(text)) and not any(name == "employer" for name, _, _ in found):
        return [*found.values(), Slot("employer", _owner(text[: ended.start()]), "", frozenset({"no job"}))]
    return list(found.values())


def _slots(text: str) -> Iterator[Slot]:
    for name, pattern in _PATTERNS:
        if not (found := pattern.search(text)) or _NOT_NOW.search(_CLAUSE_START.split(text[: found.start()])[-1]):
            continue
        written = tokens(f"- {found['value']}")
        value = [token for token in written if token.telling and token.tags.isdisjoint(_VAGUE)]
        if value and _fits(name, value, written):
            words = frozenset(token.word for token in value)
            mine = re.match(r"(?i)(?:my|our) ", found[0])
            yield Slot(name, frozenset() if mine else _owner(text[: found.start()]), _grain(name, written), words)


def _fits(name: str, value: list[Token], written: list[Token]) -> bool:
    """A day or an app that something moved to is no home."""
    if name == "home":
        numbered = value[0].kind == "number" and _grain(name, written) == "street"
        return (numbered or value[0].kind in (None, "name")) and value[-1].tags.isdisjoint(("single", "word"))
    return name != "employer" or value[0].kind not in (*SCALARS, "arrangement")


def _owner(before: str) -> frozenset[str]:
    """Who the words before a slot say that it belongs to."""
    clauses = _CLAUSE_START.split(before)
    lead = tokens(clauses[-1])
    mine = [number for number, token in enumerate(lead) if "self" in token.tags]
    if mine:
        possessed = _POSSESSED.search(clauses[-1])
        lead = [token for token in lead[mine[-1] :] if possessed or not token.tags.isdisjoint(_OWNERS)]
    elif not any(token.telling for token in lead):
        # A clause with no subject of its own is about whoever the sentence began with.
        lead = [token for token in tokens(clauses[0])[:2] if not token.tags.isdisjoint(_OWNERS)]
    about = (token for token in lead if token.telling and token.kind not in SCALARS and "town" not in token.tags)
    return frozenset(token.word for token in about if not token.word.endswith("li")) - {"work", "live"}


def _grain(name: str, value: list[Token]) -> str:
    tags = {tag for token in value for tag in token.tags}
    if name == "employer":
        return "place" if tags & {"town", "country"} and len(value) == 1 else ""
    if name != "home" or "town" in tags:
        return ""
    return "street" if "premises" in tags else "country" if "country" in tags else ""
