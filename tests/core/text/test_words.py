import random

import jieba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.recall.splitting import split
from core.text import words
from core.text.tokens import count_tokens
from tests.benchmarks.recall_cases import invented


def test_keywords_are_chinese_words_and_english_words_without_stop_words():
    assert words.keywords("周五和供应商开会，then the Build 再喝茶") == ["周五", "供应商", "开会", "build", "喝茶"]


@pytest.mark.parametrize(
    ("one", "other"), [("bought", "buying"), ("Cafés", "cafe"), ("ＡＰＩ", "api"), ("Mum", "mother"), ("한국", "한국")]
)
def test_forms_of_a_word_give_the_same_term(one, other):
    assert words.terms(one) == words.terms(other) != []


def test_languages_named_with_signs_stay_apart():
    assert words.terms("C, C++ and C#") == ["c", "c++", "and", "c#"]


def test_the_light_dictionary_cuts_as_jiebas_own_does(tmp_path):
    usual = jieba.Tokenizer()
    usual.tmp_dir = tmp_path
    runs = [run for message in invented("people-zh").messages for run, _ in words.pieces(message["text"]) if run]
    assert [words.cut(run) for run in runs] == [usual.lcut(run) for run in runs]


@given(
    st.lists(st.sampled_from(["word ", "好", "。", ". ", "\n", "x" * 300, "长" * 170, "🍵"]), max_size=60).map("".join)
)
def test_passages_cover_the_text_and_are_short(text):
    passages = [text[start:stop] for start, stop, _ in split(text)]
    assert "".join(passages) == text
    assert all(count_tokens(passage.rstrip("。.\n ")) <= 210 for passage in passages)


def test_plain_text_has_the_same_terms_as_beside_an_accent():
    chance = random.Random(0)
    for _ in range(300):
        text = "".join(chance.choices(["Cats", "c", "9", "x" * 40, *" _-+#.'\n"], k=12))
        assert words.terms(f"{text} é") == [*words.terms(text), "e"]
