import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.text.markdown import pieces


def texts(text):
    return [piece.text for piece in pieces(text)]


def test_front_matter_is_kept_and_is_neither_a_turn_nor_a_heading():
    front, body = pieces("---\ntitle: Boiler service\n# checked\nuser: Tomasz\n---\n\nNext visit in autumn.\n")
    assert (front.text, front.line, front.is_code) == ("title: Boiler service\n# checked\nuser: Tomasz", 2, True)
    assert (body.line, body.headings, body.role, body.is_code) == (7, (), None, False)


@pytest.mark.parametrize("before", ["", "Intro\n\n"])
def test_prose_between_two_rules_is_prose(before):
    found = pieces(f"{before}---\nReminder: bleed the radiators\n\nThe key is in the shed\n---\nAfter")[-3:]
    assert [piece.text for piece in found] == ["Reminder: bleed the radiators", "The key is in the shed", "After"]
    assert not any(piece.is_code for piece in found)


@pytest.mark.parametrize(
    "opening",
    [
        "- It opens with `<!--`.",
        "It opens with `` `<!--` ``.",
        "```html\n<!-- open\n```",
        "> ~~~\n> <!-- open\n> ~~~",
        "1. ```\n   <!-- open\n   ```",
        "    <!-- open",
        "It opens with \\<!-- there.",
        "It opens with <!-- in another paragraph.\n",
        "| Mark | Use |\n|-|-|\n| `<!--` | opens |",
    ],
)
def test_what_only_mentions_a_comment_hides_nothing(opening):
    found = "\n".join(texts(f"{opening}\nThe kiln reaches 1200 degrees.\nFlow: clay --> glaze"))
    assert all(word in found for word in ("<!--", "1200", "clay --> glaze"))


def test_comments_are_left_out_and_lines_keep_their_numbers():
    text = "# Kiln <!-- a -->\n<!-- b\n\n## c\n--> One\n\n- Two <!-- d -->and `<!-- e -->`\n\n<!-- open\n## Next\nLast"
    assert [(piece.text, piece.line, piece.headings) for piece in pieces(text)] == [
        ("One", 5, ("Kiln",)),
        ("Two and `<!-- e -->`", 7, ("Kiln",)),
        ("<!-- open", 9, ("Kiln",)),
        ("Last", 11, ("Kiln", "Next")),
    ]


def test_html_link_definitions_and_odd_tables_lose_nothing():
    text = "<details>\n## Glaze\nCeladon\n\n[shop]: https://example.org\n\n| a |\n|-|\n| b | c |\n\n| d | e |\n|-|-|"
    assert texts(text) == ["<details>", "Celadon", "[shop]: https://example.org", "a: b; c", "d; e"]


@given(st.lists(st.sampled_from(["", "- ", "    ", "\t", "> " * 30, "\n", "---\n", "===\n", "<b>", "`<!--` ", "\r"])))
def test_every_word_comes_once_with_its_line(starts):
    text = "".join(f"{start}word{number}x -->\n" for number, start in enumerate(starts))
    for number in range(len(starts)):
        (piece,) = (piece for piece in pieces(text) if f"word{number}x" in piece.text)
        assert piece.line <= text[: text.index(f"word{number}x")].count("\n") + 1 <= piece.last_line
