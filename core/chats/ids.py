"""One spelling for each chat."""

from core.errors import UserError
from core.scopes import OWNER


def canonical_scope(scope: str) -> str:
    """Return `owner`, or `<channel>:<chat id>` with the id in its one spelling."""
    if scope == OWNER:
        return scope
    channel, _, chat = scope.partition(":")
    if not channel or not chat:
        raise UserError(
            "`{scope}` is not a scope.",
            "Use `owner`, or a channel and a chat id such as whatsapp:+15550000002.",
            scope=scope[:80],
        )
    return f"{channel.lower()}:{chat}"
