"""What the tray shows, and what its items do."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from pystray import Menu, MenuItem

from core.errors import UserError
from core.language import Language, later
from core.operations.registry import call
from desktop.app import App
from desktop.autostart import Autostart
from desktop.notifications import Notice, Send
from desktop.notifications.notifier import Notifier
from desktop.notifications.wording import heartbeat_notice, is_news, problem_notice
from desktop.session import open_browser

_log = logging.getLogger(__name__)
_ICON_SIZE = 64


class Shown(NamedTuple):
    """Everything that the icon and the menu depend on."""

    language: Language = "en"
    fill: float = 0
    unsaved: int = 0
    paused: bool = False
    problem: bool = False
    auto_save: bool = True
    starts_at_login: bool = False


class Tray:
    """Notifications, of events from `since` on, go through `send`; where there is none, through the icon."""

    def __init__(
        self, app: App, autostart: Autostart | None, make_icon: Callable[[Menu], Any], send: Send | None, since: float
    ) -> None:
        self._app, self._library, self._autostart = app, app.library, autostart
        self._shown = self._latest = Shown()
        self._read_at: object = None
        self._icon = make_icon(self._menu())
        self.notifier = Notifier(app.library, send or (lambda said: self._icon.notify(said.text, said.title)), since)

    def run(self, poll_until_stopped: Callable[[], None]) -> None:
        """Hold the main thread, as macOS requires, and poll in another. The app stops when the session ends."""

        def poll_then_stop(icon: Any) -> None:
            poll_until_stopped()
            icon.stop()

        try:
            self._icon.run(poll_then_stop)
        finally:
            self._app.stopping.set()

    def refresh(self) -> None:
        """Catch up with whatever any process has changed. Cheap when nothing has."""
        if self._icon.has_panel:
            self._latest = self._read()
            # Even with nothing new: Python handles Ctrl+C only once the main thread leaves the system's loop.
            self._icon.call_soon(partial(self._show, self._latest))

    def _read(self) -> Shown:
        library = self._library
        try:
            starts_at_login = self._autostart is not None and self._autostart.is_enabled()
            moment = (library.db.value("PRAGMA data_version"), library.settings, starts_at_login)
            if moment == self._read_at:
                return self._latest
            status = call(library, "status")
        except UserError:
            self._read_at = None
            return self._latest._replace(problem=True)
        self._read_at, threads = moment, status["threads"]
        return Shown(
            language=library.language,
            fill=round(threads[0]["fill"], 2) if threads else 0,
            unsaved=sum(thread["unsaved"] for thread in threads),
            paused=status["paused"],
            problem=bool(status["problems"]),
            auto_save=status["auto_save"],
            starts_at_login=starts_at_login,
        )

    def _show(self, shown: Shown) -> None:
        from desktop.tray.picture import Mood, draw_icon

        if shown == self._shown and self._icon.visible:
            return
        self._shown = shown
        mood: Mood = "problem" if shown.problem else "paused" if shown.paused else "working"
        self._icon.icon = draw_icon(_ICON_SIZE, shown.fill, mood)
        self._icon.title = f"memtray: {self._status_line()}"
        self._icon.update_menu()
        self._icon.visible = True

    def _status_line(self) -> str:
        _, shown = self._library.translate, self._shown
        if shown.problem:
            return _("Needs attention: open memory to see why")
        if shown.paused:
            return _("Paused: nothing is being stored")
        unsaved = _("Unsaved messages: {count}", count=shown.unsaved) if shown.unsaved else _("Everything is saved")
        return _("{unsaved} · context {fill:.0%} full", unsaved=unsaved, fill=shown.fill) if shown.fill else unsaved

    def _menu(self) -> Menu:
        return Menu(
            self._item(later("Save memory now"), self._save),
            self._item(later("Open memory"), lambda: open_browser(self._app.link()), default=True),
            self._item(later("Run maintenance now"), self._maintain),
            Menu.SEPARATOR,
            MenuItem(lambda item: self._status_line(), None, enabled=False),
            Menu.SEPARATOR,
            self._item(later("Pause capture"), self._toggle_pause, checked=lambda item: self._shown.paused),
            self._item(later("Auto-save"), self._toggle_auto_save, checked=lambda item: self._shown.auto_save),
            self._item(
                later("Start at login"),
                self._toggle_autostart,
                checked=lambda item: self._shown.starts_at_login,
                visible=self._autostart is not None,
            ),
            Menu.SEPARATOR,
            self._item(later("Quit"), self._app.stopping.set),
        )

    def _item(self, label: str, action: Callable[[], object], **options: object) -> MenuItem:
        def start() -> None:
            # A long save must not freeze the menu.
            threading.Thread(target=self._attempt, args=[action], name="tray action", daemon=True).start()

        return MenuItem(lambda item: self._library.translate(label), start, **options)

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except UserError as error:
            self.notifier.tell(problem_notice(self._library.translate, error.describe(self._library.translate)))
        except Exception:
            _log.exception("A tray action failed")

    # What these two achieve is announced through its event; a click that achieves nothing still gets an answer.
    def _save(self) -> None:
        if not call(self._library, "save")["messages"]:
            self.notifier.tell(Notice("memtray", self._library.translate("Nothing is waiting to be saved.")))

    def _maintain(self) -> None:
        run = call(self._library, "heartbeat", {"force": True})
        if not is_news(run | {"kind": "heartbeat"}):
            self.notifier.tell(heartbeat_notice(self._library, [run]))

    def _toggle_pause(self) -> None:
        call(self._library, "pause", {"paused": not self._shown.paused})

    def _toggle_auto_save(self) -> None:
        call(self._library, "settings_update", {"changes": {"triggers.auto_save": not self._shown.auto_save}})

    def _toggle_autostart(self) -> None:
        if self._autostart:
            (self._autostart.disable if self._shown.starts_at_login else self._autostart.enable)()
