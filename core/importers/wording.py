"""An import's result in sentences, which the command line and the web UI share."""

from collections.abc import Iterator, Mapping
from typing import Any

from core.language import Translate, later

# How the scope of a chat that is known only from its export begins.
EXPORT_CHAT = "whatsapp:export-"
_OMISSIONS = {
    "notices": later("WhatsApp's own notices"),
    "preface": later("text above the first message"),
    "reasoning": later("reasoning"),
    "tools": later("tool calls and results"),
    "media": later("pictures and files"),
    "hidden": later("hidden instructions"),
    "branches": later("replaced by an edit or a new answer"),
    "too_long": later("past the size limit"),
    "unreadable": later("unreadable"),
    "erased": later("from an erased chat"),
    "excluded": later("from an excluded chat"),
    "other": later("empty, forgotten or said during a pause"),
}
_FILES_NOT_READ = {
    "unreadable_files": later("These files could not be read: {names}."),
    "missing_files": later("The export's manifest lists files that are not in it: {names}."),
    "passed_over": later("Files of another kind may be attachments, so import them by their own paths: {names}."),
}
_REMOVED = {
    "messages": later("messages"),
    "fragments": later("fragments"),
    "lines": later("lines of notes"),
    "synonyms": later("synonyms"),
}
_NAMES_SHOWN = 8


def destinations(_: Translate, result: Mapping[str, Any], with_scopes: bool = False) -> str:
    """Where the import goes; empty if nowhere."""
    return listed(_, [_destination(_, each["scope"], each["name"], with_scopes) for each in result["destinations"]])


def _destination(_: Translate, scope: str, name: str | None, with_scope: bool) -> str:
    if name is None:
        return _("your own memory")
    name = f"{name} ({scope})" if with_scope else name
    return _("the imported chat {name}" if scope.startswith(EXPORT_CHAT) else "the chat {name}", name=name)


def listed(_: Translate, names: list[str]) -> str:
    shown, more = ", ".join(names[:_NAMES_SHOWN]), len(names) - _NAMES_SHOWN
    return _("{names} and {count} more", names=shown, count=more) if more > 0 else shown


def omissions(_: Translate, result: Mapping[str, Any]) -> Iterator[str]:
    """What was left out, cut or not read, and why, and what else the user would not expect."""
    causes = {
        key: ", ".join(f"{_(_OMISSIONS[cause])} ({count:,})" for cause, count in result[key].items())
        for key in ("left_out", "trimmed")
    }
    if causes["left_out"]:
        yield _("Left out: {causes}.", causes=causes["left_out"])
    if causes["trimmed"]:
        yield _("Cut from messages that are kept: {causes}.", causes=causes["trimmed"])
    if result.get("unread"):
        yield _(
            "Lines that look like the start of a message, but were read as text pasted into one: {count}.",
            count=f"{result['unread']:,}",
        )
        yield from (_("Line {line}: {header}", **each) for each in result["unread_lines"])
    for key, sentence in _FILES_NOT_READ.items():
        if result.get(key):
            yield _(sentence, names=listed(_, result[key]))
    if result.get("damaged"):
        yield _("Messages with damaged characters, which are kept as “�”: {count}.", count=f"{result['damaged']:,}")
    if result.get("stored_as"):
        yield _(
            "Some of these messages are already here with their dates read in another order, and keep those dates. "
            "To correct them, undo the earlier import, then import this again."
        )
    if same := result.get("same_as"):
        yield _(
            "The chat {name} has some of these messages already. To keep them once, import into that chat ({scope}).",
            **same,
        )
    if result.get("erases"):
        yield _("What was forgotten or erased on the other machine is erased here too. An undo does not bring it back.")


def removals(_: Translate, undone: Mapping[str, Any]) -> Iterator[str]:
    """What an undo took away, and what it left."""
    if counts := [f"{_(_REMOVED[kind])} ({count:,})" for kind, count in undone["removed"].items() if count]:
        yield _("Removed: {things}.", things=", ".join(counts))
    if undone["kept"]:
        yield _(
            "Messages that stay, because an agent has since brought them too: {count}.", count=f"{undone['kept']:,}"
        )
    if undone["edited"]:
        yield _("Fragments that stay, because you have reworded them: {count}.", count=f"{undone['edited']:,}")


def speaker(_: Translate, line: Mapping[str, Any]) -> str:
    return str(line["speaker"] or {"user": _("You"), "assistant": _("Assistant")}.get(line["role"], ""))
