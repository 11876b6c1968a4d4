"""What a message says that will matter later, and which of its words are not the speaker's own."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from core.models import commands, wording
from core.models.marked import marked_spans
from core.models.verdicts import APPLIES, KINDS, MARKS, Applies, Clause, Kind, Mark, Turn, Voice
from core.text.sentences import clause_spans, sentence_spans

if TYPE_CHECKING:
    from core.models.judge import Judge

# Between these two a clause is doubtful.
SURE, DOUBTFUL = 0.75, 0.35
# A statement is sure if one of its clauses is, and all of it is at least this likely to last.
_SURE_AS_A_WHOLE = 0.65
# In a project it is read twice, in its message and by itself, and the mean of the two must reach this.
_SURE_IN_A_PROJECT = 0.55
# How likely a clause must be another's words to be labelled so, and for a command in it to be ignored.
_FOREIGN, _MAYBE_FOREIGN = 0.5, 0.35
# A wrong request to forget loses more than a wrong one to keep off the record.
_OFF_RECORD, _FORGET = 0.6, 0.8
_ENDING, _MAYBE_A_TASK = 0.5, 0.2
# In a project most things are about the work. What is no plan and speaks of nobody is the product's, like a price.
_PLAINLY_PRIVATE, _PRIVATE_THOUGH_IMPERSONAL = 0.9, 0.99
# What applies to all work opens every coding session, where a private wish would be a leak.
_PLAINLY_WORK = 0.9
# An assistant says far more than it finds out.
_SURE_REPORT = 0.9
_REPLY_TOKENS, _PROJECT_REPLY_TOKENS = 48, 96
_REPORTED: tuple[Kind, ...] = ("decision", "lesson", "plan", "todo")
_SHORT_MESSAGE, _ASIDE_TOKENS, _FEWEST_TOKENS = 500, 4, 3
# A role-play or a paste may be announced this many turns before.
NEARBY_TURNS = 6


class Statement(NamedTuple):
    start: int
    end: int
    # Stands alone. Usually the message's text from `start` to `end`.
    text: str
    kind: Kind
    applies: Applies
    # The probability that it is in the speaker's own voice, and lasting.
    confidence: float
    # If false, it waits for the user to check it.
    sure: bool
    # The probability that a new assistant should know it first.
    core: float
    # The speaker said "remember that…".
    asked: bool
    # It is the news that a plan or to-do is off or done.
    ends: bool = False


class Reading(NamedTuple):
    statements: list[Statement]
    foreign: list[tuple[int, int, Voice]]
    # Which message the speaker wants not remembered. If it is this one, there are no statements.
    off_record: Literal["this", "previous"] | None
    # The subjects of requests to forget.
    forget: list[str]


def read_message(judge: "Judge | None", message: Turn, earlier: Sequence[Turn], *, in_project: bool = False) -> Reading:
    """Judge a message, given the turns before it in its thread, oldest first.

    With no judge, only exact forms of words count. Any role but "user" is taken for an assistant.
    """
    text, earlier = message.text, earlier[-NEARBY_TURNS:]
    if message.role != "user":
        return Reading(_reported(judge, text, in_project) if judge else [], _foreign(text, []), None, [])
    # Games are rare in a project, and there the turns before only distract the judge.
    shown = earlier if not in_project or _may_be_announced(earlier[-2:]) else []
    clauses = judge.weigh_message(message, shown, in_project=in_project) if judge else _by_rule(text, earlier)
    foreign = _foreign(text, clauses)
    requests = list(_requests(text, clauses))
    subjects = [commands.forget_subject(_words(text, clauses, run)) for mark, run in requests if mark == "forget"]
    secret = [run for mark, run in requests if mark == "off_record" or "" in subjects]
    off_record = _off_record(text, clauses, secret[0]) if secret else None
    if off_record == "this" or _was_announced_off_record(earlier):
        return Reading([], foreign, "this", list(filter(None, subjects)))
    commanding = {number for _, run in requests for number in run}
    statements = list(_statements(judge, text, clauses, commanding, earlier, in_project))
    if judge:
        alone = None if shown or in_project else text
        statements = [
            each._replace(ends=_ends_a_plan(judge, each, clauses), core=_core(judge, each, alone))
            for each in statements
        ]
    return Reading(statements, foreign, off_record, list(filter(None, subjects)))


def _core(judge: "Judge", statement: Statement, read_alone: str | None) -> float:
    """An allergy matters as much whatever request or turns it came with, so a fact is weighed by itself."""
    if statement.kind != "fact" or not statement.sure or statement.text == read_alone:
        return statement.core
    return max((clause.core for clause in judge.weigh_message(Turn("user", statement.text), [])), default=0.0)


def _ends_a_plan(judge: "Judge", statement: Statement, clauses: Sequence[Clause]) -> bool:
    """The judge may well take "I paid her back" for a fact, so a fair chance of a plan or to-do is enough."""
    own = (clause for clause in clauses if clause.start < statement.end and statement.start < clause.end)
    may_be_task = any(clause.marks["plan"] + clause.marks["todo"] >= _MAYBE_A_TASK for clause in own)
    return may_be_task and judge.news(statement.text)["ending"] >= _ENDING


def _may_be_announced(earlier: Sequence[Turn]) -> bool:
    return any(commands.may_announce_other_voice(turn.text[:_SHORT_MESSAGE]) for turn in earlier if turn.role == "user")


def _by_rule(text: str, earlier: Sequence[Turn]) -> list[Clause]:
    """Clauses as if from the judge. Those of any message that may hold another's words count as half foreign."""
    head = text[: _SHORT_MESSAGE * 4]
    marked = marked_spans(head)
    announced = _may_be_announced(earlier)
    plain = not announced and commands.is_plain_statement(head.strip())
    clauses: list[Clause] = []
    only_requests = not announced
    for start, end in sentence_spans(head):
        only_requests = only_requests and commands.after_remember(head, start, end) is not None
        if any(first <= start < last for first, last in marked):
            continue
        for first, last in clause_spans(head, start, end):
            # Only what opens a message is surely not part of a paste. Keeping quiet is safe wherever it is asked.
            trusted = (not clauses and not announced) or (only_requests and first == start)
            trusted |= commands.is_off_record(head[first:last])
            trusted |= (
                bool(clauses) and not clauses[-1].foreign and first > start and head[clauses[-1].end - 1] not in ":："
            )
            marks = dict.fromkeys(MARKS, 0.0)
            marks["fact"], marks["handed"] = float(plain), 0.0 if trusted else _MAYBE_FOREIGN
            applies = dict.fromkeys(APPLIES, 0.0)
            tokens = len(head[first:last].encode(errors="replace")) // 4 + 1
            clauses.append(Clause(first, last, tokens, first == start, float(first == start), marks, applies, 0.0))
    return clauses


