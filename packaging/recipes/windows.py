"""The Windows installer, built on Windows or under Wine."""

import os
import shutil
import sys
from pathlib import Path

from recipes import wine
from recipes.bundle import freeze
from recipes.toolchain import PACKAGING, VERSION, install_with_apt, product, run


def build() -> Path:
    if sys.platform == "win32":
        makensis, work = _native_makensis(), freeze("windows")
    else:
        install_with_apt("nsis")
        wine.prepare()
        makensis, work = "makensis", freeze("windows", wine.python)
    installer = product(f"memtray-{VERSION}-setup.exe")
    values = {"VERSION": VERSION, "BUNDLE": work / "frozen" / "memtray", "ICON": work / "icons" / "memtray.ico"}
    defines = [f"-D{name}={value}" for name, value in (values | {"OUTPUT": installer}).items()]
    run(makensis, "-V2", "-INPUTCHARSET", "UTF8", *defines, PACKAGING / "windows" / "installer.nsi")
    return installer


def _native_makensis() -> str | Path:
    installed = Path(os.environ["PROGRAMFILES(X86)"], "NSIS", "makensis.exe")
    if not (shutil.which("makensis") or installed.exists()):
        chocolatey = ["choco", "install", "--yes", "nsis"]
        run(*chocolatey if shutil.which("choco") else ["winget", "install", "--exact", "NSIS.NSIS"])
    return shutil.which("makensis") or installed
