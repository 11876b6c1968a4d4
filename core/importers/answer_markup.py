"""Take out of an assistant's answer the markup that its app never showed as text."""

import json
import re
from contextlib import suppress

# ChatGPT brackets citations, names and widgets with private-use characters: start, kind, then fields.
_WIDGET = re.compile("\ue200([^\ue200\ue201]*+)(?:\ue201|\\Z)")
_LINKS = ("url", "link_title", "video")
_CITATION = re.compile(
    r"[\ue200-\ue206]|【[^【】†\n]{1,100}†[^【】]*+】|【oaicite:\d++】|(?:&#8203;|\u200b)?:contentReference\[oaicite:\d++\]"
    r"(?:\{index=\d++\})?(?:&#8203;|\u200b)?| ?\[oai_citation[^\[\]]*+\]\([^()\s]*+\)"
    r"|(?:file)?cite(?:turn\d++[a-z]++\d++)+|</?(?:[a-z]{1,10}:)?cite(?: index=[^<>]*+)>|</[a-z]{1,10}:cite>"
)
_CLOSED_CITATION = re.compile(r"<cite index=[^<>]*+>([^<]*+)</cite>")
_OPENING = re.compile(r"<(antThinking|antthinking|(?:[a-z]{1,10}:)?thinking)>")
_CODE = re.compile(r"(```[^`]*+```|`[^`\n]++`)")
_STAND_IN = re.compile(r"```\n(?:This block is not supported on|Viewing artifacts created via)[^`]{0,200}```\n?")


def without_citations(text: str) -> str:
    """A name or a link's title stays, as it is part of the sentence."""
    return _CITATION.sub("", _CLOSED_CITATION.sub(r"\1", _WIDGET.sub(_shown, text)))


def without_reasoning(text: str) -> tuple[str, int]:
    """Return the text and how many spans of reasoning went. A tag that is only mentioned in code opens none."""
    kept, count, position = [], 0, 0
    for code in [*_CODE.finditer(text), None] if "hinking>" in text else [None]:
        stop = code.start() if code else len(text)
        while position < stop and (opening := _OPENING.search(text, position, stop)):
            kept.append(text[position : opening.start()])
            end = text.find(f"</{opening[1]}>", opening.end())
            count, position = count + 1, len(text) if end < 0 else end + len(opening[0]) + 1
        if code and position <= code.start():
            kept.append(text[position : code.end()])
            position = code.end()
    return "".join(kept) + text[position:], count


def without_stand_ins(text: str) -> tuple[str, int]:
    """Claude's plain text has a notice in the place of each tool call. Return the text and how many went."""
    return _STAND_IN.subn("", text)


def _shown(widget: re.Match[str]) -> str:
    kind, *fields = widget[1].split("\ue202")
    if fields and kind.endswith("entity"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            return str(json.loads(fields[0])[1])
        return "" if fields[0].startswith(("[", "{")) else fields[0]
    return fields[0] if fields and kind in _LINKS else ""
