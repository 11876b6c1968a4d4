"""Read the judge's labelled text: tests/data/judge, whose README gives the format, and the public sets."""

import json
import re
from typing import NamedTuple

from core.models.verdicts import MARKS, NEEDS, RELATIONS, Turn
from tests.support import DATA

FOLDER = DATA / "judge"
LETTERS = dict(zip("-fwdlpthrxg", MARKS, strict=True))
LASTING = "fwdlpt"
MARK = re.compile(
    r"\{([-fwdlpthrxg=]|[fwdlpt]{2,6}(?=\?))(@[pa])?([!?])?"
    rf"(?:(?<=[{LASTING}a!]) ([A-Za-z0-9_]+)(?: ({'|'.join(RELATIONS)}))?)?\}}"
)
CHOICE = re.compile(r"\[([^\[\]]*/[^\[\]]*)\]")
# The relations that change something, each with how the later statement sounds.
NEWS_OF = {"replaces": "change", "amends": "change", "cancels": "ending", "done": "ending"}
TRAINING_REPOSITORY = "edobry/minsky"
HELD_OUT_LIVES = ("a3", "a6")


class Span(NamedTuple):
    """`letters` are the marks that it may have. The next four fields are what follows them."""

    text: str
    letters: str = "-"
    place: str = ""
    flag: str = ""
    subject: str = ""
    relation: str = ""
    # Known only for composed text.
    shares_subject: bool | None = None

    @property
    def lasting(self):
        return bool(self.letters) and self.letters[0] in LASTING


class Said(NamedTuple):
    role: str
    spans: list[Span]

    @property
    def text(self):
        return "".join(span.text for span in self.spans)

    @property
    def turn(self):
        return Turn(self.role, self.text)

    def only(self, letters):
        return all(set(span.letters) <= set(letters) for span in self.spans)


class Pair(NamedTuple):
    labels: list[str]
    earlier: str
    later: str


class Prompt(NamedTuple):
    labels: list[str]
    text: str


def lines(kind):
    """The language, topic and text of each example of this kind."""
    for path in sorted(FOLDER.glob(f"{kind}.*.txt")):
        _, language, *topic, _ = path.name.split(".")
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.strip() and not line.startswith("# "):
                yield language, ".".join(topic), line


def chosen(text, chance):
    return CHOICE.sub(lambda found: chance.choice(found[1].split("/")), text)


def parse_talk(line):
    turns = re.split(r" \|\| (?=[UA]: )", line.replace("\\n", "\n"))
    return [Said("assistant" if turn[:3] == "A: " else "user", _spans(re.sub("^[UA]: ", "", turn))) for turn in turns]


def _spans(turn):
    first, *rest = MARK.split(turn)
    marked = [Span(rest[at + 5], *(each or "" for each in rest[at : at + 5])) for at in range(0, len(rest), 6)]
    return [span for span in [Span(first), *marked] if span.text]


def parse_pair(line):
    labels, earlier, later = line.replace("\\n", "\n").split(" | ")
    return Pair(_labels(labels, RELATIONS), earlier, later)


def parse_prompt(line):
    labels, text = line.replace("\\n", "\n").split(" | ", 1)
    return Prompt(_labels(labels, NEEDS), text)


def _labels(written, known):
    labels = written.split("/")
    if not set(labels) <= set(known):
        raise ValueError(f"unknown label {written}")
    return labels


def read_cases(folder, name):
    return [json.loads(line) for line in (folder / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def public_prompts(folder, language):
    """Even English ones may train the judge. The odd ones, and all the Chinese, only measure it."""
    return [row["text"] for row in read_cases(folder, "prompts") if row["language"] == language]


def with_earlier(messages):
    """Each message of a public set, as a turn, with the turns before it in its thread."""
    threads = {}
    for message in messages:
        earlier = threads.setdefault(message["thread"], [])
        turn = Turn(message.get("role", "user"), message["text"])
        yield message, turn, earlier[-6:]
        earlier.append(turn)
