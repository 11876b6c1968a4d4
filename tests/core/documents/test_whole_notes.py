"""What a note says is found by search, wherever in the Markdown it stands."""

import pytest

NOTES = [
    "---\ntitle: Boiler service\nby: quillwort\n---\nNext visit in autumn.",
    "Intro\n\n---\nThe quillwort is open\n---\nAfter",
    "- A comment opens with `<!--`.\n- The quillwort is open.\n- Flow: clay --> glaze",
    "```html\n<!-- open\n```\nThe quillwort is open.\n\nFlow: clay --> glaze",
    "~~~html\n<!-- the quillwort is open -->\n~~~",
]


@pytest.mark.parametrize("text", NOTES)
def test_the_words_are_found_and_a_comment_is_not(call, space, text):
    space.write("memory/notes.md", f"{text}\n\n<!-- spleenwort -->\n")
    assert len(call("search", query="quillwort")["results"]) == 1
    assert call("search", query="spleenwort")["results"] == []
