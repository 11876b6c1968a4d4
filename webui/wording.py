"""Times, amounts and memtray's own terms, as people read them."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Any

from babel import dates
from flask import g

from core.language import later
from core.scopes import OWNER
from core.views.block import TITLES
from webui.current import call, library
from webui.current import translate as _

TERMS: dict[str, Mapping[Any, str]] = {
    "kind": {
        "message": later("Message"),
        "fragment": later("Fragment"),
        "memory": later("Hot memory"),
        "note": later("Daily note"),
        "archive": later("Archive file"),
        "chat": later("Chat file"),
        "handoff": later("Handoff"),
    },
    "why": {
        "keyword": later("Same words"),
        "synonym": later("Synonym"),
        "meaning": later("Similar meaning"),
        "conversation": later("Nearby messages"),
        "speaker": later("Speaker"),
        "date": later("Date"),
        "replaces": later("Replaces a match"),
        "amended": later("Linked to a match"),
    },
    "mark": {
        "corrected": later("Corrected"),
        "outdated": later("Outdated"),
        "withdrawn": later("Withdrawn"),
        "deleted": later("Discarded"),
    },
    "voice": {"handed": later("Pasted or quoted"), "played": later("Role-play or joke")},
    "handoff": {
        "asked": later("Asked"),
        "then asked": later("Then asked"),
        "note": later("Note"),
        "failing": later("Still fails"),
        "next": later("Next step"),
        "dropped": later("Tried and dropped"),
        "decided": later("Decided"),
        "done": later("Done"),
        "files": later("Files changed"),
    },
    "category": {
        "general": later("General"),
        "fact": later("Fact"),
        "preference": later("Preference"),
        "decision": later("Decision"),
        "task": later("Task"),
        "outcome": later("Outcome"),
        "lesson": later("Lesson"),
        "person": later("Person"),
        "people": later("Who is who"),
        "problem": later("Problem"),
    },
    "layer": {"surface": later("Surface"), "deep": later("Deep")},
    "source": {"explicit": later("Added on purpose"), "inferred": later("Distilled")},
    "state": {
        "active": later("Current"),
        "unsure": later("To check"),
        "outdated": later("Outdated"),
        "archived": later("Archived"),
        "trashed": later("Trash"),
    },
    "revision": {
        "added": later("Added"),
        "edited": later("Edited"),
        "trashed": later("Moved to the trash"),
        "restored": later("Restored"),
        "reinstated": later("Made current again"),
        "kept": later("Kept beside a newer fact"),
        "repeated": later("Said again"),
        "uncovered": later("Current again, as the newer fact went"),
        "judged": later("Judged again"),
        "superseded": later("Replaced by a newer fact"),
        "compacted": later("Archived"),
        "merged": later("Merged with a duplicate"),
        "undone": later("Undone"),
        "reverted": later("Went back to an earlier version"),
    },
    "trigger": {
        "tokens": later("The context is nearly full"),
        "compaction": later("The host compacted or ended the thread"),
        "phrase": later("You asked in the conversation"),
        "messages": later("Enough new messages"),
        "time": later("Enough time has passed"),
        "manual": later("By hand"),
        "nightly": later("Nightly maintenance"),
        "import": later("Import"),
    },
    "removal": {"entry": later("Hot entry"), "synonyms": later("Synonyms"), "assistants": later("Assistants")},
    "hot": TITLES,
    "chat_file": {
        "context.md": later("Context"),
        "decisions.md": later("Decisions"),
        "people.md": later("People"),
        "notes.md": later("Notes"),
    },
    "section": {
        "general": later("General"),
        "triggers": later("Saving"),
        "recall": later("Recall"),
        "heartbeat": later("Nightly maintenance"),
        "chats": later("Chats"),
    },
    "choice": {"auto": later("Follow the system"), "light": later("Light"), "dark": later("Dark")}
    | {"en": "English", "zh": "简体中文"},
}
_YEAR_GOES_UNSAID = timedelta(days=180)
_AMOUNTS = {
    "messages": (later("1 message"), later("{count} messages")),
    "fragments": (later("1 fragment"), later("{count} fragments")),
    "entries": (later("1 entry"), later("{count} entries")),
    "sessions": (later("1 session"), later("{count} sessions")),
    "memories": (later("1 memory"), later("{count} memories")),
}


def term(name: str, group: str) -> str:
    """memtray's word for `name`. One that it does not know, such as the user's own category, stays as it is."""
    return _(TERMS[group][name]) if name in TERMS[group] else name


def amount(count: int, things: str) -> str:
    one, many = _AMOUNTS[things]
    return _(one if count == 1 else many, count=number(count))


def number(count: int) -> str:
    return f"{count:,}"


def scope_name(scope: str) -> str:
    if scope == OWNER:
        return _("Private")
    names: dict[str, str] = g.setdefault("scope_names", {})
    if scope not in names:
        names |= call("chat_names", scopes=[scope])["names"]
    return names[scope]


def project_names() -> dict[str, str]:
    """Each project's name, by its id. The one that was worked on last comes first."""
    if "project_names" not in g:
        g.project_names = {each["id"]: each["name"] for each in call("projects")["projects"]}
    names: dict[str, str] = g.project_names
    return names


def chat_names() -> dict[str, str]:
    """Each chat's name, by its scope. The latest comes first."""
    if "chat_names" not in g:
        g.chat_names = call("chat_names")["names"]
    names: dict[str, str] = g.chat_names
    return names


def thread_title(thread: str, scope: str) -> str:
    """A chat's name, or what one of the owner's threads is about."""
    if scope != OWNER:
        return scope_name(scope)
    titles: dict[str, str] = g.setdefault("thread_titles", {})
    if thread not in titles:
        titles[thread] = call("thread_title", thread=thread)["title"] or _("Untitled")
    return titles[thread]


def day(text: str, skeleton: str = "") -> str:
    """An ISO day or time as a day, with the year unless it is recent. `skeleton` picks other parts, as in CLDR."""
    when = date.fromisoformat(text[:10])
    skeleton = skeleton or ("MMMd" if abs(library().clock.today() - when) < _YEAR_GOES_UNSAID else "yMMMd")
    return dates.format_skeleton(skeleton, datetime(when.year, when.month, when.day), locale=library().language)


def moment(text: str) -> str:
    when = datetime.fromisoformat(text)
    near = {-1: _("Yesterday"), 0: _("Today"), 1: _("Tomorrow")}
    return f"{near.get((when.date() - library().clock.today()).days) or day(text)} {when:%H:%M}"


def ago(text: str) -> str:
    """Say how long ago a time in the last six days was, or else give its day."""
    elapsed = timedelta(seconds=library().clock.now() - datetime.fromisoformat(text).timestamp())
    if abs(elapsed) < timedelta(minutes=1):
        return _("just now")
    if timedelta() < elapsed < timedelta(days=6):
        return dates.format_timedelta(-elapsed, add_direction=True, threshold=1, locale=library().language)
    return day(text)
