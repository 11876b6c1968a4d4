"""A flat pystray menu, as Linux panels ask for it."""

from collections.abc import Callable
from typing import Any

import pystray
from jeepney import DBusAddress, Message, new_signal

MENU = DBusAddress("/MenuBar", interface="com.canonical.dbusmenu")
_ROOT = 0

# Each pairs a D-Bus signature with its value.
Variant = tuple[str, Any]
Reply = tuple[str | None, tuple[Any, ...]]

MENU_PROPERTIES: dict[str, Variant] = {"Version": ("u", 3), "Status": ("s", "normal"), "TextDirection": ("s", "ltr")}


class DbusMenu:
    """An item's id is its place in the menu, from 1. Labels and ticks change; the places never do."""

    def __init__(self, activate: Callable[[pystray.MenuItem], None]) -> None:
        self._activate = activate
        self._items: dict[int, pystray.MenuItem] = {}
        self._shown: dict[int, dict[str, Variant]] = {}
        self.methods: dict[str, Callable[..., Reply]] = {
            "GetLayout": self._layout,
            "GetGroupProperties": self._group_properties,
            "GetProperty": lambda id, name: ("v", (self._shown[id][name],)),
            "Event": self._event,
            "EventGroup": self._event_group,
            "AboutToShow": lambda id: ("b", (False,)),
            "AboutToShowGroup": lambda ids: ("aiai", ([], [])),
        }

    def replace(self, menu: pystray.Menu) -> list[Message]:
        """Take the menu as it is now, and return the signals that tell a panel what changed."""
        self._items = dict(enumerate(menu, 1))
        before = self._shown
        self._shown = {_ROOT: {"children-display": ("s", "submenu")}} | {
            id: _describe(item) for id, item in self._items.items()
        }
        changed = [(id, shown) for id, shown in self._shown.items() if shown != before.get(id)]
        return [new_signal(MENU, "ItemsPropertiesUpdated", "a(ia{sv})a(ias)", (changed, []))] if changed else []

    def _layout(self, parent: int, depth: int, names: list[str]) -> Reply:
        ids = self._items if parent == _ROOT and depth else ()
        children: list[Variant] = [("(ia{sv}av)", (id, self._shown[id], [])) for id in ids]
        return "u(ia{sv}av)", (1, (parent, self._shown[parent], children))

    def _group_properties(self, ids: list[int], names: list[str]) -> Reply:
        return "a(ia{sv})", ([(id, shown) for id, shown in self._shown.items() if id in ids or not ids],)

    def _event(self, id: int, event: str, data: Variant, time: int) -> Reply:
        if event == "clicked":
            self._activate(self._items[id])
        return None, ()

    def _event_group(self, events: list[tuple[int, str, Variant, int]]) -> Reply:
        for event in events:
            self._event(*event)
        return "ai", ([],)


def _describe(item: pystray.MenuItem) -> dict[str, Variant]:
    if item is pystray.Menu.SEPARATOR:
        return {"type": ("s", "separator")}
    shown: dict[str, Variant] = {"label": ("s", item.text), "enabled": ("b", item.enabled)}
    if item.checked is not None:
        shown |= {"toggle-type": ("s", "checkmark"), "toggle-state": ("i", int(item.checked))}
    return shown
