"""Start the app, with or without a tray."""

import signal
import webbrowser

from desktop.app import AlreadyRunningError, App
from desktop.cli.output import say
from desktop.client import Client


def launch(client: Client, *, demo: bool, background: bool) -> None:
    if demo:
        from desktop.demo import demo_environment

        with demo_environment(client.environ) as environ:
            return serve(Client(environ), 0)
    try:
        serve(client, None)
    except AlreadyRunningError:
        webbrowser.open(client.call("app/link")["url"])


def serve(client: Client, port: int | None) -> None:
    app = App(client.environ, port)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: app.stopping.set())
    with app:
        say(app.library.translate("memtray is running at {url}", url=app.link()))
        app.stopping.wait()
