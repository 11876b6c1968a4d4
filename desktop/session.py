"""The user's desktop session, where there is one: its browser, its notifications and its tray."""

import logging
import os
import sys
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from desktop.notifications import Notice, Send

if TYPE_CHECKING:
    from jeepney.io.threading import DBusConnection

_log = logging.getLogger(__name__)
_ERROR_ICON = 0x10


def has_screen() -> bool:
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def open_browser(url: str) -> bool:
    """Say whether a browser opened. With no screen, a text browser would take over the terminal unasked."""
    return (has_screen() or bool(os.environ.get("BROWSER"))) and webbrowser.open(url)


class Session(ExitStack):
    """Holds the connections to the session bus until it is closed."""

    def icon_maker(self) -> Callable[[Any], Any] | None:
        """What makes this platform's tray icon from a menu; None where there can be no tray."""
        if sys.platform == "linux":
            if bus := self._connect():
                from desktop.tray.linux import Icon as LinuxIcon

                return partial(LinuxIcon, bus)
        elif sys.platform == "win32" and has_screen():
            from desktop.tray.windows import Icon

            return Icon
        elif sys.platform == "darwin" and has_screen():
            from desktop.tray.macos import Icon

            return Icon
        return None

    def bus_sender(self) -> Send | None:
        """What shows a notice without a tray icon; None where there is no session bus."""
        if (bus := self._connect()) is None:
            return None
        from jeepney.io.threading import DBusRouter

        from desktop.notifications.linux import send_notice

        return partial(send_notice, self.enter_context(DBusRouter(bus)))

    def alert(self, notice: Notice) -> None:
        """Show why memtray could not start, to a user who started it from a menu and so sees no terminal."""
        if sys.platform == "win32" and sys.stderr is None:
            import ctypes

            ctypes.windll.user32.MessageBoxW(None, notice.text, notice.title, _ERROR_ICON)
        elif sys.platform == "darwin" and has_screen() and not sys.stderr.isatty():
            import subprocess

            script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
            subprocess.run(["osascript", "-e", script, *notice], check=False)
        elif send := self.bus_sender():
            send(notice)

    def _connect(self) -> "DBusConnection | None":
        if sys.platform != "linux" or not os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
            return None
        from jeepney.io.threading import open_dbus_connection

        try:
            return self.enter_context(open_dbus_connection(auth_timeout=10))
        except (OSError, RuntimeError, ValueError) as error:
            _log.warning("The session bus cannot be reached: %s", error)
            return None
