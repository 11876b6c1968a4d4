"""Join a message's lasting clauses into statements that can be understood by themselves."""

import re
from collections.abc import Container, Sequence

from core.models.verdicts import Clause, Turn
from core.text.sentences import Span, sentence_spans

# How sure the judge must be that a clause starts something new, within a sentence and at the start of one.
_FRESH_CLAUSE, _FRESH_SENTENCE, _PLAINLY_FRESH = 0.5, 0.25, 0.9
_DEPENDENT, _SHARES_SUBJECT, _FRESH_VERB = 0.3, 0.85, 0.2
_LONGEST_TOKENS, _STUB_TOKENS, _AFTERTHOUGHT_TOKENS, _SHORT_ANSWER_TOKENS = 70, 3, 5, 7
_FURTHEST_NAME, _LONGEST_QUESTION, _SUBJECT_WITHIN = 200, 160, 20

_FIRST_PERSON = re.compile(r"(?i)\b(?:i|im|ive|my|we|weve|our)\b|[我咱俺]")
_PRONOUN = re.compile(
    r"(?i)\b(?:s?hes?|his|her|him)\b|^\W*(?:(?:and|but|so) )?(?:they|theyre|their)\b|(?<![其吉])[他她它]"
)
_PERSON = re.compile(
    r"(?i:\b(?:my|our) \w|\b(?:mum|mom|dad|nan|gran\w*)\b)|(?<=[\w,] )(?!I\b)[A-Z][a-z]"
    r"|^[A-Z][a-z]+(?:'s| is| has| was| and)\b"
    r"|[我咱俺]们?(?:家|的|那个?)?[爸妈媽爹娘哥姐弟妹儿兒女老闺男对室同朋领孩外奶爷婆公姑舅叔姨侄孙表堂猫狗]"
    r"|[老小阿][\u4e00-\u9fff]|[爸妈媽]|[儿兒]子|女[儿兒]"
)
_OWN_SUBJECT = re.compile(r"(?i:i|im|ive|my|we|weve|our)\b|[我咱俺]|[A-Z][a-z]+(?:'s| is| has| was| [a-z]+s)\b")
_SUBJECT = re.compile(r"(?i)(?:i|we)(?=\b|m\b|ve\b)|我[们們]?")
_JOINING = re.compile(r"(?i)(?:and|but|so|because|since|considering|btw)\b")
_LEADING = re.compile(
    r"(?i)(?>(?:(?:and|but|so|also|oh|btw|fyi|anyway|plus|well|ok|okay|yeah|because|since"
    r"|considering(?: that)?|given that|by the way|as i said|like i said)[,:\s]++"
    r"|(?:另外|还有啊?|還有|对了|對了|顺便说一?[下句]|而且|不过|但是|然后|所以|因为)[，,：\s]*+|[,，、:：\s–—]++)*)"
)
_TRAILING = re.compile(r"(?i)(?:\s(?:and|but|so)\b|[,，、;；:：\s–—-])+$")


def with_dependents(text: str, clauses: Sequence[Clause], kept: Sequence[int], barred: Container[int]) -> list[int]:
    """The kept clauses, and those of the same sentence from which the judge does not part them."""

    def is_joined(later: int) -> bool:
        return not clauses[later].opens_sentence and clauses[later].fresh < _DEPENDENT

    def is_torn(later: int) -> bool:
        """Cut from the middle of a clause, and left with no subject."""
        before, clause = clauses[later - 1], clauses[later]
        is_punctuated = any(not text[each.end - 1].isalnum() for each in clauses[later:])
        has_subject = _FIRST_PERSON.search(text, clause.start, min(clause.end, clause.start + _SUBJECT_WITHIN))
        return not clause.opens_sentence and text[before.end - 1].isalnum() and is_punctuated and not has_subject

    whole = set(kept)
    for number in kept:
        first = last = number
        while first and (is_joined(first) or is_torn(first)) and first - 1 not in barred and first - 1 not in whole:
            whole.add(first := first - 1)
        while last + 1 < len(clauses) and is_joined(last + 1) and last + 1 not in barred and last + 1 not in whole:
            whole.add(last := last + 1)
    return sorted(whole)


def group_clauses(text: str, clauses: Sequence[Clause], kept: Sequence[int]) -> list[range]:
    """Runs of clauses, one for each statement. `kept` are the numbers of the lasting ones."""
    groups: list[range] = []
    for number in kept:
        if groups and groups[-1].stop == number and _goes_on(text, clauses[groups[-1].start : number], clauses[number]):
            groups[-1] = range(groups[-1].start, number + 1)
        else:
            groups.append(range(number, number + 1))
    return groups


