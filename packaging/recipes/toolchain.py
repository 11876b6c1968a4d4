"""The tools that every recipe uses. They are kept outside the checkout, so that a second build is quick."""

import os
import runpy
import shutil
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent.parent
ROOT = PACKAGING.parent
CACHE = Path(os.environ.get("MEMTRAY_BUILD_CACHE") or Path.home() / ".cache" / "memtray-build").absolute()
VERSION: str = runpy.run_path(str(ROOT / "core" / "__init__.py"))["__version__"]
_OLDEST_PYTHON_MINOR = 11
_PYINSTALLER = "pyinstaller>=6.11,<7"


def run(*command: str | Path, **environ: str) -> None:
    subprocess.run(command, env=os.environ | environ, stdin=subprocess.DEVNULL, check=True)


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def empty_folder(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path


def product(name: str) -> Path:
    """Where a finished installer goes."""
    (ROOT / "dist").mkdir(exist_ok=True)
    return ROOT / "dist" / name


def install_with_apt(*packages: str) -> None:
    states = subprocess.run(["dpkg-query", "-Wf", "${Package} ${db:Status-Status}\n", *packages], capture_output=True)
    if missing := [name for name in packages if f"{name} installed".encode() not in states.stdout.splitlines()]:
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        run(*apt, "update")
        run(*apt, "install", "--yes", "--no-install-recommends", *missing, DEBIAN_FRONTEND="noninteractive")


def install_memtray(*options: str | Path) -> None:
    """Install this checkout, with PyInstaller, wherever uv's `options` say."""
    project: list[str | Path] = ["--reinstall-package", "memtray", ROOT, _PYINSTALLER]
    run(_uv(), "pip", "install", "--quiet", "--cache-dir", CACHE / "downloads", *options, *project)


@cache
def native_program(name: str) -> Path:
    """A program from this machine's build environment, which holds this checkout and PyInstaller."""
    return _program_in(_native_environment(), name)


@cache
def _native_environment() -> Path:
    folder = empty_folder(CACHE / "native")
    run(_uv(), "venv", "--quiet", "--python", _interpreter(), folder)
    install_memtray("--python", _program_in(folder, "python"))
    return folder


def _interpreter() -> str:
    """Debian's Python where it is new enough: it is optimised, and holds no path of the machine that built it."""
    if not shutil.which("apt-get"):
        return sys.executable
    # The second brings the shared library, whose own package has another name in each release.
    install_with_apt("python3", "libpython3-dev")
    system = "/usr/bin/python3"
    minor = int(output_of(system, "-c", "import sys; print(sys.version_info.minor)"))
    return system if minor >= _OLDEST_PYTHON_MINOR else sys.executable


@cache
def _uv() -> Path:
    if found := shutil.which("uv"):
        return Path(found)
    folder = CACHE / "uv"
    if not _program_in(folder, "uv").exists():
        if shutil.which("apt-get") and not find_spec("ensurepip"):
            install_with_apt("python3-venv")
        run(sys.executable, "-m", "venv", folder)
        run(_program_in(folder, "python"), "-m", "pip", "install", "--quiet", "uv")
    return _program_in(folder, "uv")


def _program_in(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if sys.platform == "win32" else environment / "bin" / name
