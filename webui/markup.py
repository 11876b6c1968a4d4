"""The only places where stored text becomes HTML."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from core.text.secrets import MASK
from webui.current import translate as _

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_EXCERPT_CHARACTERS = 320
_LEAD_CHARACTERS = 80
_PAGE_HEADINGS = 2
_OWN_MARKER = re.compile(r"<!-- (?:memtray:[\w:]{1,40}|revision \d{1,12}) -->")
_TAG_OR_MASK = re.compile(f"<[^>]*>|{re.escape(MASK)}")
_DIFF_NOISE = ("index ", "new file mode ", "--- a/", "--- /dev/null", "+++ b/", "+++ /dev/null")


def excerpt(text: str, matched: Sequence[str] = ()) -> Markup:
    """Cut a long text down to the part around its first match, and mark the matches."""
    first = min((place for word in matched if (place := text.find(word)) >= 0), default=0)
    start = max(0, min(first - _LEAD_CHARACTERS, len(text) - _EXCERPT_CHARACTERS))
    stop = start + _EXCERPT_CHARACTERS
    return highlight("…" * (start > 0) + text[start:stop] + "…" * (stop < len(text)), matched)


def masks(text: str) -> Markup:
    """Set off each place where a secret was masked, in plain text or in HTML that was made here."""
    html = escape(text)
    if MASK not in html:
        return html
    label = Markup('<span class="masked" title="{}">{}</span>').format(
        _("memtray masked a secret here."), _("[secret]")
    )
    return Markup(_TAG_OR_MASK.sub(lambda found: label if found[0] == MASK else found[0], html))


def highlight(text: str, matched: Sequence[str]) -> Markup:
    return masks(Markup(MASK).join(_with_marks(part, matched) for part in text.split(MASK)))


def _with_marks(text: str, matched: Sequence[str]) -> Markup:
    words = sorted(filter(None, matched), key=len, reverse=True)
    # An English word is marked only where it stands alone; Chinese has no spaces to go by.
    wanted = "|".join(rf"(?<![a-z]){re.escape(w)}(?![a-z])" if w.isascii() else re.escape(w) for w in words)
    pieces = re.split(f"({wanted})", text, flags=re.IGNORECASE) if words else [text]
    return Markup().join(Markup("<mark>{}</mark>").format(each) if n % 2 else each for n, each in enumerate(pieces))


def with_code(text: str) -> Markup:
    """One line of an agent's words, with what it put in backticks set as code."""
    pieces = re.split(r"`([^`]+)`", text)
    return masks(Markup().join(Markup("<code>{}</code>").format(x) if n % 2 else x for n, x in enumerate(pieces)))


def markdown(text: str) -> Markup:
    """Render headings, lists, emphasis, code and tables. HTML, links and images stay as the text that they are."""
    reader = _reader()
    tokens = reader.parse(_OWN_MARKER.sub("", text))
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = f"h{min(int(token.tag[1]) + _PAGE_HEADINGS, 6)}"
        # A table's alignment is an inline style, which the content security policy refuses.
        token.attrs.pop("style", None)
    return masks(Markup(reader.renderer.render(tokens, reader.options, {})))


def diff(text: str) -> Markup:
    """A unified diff, with the added and the removed lines marked."""
    return masks(Markup().join(_diff_line(line) for line in text.splitlines() if not line.startswith(_DIFF_NOISE)))


def _diff_line(line: str) -> Markup:
    if line.startswith("diff --git "):
        return Markup("<strong>{}</strong>").format(line.rpartition(" b/")[2])
    tag = {"+": "ins", "-": "del"}.get(line[:1], "span")
    return Markup("<{0}>{1}</{0}>").format(tag, "…" if line.startswith("@@") else line)


@cache
def _reader() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default", {"breaks": True}).disable(["link", "image", "autolink", "reference"])
