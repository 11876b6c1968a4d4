"""What the judge is asked and what it answers. Importing this loads no model."""

from typing import Literal, NamedTuple, get_args

Relation = Literal["none", "repeat", "adds", "replaces", "amends", "cancels", "done"]
Need = Literal[
    "none", "advice", "recall", "history", "said", "pasted", "profile", "person", "plans", "resume", "timeline"
]
# How a statement sounds by itself: as things stand, as something new in place of something old, or as off or done.
News = Literal["state", "change", "ending"]
Kind = Literal["fact", "wish", "decision", "lesson", "plan", "todo"]
Applies = Literal["life", "work", "project"]
Voice = Literal["handed", "played"]
Mark = Kind | Voice | Literal["passing", "off_record", "forget"]

# Each is in the order of the judge's outputs.
RELATIONS: tuple[Relation, ...] = get_args(Relation)
NEEDS: tuple[Need, ...] = get_args(Need)
NEWS: tuple[News, ...] = get_args(News)
KINDS: tuple[Kind, ...] = get_args(Kind)
APPLIES: tuple[Applies, ...] = get_args(Applies)
MARKS: tuple[Mark, ...] = ("passing", *KINDS, "handed", "played", "off_record", "forget")


class Turn(NamedTuple):
    role: str
    text: str


class Clause(NamedTuple):
    """A stretch of a message, with the judge's probabilities for it."""

    start: int
    end: int
    tokens: int
    opens_sentence: bool
    # That it starts something new, and does not go on with the clause before.
    fresh: float
    marks: dict[Mark, float]
    applies: dict[Applies, float]
    core: float
    # That it leaves out the "I" of the clause before, as in "I live in Leeds and work at Arup".
    shares_subject: float = 0.0

    @property
    def lasting(self) -> float:
        return sum(self.marks[kind] for kind in KINDS)

    @property
    def foreign(self) -> float:
        return self.marks["handed"] + self.marks["played"]
