"""Short replies that mean something only beside what they answer."""

import re

from core.distil.moods import is_order, is_question
from core.distil.sentences import LONGEST_SENTENCE, own_sentences
from core.journal.messages import Message

_LONGEST_REPLY = 60
_SHORTEST_PROPOSAL = 24
_LAST_SENTENCES = 4
_YES = re.compile(
    r"""(?ix)(?>(?:(?:yes|yeah|yep|yup|sure|ok|okay|agreed|deal|approved|perfect|great|fine|alright|absolutely
        |please|thanks
        |good\ (?:idea|plan|call)|(?:that\ )?(?:sounds\ (?:good|great)|works)(?:\ (?:to|for)\ me)?|go\ ahead|go\ for\ it
        |(?:let'?s\ )?(?:do|go\ with|use|book)\ (?:it|that|this|so)(?:\ one)?|make\ it\ so|then
        |好的?|行|可以|同意|没问题|嗯|对|是的|要|就?按你?[说这][的个](?:办|来|做)?|就这[么样](?:办|定|做|干)?
            |就用?[这那它]个?|听你的|[吧啊了呀])
        [\s,.!，。！]*+)+)"""
)
_PROPOSAL = re.compile(
    r"(?i)\b(?:(?:shall|should) (?:i|we)|want me to|like me to|how about|what about|i (?:suggest|recommend|propose)"
    r"|i'd (?:suggest|recommend|go)|(?:we|i) (?:could|should|can)|let's|why don't we|my "
    r"(?:suggestion|recommendation))\b"
    r"|要不要?|建议|不如|需要我|要我|我们可以|我可以|怎么样|是否|咱们|提议|好吗|可以吗"
)
# Agreeing to these settles nothing that matters tomorrow.
_PASSING = re.compile(
    r"(?i)\b(?:explain|show|continue|elaborate|summari[sz]e|check|look|run|re-?run|try|help|go on|anything else"
    r"|examples?|details?)\b"
    r"|解释|继续|展开|看看|看一下|检查|运行|跑一|试试|举个|详细|别的|其他"
)
_ASKS_ABOUT_THEM = re.compile(
    r"(?i)\b(?:(?:what|when|who|where)(?:'s| is| are) your|where do you (?:live|work)|how old (?:are you|is your))\b"
    r"|[你您](?:住在?哪|在哪.{0,2}[工上]|叫什么|多大|.{1,8}(?:是什么|是哪|是几|是多少|叫什么))"
)
_EVASION = re.compile(r"(?i)\b(?:no|not|don't|dunno|never|why|nothing|thanks|ok|lol|hmm)\b|不|没|算了|谢")


def exchange(previous: Message, reply: Message) -> tuple[str, str] | None:
    """If the reply accepts a proposal or answers a personal question, return the two as one text, and its category."""
    answer = reply.text.strip()
    if len(answer) > _LONGEST_REPLY or (previous.role, previous.speaker) == (reply.role, reply.speaker):
        return None
    if _YES.fullmatch(answer):
        proposal = _proposal(_ending(previous))
        return (f"“{proposal}” → {answer}", "decision") if proposal else None
    if previous.text.endswith(("?", "？")) and not (is_question(answer) or is_order(answer) or _EVASION.search(answer)):
        for question in _ending(previous)[-1:]:
            if _ASKS_ABOUT_THEM.search(question):
                return f"“{question}” → {answer}", "fact"
    return None


def _ending(message: Message) -> list[str]:
    return [each for each in own_sentences(message.text)[-_LAST_SENTENCES:] if len(each) <= LONGEST_SENTENCE]


def _proposal(sentences: list[str]) -> str | None:
    offers = [number for number, sentence in enumerate(sentences) if _PROPOSAL.search(sentence)]
    if not offers:
        return None
    first = offers[0]
    # "Shall I go ahead?" refers to the sentence before it.
    if first and len(sentences[first].encode()) < _SHORTEST_PROPOSAL:
        first -= 1
    return None if _PASSING.search(sentences[first]) else " ".join(sentences[first : offers[-1] + 1])
