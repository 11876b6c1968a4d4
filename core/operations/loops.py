"""The loop rules, for a host to ask before it answers a message and before it sends one."""

from core.chats import loops, verdicts
from core.chats.assistants import Label
from core.chats.profiles import Participant, told_apart
from core.library import Library
from core.operations.arguments import Count, Limit, Name, Text
from core.operations.registry import Result, operation
from core.scopes import View


@operation()
def chat_incoming(
    library: Library,
    view: View,
    *,
    text: Text,
    message_id: Name | int | None = None,
    sender: Label = "",
    sender_name: Label = "",
    from_self: bool = False,
    from_owner: bool = False,
    from_assistant: bool = False,
    mentioned: bool = False,
    reply_to: Name | int | None = None,
) -> Result:
    """Say whether to answer a message: `action` is allow, skip or wait, with the `rule` and its `reason`.

    After wait, ask again with the same `message_id` once `wait_seconds` have passed. `from_self` is a message from the
    assistant's own account, `mentioned` one that tags it, and `reply_to` the id of the message that it quotes.
    To `record` the message, use the `speaker` that is returned: it tells two members with one name apart.
    """
    flags = (from_self, from_owner, from_assistant, mentioned)
    message = loops.Arrival(text, _id(message_id), sender, sender_name, *flags, _id(reply_to))
    verdict = verdicts.describe_verdict(library, loops.judge_incoming(library, view.home, message))
    return verdict | {
        "speaker": told_apart(library, view.home, Participant(sender_name, sender)).name or sender or None
    }


@operation()
def chat_outgoing(
    library: Library, view: View, *, text: Text, reply_to: Name | int | None = None, on_behalf_of: Label = ""
) -> Result:
    """Say whether to send a message, and give the `text` to send. Ask once: allow counts it as sent.

    `reply_to` is the id of the message that it answers. With `on_behalf_of`, the text gains a line that says so.
    """
    verdict, to_send = loops.judge_outgoing(library, view.home, text, _id(reply_to), on_behalf_of)
    return verdicts.describe_verdict(library, verdict) | {"text": to_send}


@operation(reads_only=True)
def chat_stopped(library: Library, view: View, *, limit: Limit = 50, offset: Count = 0) -> Result:
    """List what the loop rules held back in the last 30 days, and why; in every chat, unless `scope` names one."""
    return verdicts.stopped(library, view.widened(), limit, offset)


def _id(given: str | int | None) -> str | None:
    return None if given is None else str(given)
