"""The Windows installer, built on Windows or under Wine."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from recipes.bundle import freeze
from recipes.toolchain import CACHE, PACKAGING, VERSION, install_memtray, install_with_apt, product, run

# 3.12 crashes Wine 8.
_PYTHON_VERSION = "3.11"
_PYTHON = CACHE / "windows-python"
_WINE = {
    "WINEPREFIX": str(CACHE / "wine"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    "WINEPATH": f"Z:{_PYTHON};Z:{_PYTHON}/Library/bin".replace("/", "\\"),
}


def build() -> Path:
    if sys.platform == "win32":
        makensis, work = _native_makensis(), freeze("windows")
    else:
        install_with_apt(wine="wine wine64", makensis="nsis")
        _prepare_wine()
        makensis, work = "makensis", freeze("windows", _wine_python)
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


def _prepare_wine() -> None:
    if not (_PYTHON / "python.exe").exists():
        conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
        if conda is None:
            sys.exit("Install micromamba first: it fetches the Windows Python from conda-forge.")
        wanted = ["--platform", "win-64", "--channel", "conda-forge", f"python={_PYTHON_VERSION}"]
        run(conda, "create", "--yes", "--quiet", "--prefix", _PYTHON, *wanted, MAMBA_ROOT_PREFIX=str(CACHE / "conda"))
    target = ["--python-platform", "windows", "--python-version", _PYTHON_VERSION, "--python", sys.executable]
    install_memtray(*target, "--target", _PYTHON / "Lib" / "site-packages")
    run("wine", "winecfg", "-v", "win10", **_WINE)


def _wine_python(*arguments: str | Path) -> None:
    words = [f"Z:{word}" if isinstance(word, Path) else word for word in arguments]
    command = ["wine", _PYTHON / "python.exe", *words]
    # Under Wine, Python starts only if its standard streams are pipes.
    done = subprocess.run(
        command, env=os.environ | _WINE, input=b"", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    sys.stderr.buffer.write(done.stdout)
    done.check_returncode()
