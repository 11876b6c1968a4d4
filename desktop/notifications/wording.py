"""What a burst of events says. Counts and reasons only: a notification may be read over the user's shoulder."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from core.language import Translate, later

Event = Mapping[str, Any]

_REASONS = {
    "tokens": later("The context is nearly full."),
    "compaction": later("The conversation was compacted, reset or ended."),
    "phrase": later("You asked for it."),
    "messages": later("Enough messages have gathered."),
    "time": later("The last save was a while ago."),
    "manual": later("You asked for it."),
    "nightly": later("The day is over."),
}


class Notice(NamedTuple):
    title: str
    text: str


def is_news(event: Event) -> bool:
    match event["kind"]:
        case "saved" | "due":
            return event["reason"] in _REASONS
        case "heartbeat":
            return bool(event["major"] or event["archived"])
        case kind:
            return bool(kind == "problem")


def notices(_: Translate, events: Sequence[Event]) -> Iterator[Notice]:
    """One notice for each kind of event, however many there are of it."""
    for kind, describe in (("saved", _saved), ("due", _due), ("heartbeat", heartbeat_notice), ("problem", _problems)):
        if alike := [event for event in events if event["kind"] == kind]:
            yield describe(_, alike)


def problem_notice(_: Translate, problem: Mapping[str, str]) -> Notice:
    return Notice(_("memtray needs attention"), f"{problem['error']}\n{problem['hint']}")


def heartbeat_notice(_: Translate, runs: Sequence[Event]) -> Notice:
    text = _("New major events: {major}. Entries archived: {archived}.", **_totals(runs, "major", "archived"))
    return Notice(_("Hot memory is up to date"), text)


def _saved(_: Translate, saves: Sequence[Event]) -> Notice:
    totals = _totals(saves, "messages", "fragments", "changed")
    lines = [_why(_, saves), _("Messages saved: {messages}. New fragments: {fragments}.", **totals)]
    if totals["changed"]:
        lines.append(_("Facts that changed: {changed}.", **totals))
    return Notice(_("Memory saved"), "\n".join(lines))


def _due(_: Translate, threads: Sequence[Event]) -> Notice:
    latest = list({(event["scope"], event["thread"]): event for event in threads}.values())
    waiting = _("Auto-save is off. Unsaved messages: {messages}.", **_totals(latest, "messages"))
    return Notice(_("Time to save memory"), f"{_why(_, threads)}\n{waiting}")


def _problems(_: Translate, problems: Sequence[Event]) -> Notice:
    title, text = problem_notice(_, problems[-1])
    others = len({problem["key"] for problem in problems}) - 1
    return Notice(title, text + "\n" + _("Other problems: {count}.", count=others) if others else text)


def _why(_: Translate, events: Sequence[Event]) -> str:
    return " ".join(dict.fromkeys(_(_REASONS[event["reason"]]) for event in events))


def _totals(events: Sequence[Event], *names: str) -> dict[str, int]:
    return {name: sum(event[name] for event in events) for name in names}