def _foreign(text: str, clauses: Sequence[Clause]) -> list[tuple[int, int, Voice]]:
    """A run of foreign clauses takes in the unread text between them."""
    spans: list[tuple[int, int, Voice]] = [(start, end, "handed") for start, end in marked_spans(text)]
    for is_foreign, grouped in groupby(clauses, lambda clause: clause.foreign >= _FOREIGN):
        if is_foreign:
            run = list(grouped)
            played = sum(clause.tokens * (clause.marks["played"] - clause.marks["handed"]) for clause in run) > 0
            spans.append((run[0].start, run[-1].end, "played" if played else "handed"))
    merged: list[tuple[int, int, Voice]] = []
    for start, end, voice in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), "handed")
        else:
            merged.append((start, end, voice))
    return merged


def _requests(text: str, clauses: Sequence[Clause]) -> Iterator[tuple[Mark, range]]:
    """The runs of clauses that ask to forget, or not to remember."""

    def request(number: int) -> Mark | None:
        clause = clauses[number]
        words, own = text[clause.start : clause.end], clause.foreign < _MAYBE_FOREIGN
        if clause.marks["forget"] >= _FORGET or (own and commands.is_forget(words)):
            return "forget"
        return (
            "off_record"
            if clause.marks["off_record"] >= _OFF_RECORD or (own and commands.is_off_record(words))
            else None
        )

    for mark, grouped in groupby(range(len(clauses)), request):
        if mark:
            numbers = list(grouped)
            yield mark, range(numbers[0], numbers[-1] + 1)


