from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.text.sentences import LONGEST_SENTENCE, clause_spans, fence_spans, sentence_spans


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


@pytest.mark.parametrize(
    "marked",
    [
        "I live in Boston. |Do you? |wow!!! |ok",
        "Dr. Rao upped it to 7.5 mg, e.g. on Mondays. |See notes.md or https://a.example/x?y=1. |Thanks",
        "We meet at 5 p.m. on Friday. |It ends at 6 p.m. |Bring J. K. Rowling's book.",
        "I take vitamin D. |My son does not.",
        'He said "Stop. Now" and left. |She said "fine." |Then she left too.',
        "Run `a. b` first (it is slow. very slow) today. |Done.",
        "我住在杭州。|你呢？|他说：“好。”|然后走了!|真的吗?|版本是3.5的.|好",
        "我在读《你好！李焕英》的剧本。|不错",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_lines_are_sentences_and_lose_their_marks():
    text = "# Home\r\n- [x] rent paid\r\n  2. call Ana\n\n---\n1、买菜\n-5 degrees today"
    assert sentences(text) == ["Home", "rent paid", "call Ana", "买菜", "-5 degrees today"]


def test_code_is_grouped_and_not_cut_at_full_stops():
    text = "Look.\n```py\na = 1. + b\nprint(a)\n```\nWhy? ```x``` fails.\n~~~\nnever closed. really"
    assert sentences(text) == ["Look.", "a = 1. + b\nprint(a)", "Why?", "```x``` fails.", "never closed. really"]
    assert [text[start:end][:5] for start, end in fence_spans(text)] == ["```py", "~~~\nn"]


def test_dictation_is_cut_at_a_pause():
    english, chinese = sentences("we went to the shop and " * 60), sentences("然后我们就去了那家店" * 60)
    assert len(english) > 3 and all(part.startswith("and ") for part in english[1:])
    assert len(chinese) > 3 and all(part.startswith("然后") for part in chinese)


def test_clauses():
    text = "I earn 1,200 (net, monthly), at 9:30 - so: what now，我不知道 你说呢"
    expected = ["I earn 1,200 (net, monthly),", "at 9:30 -", "so:", "what now，", "我不知道", "你说呢"]
    assert [text[start:end] for start, end in clause_spans(text, 0, len(text))] == expected


@given(
    st.lists(st.sampled_from([*'ab 我。.!?"“”(),\n\r\ud83d', "Dr.", "x" * 200, "很" * 90]), max_size=60).map("".join)
)
def test_spans_are_ordered_bounded_and_lose_no_word(text):
    spans = sentence_spans(text)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    parts = sentences(text)
    assert all(part == part.strip() and 0 < len(part.encode(errors="replace")) <= LONGEST_SENTENCE for part in parts)
    assert list(filter(str.isalpha, "".join(parts))) == list(filter(str.isalpha, text))
