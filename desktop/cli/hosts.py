"""What the commands about hosts share."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import click

from core.language import Translate
from desktop.cli.asking import require_consent
from desktop.cli.output import short_time


def plan_lines(plan: Mapping[str, Any]) -> Iterator[str]:
    for change in plan["changes"]:
        yield "- " + f"{change['text']}\n{change['path']}".replace("\n", "\n    ")


def agree_to(plan: Mapping[str, Any], _: Translate) -> None:
    click.echo("\n".join(plan_lines(plan)), err=True)
    require_consent(_("Go ahead?"))


def present_host_lines(hosts: Iterable[Mapping[str, Any]], _: Translate) -> Iterator[str]:
    """Describe the hosts that are on this machine or connected."""
    for host in hosts:
        if host["found"] or host["connected"]:
            yield from host_lines(host, _)


def host_lines(host: Mapping[str, Any], _: Translate) -> Iterator[str]:
    if not host["connected"]:
        found = _("found, not connected; run `memtray connect {name}`", name=host["name"])
        yield f"{host['title']} ({host['name']}): {found if host['found'] else _('not found')}"
        return
    if not host["followed"]:
        yield f"{host['title']}: {_('connected, tools only')} ({host['folder']})"
        return
    times = {name: short_time(host[name] or "") or _("never") for name in ("last_read", "last_message", "last_hook")}
    yield f"{host['title']}: {_('connected, read-only') if host['read_only'] else _('connected')} ({host['folder']})"
    yield "  " + _("Messages: {seen} seen, {kept} kept, {skipped} skipped ({broken} of them broken).", **host)
    yield "  " + _("Last read: {last_read}. Last message: {last_message}. Last hook: {last_hook}.", **times)
