"""Change a JSON document's text only where its value changes, so that comments and layout stay."""

import json
import re
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"?|(//[^\n]*+|/\*.*?(?:\*/|\Z))', re.DOTALL)
_FILLER = re.compile(r"[\s:]*+")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    """A member or an element. `lead` is the offset after the comma or bracket before it; `close`, of the next."""

    key: str | None
    value: Any
    lead: int
    start: int
    value_start: int
    end: int
    close: int


def loads(text: str) -> Any:
    """Parse JSON that may have comments. No text at all is an empty object."""
    bare = _without_comments(text)
    return json.loads(bare) if bare.strip() else {}


def rewritten(text: str, value: Any) -> str:
    """Return `text`, which `loads` can parse, changed to hold `value`."""
    bare = _without_comments(text)
    if not bare.strip():
        return f"{text.rstrip()}\n{_dumps(value, '', '  ')}\n".lstrip() if value else text
    start = len(bare) - len(bare.lstrip())
    old, end = _DECODER.raw_decode(bare, start)
    step = found[1] if (found := re.search(r'\n([ \t]+)"', bare)) else "  "
    return text[:start] + _Editor(text, bare, step).edited(start, end, old, value, "") + text[end:]


class _Editor(NamedTuple):
    """`bare` is `text` with its comments blanked, and `step` is one level of its indentation."""

    text: str
    bare: str
    step: str

    def edited(self, start: int, end: int, old: Any, new: Any, indent: str) -> str:
        if old == new:
            return self.text[start:end]
        if type(old) is not type(new) or not isinstance(old, dict | list):
            return _dumps(new, indent, self.step)
        items, inner = self._items(start, isinstance(old, dict)), indent + self.step
        tail = self.text[items[-1].end if items else start + 1 : end - 1]
        wanted = list(new.items()) if isinstance(new, dict) else [(None, value) for value in new]
        pieces, comments = [], ""
        for item in items:
            lead = self.text[item.lead : item.start]
            # Of a key that is there twice, the last counts.
            counts = item.key is None or next(each for each in reversed(items) if each.key == item.key) is item
            if counts and (found := _match(item, wanted)):
                value = self.edited(item.value_start, item.end, item.value, found[1], inner)
                gap = "" if item is items[-1] else self.text[item.end : item.close]
                pieces.append(comments + lead + self.text[item.start : item.value_start] + value + gap)
                comments = ""
            elif lead.strip():
                comments += f"{lead.rstrip()}\n"
        for key, value in wanted:
            name = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
            pieces.append(f"\n{inner}{name}{_dumps(value, inner, self.step)}")
        if not tail.strip():
            tail = (tail if items else f"\n{indent}") if pieces else ""
        return self.text[start] + ",".join(pieces) + comments + tail + self.text[end - 1]

    def _items(self, opening: int, keyed: bool) -> list[_Item]:
        items, lead = [], opening + 1
        while self.bare[start := self._next(lead)] not in "]}":
            key, after_key = _DECODER.raw_decode(self.bare, start) if keyed else (None, start)
            value, end = _DECODER.raw_decode(self.bare, value_start := self._next(after_key))
            items.append(_Item(key, value, lead, start, value_start, end, close := self._next(end)))
            lead = close + (self.bare[close] == ",")
        return items

    def _next(self, position: int) -> int:
        return found.end() if (found := _FILLER.match(self.bare, position)) else position


def _match(item: _Item, wanted: list[tuple[Any, Any]]) -> tuple[Any, Any] | None:
    """Take from `wanted` the member with this item's key or, in a list, the next element if it is equal."""
    if item.key is None:
        return wanted.pop(0) if wanted and wanted[0][1] == item.value else None
    index = next((index for index, (key, _) in enumerate(wanted) if key == item.key), None)
    return None if index is None else wanted.pop(index)


def _dumps(value: Any, indent: str, step: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", f"\n{indent}")


def _without_comments(text: str) -> str:
    """Every character keeps its offset."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0], text)
