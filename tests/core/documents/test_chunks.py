import random

import pytest

from core.documents.chunks import chunks
from core.documents.passages import said_pieces

LINES = [
    *("- item {}", "1. step {}", "  - sub-item {}", "Some words {}", "一些文字{}", "", "", "password:", "    code {}"),
    *("## Heading {}", "### A heading that says quite a lot all by itself {}", "user: said {}", "assistant: told {}"),
    *("```\n- in a fence {}\n\n# so is this\n```", "\n| a | b |\n|---|---|\n| {} | c |\n"),
]


@pytest.mark.parametrize("seed", range(4))
def test_chunks_read_as_the_whole_text_does(seed, monkeypatch):
    monkeypatch.setattr("core.documents.chunks._LINES_A_CHUNK", 2)
    chance = random.Random(seed)
    text = "\n".join(chance.choice(LINES).format(number) for number in range(600))
    by_chunk = [
        (piece.text, piece.line - chunk.preamble + chunk.offset, piece.headings, piece.role)
        for chunk in chunks(text)
        for piece in said_pieces(chunk.text)
        if piece.line > chunk.preamble
    ]
    assert len(chunks(text)) > 1
    assert by_chunk == [(piece.text, piece.line, piece.headings, piece.role) for piece in said_pieces(text)]
