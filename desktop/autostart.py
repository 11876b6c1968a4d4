"""Start at login, in each platform's own way."""

import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

from core.hosts.program import memtray_program
from core.places import home_folder, user_home
from core.problems import as_user_errors
from core.store.files import named_path, read_bytes, write_bytes

_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


class Autostart(ABC):
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ

    @abstractmethod
    def is_enabled(self) -> bool: ...

    @abstractmethod
    def enable(self) -> None: ...

    @abstractmethod
    def disable(self) -> None: ...


class _LoginFile(Autostart):
    """Linux and macOS start whatever a file in one folder names."""

    @property
    @abstractmethod
    def path(self) -> Path: ...

    @abstractmethod
    def _content(self, command: list[str]) -> bytes: ...

    def is_enabled(self) -> bool:
        return self.path.exists()

    def enable(self) -> None:
        command = [str(memtray_program()), "--background"]
        # A login session has not read the shell's profile, so a chosen place must be written down.
        places = {"MEMTRAY_HOME": home_folder(self._environ)} if self._environ.get("MEMTRAY_HOME") else {}
        if workspace := self._environ.get("MEMTRAY_WORKSPACE"):
            places["MEMTRAY_WORKSPACE"] = named_path(workspace)
        if places:
            command = ["/usr/bin/env", *(f"{name}={place}" for name, place in places.items()), *command]
        with as_user_errors():
            write_bytes(self.path, self._content(command))

    def disable(self) -> None:
        with as_user_errors():
            self.path.unlink(missing_ok=True)


class DesktopEntry(_LoginFile):
    @property
    def path(self) -> Path:
        config = self._environ.get("XDG_CONFIG_HOME") or user_home(self._environ) / ".config"
        return Path(config, "autostart", "memtray.desktop")

    def is_enabled(self) -> bool:
        """The desktop's own settings switch an entry off by adding a line to it."""
        with as_user_errors():
            entry = read_bytes(self.path)
        return bool(entry) and not re.search(rb"(?m)^(Hidden ?= ?true|X-GNOME-Autostart-enabled ?= ?false)", entry)

    def _content(self, command: list[str]) -> bytes:
        quoted = ('"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") + '"' for word in command)
        # With TryExec, the entry is passed over once memtray has been uninstalled.
        values = {"Type": "Application", "Name": "memtray", "Icon": "memtray", "TryExec": command[-2]}
        values["Exec"] = " ".join(quoted)
        escapes = str.maketrans({"\\": r"\\", "\n": r"\n"})
        return os.fsencode("[Desktop Entry]\n" + "".join(f"{k}={v.translate(escapes)}\n" for k, v in values.items()))


class LaunchAgent(_LoginFile):
    _LABEL = "app.memtray"

    @property
    def path(self) -> Path:
        return user_home(self._environ) / "Library" / "LaunchAgents" / f"{self._LABEL}.plist"

    def _content(self, command: list[str]) -> bytes:
        import plistlib

        agent = {"Label": self._LABEL, "ProgramArguments": command, "RunAtLoad": True, "ProcessType": "Interactive"}
        return plistlib.dumps(agent)


if sys.platform == "win32":
    import winreg

    class RunKey(Autostart):
        def is_enabled(self) -> bool:
            try:
                with winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
                    return bool(winreg.QueryValueEx(key, "memtray")[0])
            except FileNotFoundError:
                return False

        def enable(self) -> None:
            # The console program would keep a black window open.
            program = memtray_program().with_name("memtray-tray.exe")
            with as_user_errors(), winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
                winreg.SetValueEx(key, "memtray", 0, winreg.REG_SZ, f'"{program}" --background')

        def disable(self) -> None:
            if self.is_enabled():
                with as_user_errors(), winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
                    winreg.DeleteValue(key, "memtray")


def autostart_for(environ: Mapping[str, str]) -> Autostart:
    if sys.platform == "win32":
        return RunKey(environ)
    return LaunchAgent(environ) if sys.platform == "darwin" else DesktopEntry(environ)
