"""Notifications on the session bus. They need no tray."""

import html
import logging
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, new_method_call
from jeepney.io.threading import DBusRouter
from jeepney.wrappers import unwrap_msg

from assets import FOLDER
from desktop.notifications import Notice

_log = logging.getLogger(__name__)
_SERVER = DBusAddress(
    "/org/freedesktop/Notifications", "org.freedesktop.Notifications", "org.freedesktop.Notifications"
)
_ANSWER_SECONDS = 10
_DEFAULT_TIME_ON_SCREEN = -1


def send_notice(router: DBusRouter, notice: Notice) -> None:
    def ask(method: str, *arguments: object) -> Any:
        call = new_method_call(_SERVER, method, *arguments)
        return unwrap_msg(router.send_and_get_reply(call, timeout=_ANSWER_SECONDS))[0]

    icon = (FOLDER / "icons" / "memtray.png").as_uri()
    try:
        text = html.escape(notice.text, quote=False) if "body-markup" in ask("GetCapabilities") else notice.text
        ask("Notify", "susssasa{sv}i", ("memtray", 0, icon, notice.title, text, [], {}, _DEFAULT_TIME_ON_SCREEN))
    except (DBusErrorResponse, OSError) as error:
        _log.info("No notification was shown: %s", error)
