"""Desktop notifications: which events make one, what it says, and how it is shown."""

from collections.abc import Callable
from typing import NamedTuple


class Notice(NamedTuple):
    title: str
    text: str


Send = Callable[[Notice], None]
