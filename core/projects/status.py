"""Pick out the sentences of a coding session that say where the work stands. Text in, spans out.

A hook has no model, so this goes by the few forms in which people and agents report on work, and by their headings.
"""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from typing import Literal, NamedTuple

from core.models.marked import marked_spans
from core.text.restating import overlap
from core.text.sentences import Span, sentence_spans

Status = Literal["done", "dropped", "failing", "next", "intent"]


class Report(NamedTuple):
    extent: Span
    status: Status


def _pattern(*forms: str) -> re.Pattern[str]:
    return re.compile("|".join(forms), re.IGNORECASE)


_AN_OFFER = _pattern(
    r"[?？]\W*$|\blet me know\b|^\W*(?:if|should|would|do) (?!tomorrow)|\bfeel free\b|\boptional(?:ly)?\b",
    r"如需|如果(?!.*才)|^若|若[你需要]|告诉我|告知|需要我|要不要|可选",
)
_DROPPED = _pattern(
    r"\b(?:tried|attempted)\b.{3,}\b(?:but|(?:did|does)(?:n['’]t| not)|no (?:luck|effect|change)|worse)\b",
    r"\b(?:reverted|(?:rolled|backed) (?:it |that )?(?:back|out)|abandoned|ruled out|gave up on|dead end)\b",
    r"\b(?:did(?:n['’]t| not)|won['’]t) (?:help|work)\b|\bmade no difference\b",
    r"\bdropped (?:it|that|the \w*\s?(?:idea|approach))",
    r"(?:[试試][过過了]|尝试).{2,}(?:但|[没沒]用|不行|无效)|放弃了|行不通",
    r"已(?:经)?(?:回滚|回退|撤销|还原)|(?:回滚|回退|撤销|还原)了",
)
_FAILING = _pattern(
    r"\b(?:still|keeps?|continues? to|remains?)(?: \S+){0,3}? (?:fail|broken|break|crash|err|red\b|tim\w+ out|hang)",
    r"\bstill (?:does|do|is|are|wo|ca)?(?:n['’]t|n? ?not)\b|\b(?:is|are)(?: now| still)? (?:failing|broken|flaky)\b",
    r"\b(?:tests?|build|check|ci|spec|test_\w+`?) (?:now )?fails?\b|\b[1-9]\d* (?:\w+ ){0,2}fail(?:ed|ing|ures?)\b",
    r"\bI (?:could(?:n['’]t| not)|was(?:n['’]t | not | un)able to) (?:fix|get|make|reproduce|resolve|run)\b",
    r"(?:仍|依然|依旧|[还還][是在有]).{0,12}?(?:失[败敗]|[报報][错錯]|[不没]通过|没过|过不了|不行|不对|超时|挂)",
    r"未能(?:修复|通过|解决)",
)
_NOT_FAILING = _pattern(
    r"\b(?:no longer|if|whether|where|why|because|unless|should|would|ensures?)\b|\b(?:was|were) (?:still|fail)",
    "不再|之前|是否",
)
_NEXT = _pattern(
    r"^\W*(?:(?:and|so|ok|okay|the|our|my),? )*(?:next(?![.\w-]\w)|to-?do|tomorrow|remaining)\b",
    r"(?:^|[,;:] |and )(?:the |our )?next steps? (?:is|are|will|would)\b|\bstill (?:needs?|ha(?:ve|s) to|to do)\b",
    r"\b(?:left to do|remains to be|what['’]s left)\b|\b(?:have|has)(?:n['’]t| not) .{3,60}\byet\b",
    r"\bnot (?:yet )?(?:been )?(?:done|implemented|written|tested|committed|started)\b",
    r"\b(?:we['’]ll|let['’]s|I['’]ll|need to) .{3,80}\b(?:tomorrow|next time|next session)\b",
    r"^下一步(?!建议)|下一步[是要:：，]|接下来(?:要|需要|应)",
    r"[还還]需要|[还還][没未]有?(?:做|写|改|实现|测|提交)",
    r"尚未|剩下的?(?:是|工作)|你需要在|明天|下次",
)
_DONE = _pattern(
    r"^\W*(?:I(?:['’]ve| have)? )?(?:also |now |just |successfully )?(?:done|fixed|added|removed|deleted|updated"
    r"|changed|created|implemented|refactored|renamed|moved|replaced|migrated|merged|committed|pushed|switched|bumped"
    r"|upgraded|extracted|wired|converted|resolved|finished|completed|patched|(?:re)?wrote|made|built|split|set up) ",
    r"\b(?:has|have) (?:now |all )?been (?:successfully )?\w+ed\b|\b(?:is|are) (?:now|fixed|done|complete)\b",
    r"\bnow (?:\w+s|pass|work)\b|\b(?:tests?|checks?|build|suite|everything) (?:\w+ )?(?:pass(?:es|ing|ed)?|green)\b",
    r"已(?![有知]|存在|[经經]有)[\u4e00-\u9fff]|全部通过",
    r"(?:完成|修复|修好|添加|新增|更新|实现|移除|删除|重构|改[好成]|加上)了",
)
_INTENT = _pattern(
    r"^\W*(?:now,? )?(?:let me|let['’]s|I['’]ll|I will|I['’]m going to|I need to)\b",
    r"(?:^|，)\W*(?:现在)?(?:让我|我[将会来再先]|我需要)",
)
_AN_ORDER = _pattern(r"\bto (?:confirm|verify|check|ensure|make sure|see)\b")
_ALL_WELL = _pattern(
    r"\b(?:all|every\w*|whole|full)\b(?: \S+){0,4}? (?:pass(?:es|ing|ed)?|green)\b(?!.*\b(?:but|except|apart)\b)",
    r"\btests (?:are )?(?:now )?pass(?:ing)?\W*$|(?:全部|都|均)已?通[过過](?!.*[但除])",
)
_HEADINGS: dict[Status, re.Pattern[str]] = {
    "failing": _pattern(
        r"\b(?:still fail|failing|(?:known|open) (?:issue|problem)|blocke[dr])", "仍.*失败|(?:已知|遗留)问题"
    ),
    "dropped": _pattern(r"\b(?:tried|didn['’]t work|dead ends?)\b", "试过|已尝试"),
    "next": _pattern(r"\b(?:next|to[- ]?do|remaining|left|follow-?ups?|not done)\b", "下一步|接下来|待办|未完成|还需"),
    "done": _pattern(r"\b(?:done|change[sd]|summary|completed|I did)\b", "已(?:完成|实现|修)|变更|改动|总结"),
}
_CODE = re.compile(r"`|\w[./_]\w{2,}|[a-z][A-Z][a-z]")
_HEADING = re.compile(r"[ \t]*(?:#{1,6} .*|\*\*[^*]+\*\*[:：]?|.{0,200}[:：]\**)[ \t]*")
_ITEM = re.compile(r"\s*(?:[-*+•] |\d{1,2}[.)、])")
_LINE = re.compile(r"[^\n]+")
_LONGEST_TITLE = 40


