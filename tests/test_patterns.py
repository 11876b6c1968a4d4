"""memtray also runs on Debian 12's Python, 3.11.2."""

import re

from tests.support import ROOT


def test_no_group_has_a_possessive_quantifier():
    """Before 3.11.5 such a group keeps half of a round that failed. `(?>(?:X)*)` means the same, and is right."""
    possessive_group = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")
    found = [
        f"{path.relative_to(ROOT)}:{number}"
        for package in ("core", "desktop", "webui")
        for path in (ROOT / package).rglob("*.py")
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if possessive_group.search(line)
    ]
    assert not found
