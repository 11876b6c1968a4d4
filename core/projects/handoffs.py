"""Where a session left off. A handoff is cut from the session when it is asked for, so it is always current."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from core.documents.layers import shortened
from core.facts.marks import Excerpt, annotate, is_marked
from core.facts.records import facts_with_ids
from core.facts.spans import said_in
from core.journal.cuts import showing_cuts
from core.journal.finding import last_messages
from core.journal.messages import Message, messages_after
from core.journal.sessions import Session
from core.journal.work import Progress, progress_of
from core.library import Library
from core.projects.requests import is_beside_the_work, request_in, says_something
from core.projects.status import Report, mentions_code, reports_in, says_all_is_well
from core.text import words
from core.text.restating import similarity
from core.text.tokens import count_tokens

Part = Literal["asked", "then asked", "note", "failing", "next", "dropped", "decided", "done", "files"]
# How many lines each part may have, in the order in which they are given.
_MOST: dict[Part, int] = {
    "asked": 1,
    "then asked": 1,
    "note": 12,
    "failing": 3,
    "next": 5,
    "dropped": 2,
    "decided": 2,
    "done": 2,
    "files": 1,
}
_FIRST_MESSAGES, _LAST_MESSAGES, _LAST_CHARACTERS = 8, 40, 3000
# What still fails, or is next, is looked for in so many of the last exchanges that report anything.
_OPEN_EXCHANGES = 3
_LINE_TOKENS, _FURTHER_TOKENS, _FEWEST_TOKENS, _FILES_NAMED = 80, 14, 4, 8
# A later report settles an earlier one if it has this share of its terms.
_SETTLING_SHARE = 0.5
_ALIKE = 0.7
_MARKUP = re.compile(r"\*\*|\[([^\]]*)\]\([^)\s]*\)")
_BULLET = re.compile(r"([:：.。]?)[ \t]*\n\s*(?:[-*+•] |\d{1,2}[.)、])?")


class Line(NamedTuple):
    """`source` is the id of the message that says it. `role` is None for what the host itself recorded."""

    part: Part
    text: str
    role: str | None = None
    source: str | None = None


class Handoff(NamedTuple):
    """`is_work` is false for a session that only chatted."""

    session: Session
    branch: str | None
    lines: list[Line]
    is_work: bool

    @property
    def is_open(self) -> bool:
        return any(line.part in ("note", "failing", "next") for line in self.lines)


class _Said(NamedTuple):
    message: Message
    report: Report
    exchange: int

    @property
    def text(self) -> str:
        return self.message.text[slice(*self.report.extent)]

    @property
    def ends_message(self) -> bool:
        return not self.message.text[self.report.extent[1] :].strip()


def handoff_of(library: Library, session: Session) -> Handoff:
    """Nothing in it was corrected, deleted or forgotten since, or was handed over and not said."""
    progress = progress_of(library, session.thread)
    latest = last_messages(library, session.scope, session.thread, _LAST_MESSAGES)
    # A written handoff stands for all that came before it, and for the reply in which it was written.
    first = next((n for n, each in enumerate(latest) if each.role == "user" and each.time > progress.written_at), None)
    messages = latest if not progress.written else [] if first is None else latest[first:]
    said = _holding(library, list(_reports(messages)))
    lines = [
        *_requests(library, session, latest, said),
        *(line for line in _noted(progress) if _holds(library, session, progress, line)),
        *(Line(part, each.text, each.message.role, each.message.id) for part, each in _open_and_done(said)),
        *_decisions(library, messages),
    ]
    is_work = any(line.part not in ("asked", "then asked") for line in lines) or any(map(_shows_work, latest))
    return Handoff(session, progress.branch, _chosen(lines), is_work)


def _shows_work(message: Message) -> bool:
    return message.role == "assistant" and mentions_code(message.text[:_LAST_CHARACTERS])


def _reports(messages: Sequence[Message]) -> Iterator[_Said]:
    exchange = 0
    for role, turn in groupby(messages, lambda message: message.role):
        exchange += role == "user"
        for message in turn:
            start = message.text.find("\n", len(message.text) - _LAST_CHARACTERS) + 1
            for report in reports_in(message.text, start if len(message.text) > _LAST_CHARACTERS else 0):
                # A user's "let's" and "added" give orders and background.
                if role == "assistant" or report.status in ("failing", "dropped", "next"):
                    yield _Said(message, report, exchange)


def _holding(library: Library, said: list[_Said]) -> list[_Said]:
    excerpts = [Excerpt.of(each.message, each.report.extent) for each in said]
    return [
        each
        for each, (facts, marks, foreign) in zip(said, annotate(library, excerpts), strict=True)
        if not (marks or foreign or (each.message.role == "user" and any(is_beside_the_work(x) for _, x in facts)))
    ]


def _requests(library: Library, session: Session, latest: list[Message], said: list[_Said]) -> Iterator[Line]:
    """The first request, and the last one on which the assistant reported."""
    opening = messages_after(library, session.scope, session.thread, 0, _FIRST_MESSAGES)
    # Small talk may come before the work.
    worked_on = [each for each, reply in pairwise(opening) if _shows_work(reply) or mentions_code(each.text[:500])]
    requests = ((each, request_in(library, each, of_work=True)) for each in (*worked_on, *opening))
    first = next(((each, text) for each, text in requests if text), None)
    if first:
        yield Line("asked", first[1], "user", first[0].id)
    reported = max((each.message.seq for each in said if each.message.role == "assistant"), default=0)
    last = next((each for each in reversed(latest) if each.role == "user" and each.seq < reported), None)
    if last and count_tokens(text := request_in(library, last, of_work=True)) > _FEWEST_TOKENS * 2:
        yield Line("then asked" if first else "asked", text, "user", last.id)


def _noted(progress: Progress) -> Iterator[Line]:
    writer = "user" if progress.written_by == "user" else "assistant"
    yield from (Line("note", line, writer) for line in (progress.written or "").splitlines())
    if progress.written and progress.written_by == "user" and progress.written_at >= progress.time:
        return
    yield from (Line("failing", f"`{check}`") for check in reversed(progress.failing))
    yield from (Line("next", todo.text) for todo in progress.todos if todo.state != "done")
    if files := progress.files[::-1]:
        more = f" and {len(files) - _FILES_NAMED} more" if len(files) > _FILES_NAMED else ""
        yield Line("files", ", ".join(files[:_FILES_NAMED]) + more)


def _holds(library: Library, session: Session, progress: Progress, line: Line) -> bool:
    excerpt = Excerpt("", session.scope, progress.time, "assistant", line.text, 0, len(line.text))
    return not is_marked(library, excerpt)


def _open_and_done(said: list[_Said]) -> Iterator[tuple[Part, _Said]]:
    """The newest exchange first."""
    exchanges = sorted({each.exchange for each in said if each.report.status != "intent"})[-_OPEN_EXCHANGES:]
    for place, each in sorted(enumerate(said), key=lambda pair: -pair[1].exchange):
        match each.report.status:
            case "dropped":
                yield "dropped", each
            # One that ends in a colon led to code, which is left out.
            case "done" if each.exchange == exchanges[-1] and not each.text.rstrip("*").endswith((":", "：")):
                yield "done", each
            case "failing" | "next" as part if each.exchange in exchanges and not _is_settled(each, said[place + 1 :]):
                yield part, each
            # The session stopped as the assistant announced a definite step.
            case "intent" if each is said[-1] and each.ends_message and mentions_code(each.text):
                yield "next", each


def _is_settled(open_: _Said, later: Sequence[_Said]) -> bool:
    """Whether the assistant has since dealt with a failure or a step, or has given a newer word on it."""
    terms, status = words.content_terms(open_.text), open_.report.status
    taken_up = open_.message.role == "user" and status == "failing"
    for each in (each for each in later if each.message.role == "assistant"):
        at_once = each.exchange == open_.exchange
        taken_up = at_once and (taken_up or each.report.status == "intent")
        said = each.message.text[-_LAST_CHARACTERS:] if status == "next" else each.text
        is_about_it = not at_once and len(terms & words.content_terms(said)) >= _SETTLING_SHARE * len(terms)
        if each.report.status == "done":
            if taken_up or is_about_it or (status == "failing" and says_all_is_well(each.text)):
                return True
        elif each.report.status == status and (is_about_it or (status == "next" and not at_once)):
            return True
    return False


def _decisions(library: Library, messages: Sequence[Message]) -> Iterator[Line]:
    """Those that the assistant reported. The user's own are among the project's conventions."""
    spans = said_in(library, [each.id for each in messages if each.role == "assistant"])
    facts = facts_with_ids(library, [span.fact for span in spans])
    for fact in sorted(facts, key=lambda fact: -fact.time):
        if fact.state == "active" and fact.role == "assistant" and fact.category == "decision":
            yield Line("decided", fact.content, "assistant", fact.id)


def _chosen(lines: list[Line]) -> list[Line]:
    chosen = list[Line]()
    for part, most in _MOST.items():
        for line in (line._replace(text=_tidied(line)) for line in lines if line.part == part):
            is_stub = line.source is not None and not says_something(line.text)
            # A brief "done" is worth having only where nothing else says what was done.
            if part == "done" and any(each.part == part for each in chosen):
                is_stub |= count_tokens(line.text) < _FURTHER_TOKENS
            is_repeat = part != "files" and any(line.text in x.text or _is_rewording(line, x) for x in chosen)
            if line.text and not (is_stub or is_repeat) and sum(each.part == part for each in chosen) < most:
                chosen.append(line)
    return chosen


def _is_rewording(line: Line, earlier: Line) -> bool:
    return line.part == earlier.part == "done" and similarity(line.text, earlier.text) >= _ALIKE


def _tidied(line: Line) -> str:
    text = showing_cuts(line.text)
    if line.source and line.role == "assistant":
        text = _MARKUP.sub(lambda found: found[1] or "", text)
        text = _BULLET.sub(lambda found: f"{found[1] or ';'} ", text).rstrip(":：")
    text = " ".join(text.split())
    return text if line.part == "note" else shortened(text, _LINE_TOKENS)
