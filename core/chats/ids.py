"""One spelling for each chat. The registry imports this on every call, so it stays light."""

import re
import unicodedata
from typing import Literal

from core.errors import UserError
from core.scopes import OWNER

ChatType = Literal["group", "dm"]
WHATSAPP = "whatsapp"

# OpenClaw's name for a session, where that is one chat's. A thread or a topic belongs to its chat.
CHAT_IN_SESSION_KEY = re.compile(
    r"(?:agent:[^:]+:)?(?:(?P<channel>[^:]+):(?:[^:]+:)??)??(?P<kind>group|channel|direct|dm):"
    r"(?P<id>.+?)(?::(?:thread|topic):.*)?"
)
_LONGEST_ID = 300
_EMOJI_JOINER = "\u200d"
_CHANNEL = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
# The WhatsApp skill's folder names have a hyphen for each `@`, `.` and `+`.
_JID = re.compile(
    r"[+-]?(?P<user>[0-9]+(?:-[0-9]+)?)(?:[_.][0-9]{1,3})?(?::[0-9]+)?[@-]"
    r"(?P<server>g[.-]us|newsletter|(?:hosted[.-])?lid|s[.-]whatsapp[.-]net|c[.-]us|hosted)"
)
_BARE_GROUP = re.compile(r"[0-9]{16,}|[0-9]{8,15}-1[0-9]{9}")
_PHONE = re.compile(r"\(?(?P<plus>[+-]?)[0-9(][0-9 ().\-‐-―]*")
_GROUP_ELSEWHERE = re.compile(r"-[0-9]|(?:group|channel|room):|[!#]")


def canonical_scope(scope: str) -> str:
    """Return `owner`, or `<channel>:<chat id>` with the id in its one spelling."""
    if scope == OWNER:
        return scope
    channel, _, chat = scope.partition(":")
    if not chat:
        raise UserError(
            "`{scope}` is not a scope.",
            "Use `owner`, or a channel and a chat id such as whatsapp:+15550000002.",
            scope=scope[:80],
        )
    return chat_scope(channel, chat)


def chat_scope(channel: str, id: str, type: ChatType | None = None) -> str:
    """Return the scope of a chat, or of a person's DM. `type` tells a WhatsApp group's bare digits from a number."""
    channel, bare = channel.strip().lower(), visible(id[: _LONGEST_ID + 1])
    prefixes = f"{re.escape(channel)}|group" if channel == WHATSAPP else re.escape(channel)
    bare = re.sub(rf"(?i)^(?:(?:{prefixes}): *)+", "", bare)
    if not _CHANNEL.fullmatch(channel) or not bare or len(id) > _LONGEST_ID or not bare.isprintable():
        raise UserError(
            "`{id}` is not a chat's id.",
            "Give a phone number such as +15550000002, or a group's id such as 120363000000000001@g.us.",
            id=ascii(f"{channel}:{id}"[:80])[1:-1],
        )
    return f"{channel}:{_address(bare, channel == WHATSAPP, type) or bare}"


def type_of(scope: str) -> ChatType | None:
    """Whether the id is a group's or a person's, where its form tells."""
    id = scope.partition(":")[2]
    if id.endswith(("@g.us", "@newsletter")) or _GROUP_ELSEWHERE.match(id):
        return "group"
    return "dm" if id.startswith("+") or id.endswith("@lid") else None


def visible(text: str) -> str:
    """Drop direction marks and make every space plain: phones put both around names and numbers."""
    return " ".join(
        "".join(each for each in text if each == _EMOJI_JOINER or unicodedata.category(each) != "Cf").split()
    )


def _address(id: str, on_whatsapp: bool, type: ChatType | None) -> str | None:
    """A WhatsApp id or a phone number. Elsewhere, digits without a plus are an account's id, not a number."""
    id = unicodedata.normalize("NFKC", id).lower()
    if (jid := _JID.fullmatch(id)) and (on_whatsapp or "@" in id):
        server = jid["server"].replace("-", ".").removeprefix("hosted.")
        return f"{jid['user']}@{server}" if server in ("g.us", "newsletter", "lid") else _number("+", jid["user"])
    if on_whatsapp and (_BARE_GROUP.fullmatch(id) or (type == "group" and re.fullmatch("[0-9]+(?:-[0-9]+)?", id))):
        return f"{id}@g.us"
    if (phone := _PHONE.fullmatch(id.removeprefix("tel:"))) and (on_whatsapp or phone["plus"] == "+"):
        return _number(phone["plus"], id.replace("(0)", ""))
    return None


def _number(plus: str, written: str) -> str:
    digits = re.sub("[^0-9]", "", written)
    if not plus and re.match("00[1-9]", digits):
        return f"+{digits[2:]}"
    # A national number names no country, so it cannot be matched with an international one.
    return f"+{digits}" if digits and not digits.startswith("0") else digits
