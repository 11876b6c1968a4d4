"""A pystray backend that speaks StatusNotifierItem and dbusmenu, so that a plain install has a menu on Linux."""

import logging
from collections.abc import Callable
from contextlib import suppress

import pystray
from jeepney import (
    DBusAddress,
    HeaderFields,
    MatchRule,
    Message,
    MessageFlag,
    MessageType,
    message_bus,
    new_error,
    new_method_call,
    new_method_return,
    new_signal,
)
from jeepney.io.threading import DBusConnection, ReceiveStopped

from desktop.tray.dbusmenu import MENU, MENU_PROPERTIES, DbusMenu, Reply, Variant

_log = logging.getLogger(__name__)
_WATCHER = DBusAddress("/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher", "org.kde.StatusNotifierWatcher")
_ITEM = DBusAddress("/StatusNotifierItem", interface="org.kde.StatusNotifierItem")
_PANEL_SIZES = (22, 32, 64)


class Icon(pystray.Icon):  # type: ignore[misc]
    """Waits for a panel, however late it starts, and comes back when the panel restarts."""

    def __init__(self, bus: DBusConnection, menu: pystray.Menu) -> None:
        super().__init__("memtray", menu=menu)
        self.has_panel = False
        self._bus, self._pixmaps = bus, list[tuple[int, int, bytes]]()
        self._exported = DbusMenu(lambda item: self._handler(item)(self))

    def call_soon(self, action: Callable[[], None]) -> None:
        """Any thread may send on the bus, so there is no need to change threads."""
        action()

    def _run(self) -> None:
        self._mark_ready()
        panels = MatchRule(type="signal", sender=message_bus.bus_name, member="NameOwnerChanged")
        panels.add_arg_condition(0, _WATCHER.bus_name)
        # The bus ends with the desktop session.
        with suppress(ReceiveStopped, ConnectionError):
            self._bus.send(message_bus.AddMatch(panels))
            self._bus.send(message_bus.NameHasOwner(_WATCHER.bus_name), asked := next(self._bus.outgoing_serial))
            while True:
                message = self._bus.receive()
                fields = message.header.fields
                if message.header.message_type is MessageType.method_call:
                    self._answer(message)
                elif fields.get(HeaderFields.reply_serial) == asked or panels.matches(message):
                    self.has_panel = bool(message.body[-1])
                    if self.has_panel and self.visible:
                        self._show()

    def _stop(self) -> None:
        self._bus.interrupt()

    def _show(self) -> None:
        self._bus.send(new_method_call(_WATCHER, "RegisterStatusNotifierItem", "s", (self._bus.unique_name,)))

    def _hide(self) -> None:
        """The panel drops the icon when the connection closes."""

    def _update_icon(self) -> None:
        self._pixmaps = [(size, size, _as_argb(self.icon.resize((size, size)).tobytes())) for size in _PANEL_SIZES]
        self._icon_valid = True
        self._bus.send(new_signal(_ITEM, "NewIcon"))

    def _update_title(self) -> None:
        self._bus.send(new_signal(_ITEM, "NewToolTip"))

    def _update_menu(self) -> None:
        for signal in self._exported.replace(self.menu):
            self._bus.send(signal)

    def _answer(self, call: Message) -> None:
        fields = call.header.fields
        try:
            reply = new_method_return(call, *self._reply(fields[HeaderFields.path], fields[HeaderFields.member], call))
        except (LookupError, TypeError):
            _log.debug("Refused %s", call, exc_info=True)
            reply = new_error(call, "org.freedesktop.DBus.Error.UnknownMethod")
        if not call.header.flags & MessageFlag.no_reply_expected:
            self._bus.send(reply)

    def _reply(self, path: str, member: str, call: Message) -> Reply:
        is_menu = path == MENU.object_path
        properties = MENU_PROPERTIES if is_menu else self._properties()
        if member == "GetAll":
            return "a{sv}", (properties,)
        if member == "Get":
            return "v", (properties[call.body[1]],)
        # Refusing `Activate` is how an item asks a panel to show its menu on a left click.
        return (self._exported.methods if is_menu else {})[member](*call.body)

    def _properties(self) -> dict[str, Variant]:
        return {
            "Category": ("s", "ApplicationStatus"),
            "Id": ("s", self.name),
            "Title": ("s", self.name),
            "Status": ("s", "Active"),
            "IconName": ("s", ""),
            "IconPixmap": ("a(iiay)", self._pixmaps),
            "ToolTip": ("(sa(iiay)ss)", ("", [], self.title, "")),
            "ItemIsMenu": ("b", True),
            "Menu": ("o", MENU.object_path),
        }


def _as_argb(rgba: bytes) -> bytes:
    argb = bytearray(b"\0" + rgba[:-1])
    argb[::4] = rgba[3::4]
    return bytes(argb)
