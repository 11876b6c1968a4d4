"""What a burst of events says. Counts and reasons only: a notification may be read over the user's shoulder."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from core.facts.records import facts_with_ids
from core.language import Translate, later
from core.library import Library
from desktop.notifications import Notice
from webui.wording import TERMS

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


def is_news(event: Event) -> bool:
    match event["kind"]:
        case "saved" | "due":
            return event["reason"] in _REASONS
        case "heartbeat":
            return bool(event["major"] or event["archived"])
        case kind:
            return kind in ("problem", "reminder")


def notices(library: Library, events: Sequence[Event]) -> Iterator[Notice]:
    """One notice for each kind of event, however many there are of it."""
    kinds = {"saved": _saved, "due": _due, "heartbeat": heartbeat_notice, "reminder": _reminder, "problem": _problems}
    for kind, describe in kinds.items():
        if alike := [event for event in events if event["kind"] == kind]:
            yield describe(library, alike)


def problem_notice(_: Translate, problem: Mapping[str, str]) -> Notice:
    return Notice(_("memtray needs attention"), f"{problem['error']}\n{problem['hint']}")


def heartbeat_notice(library: Library, runs: Sequence[Event]) -> Notice:
    _, totals = library.translate, _totals(runs, "major", "archived")
    lines = [_("New major events: {major}. Entries archived: {archived}.", **totals)]
    if totals["archived"]:
        kinds = _totals(runs, "archived_daily", "archived_major", "archived_learning")
        lines.append(_("Daily {archived_daily} · Major {archived_major} · Lessons {archived_learning}", **kinds))
    return Notice(_("Hot memory is up to date"), "\n".join(lines))


def _saved(library: Library, saves: Sequence[Event]) -> Notice:
    _, totals = library.translate, _totals(saves, "messages", "fragments", "changed")
    lines = [_why(_, saves), _("Messages saved: {messages}. New fragments: {fragments}.", **totals)]
    kept = facts_with_ids(library, (id for save in saves for id in save["kept"]))
    # An event lists only a large save's first fragments, and a part of the count would mislead.
    if kept and len(kept) == totals["fragments"]:
        names = Counter(TERMS["category"].get(fragment.category, TERMS["category"]["general"]) for fragment in kept)
        lines.append(" · ".join(f"{_(name)} {count}" for name, count in names.most_common()))
    if totals["changed"]:
        lines.append(_("Facts that changed: {changed}.", **totals))
    return Notice(_("Memory saved"), "\n".join(lines))


def _due(library: Library, threads: Sequence[Event]) -> Notice:
    _ = library.translate
    latest = list({(event["scope"], event["thread"]): event for event in threads}.values())
    waiting = _("Auto-save is off. Unsaved messages: {messages}.", **_totals(latest, "messages"))
    return Notice(_("Time to save memory"), f"{_why(_, threads)}\n{waiting}")


def _reminder(library: Library, reminders: Sequence[Event]) -> Notice:
    _ = library.translate
    return Notice(
        _("Coming up today"),
        _("Plans and to-dos for today: {plans}. Open memtray to see them.", plans=reminders[-1]["plans"]),
    )


def _problems(library: Library, problems: Sequence[Event]) -> Notice:
    _ = library.translate
    title, text = problem_notice(_, problems[-1])
    others = len({problem["key"] for problem in problems}) - 1
    return Notice(title, text + "\n" + _("Other problems: {count}.", count=others) if others else text)


def _why(_: Translate, events: Sequence[Event]) -> str:
    return " ".join(dict.fromkeys(_(_REASONS[event["reason"]]) for event in events))


def _totals(events: Sequence[Event], *names: str) -> dict[str, int]:
    return {name: sum(event[name] for event in events) for name in names}
