import html
import re

from hypothesis import given
from hypothesis import strategies as st

from webui.markup import diff, excerpt, highlight, markdown

PIECES = st.sampled_from([*"<>&\"'[]()!*_`#|-:+ \n\\茶", "a", "amp", "mark", "<b>", "![x](y)", "<i:x>", "```", "|:-:|"])
TEXTS = st.lists(PIECES, max_size=40).map("".join)
SAFE_TAGS = set("p br hr em strong s code pre ul ol li blockquote table thead tbody tr th td h3 h4 h5 h6".split())


@given(TEXTS, st.lists(PIECES, max_size=4))
def test_highlighting_adds_only_marks(text, words):
    bare = re.sub("</?mark>", "", highlight(text, words))
    assert "<" not in bare
    assert html.unescape(bare) == text


@given(TEXTS)
def test_markdown_and_diffs_make_only_harmless_tags(text):
    assert set(re.findall(r"<(\w+)", markdown(text))) <= SAFE_TAGS
    assert not re.search(r"<\w+ (?!class=|start=)", markdown(text))
    assert set(re.findall(r"<(\w+)", diff(text))) <= {"span", "ins", "del"}


def test_english_is_marked_by_the_word_and_chinese_anywhere():
    assert highlight("Tea, steam, 喝茶后build", ["tea", "茶", "build"]) == (
        "<mark>Tea</mark>, steam, 喝<mark>茶</mark>后<mark>build</mark>"
    )


def test_an_excerpt_holds_the_first_match():
    shown = excerpt(f"{'before ' * 500}kiln{' after' * 500}", ["kiln"])
    assert re.fullmatch(r"….{80}<mark>kiln</mark>.{236}…", shown)


def test_only_memtrays_own_markers_are_hidden():
    assert markdown("Saved <!-- memtray:saved --> <!-- mine -->") == "<p>Saved  &lt;!-- mine --&gt;</p>\n"
