"""Who is asking, and what they may see. Every rule of isolation between chats is here."""

from enum import StrEnum
from typing import NamedTuple

from core.errors import UserError

OWNER = "owner"
EVERY_SCOPE = "all"


class Role(StrEnum):
    OWNER = "owner"
    AGENT = "agent"
    CHAT = "chat"


class View(NamedTuple):
    """The memory of one scope, as one caller may use it.

    `in_person` is the owner at the command line, the web UI or a script, as opposed to a model.
    """

    scope: str = OWNER
    in_person: bool = True

    @classmethod
    def of_agent(cls, scope: str = OWNER) -> "View":
        return cls(scope, in_person=False)

    @property
    def role(self) -> Role:
        if self.in_person:
            return Role.OWNER
        return Role.AGENT if self.scope == OWNER else Role.CHAT

    @property
    def everything(self) -> bool:
        return self.scope == EVERY_SCOPE

    @property
    def in_chat(self) -> bool:
        return self.scope not in (OWNER, EVERY_SCOPE)

    @property
    def home(self) -> str:
        """The one scope that new memory goes to."""
        if self.everything:
            raise UserError("This needs one scope, not all of them.", "Give `owner` or a chat's scope.")
        return self.scope

    def widened(self) -> "View":
        """For looking through every chat on purpose, which only the owner and the owner's private agent may do."""
        return self._replace(scope=EVERY_SCOPE) if self.scope == OWNER else self

    def overseen(self) -> "View":
        """For looking after threads: the owner in person reaches every chat's, and an agent only its own scope's."""
        return self.widened() if self.in_person else self

    def lists(self, scope: str, shared: bool = False) -> bool:
        """Whether an item belongs in this view's lists and searches."""
        return self.everything or scope == self.scope or shared

    def listing(self, scope: str = "scope", shared: str | None = None) -> tuple[str, list[str]]:
        """`lists` as an SQL condition and its parameters, given the names of the columns."""
        if self.everything:
            return "1", []
        return (f"({scope} = ? OR {shared} = 1)" if shared else f"{scope} = ?"), [self.scope]

    def opens(self, scope: str, shared: bool = False) -> bool:
        """Whether an item that is asked for by id may be read."""
        return self.changes(scope) or shared

    def changes(self, scope: str) -> bool:
        """Whether an item that is asked for by id may be changed. The owner in person reaches every chat."""
        return self.lists(scope) or (self.in_person and self.scope == OWNER)
