"""A real desktop of the test's own: a session bus, an X server, a notification daemon and a panel."""

import os
import shutil
import signal
import subprocess
import time
import uuid
from contextlib import ExitStack, suppress

from jeepney import DBusAddress, DBusErrorResponse, Properties, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from tests.support import DATA, require, wait_until

WATCHER = DBusAddress("/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher", "org.kde.StatusNotifierWatcher")
DUNST = DBusAddress("/org/freedesktop/Notifications", "org.freedesktop.Notifications", "org.dunstproject.cmd0")
ICON_PLACE, FIRST_ITEM_PLACE = (14, 16), (60, 48)


class Screen(ExitStack):
    """An X server. Give a program `variables` to put it there."""

    def __init__(self, folder):
        super().__init__()
        require("Xvfb", "xdotool")
        # It is always about noon here, or the nightly job could save what a click was meant to.
        self.folder, self.variables = folder / "desktop", {"TZ": f"UTC{time.gmtime().tm_hour - 12:+d}"}
        self.folder.mkdir(mode=0o700)

    def __enter__(self):
        try:
            self._open()
        except BaseException:
            self.close()
            raise
        return self

    def _open(self):
        server = self.start("Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp", "-noreset")
        self.variables["DISPLAY"] = f":{int(server.stdout.readline())}"

    def start(self, *command):
        own = {"HOME": str(self.folder), "XDG_RUNTIME_DIR": str(self.folder), "NO_AT_BRIDGE": "1"}
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                command,
                env=os.environ | own | self.variables,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
        self.callback(stop, process)
        return process

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=os.environ | self.variables, text=True)

    def window_at(self, place):
        return self.xdotool("mousemove", *place, "getmouselocation").split()[-1]


class Desktop(Screen):
    """A screen with a session bus and notifications. Its panel starts when a test says so."""

    def __init__(self, folder):
        super().__init__(folder)
        require("dbus-daemon", "dunst", "xfce4-panel", "openbox")

    def _open(self):
        super()._open()
        # An abstract socket can be reached from inside a chroot too.
        address = f"--address=unix:abstract=memtray-test-{uuid.uuid4()}"
        self.bus_daemon = self.start("dbus-daemon", "--session", "--nofork", "--print-address", address)
        self.variables["DBUS_SESSION_BUS_ADDRESS"] = self.bus_daemon.stdout.readline().strip()
        self._bus = self.enter_context(open_dbus_connection(self.variables["DBUS_SESSION_BUS_ADDRESS"], False, 60))
        (self.folder / "dunstrc").write_text("[global]\nmarkup = full\n[urgency_normal]\ntimeout = 0\n")
        self.start("dunst", "-config", self.folder / "dunstrc")
        wait_until(lambda: self._ask(message_bus.NameHasOwner(DUNST.bus_name))[0])
        self.start("openbox")

    def _ask(self, message):
        return unwrap_msg(self._bus.send_and_get_reply(message, timeout=60))

    def start_panel(self):
        settings = self.folder / ".config" / "xfce4" / "xfconf" / "xfce-perchannel-xml"
        settings.mkdir(parents=True, exist_ok=True)
        shutil.copy(DATA / "desktop" / "xfce4-panel.xml", settings)
        return self.start("xfce4-panel", "--disable-wm-check", "--sm-client-disable")

    def tray_item(self):
        """The bus name of the panel's one item, if it has one."""
        with suppress(DBusErrorResponse):
            items = self._ask(Properties(WATCHER).get("RegisteredStatusNotifierItems"))[0][1]
            return items and items[0].partition("/")[0]

    def tray_property(self, name):
        item = DBusAddress("/StatusNotifierItem", wait_until(self.tray_item), "org.kde.StatusNotifierItem")
        return self._ask(Properties(item).get(name))[0][1]

    def menu(self):
        """The items' properties by their labels, as the panel gets them."""
        _, (_, _, children) = self._ask(new_method_call(self._menu_address(), "GetLayout", "iias", (0, -1, [])))
        items = [{"id": id} | {name: value[1] for name, value in shown.items()} for _, (id, shown, _) in children]
        return {item["label"]: item for item in items if "label" in item}

    def choose(self, label):
        """Send what the panel sends when an item is clicked."""
        event = (self.menu()[label]["id"], "clicked", ("s", ""), 0)
        self._ask(new_method_call(self._menu_address(), "Event", "isvu", event))

    def _menu_address(self):
        return DBusAddress(self.tray_property("Menu"), self.tray_item(), "com.canonical.dbusmenu")

    def click_first_item(self, until):
        """Use the mouse. The panel ignores clicks until it has drawn the icon, so this tries until it has worked."""
        wait_until(self.tray_item)
        nothing = self.window_at((600, 600))

        def attempt():
            self.xdotool("key", "Escape", "mousemove", *ICON_PLACE, "click", 1)
            # A menu takes a click that comes at once for the end of the one that opened it.
            time.sleep(0.7)
            if self.window_at(FIRST_ITEM_PLACE) != nothing:
                self.xdotool("mousemove_relative", 2, 0, "sleep", 0.2, "click", 1, "sleep", 0.5)
            return until()

        wait_until(attempt)

    def displayed(self):
        return self._ask(Properties(DUNST).get("displayedLength"))[0][1]

    def notifications(self):
        """The title and body of each notification so far. They leave the screen, as dunst lists only closed ones."""
        self._ask(new_method_call(DUNST, "NotificationCloseAll"))
        closed = self._ask(new_method_call(DUNST, "NotificationListHistory"))[0]
        return [(each["summary"][1], each["body"][1]) for each in sorted(closed, key=lambda each: each["id"])]


def stop(process):
    """End a process and whatever it started."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        process.wait(10)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    process.stdout.close()


def save_by_clicking(desktop, program):
    """With memtray in the panel: a click on "Save memory now" saves, and a notification says so."""
    program.api("record", messages=[{"text": "I am allergic to peanuts.", "thread": "main"}])
    desktop.click_first_item(until=lambda: program.api("events", kinds=["saved"])["events"])
    assert program.api("events", kinds=["saved"])["events"][0]["reason"] == "manual"
    wait_until(desktop.displayed)
    body = wait_until(lambda: dict(desktop.notifications()).get("Memory saved"))
    assert "You asked for it." in body
    assert "Messages saved: 1." in body
    assert "peanuts" not in body
