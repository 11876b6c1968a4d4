"""The model-labelled messages and pairs in tests/data/distil. A third of each, chosen by digest, is never fitted on."""

import zlib
from typing import NamedTuple

from core.distil.distiller import distil
from core.fragments.records import select_fragments
from core.journal.messages import Message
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
    """A line is a message under its `## category`. `A: ` marks an assistant's, ⏎ a new line, and «…» the fact in it.

    Under `## kept` are facts with no category.
    """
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


def shares_kept(library, labelled):
    """The share of the facts, and of the junk, from which the distiller keeps something."""
    outcomes = {True: [], False: []}
    for each in labelled:
        message = Message(
            1, "msg_1", "owner", "main", None, each.role, None, library.clock.now(), each.text, "api", None
        )
        outcomes[each.label != "junk"].append(bool(distil(library, [message])))
    return tuple(sum(kept) / len(kept) for kept in outcomes.values())


def say_pairs(call, label, held_back):
    """Save each pair in a scope of its own. Return the scope, the pair and whether the older was superseded."""
    outcomes = []
    for number, pair in enumerate(pairs(label, held_back)):
        scope = f"{label}:{number}"
        said = [
            {"text": text, "thread": "main", "id": f"m{day}", "time": f"2026-03-0{day}T10:00"}
            for day, text in enumerate(pair, 1)
        ]
        call("record", scope=scope, messages=said)
        call("save", scope=scope)
        outdated = select_fragments(call.library, "WHERE scope = ? AND state = 'outdated'", (scope,))
        outcomes.append((scope, pair, bool(outdated)))
    return outcomes
