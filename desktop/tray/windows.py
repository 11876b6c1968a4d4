"""pystray's Windows backend, made safe to update from another thread."""

from collections.abc import Callable
from queue import SimpleQueue

import pystray
from pystray._util import win32

_WM_CALL = win32.WM_USER + 20
# Windows keeps these in fixed buffers of UTF-16 units, and an emoji takes two.
_TITLE_BYTES, _MESSAGE_BYTES = 2 * 63, 2 * 255


class Icon(pystray.Icon):  # type: ignore[misc]
    has_panel = True

    def __init__(self, menu: pystray.Menu) -> None:
        super().__init__("memtray", menu=menu)
        self._menu_handle = None
        self._actions = SimpleQueue[Callable[[], None]]()
        self._message_handlers[_WM_CALL] = lambda *_: self._actions.get_nowait()()

    def call_soon(self, action: Callable[[], None]) -> None:
        self._actions.put(action)
        win32.PostMessage(self._hwnd, _WM_CALL, 0, 0)

    def update_menu(self) -> None:
        """Rebuilding would destroy a menu that is open, so that is done just before it opens."""

    def _on_notify(self, wparam: int, lparam: int) -> None:
        if lparam == win32.WM_RBUTTONUP:
            self._update_menu()
        super()._on_notify(wparam, lparam)

    def _notify(self, message: str, title: str) -> None:
        super()._notify(_cut(message, _MESSAGE_BYTES), _cut(title, _TITLE_BYTES))


def _cut(text: str, size: int) -> str:
    return text.encode("utf_16_le")[:size].decode("utf_16_le", "ignore")
