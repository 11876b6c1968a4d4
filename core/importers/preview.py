"""What lets a person recognise an import: where it goes, its dates and its first few new lines."""

import re
from typing import Any

from core.chats.profiles import chat_name
from core.clock import Clock
from core.library import Library
from core.scopes import OWNER

_LINES, _CHARACTERS = 4, 160
_HANDOVER_TAG = re.compile(r"</?pasted_content[^<>]{0,120}>")


def destination(library: Library, scope: str, name: str = "") -> dict[str, str | None]:
    """A chat goes by its own name, or else by `name` or its id. The owner's memory has none."""
    if scope == OWNER:
        return {"scope": scope, "name": None}
    own = chat_name(library, scope)
    return {"scope": scope, "name": name if name and scope.endswith(f":{own}") else own}


class Preview:
    def __init__(self) -> None:
        self.is_dated = True
        self._span: list[float] = []
        self._lines: list[tuple[str, float | None, str, str]] = []

    @property
    def room(self) -> int:
        return _LINES - len(self._lines)

    def note(self, time: float | None) -> None:
        if time is not None and self.is_dated:
            self._span = [min([time, *self._span]), max([time, *self._span])]

    def show(self, text: str, time: float | None = None, speaker: str = "", role: str = "") -> None:
        """`text` must be masked already."""
        if self.room and (line := " ".join(_HANDOVER_TAG.sub("", text[: _CHARACTERS * 4]).split())):
            short = line[:_CHARACTERS] + "…" * (len(line) > _CHARACTERS)
            self._lines.append((short, time if self.is_dated else None, speaker, role))

    def span(self, clock: Clock) -> dict[str, str]:
        return dict(zip(("first", "last"), map(clock.iso, self._span), strict=False))

    def lines(self, clock: Clock) -> list[dict[str, Any]]:
        return [
            {"text": text, "time": time and clock.iso(time), "speaker": speaker or None, "role": role or None}
            for text, time, speaker, role in self._lines
        ]
