"""The model-labelled messages and pairs in tests/data/distil. A third of each, chosen by digest, is never fitted on."""

import zlib
from typing import NamedTuple

from tests.support import DATA


class Labelled(NamedTuple):
    """`marked` is the part of the text that is worth keeping, where that is not all of it."""

    label: str
    text: str
    role: str
    marked: str | None


def _lines(pattern, held_back):
    for path in sorted((DATA / "distil").glob(pattern)):
        label = None
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("## "):
                label = line[3:]
            elif (zlib.crc32(line.encode()) % 3 == 0) == held_back:
                yield label, line


def messages(held_back, language="*"):
    """A line is a message under its `## category`. `A: ` marks an assistant's, ⏎ a new line, and «…» the fact in it."""
    return [
        Labelled(
            label,
            line.removeprefix("A: ").replace("⏎", "\n").replace("«", "").replace("»", ""),
            "assistant" if line.startswith("A: ") else "user",
            line.partition("«")[2].partition("»")[0] or None,
        )
        for label, line in _lines(f"messages.{language}.txt", held_back)
    ]


def pairs(label, held_back):
    """A line is `older | newer`, under `## changed`, `## compatible` or `## repeated`."""
    return [tuple(line.split(" | ")) for found, line in _lines("pairs.*.txt", held_back) if found == label]
