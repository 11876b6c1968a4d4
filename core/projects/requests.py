"""What the user asked for in a session, in their own words."""

import re

from core.facts.marks import Excerpt, annotate
from core.facts.records import Fact
from core.journal.cuts import cut_out
from core.journal.messages import Message
from core.library import Library
from core.models.marked import marked_spans
from core.projects.status import mentions_code
from core.recall.need import is_small_talk
from core.text import words
from core.text.restating import overlap
from core.text.sentences import sentence_spans
from core.text.tokens import count_tokens

# An approval ends with its turn: "yes, drop the table" must never reach another session.
_APPROVAL = re.compile(
    r"(?i)\W*(?:(?:y|yes|yeah|yep|sure|ok|okay|go ahead|go for it|do it|approved|lgtm|sounds good|fine|proceed|no|nope"
    r"|thanks|thank you|try again)\b|好的|好[，,吧]|可以[，,的]|是的|对[，,的]|行[，,]|没问题|确认|同意|不是|谢谢)"
)
_RESUME = re.compile(
    r"(?i)\W*(?:(?:ok|okay|please|let['’]s|so|hi|hey|right|好的?|那|请|我们|咱们)\W*)*"
    r"(?:(?:continue|go on|carry on|keep going|resume|继续|繼續|接[着著])(?: please| working|[吧做来干]|工作)?\W*$"
    r"|(?P<past>.{0,30}?(?:where (?:did|were|had) (?:we|I|you)\W*(?:$|(?:leave|left|stop|get|got|up to|at)\b)"
    r"|where (?:we|I|you) (?:left off|stopped)|what (?:were we|was I) (?:doing|working on)"
    r"|(?:continue|resume|carry on|pick up)\b.{0,30}\b(?:yesterday|last (?:time|session))"
    r"|(?:上次|上回|昨天|之前|刚才).{0,6}(?:到哪|进度|進度)|(?:继续|繼續|接着|接著)(?:上次|上回|昨天))))"
)
_POINTING = re.compile(r"(?i)\b(?:this|these|here|below|as follows)\b|[这這][个個些样樣种種里裡]|如下|以下")
_READ_CHARACTERS, _REQUEST_TOKENS, _BRIEF_TOKENS, _FEWEST_TOKENS = 2000, 60, 20, 4


def asks_to_go_on(prompt: str) -> bool:
    return _RESUME.match(prompt[:200]) is not None


def asks_about_last_time(prompt: str) -> bool:
    """Whether the prompt means an earlier session. A bare "continue" may mean the present one."""
    return bool((found := _RESUME.match(prompt[:200])) and found["past"])


def is_beside_the_work(fact: Fact) -> bool:
    """Whether it is about private life, or about all work, and so no part of a session's task."""
    return fact.applies != "project" and fact.sure


def request_in(library: Library, message: Message, *, of_work: bool = False) -> str:
    """The first sentences of a user's message, less pastes and whatever no longer holds. Empty if it asks nothing.

    With `of_work`, what is beside the work is left out too.
    """
    if message.role != "user" or _APPROVAL.match(message.text) or asks_to_go_on(message.text):
        return ""
    text = cut_out(message.text, marked_spans(message.text)).lstrip("\x1f \n")
    start = len(message.text) - len(text)
    stop = min(len(message.text), start + _READ_CHARACTERS)
    excerpt = Excerpt.of(message, (start, stop))
    facts, marks, foreign = annotate(library, [excerpt])[0]
    unwanted = [*(mark.extent for mark in marks), *(span.extent for span in foreign)]
    unwanted += [extent for extent, fact in facts if of_work and is_beside_the_work(fact)]
    request = ""
    for first, last in sentence_spans(text[:_READ_CHARACTERS]):
        # What is left of a sentence without its fact, such as "Remember that", asks nothing.
        is_whole = not any(overlap((start + first, start + last), each) for each in unwanted)
        if is_whole and not is_small_talk(sentence := " ".join(text[first:last].split())):
            if request and count_tokens(request + sentence) > _REQUEST_TOKENS:
                break
            request = f"{request} {sentence}".strip()
    return request if says_something(request) else ""


def says_something(line: str) -> bool:
    """Whether a line can stand alone. "Fix this problem" cannot, since what it points at is left out."""
    if count_tokens(line) < _BRIEF_TOKENS and _POINTING.search(line) and not mentions_code(line):
        return False
    return count_tokens(line) >= _FEWEST_TOKENS and len(words.content_terms(line, least_characters=2)) > 1
