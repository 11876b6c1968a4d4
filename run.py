"""Run memtray from this checkout, or test it, setting up `.venv` first. Needs only Python 3.11 or later.

python3 run.py [ARGUMENT...]         memtray itself
python3 run.py test [ARGUMENT...]    pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")


def install(target: str) -> None:
    """Install once, and again whenever the requirements change."""
    done = (
        ENVIRONMENT
        / f"installed-{hashlib.sha256(target.encode() + (ROOT / 'pyproject.toml').read_bytes()).hexdigest()}"
    )
    if done.exists():
        return
    print(f"Installing memtray in {ENVIRONMENT}", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=sys.platform != "win32")
    pip = [SCRIPTS / "python", "-m", "pip", "install", "--quiet", "--editable", target]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip says why above.")
    done.touch()


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("memtray needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install(".[test]")
        os.chdir(ROOT)
        command = [str(SCRIPTS / "pytest"), "--numprocesses=2", "--dist=loadfile", *arguments[1:]]
    else:
        install(".")
        command = [str(SCRIPTS / "memtray"), *arguments]
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
