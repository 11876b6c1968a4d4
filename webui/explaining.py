"""The core words its errors for a terminal or a program. On a page they get links in place of commands, and no ids."""

import re
from urllib.parse import urlencode

from flask import request
from markupsafe import Markup

from core.errors import UserError
from core.language import as_template, later
from webui.current import translate as _

# The page that does the work of each command, by the command's first words.
_PAGES = {
    "archive": (later("Archives"), "/hot/archives"),
    "autostart": (later("Settings"), "/settings"),
    "backup": (later("Backups"), "/settings/data"),
    "chat list": (later("Chats"), "/chats"),
    "connect": (later("Connect"), "/welcome"),
    "disconnect": (later("Disconnect"), "/welcome"),
    "doctor": (later("Check the setup"), "/welcome?check=1"),
    "history": (later("History"), "/hot/history"),
    "projects": (later("Projects"), "/projects"),
    "removed": (later("Removed"), "/activity?show=removed"),
    "restore": (later("Backups"), "/settings/data"),
    "resume": (later("Resume"), "/"),
    "settings": (later("Settings"), "/settings"),
    "status": (later("Today"), "/"),
}
# Only the command can do what these options ask.
_WITH_NO_PAGE = ("--move-chats",)
# What the system and SQLite say, always in English.
_SYSTEM_REASONS = (
    later("Permission denied"),
    later("Operation not permitted"),
    later("No such file or directory"),
    later("No space left on device"),
    later("Read-only file system"),
    later("Not a directory"),
    later("Is a directory"),
    later("File exists"),
    later("File name too long"),
    later("Address already in use"),
    later("database or disk is full"),
    later("database is locked"),
    later("disk I/O error"),
)
_SYSTEM_REASON = re.compile("|".join(_SYSTEM_REASONS))
_CODE = re.compile(r"`([^`\n]{1,200})`")
_BAD_FIELD = re.compile(r"`(\w+)[^`]*`: ")
_LONGEST, _RANGE = re.compile(r"of length <= (\d+)"), re.compile(r"allowed: ([\d.e+]+) to ([\d.e+]+)")


def names_what_the_page_sent(error: UserError) -> bool:
    """Whether the error is about an id from a link or a hidden field, so that the page must be out of date."""
    # The form is read only for such an error: one that was too large cannot be read at all.
    named = error.values.keys() & {"id", "commit", "project"}
    return any(error.values[name] in request.values.getlist(name) for name in named)


def for_a_page(error: UserError) -> UserError:
    """Reword an error that speaks of ids or of an operation's arguments, which no page shows."""
    if names_what_the_page_sent(error):
        return UserError("That has changed, or is no longer here.", "Look at it again, then retry.")
    if not error.cause.startswith("Bad argument"):
        return error
    reason = str(error.values["reason"])
    if longest := _LONGEST.search(reason):
        return UserError("That is too long.", "The most is {count}.", count=f"{int(longest[1]):,}")
    if span := _RANGE.search(reason):
        return UserError("That is out of range.", "Give a number from {low} to {high}.", low=span[1], high=span[2])
    field = found[1] if (found := _BAD_FIELD.match(reason)) else "?"
    return UserError("The value of `{field}` cannot be used.", "Correct it and try again.", field=field)


def linked(text: str) -> Markup:
    """An error's sentence as HTML: a command that has a page is a link to it, and other quoted names are code."""
    pieces = _CODE.split(_SYSTEM_REASON.sub(lambda found: _(as_template(found[0])), text))
    return Markup().join(_link_or_code(piece) if n % 2 else piece for n, piece in enumerate(pieces))


def _link_or_code(quoted: str) -> Markup:
    words = quoted.split()
    command = next((name for name in _PAGES if f"{quoted} ".startswith(f"memtray {name} ")), None)
    if command is None or any(option in words for option in _WITH_NO_PAGE):
        return Markup("<code>{}</code>").format(quoted)
    label, address = _PAGES[command]
    if command in ("connect", "disconnect") and len(words) > 2:
        how = "disconnect" if command == "disconnect" else "read" if "--read-only" in words else "full"
        address += f"?{urlencode({'host': words[2], 'how': how})}"
        label = later("Connect read-only") if how == "read" else label
    return Markup('<a href="{}">{}</a>').format(address, _(label))
