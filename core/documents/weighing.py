"""What a note's own words say about a line: people head and label their lessons and their big news."""

import re

_LESSON = re.compile(
    r"(?i)\b(?:lessons?|learn(?:ed|t|ings?)|takeaways?|gotchas?|pitfalls?|never again|next time)\b|\brule:"
    r"|教训|经验|踩坑|学到|心得|反思|下次(?:要|记得|别|不要)"
)
_MAJOR = re.compile(
    r"(?i)\b(?:decisions?|decided|milestones?|important|(?:major|key) events?|signed|launched|resigned|got married)\b"
    r"|重要|重大|决定|决策|里程碑|签约|签了|上线|入职|离职|结婚|⭐"
)


def is_lesson(text: str) -> bool:
    return _LESSON.search(text) is not None


def is_major(text: str) -> bool:
    return _MAJOR.search(text) is not None