def _goes_on(text: str, before: Sequence[Clause], clause: Clause) -> bool:
    words, length = text[clause.start : clause.end], sum(each.tokens for each in before)
    if text[before[-1].end : clause.start].strip(" \t"):
        return text[before[-1].end - 1] in ":：" and clause.start - before[-1].end < _STUB_TOKENS * 2
    if length + clause.tokens > _LONGEST_TOKENS * (1 if clause.opens_sentence else 2):
        return False
    if shared_subject(text, before[0], clause):
        return False
    if _has_bare_pronoun(words) or min(length, clause.tokens) <= _STUB_TOKENS:
        return True
    if clause.opens_sentence:
        is_afterthought = clause.tokens <= _AFTERTHOUGHT_TOKENS and words[0].islower() and not _OWN_SUBJECT.match(words)
        return is_afterthought or (clause.fresh < _FRESH_SENTENCE and not _FIRST_PERSON.search(words))
    # "As a nurse," only opens the sentence that follows it.
    if words.isascii() and not _JOINING.match(words) and not _has_own_subject(text, before[0]):
        return True
    # Without a subject of its own, the second half of a sentence would say nothing once parted from the first.
    is_another_kind = _kind(clause) not in ("fact", _kind(before[-1]))
    is_apart = is_another_kind and clause.fresh >= _PLAINLY_FRESH and not words[0].isascii()
    return clause.fresh < _FRESH_CLAUSE or not (_has_own_subject(text, clause) or is_apart)


def is_whole(text: str, clauses: Sequence[Clause]) -> bool:
    """Whether these clauses begin as a statement does, and are no question."""
    first, last = clauses[0], clauses[-1]
    begins = first.opens_sentence or _has_own_subject(text, first)
    return begins and text[last.end - 1] not in "?？" and sum(each.tokens for each in clauses) >= _STUB_TOKENS


def shared_subject(text: str, first: Clause, clause: Clause) -> str:
    """The "I " or "we " that opens `first`, if `clause` is a new statement that leaves it out."""
    if clause.opens_sentence or clause.fresh < _FRESH_VERB or clause.shares_subject < _SHARES_SUBJECT:
        return ""
    found = _SUBJECT.match(text, *trimmed(text, first.start, first.end))
    if not found or _has_own_subject(text, clause):
        return ""
    return f"{found[0]} " if found[0].isascii() else found[0]


def may_cut(text: str, sentence: Span, place: int) -> bool:
    """Whether a statement may start or end here, with no punctuation. In careful prose it takes a joining word."""
    start, end = sentence
    # Chinese is often typed with spaces around its Latin words, and those are no pauses.
    if text[place].isascii() != text[start:place].rstrip()[-1:].isascii():
        return False
    is_prose = text[start].isupper() and text[end - 1] in ".!?"
    runs_into_question = text[end - 1] == "?" and _SUBJECT.match(text, start) and "," not in text[start:end]
    return not is_prose or bool(runs_into_question or _JOINING.match(text, place))


def speaks_of_someone(words: str) -> bool:
    return bool(_FIRST_PERSON.search(words) or _PERSON.search(words))


def says_nothing(words: str) -> bool:
    return bool(_LEADING.fullmatch(f"{words} "))


def _has_own_subject(text: str, clause: Clause) -> bool:
    return bool(_OWN_SUBJECT.match(text, *trimmed(text, clause.start, clause.end)))


def _kind(clause: Clause) -> str:
    return max(clause.marks, key=clause.marks.__getitem__)


def _has_bare_pronoun(words: str) -> bool:
    pronoun = _PRONOUN.search(words)
    return pronoun is not None and not _PERSON.search(words, 0, pronoun.start())


def naming_clause(text: str, clauses: Sequence[Clause], group: range) -> int | None:
    """The number of the earlier clause that names the "she" or "he" of this statement, if it has a bare one."""
    start = clauses[group.start].start
    if not _has_bare_pronoun(text[start : clauses[group[-1]].end]):
        return None
    for number in reversed(range(group.start)):
        clause = clauses[number]
        if (
            start - clause.start > _FURTHEST_NAME
            or clause.foreign > 0.5
            or text[clause.end : clauses[number + 1].start].strip()
        ):
            break
        if _PERSON.search(text[clause.start : clause.end]):
            return number
    return None


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without the joining words and commas at its ends."""
    leading, trailing = _LEADING.match(text, start, end), _TRAILING.search(text, max(start, end - 20), end)
    first, last = leading.end() if leading else start, trailing.start() if trailing else end
    return (first, last) if first < last else (start, end)


def question_answered(words: str, before: Sequence[Clause], tokens: int, earlier: Sequence[Turn]) -> str:
    """The assistant's question, if this statement is a short answer to it that would mean little alone."""
    if not earlier or earlier[-1].role == "user" or tokens > _SHORT_ANSWER_TOKENS or _FIRST_PERSON.search(words):
        return ""
    if sum(clause.tokens for clause in before) > _STUB_TOKENS:
        return ""
    ending = earlier[-1].text[-_LONGEST_QUESTION * 2 :]
    questions = [ending[start:end] for start, end in sentence_spans(ending)[-2:] if ending[end - 1] in "?？"]
    return questions[-1] if questions and len(questions[-1]) <= _LONGEST_QUESTION else ""
