"""A group's assistants, and which of them a message is for."""

import re
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from core import limits
from core.chats.folders import locate
from core.chats.meta import entries, read_meta
from core.chats.profiles import clean, person_id
from core.errors import UserError
from core.library import Library
from core.scopes import OWNER

Label = Annotated[str, Meta(max_length=limits.NAME_CHARACTERS)]
_QUESTION = re.compile(
    r"""[?？] | [吗嗎呢][\s。!！~]*+$ | 什么|什麼|怎么|怎麼|为什么|哪|几点|幾點|多少|是不是|有没有|能不能|是否|请问|谁
    | (?:^|[,:.!]\ |@\w{1,30}\ ) (?:wh(?:at|en|ere|o|ich|y)|how|(?:can|could|would|will|do|did|does|is|are|should)
        \ (?:you|we|i|it|there|anyone|someone))\b""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_REQUEST = re.compile(r"(?i)\b(?:please|pls|tell me|let me know)\b|请|請|帮我|幫我|麻烦")
_TURNING_TO = r"(?:(?:can|could|would|please|pls|what|when|where|who|how|why)\b|[你请請帮幫])"
_LINK = re.compile(r"https?://\S++")
_SPOKEN_TO, _NAMED = 2, 1


class Assistant(Struct, frozen=True, omit_defaults=True):
    """`owner` is the name or number of the person it works for. `mine` marks the one that this memtray serves."""

    name: Label
    id: Label = ""
    owner: Label = ""
    topics: tuple[Label, ...] = ()
    mine: bool = False

    @property
    def key(self) -> str:
        return self.id or self.name.casefold()


class Claim(NamedTuple):
    """Why an assistant should answer, the strongest reason first. All that is 0 is no claim."""

    addressed: int
    owner_named: bool
    topics: int
    owner_speaks: bool


class Ranked(NamedTuple):
    assistant: Assistant
    claim: Claim


def assistants_of(library: Library, scope: str) -> list[Assistant]:
    """Return the chat's assistants, this one included, listed or not."""
    listed = listed_assistants(library, scope)
    return listed if any(each.mine for each in listed) else [*listed, Assistant("", mine=True)]


def listed_assistants(library: Library, scope: str) -> list[Assistant]:
    path = locate(library, scope).meta
    try:
        listed = [] if scope == OWNER else msgspec.convert(entries(read_meta(path), "assistants"), list[Assistant])
    except msgspec.ValidationError as error:
        raise UserError(
            "The assistants in {path} cannot be read: {reason}.", "Correct that entry.", path=path, reason=error
        ) from None
    return [tidied(scope, each) for each in listed]


def tidied(scope: str, assistant: Assistant) -> Assistant:
    topics = tuple(filter(None, map(clean, assistant.topics)))
    id = assistant.id and person_id(scope, assistant.id)
    return Assistant(clean(assistant.name), id, clean(assistant.owner), topics, assistant.mine)


def author_among(assistants: Sequence[Assistant], sender: str, sender_name: str) -> Assistant | None:
    """A name counts only for another assistant that is listed with no id: anyone can take a name."""
    by_id = (each for each in assistants if each.id and each.id == sender)
    by_name = (each for each in assistants if not each.id and not each.mine and each.key == sender_name.casefold())
    return next(by_id, None) or (next(by_name, None) if sender_name else None)


def wants_answer(text: str) -> bool:
    return bool(_QUESTION.search(_LINK.sub("", text)) or _REQUEST.search(text))


def rank(
    scope: str, assistants: Sequence[Assistant], text: str, sender: Sequence[str], spoken_to: Sequence[str]
) -> list[Ranked]:
    """Order the assistants by who should answer. Each of them works out the same order, whatever its list's.

    `sender` is an id and a name; `spoken_to` has the keys of those whom the host saw mentioned or quoted.
    """
    text, speaker = text.casefold(), {each.casefold() for each in sender if each}
    order = []
    for each in assistants:
        addressed, where = _address(each, text)
        if each.key in spoken_to:
            addressed = _SPOKEN_TO
        owner = each.owner.casefold()
        topics = sum(_find(topic.casefold(), text, "(?:e?s)?") is not None for topic in each.topics)
        speaks = bool(owner) and not speaker.isdisjoint({owner, person_id(scope, owner)})
        claim = Claim(addressed, _find(owner, text) is not None, topics, speaks)
        order.append(((-addressed, where, *(-part for part in claim[1:]), each.key), Ranked(each, claim)))
    return [ranked for _, ranked in sorted(order, key=lambda each: each[0])]


def is_spoken_to(ranked: Ranked) -> bool:
    return ranked.claim.addressed == _SPOKEN_TO


def _address(assistant: Assistant, text: str) -> tuple[int, int]:
    """How plainly the text addresses the assistant, and where."""
    number = assistant.id.lstrip("+").partition("@")[0]
    if number and (tag := re.search(rf"@\+?{re.escape(number.casefold())}(?![0-9])", text)):
        return _SPOKEN_TO, tag.start()
    if not (name := assistant.name.casefold()):
        return 0, len(text)
    whole = _word(name)
    called = rf"(?:@|\b(?:hey|hi) ){whole}|{whole} ?[,，:：]|^{whole} ?{_TURNING_TO}|[,，] ?{whole}[ ?？!！.。]*+$"
    if found := re.search(called, text):
        return _SPOKEN_TO, found.start()
    where = _find(name, text)
    return (0, len(text)) if where is None else (_NAMED, where)


def _find(phrase: str, text: str, ending: str = "") -> int | None:
    found = re.search(_word(phrase, ending), text) if phrase else None
    return found.start() if found else None


def _word(phrase: str, ending: str = "") -> str:
    """Chinese has no spaces, so only Latin letters and digits count as the same word going on."""
    return rf"(?<![a-z0-9]){re.escape(phrase)}{ending}(?![a-z0-9])"
