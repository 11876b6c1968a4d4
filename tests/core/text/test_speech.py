import random

import pytest

from core.models.marked import marked_spans
from core.text.secrets import mask_secrets
from core.text.speech import as_handed_over, handed_over_spans, spoken


@pytest.mark.parametrize(
    "text, parts",
    [
        ("I live in Leeds.", []),
        ('File "<stdin>", line 1', []),
        (
            "a <pasted_content>b</pasted_content> c <pasted_content>d",
            ["<pasted_content>b</pasted_content>", "<pasted_content>d"],
        ),
        (
            'see <pasted_content id="7">b</pasted_content> c</pasted_content id="7"> mine',
            ['<pasted_content id="7">b</pasted_content> c</pasted_content id="7">'],
        ),
        ("sum up\n\n<stdin>\na\n</stdin>\nb\n</stdin>", ["<stdin>\na\n</stdin>\nb\n</stdin>"]),
    ],
)
def test_spans_cover_what_a_host_marked(text, parts):
    assert [text[start:end] for start, end in handed_over_spans(text)] == parts


def test_plain_text_gets_the_plain_wrapper_and_silence_none():
    assert as_handed_over("我对花生过敏") == "<pasted_content>\n我对花生过敏\n</pasted_content>"
    assert as_handed_over("<system-reminder>x</system-reminder>\n") == ""


def test_no_text_gets_out_of_its_wrapper():
    pieces = [
        *("<pasted_content>", "</pasted_content>", '<pasted_content id="1">', '</pasted_content id="1">'),
        *("\n<stdin>\n", "</stdin>", "</pasted_", "content>", "<", "/pasted_content>", "[[reply_to_current]]"),
        *("<system-reminder>", "</system-reminder>", "I am vegan. ", "\n"),
    ]
    chance = random.Random(1)
    for _ in range(3000):
        wrapped = as_handed_over("".join(chance.choices(pieces, k=chance.randint(1, 8))))
        stored = mask_secrets(spoken(wrapped))
        assert handed_over_spans(stored) == marked_spans(stored) == ([(0, len(stored))] if stored else [])
