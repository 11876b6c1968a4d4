import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.hosts.coding.json_text import loads, rewritten

TEXTS = st.sampled_from(["a", "b", "钩子", "http://x/*y*/", '"\\', ": ,]}"])
VALUES = st.recursive(
    st.none() | st.integers(2, 9) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(TEXTS, VALUES, max_size=4)


@given(OBJECTS, OBJECTS, st.sampled_from([None, 2, "\t"]), st.sampled_from(["", ' // "x", }', " /* [, */"]))
def test_any_document_can_be_given_any_value(old, new, indent, comment):
    text = json.dumps(old, indent=indent, ensure_ascii=False).replace("\n", f"{comment}\n")
    assert loads(text) == old and rewritten(text, old) == text
    for wanted in (new, old | new, dict(list(old.items())[1:]), dict(list(old.items())[:-1])):
        assert loads(rewritten(text, wanted)) == wanted


@pytest.mark.parametrize(
    "text",
    [
        '// mine\n{\n\t"theme": "dark", // nice\n\t"servers": {\n\t\t// "old": {},\n\t\t"a": [1.50] /* b */\n\t}\n}\n',
        '{"servers":{"a":[1.50]},"theme":"\\u6697"}',
        '{\n  "servers": {\n    // none yet\n  }\n}',
    ],
)
def test_adding_and_removing_a_member_gives_back_the_text(text):
    before = loads(text)
    added = rewritten(text, before | {"servers": before["servers"] | {"memtray": {"args": ["mcp"]}}, "hooks": {}})
    assert loads(added)["servers"]["memtray"] == {"args": ["mcp"]}
    assert rewritten(added, before) == text