def _off_record(text: str, clauses: Sequence[Clause], run: range) -> Literal["this", "previous"]:
    request = _words(text, clauses, run)
    before, after = (sum(clause.tokens for clause in part) for part in (clauses[: run.start], clauses[run.stop :]))
    if (
        before > _ASIDE_TOKENS
        or any(clause.lasting >= DOUBTFUL for clause in clauses)
        or commands.points_ahead(request)
    ):
        return "this"
    is_bare = len(run) == 1 and before + after <= _ASIDE_TOKENS
    return "previous" if commands.points_back(request) or is_bare else "this"


def _was_announced_off_record(earlier: Sequence[Turn]) -> bool:
    """Whether the user's last turn was only "don't remember what I say next"."""
    last = next((turn.text for turn in reversed(earlier) if turn.role == "user"), "")
    return len(last) < _SHORT_MESSAGE and commands.is_next_off_record(last)


def _statements(
    judge: "Judge | None",
    text: str,
    clauses: Sequence[Clause],
    commanding: set[int],
    earlier: Sequence[Turn],
    in_project: bool,
) -> Iterator[Statement]:
    asked = _asked(text, clauses)

    def is_barred(number: int, clause: Clause) -> bool:
        is_request = number in commanding or commands.is_remember_that(text[clause.start : clause.end])
        lead_in = commands.after_remember(text, clause.start, clause.end) or 0
        return is_request or max(asked.get(number, 0), lead_in) >= clause.end

    barred = {number for number, clause in enumerate(clauses) if is_barred(number, clause)}
    lasting = [n for n, clause in enumerate(clauses) if clause.lasting >= DOUBTFUL and n not in barred]
    whole = wording.with_dependents(text, clauses, [n for n in lasting if n not in asked], barred | asked.keys())
    groups = wording.group_clauses(text, clauses, sorted({*whole, *asked.keys() - barred}))
    for before, group in pairwise([range(0), *groups]):
        own = clauses[group.start : group.stop]
        tokens, was_asked = sum(clause.tokens for clause in own), any(number in asked for number in group)
        start, end = wording.trimmed(text, max(own[0].start, asked.get(group.start, 0)), own[-1].end)
        end -= was_asked and text[end - 1] in "?？"
        words = text[start:end]
        if (
            before
            and before.stop == group.start
            and (subject := wording.shared_subject(text, clauses[before.start], own[0]))
        ):
            words = subject + words
        elif (naming := wording.naming_clause(text, clauses, group)) is not None:
            start = wording.trimmed(text, clauses[naming].start, end)[0]
            named = text[start : clauses[naming].end]
            words = text[start:end] if naming + 1 == group.start else f"{named} … {words}"
        elif not was_asked and (question := wording.question_answered(words, clauses[: group.start], tokens, earlier)):
            words = f"{question} {words}"
        elif not was_asked and ((tokens < _FEWEST_TOKENS and len(clauses) > 1) or wording.says_nothing(words)):
            continue
        statement = _statement(start, end, words, own, was_asked, in_project)
        if in_project and not was_asked:
            statement = _read_alone(judge, statement) if judge else statement
            # Orders to a coding agent are full of scraps and questions that sound like rules.
            if words[-1] in "?？" or (tokens <= _ASIDE_TOKENS and len(clauses) > len(own)):
                statement = statement._replace(sure=False)
        # A doubtful scrap is not worth the user's time to check.
        if statement.sure or (statement.confidence >= DOUBTFUL and wording.is_whole(text, own)):
            yield statement


def _read_alone(judge: "Judge", statement: Statement) -> Statement:
    """A later session gets it without its message. A piece torn from an order then no longer sounds like a rule."""
    alone = _lasting(judge.weigh_message(Turn("user", statement.text), [], in_project=True))
    confidence = (statement.confidence + alone) / 2
    return statement._replace(confidence=confidence, sure=confidence >= _SURE_IN_A_PROJECT)