def reports_in(text: str, start: int = 0) -> list[Report]:
    """The sentences from `start` on that report on the work, in order. Code, pastes and offers are left out."""
    marked = marked_spans(text)
    return [report for report in _reports(text, start) if not any(overlap(report.extent, each) for each in marked)]


def says_all_is_well(sentence: str) -> bool:
    return _ALL_WELL.search(sentence) is not None


def mentions_code(text: str) -> bool:
    return _CODE.search(text) is not None


def _reports(text: str, start: int) -> Iterator[Report]:
    """What stands under a heading has its status. A list of things done is one report, with its lead-in."""
    lines = [line for line in _LINE.finditer(text, start) if line[0].strip()]
    while lines:
        line = lines.pop(0)
        spans = _sentences(line)
        under, lead = None, None
        if spans and not _ITEM.match(line[0]) and _HEADING.fullmatch(line[0]):
            title = text[slice(*(lead := spans.pop()))]
            under = _status_of_heading(title)
            lead = lead if len(title.encode()) >= _LONGEST_TITLE and not line[0].startswith("#") else None
        yield from (Report(span, status) for span in spans if (status := _status_of(text[slice(*span)])))
        if under:
            count = next((n for n, each in enumerate(lines) if not _ITEM.match(each[0]) and each[0][0] != " "), None)
            has_paragraph = count == 0 and not _HEADING.fullmatch(lines[0][0])
            body, lines = (lines[:1], lines[1:]) if has_paragraph else (lines[:count], lines[len(lines[:count]) :])
            yield from _section(text, under, lead, body)


def _section(text: str, status: Status, lead: Span | None, body: list[re.Match[str]]) -> Iterator[Report]:
    spans = [_sentences(line) for line in body]
    if status == "done":
        rest = [Report(span, _status_of(text[slice(*span)]) or "done") for each in spans for span in each]
        done = [*filter(None, [lead]), *(x.extent for x in takewhile(lambda report: report.status == "done", rest))]
        # A lead-in with nothing after it led to code.
        yield from [Report((done[0][0], done[-1][1]), "done")] if done and body else []
        yield from dropwhile(lambda report: report.status == "done", rest)
        return
    if lead and status != "next":
        yield Report(lead, status)
    for line, found in zip(body, spans, strict=True):
        if found and line[0][0] != " " and not _AN_OFFER.search(text[slice(*found[0])]):
            yield Report(found[0], status)
            yield from (Report(span, own) for span in found[1:] if (own := _status_of(text[slice(*span)])))


def _sentences(line: re.Match[str]) -> list[Span]:
    return [(line.start() + first, line.start() + last) for first, last in sentence_spans(line[0])]


def _status_of_heading(title: str) -> Status | None:
    if _AN_OFFER.search(title):
        return None
    if len(title.encode()) >= _LONGEST_TITLE:
        return status if (status := _status_of(title)) != "intent" else None
    return next((status for status, pattern in _HEADINGS.items() if pattern.search(title)), None)


def _status_of(sentence: str) -> Status | None:
    if _AN_OFFER.search(sentence):
        return None
    if _DROPPED.search(sentence):
        return "dropped"
    if (failing := _FAILING.search(sentence)) and not _NOT_FAILING.search(sentence[: failing.end()]):
        return "failing"
    forms: dict[Status, re.Pattern[str]] = {"next": _NEXT, "intent": _INTENT, "done": _DONE}
    # "Run it to confirm that the tests pass" does not say that they do.
    stated = _AN_ORDER.split(sentence)[0]
    return next((status for status, pattern in forms.items() if pattern.search(stated)), None)
