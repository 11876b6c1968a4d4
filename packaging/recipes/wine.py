"""A Windows Python on Linux, with this checkout and PyInstaller in it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from recipes.toolchain import CACHE, PACKAGING, ROOT, install_memtray, install_with_apt, run

# 3.12 crashes Wine 8.
_PYTHON_VERSION = "3.11"
_PYTHON, _PREFIX = CACHE / "windows-python", CACHE / "wine"
_WINE = {
    "WINEPREFIX": str(_PREFIX),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b",
    "WINEPATH": f"Z:{_PYTHON};Z:{_PYTHON}/Library/bin".replace("/", "\\"),
}


def prepare() -> None:
    install_with_apt("wine", "wine64", "binutils-mingw-w64-x86-64")
    _install_python()
    run("wine", "winecfg", "-v", "win10", **_WINE)
    run("wineserver", "--wait", **_WINE)
    system = _PREFIX / "drive_c" / "windows" / "system32"
    # Wine's own C runtime lacks the complex-number functions that numpy calls.
    (system / "ucrtbase.dll").unlink()
    shutil.copy(_PYTHON / "ucrtbase.dll", system)
    forwarder = PACKAGING / "windows" / "bcryptprimitives.def"
    run("x86_64-w64-mingw32-ld", "--shared", "--entry", "0", "--output", system / "bcryptprimitives.dll", forwarder)
    # The smoke test installs into a copy of this prefix, which holds no Python.
    link = ROOT / "build" / "wine"
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(_PREFIX)


def python(*arguments: str | Path) -> None:
    command = [
        "wine",
        *(f"Z:{word}" if isinstance(word, Path) else word for word in (_PYTHON / "python.exe", *arguments)),
    ]
    # Under Wine, Python starts only if its standard streams are pipes.
    done = subprocess.run(command, env=os.environ | _WINE, input=b"", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    sys.stderr.buffer.write(done.stdout)
    done.check_returncode()


def _install_python() -> None:
    if not (_PYTHON / "python.exe").exists():
        conda = next(filter(shutil.which, ("micromamba", "mamba")), None)
        if conda is None:
            sys.exit("Install micromamba first: it fetches the Windows Python from conda-forge.")
        wanted = ["--platform", "win-64", "--channel", "conda-forge", f"python={_PYTHON_VERSION}"]
        run(conda, "create", "--yes", "--quiet", "--prefix", _PYTHON, *wanted, MAMBA_ROOT_PREFIX=str(CACHE / "conda"))
    target = ["--python-platform", "windows", "--python-version", _PYTHON_VERSION, "--python", sys.executable]
    install_memtray(*target, "--target", _PYTHON / "Lib" / "site-packages")
