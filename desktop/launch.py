"""Start the app, with or without a tray, and hold the main thread until it stops."""

import logging
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from core.clock import Clock
from core.errors import UserError
from desktop import resident
from desktop.app import AlreadyRunningError, App
from desktop.autostart import Autostart, autostart_for
from desktop.cli.output import say
from desktop.client import Client
from desktop.notifications.notifier import Notifier
from desktop.notifications.wording import problem_notice
from desktop.session import Session, open_browser
from desktop.upgrades import Bundle

_log = logging.getLogger(__name__)
_POLL_SECONDS = 1
_HANDOVER_SECONDS = 30
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def launch(client: Client, *, demo: bool, background: bool) -> None:
    """Run with a tray where there is one. If memtray is already running, show that one instead."""
    if demo:
        from desktop.demo import demo_environment

        # Until the app takes the signals over, they must unwind too, or the demo's home would be left behind.
        _on_stop_signal(sys.exit)
        with demo_environment(client.environ) as environ:
            _run(environ, None, port=0, tray=True, browser=not background)
        return
    try:
        _run_or_join(client, browser=not background)
    except UserError as error:
        with Session() as session:
            session.alert(problem_notice(client.translate, error.describe(client.translate)))
        raise


def serve(client: Client, port: int | None) -> None:
    _run(client.environ, autostart_for(client.environ), port=port, tray=False, browser=False).restart_if_replaced()


def _run_or_join(client: Client, *, browser: bool) -> None:
    deadline = time.monotonic() + _HANDOVER_SECONDS
    while True:
        try:
            bundle = _run(client.environ, autostart_for(client.environ), port=None, tray=True, browser=browser)
            return bundle.restart_if_replaced()
        except AlreadyRunningError:
            if time.monotonic() > deadline:
                raise
        _on_stop_signal(sys.exit)
        try:
            url = resident.post(client.home, "app/link", {}, timeout=_HANDOVER_SECONDS)["url"]
        except resident.NotRunningError:
            # The other one is just starting, or just stopping.
            time.sleep(0.2)
        else:
            say(client.translate("memtray is running at {url}", url=url))
            if browser:
                open_browser(url)
            return None


def _run(
    environ: Mapping[str, str], autostart: Autostart | None, *, port: int | None, tray: bool, browser: bool
) -> Bundle:
    """Run until stopped, and return the bundle, since its upgrade may be what stopped the app."""
    app = App(environ, port, autostart)
    # From another thread, as the signal may arrive while this one holds the event's lock.
    _on_stop_signal(lambda: threading.Thread(target=app.stopping.set).start())
    bundle, started = Bundle(Path(sys.executable), app.stopping.set), Clock().now()
    with app, Session() as session:
        say(app.library.translate("memtray is running at {url}", url=app.link()))
        if browser:
            # Some browsers return only when they are closed.
            threading.Thread(target=open_browser, args=[app.link()], name="browser", daemon=True).start()
        polls = [bundle.poll] if getattr(sys, "frozen", False) else []
        send = session.bus_sender()
        if tray and (make_icon := session.icon_maker()):
            from desktop.tray.menu import Tray

            shown = Tray(app, autostart, make_icon, send, started)
            shown.run(partial(_poll_until_stopped, app.stopping, [*polls, shown.refresh, shown.notifier.poll]))
        else:
            polls += [Notifier(app.library, send, started).poll] if send else []
            _poll_until_stopped(app.stopping, polls)
    return bundle


def _on_stop_signal(stop: Callable[[], None]) -> None:
    for number in _STOP_SIGNALS:
        # `nohup` asks for a hang-up to be ignored.
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: stop())


def _poll_until_stopped(stopping: threading.Event, polls: Sequence[Callable[[], None]]) -> None:
    failing = set[Callable[[], None]]()
    while not stopping.is_set():
        for poll in polls:
            try:
                poll()
                failing.discard(poll)
            except Exception:
                if poll not in failing:
                    _log.exception("%s failed", poll.__qualname__)
                failing.add(poll)
        stopping.wait(_POLL_SECONDS)
