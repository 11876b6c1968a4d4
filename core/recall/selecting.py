"""Decide which of a prompt's hits are worth their tokens, if any are."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from core.library import Library
from core.models.model import Model
from core.recall.entries import is_question
from core.recall.hits import Hit
from core.recall.need import Needs, is_about_a_reply, is_small_talk, likeliest, wants_advice
from core.recall.voices import voice_of
from core.text.sentences import sentence_spans
from core.text.tokens import count_tokens

# The hits together must be this relevant for anything to be said.
_WORTH_SAYING, _WORTH_SAYING_BY_KEYWORD = 0.14, 0.2
# It takes this much more where the judge is sure that the prompt needs nothing.
_AGAINST_THE_JUDGE = 0.25
# The share of that relevance which a further line must bring for each of its tokens.
_WORTH_A_TOKEN, _WORTH_A_TOKEN_OF_ADVICE = 0.0003, 0.0011
# An allergy or a wish may matter to a request that is nothing like it. Short ones get this much room.
_STANDING_TOKENS, _LONGEST_STANDING = 80, 45
_TOKENS_OF_A_LINE, _MOST_TOKENS = 7, 480
# Unless it is asked for, an assistant's reply comes only where it is likely to be the answer.
_REPLY_ANSWERS = 0.25
# The encoder puts any two short texts close together, so a scrap with none of the prompt's words must be likelier.
_SCRAP_TOKENS, _SCRAP_ANSWERS = 7, 0.1
_LIKELY = 0.3
# A question as long as this tells something too.
_TELLING_QUESTION_TOKENS = 25
_VOICES = {"handed": "about a pasted or quoted text, not the user's own", "played": "role-play or a joke"}


def select(library: Library, hits: list[Hit], prompt: str, need: Needs) -> list[Hit]:
    """In their order. Linked statements have one relevance, and come or stay out together."""
    about_a_reply = need["said"] >= _LIKELY or is_about_a_reply(prompt)
    offered = (hit for hit in _as_it_stands(hits, need) if _tells_something(hit, prompt, need, about_a_reply))
    groups = list(_linked(hit for hit in offered if not hit.voice or need["pasted"] >= _LIKELY))
    total = sum(group[0].relevance for group in groups)
    needed = _WORTH_SAYING + _AGAINST_THE_JUDGE * need["none"] ** 4
    if total < (needed if library.part(Model).encoder else _WORTH_SAYING_BY_KEYWORD):
        return []
    return list(_with_voices(library, _worth_their_tokens(groups, total, need), need, about_a_reply))


def _worth_their_tokens(groups: list[list[Hit]], total: float, need: Needs) -> list[Hit]:
    advising = wants_advice(need)
    bar = (_WORTH_A_TOKEN_OF_ADVICE if advising else _WORTH_A_TOKEN) * min(total, 1)
    chosen, room = list[Hit](), _STANDING_TOKENS * advising
    for group in groups:
        said = {hit.fragment for hit in chosen if hit.fragment}
        if not (group := [hit for hit in group if hit.fragment not in said or hit.mark]):
            continue
        if not chosen or (_cost([*chosen, *group]) <= _MOST_TOKENS and group[0].relevance >= bar * _cost(group)):
            chosen += group
        elif any(hit.standing for hit in group):
            brief = [replace(hit, text=hit.standing or hit.text) for hit in group]
            if _cost(brief) <= min(room, _LONGEST_STANDING):
                chosen += brief
                room -= _cost(brief)
    return chosen


def _cost(hits: list[Hit]) -> int:
    return sum(count_tokens(hit.text) + _TOKENS_OF_A_LINE for hit in hits)


def _as_it_stands(hits: Iterable[Hit], need: Needs) -> Iterator[Hit]:
    """Marked words are never handed over, but for an earlier value where the prompt asks about the past."""
    for hit in hits:
        if hit.mark is None:
            yield hit
        elif likeliest(need) == "history" and hit.history != hit.holding:
            yield replace(hit, text=hit.history, mark="outdated")
        elif hit.holding:
            yield replace(hit, text=hit.holding, mark=None)


def _tells_something(hit: Hit, prompt: str, need: Needs, about_a_reply: bool) -> bool:
    """The prompt itself, small talk and bare questions remind an agent of nothing."""
    # The open plans are listed already, and what merely sounds like a plan is mostly past.
    if likeliest(need) == "plans" and not hit.matched and hit.relevance < _LIKELY:
        return False
    if hit.kind != "message":
        return True
    if hit.text == prompt.strip() or (not hit.fragment and is_small_talk(hit.text)):
        return False
    if hit.fragment or about_a_reply or likeliest(need) == "history":
        return True
    if not hit.matched and count_tokens(hit.text) < _SCRAP_TOKENS and hit.relevance < _SCRAP_ANSWERS:
        return False
    if hit.role == "assistant" and hit.relevance < _REPLY_ANSWERS:
        return False
    sentences = (hit.text[start:stop] for start, stop in sentence_spans(hit.text))
    return any(not is_question(each) or count_tokens(each) > _TELLING_QUESTION_TOKENS for each in sentences)


def _linked(hits: Iterable[Hit]) -> Iterator[list[Hit]]:
    group = list[Hit]()
    for hit in hits:
        if group and "replaces" not in group[-1].why and "amended" not in hit.why:
            yield group
            group = []
        group.append(hit)
    if group:
        yield group


def _with_voices(library: Library, hits: Iterable[Hit], need: Needs, about_a_reply: bool) -> Iterator[Hit]:
    """What is not the user's own comes only when it is asked for, and says so."""
    for hit in hits:
        if not (voice := voice_of(library, hit)):
            yield hit
        elif need["pasted"] >= _LIKELY or (about_a_reply and hit.role == "assistant"):
            yield replace(hit, voice=voice, label=", ".join(filter(None, (hit.label, _VOICES[voice]))))
