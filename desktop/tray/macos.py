"""pystray's macOS backend, made safe to update from another thread."""

from collections.abc import Callable

import AppKit
import pystray
from PyObjCTools import AppHelper


class Icon(pystray.Icon):  # type: ignore[misc]
    has_panel = True

    def __init__(self, menu: pystray.Menu) -> None:
        super().__init__("memtray", menu=menu)
        self._app.setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)

    def call_soon(self, action: Callable[[], None]) -> None:
        AppHelper.callAfter(action)

    def _run(self) -> None:
        """pystray's own loop answers Ctrl+C by ending the process on the spot, before the app has closed."""
        self._mark_ready()
        self._app.run()

    def _stop(self) -> None:
        self.call_soon(super()._stop)
