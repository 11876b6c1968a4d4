"""The judge's shipped weights."""

import numpy as np
import pytest

from core.facts.neighbours import nearness_of
from core.models.centring import centred
from core.models.changes import effect, signs_of
from core.models.model import Model
from core.models.model_files import JUDGE_GRAPH
from tests.benchmarks.judging import examples
from tests.benchmarks.judging.lives import cards, lives
from tests.benchmarks.score_judge import Scorer, figures


@pytest.mark.parametrize(
    ("earlier", "later", "effects"),
    [
        ("I live in Boston.", "I moved to Denver last month.", {"hides"}),
        ("我住在北京", "我搬到杭州了", {"hides"}),
        ("I take 50 mcg of levothyroxine", "they upped my levo to 75", {"hides", "links"}),
        ("Going to Lisbon in May", "lisbon is off", {"hides", "links"}),
        ("Swimming is on Tuesdays at 6 at the Lido", "swimming moved to Thursdays, same time", {"links"}),
        ("I'm allergic to peanuts.", "I have a peanut allergy.", {"repeats"}),
        ("I live in Boston.", "Emily lives in Paris.", {"none"}),
        ("I live in Boston.", "We moved to Kubernetes.", {"none"}),
        ("我住在北京", "我妹搬到杭州了", {"none"}),
    ],
)
def test_what_a_later_statement_does(judge, library, earlier, later, effects):
    relation, nearness = judge.relate(earlier, later), nearness_of(judge, library.part(Model).encoder, earlier, later)
    assert effect(relation, signs_of(relation, judge.news(later), nearness)) in effects
    assert sum(relation.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("How tall is Kilimanjaro?", "none"),
        ("What should I cook for the kids tonight?", "advice"),
        ("我的车牌号是多少来着", "recall"),
        ("what do you know about me?", "profile"),
        ("What's coming up this month?", "plans"),
        ("上次做到哪了", "resume"),
        ("What did I do last week?", "timeline"),
        ("Which hotel did you recommend the other day?", "said"),
    ],
)
def test_what_a_prompt_needs(judge, prompt, expected):
    needs = judge.need(prompt)
    assert max(needs, key=needs.get) == expected


def test_the_shift_finds_statements_that_the_encoder_alone_misses(judge, library):
    encoder, plain, shifted = library.part(Model).encoder, [], []
    for life in lives(held_out=True)[::8]:
        vectors = np.array([centred(encoder.vector(each.text)) for each in life.statements])
        for question in (each for each in life.questions if each.subjects):
            for found, shift in ((plain, 0), (shifted, judge.toward_answers(question.text))):
                nearest = np.argsort(vectors @ -(centred(encoder.vector(question.text)) + shift))[:3]
                found.append(any(life.statements[place].span.subject in question.subjects for place in nearest))
    assert np.mean(shifted) >= np.mean(plain) + 0.1


@pytest.mark.parametrize("text", ["", " ", "\0\ud83d", "```", "字" * 1_000_000], ids=range(5))
def test_odd_text_gets_an_answer(judge, text):
    assert sum(judge.need(text).values()) == pytest.approx(1)
    assert sum(judge.relate(text, text).values()) == pytest.approx(1)


def test_the_figures_on_unseen_text_hold(judge, library):
    scorer = Scorer(library.part(Model).encoder, judge)
    shares = {name: share for name, (share, _) in figures([*scorer.messages(), *scorer.pairs()]).items()}
    assert shares["facts kept"] >= 0.92 and shares["junk kept"] <= 0.05
    assert shares["changes linked or hidden"] >= 0.83 and shares["true facts hidden"] <= 0.01


def test_the_weights_stay_small():
    assert JUDGE_GRAPH.stat().st_size < 15_000_000


def test_the_training_text_is_well_formed():
    talk = [turn for *_, line in examples.lines("talk") for turn in examples.parse_talk(line)]
    assert talk and not [turn.text for turn in talk if not turn.text or examples.MARK.search(turn.text)]
    assert all(examples.parse_pair(line).later for *_, line in examples.lines("pairs"))
    assert all(examples.parse_prompt(line).text for *_, line in examples.lines("prompts"))
    assert all(life.statements and life.questions for each in (True, False) for life in lives(held_out=each))
    assert all("S" in card and card.keys() <= {"S", "recall", "advice"} for each in cards().values() for card in each)
