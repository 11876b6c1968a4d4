"""Draw labelled pairs from the `subjects.*` files, in which the same words are put to different uses."""

import re

import numpy as np

from tests.benchmarks.judging import examples
from tests.benchmarks.judging.examples import Pair

SLOT = re.compile(r"<(@\w+)>|(?<![A-UWYZa-z])[XV](?=[XVs]?(?![A-Za-z]))")
CHANGED, UNCHANGED = ["replaces"], ["none", "adds"]
# The earlier field, the later field, the labels, and how often the pair is drawn.
PATTERNS = [
    ("is", "now", CHANGED, 6),
    ("now", "now", CHANGED, 1),
    ("is", "is", CHANGED, 2),
    ("is", "is", ["repeat"], 2.5),
    ("is", "now", ["repeat", "adds"], 1.2),
    ("is", "over", ["cancels"], 3),
    ("now", "over", ["cancels"], 0.5),
    ("is", "done", ["done"], 4),
    ("is", "also", UNCHANGED, 5),
    ("also", "now", UNCHANGED, 2),
    ("also", "is", UNCHANGED, 1),
]
OF_ANOTHER_THING, OF_ANOTHER_SUBJECT = 0.25, 0.25
ALIKE = 12
WITH_ASIDE = (0.3, 0.2)


class Subjects:
    def __init__(self, language, chance, vectors):
        lines = [line for each, _, line in examples.lines("subjects") if each == language]
        named = (line.split(" = ") for line in lines if line.startswith("@"))
        self.chance, self.lists = chance, {name: values.split("; ") for name, values in named}
        fields = ([field.split(": ", 1) for field in line.split(" | ")] for line in lines if not line.startswith("@"))
        self.subjects = [{name: self.lists.get(text) or text.split("; ") for name, text in each} for each in fields]
        said = [[self.drawn(each, "is") for _ in range(8)] for each in self.subjects]
        centres = vectors([text for texts in said for text in texts]).reshape(len(said), 8, -1).mean(axis=1)
        # Each subject's nearest is itself.
        self.alike = np.argsort(-centres @ centres.T)[:, 1 : ALIKE + 1]

    def drawn(self, subject, field):
        thing, value = (self.two(subject.get(slot))[0] for slot in "XV")
        return self.filled(field, self.chance.choice(subject[field]), thing, value)

    def pair(self):
        """A remark after either statement changes nothing of what the later does to the earlier."""
        labels, *texts = self.bare_pair()
        for side, share in enumerate(WITH_ASIDE):
            if "repeat" not in labels and self.chance.random() < share:
                texts[side] = texts[side].rstrip(".。") + self.chance.choice(self.lists["@aside"])
        return Pair(labels, *texts)

    def bare_pair(self):
        number = self.chance.randrange(len(self.subjects))
        subject, other = self.subjects[number], self.subjects[self.chance.choice(self.alike[number])]
        if self.chance.random() < OF_ANOTHER_SUBJECT and not self.overlap(subject, other):
            field = self.chance.choice([each for each in ("now", "now", "over", "done", "is") if each in other])
            return Pair(UNCHANGED, self.drawn(subject, "is"), self.drawn(other, field))
        possible = [each for each in PATTERNS if each[0] in subject and each[1] in subject]
        first, second, labels, _ = self.chance.choices(possible, [each[3] for each in possible])[0]
        earlier, later = self.chance.choice(subject[first]), self.chance.choice(subject[second])
        things, values = self.two(subject.get("X")), self.two(subject.get("V"))
        if (labels == CHANGED and values[0] == values[1]) or (second == "now" and "V" not in later):
            return self.bare_pair()
        if labels != CHANGED and (labels != UNCHANGED or self.chance.random() < 0.3):
            values[1] = values[0]
        if self.chance.random() < OF_ANOTHER_THING and things[0] != things[1] and "X" in earlier and "X" in later:
            labels = UNCHANGED
        else:
            things[1] = things[0]
        return Pair(labels, *map(self.filled, (first, second), (earlier, later), things, values))

    def overlap(self, subject, other):
        return any(set(subject.get(field, ())) & set(other.get(field, ())) for field in ("X", "is"))

    def two(self, values):
        return self.chance.sample(values, 2) if values and len(values) > 1 else ["", ""]

    def filled(self, field, template, thing, value):
        """A thing written `long~short` has its long form in the field `is`."""

        def fill(slot):
            if slot[1]:
                return self.chance.choice(self.lists[slot[1]]).split("~")[0]
            return thing.split("~")[0 if field == "is" else -1] if slot[0] == "X" else value

        return SLOT.sub(fill, examples.chosen(template, self.chance))
