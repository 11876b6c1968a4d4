"""Text that its markup shows to be handed over, whatever it says."""

import re

from core.text.sentences import Span, fence_spans, joined
from core.text.speech import handed_over_spans

_TAG = re.compile(r"<(/?)pasted_content(?:\s[^<>]{0,200})?>")


def marked_spans(text: str) -> list[Span]:
    """Paste tags, piped input and code fences, in order and not overlapping. What is not closed runs to the end."""
    spans: list[Span] = []
    position = 0
    # Counting tags is not enough: a paste may close its wrapper and open another.
    wrapped = joined([*_tagged(text), *handed_over_spans(text)])
    for start, end in [*wrapped, (len(text), len(text))]:
        spans += [(position + first, position + last) for first, last in fence_spans(text[position:start])]
        if end > start:
            spans.append((start, end))
        position = end
    return spans


def _tagged(text: str) -> list[Span]:
    """A closing tag with no opening one extends the paste before it, since pasted text may hold such a tag."""
    spans: list[Span] = []
    opened, depth = 0, 0
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened, depth = opened if depth else tag.start(), depth + 1
        elif depth == 1:
            spans.append((opened, tag.end()))
            depth = 0
        elif depth:
            depth -= 1
        elif spans:
            spans[-1] = (spans[-1][0], tag.end())
    return [*spans, (opened, len(text))] if depth else spans