def _lasting(clauses: Sequence[Clause]) -> float:
    return sum(clause.tokens * clause.lasting for clause in clauses) / max(sum(each.tokens for each in clauses), 1)


def _asked(text: str, clauses: Sequence[Clause]) -> dict[int, int]:
    """For each clause that the speaker asks to have remembered, where the request's own words end."""
    asked: dict[int, int] = {}
    for number, clause in enumerate(clauses):
        if clause.foreign >= _MAYBE_FOREIGN:
            continue
        if number and commands.is_remember_that(text[clause.start : clause.end]):
            asked |= {earlier: asked.get(earlier, 0) for earlier in _said_before(text, clauses, number)}
        elif (begins := commands.after_remember(text, clause.start, clause.end)) is not None:
            asked |= dict.fromkeys(_said_after(text, clauses, number if begins < clause.end else number + 1), begins)
    return asked


def _said_after(text: str, clauses: Sequence[Clause], first: int) -> Iterator[int]:
    """The judge says where the thing ends and a request begins. By rule alone, it is the whole sentence."""
    for number, clause in enumerate(clauses[first:], first):
        is_request, is_question = clause.marks["passing"] > SURE or clause.foreign >= _FOREIGN, _asks(text, clause)
        if number > first and (clause.opens_sentence or is_request or is_question):
            return
        # "Can you remember that…?" is a request if a statement follows, and else a question.
        if clause.foreign < SURE and (not is_question or clause.lasting >= DOUBTFUL):
            yield number


def _said_before(text: str, clauses: Sequence[Clause], request: int) -> Iterator[int]:
    """The sentence before a bare "remember that", back to any request in it."""
    for number in reversed(range(request)):
        clause = clauses[number]
        is_request = number < request - 1 and clause.marks["passing"] > SURE
        if is_request or clause.foreign >= _FOREIGN or _asks(text, clause):
            return
        yield number
        if clause.opens_sentence:
            return


def _asks(text: str, clause: Clause) -> bool:
    return text[clause.end - 1] in "?？"


def _reported(judge: "Judge", text: str, in_project: bool) -> list[Statement]:
    """The plainest cause, decision or booking with which an assistant's turn opens, if there is one."""
    clauses = judge.weigh_reply(text, _PROJECT_REPLY_TOKENS if in_project else _REPLY_TOKENS)
    statements = []
    for start, end in sentence_spans(text[: clauses[-1].end + _SHORT_MESSAGE] if clauses else ""):
        own = [clause for clause in clauses if start <= clause.start < end]
        is_whole = own and own[-1].end == end and text[end - 1] not in ":："
        if is_whole and sum(clause.tokens for clause in own) > _ASIDE_TOKENS * 2:
            statements.append(_statement(start, end, text[start:end], own, False, in_project))
    reported = [each for each in statements if each.confidence >= _SURE_REPORT and each.kind in _REPORTED]
    return sorted(reported, key=lambda each: each.confidence)[-1:]


def _statement(start: int, end: int, words: str, own: Sequence[Clause], asked: bool, in_project: bool) -> Statement:
    tokens, confidence = sum(clause.tokens for clause in own), _lasting(own)
    kind = max(KINDS, key=lambda kind: sum(clause.tokens * clause.marks[kind] for clause in own))
    places = {place: sum(clause.tokens * clause.applies[place] for clause in own) for place in APPLIES}
    applies = max(APPLIES, key=places.__getitem__)
    is_personal = kind in ("plan", "todo") or wording.speaks_of_someone(words)
    if in_project and places["life"] < (_PLAINLY_PRIVATE if is_personal else _PRIVATE_THOUGH_IMPERSONAL) * tokens:
        applies = "work" if places["work"] > places["project"] else "project"
    elif not in_project and places["work"] < _PLAINLY_WORK * tokens:
        applies = "life"
    core = max(clause.core for clause in own)
    sure = asked or (confidence >= _SURE_AS_A_WHOLE and any(clause.lasting >= SURE for clause in own))
    return Statement(start, end, words, kind, applies, 1.0 if asked else confidence, sure, core, asked)


def _words(text: str, clauses: Sequence[Clause], run: range) -> str:
    return text[clauses[run.start].start : clauses[run[-1]].end]
