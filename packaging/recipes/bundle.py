"""Freeze memtray into a folder that needs no Python."""

import os
from collections.abc import Callable
from pathlib import Path

from recipes.toolchain import CACHE, PACKAGING, empty_folder, native_program, run


def freeze(name: str, python: Callable[..., None] | None = None) -> Path:
    """Return the work folder `name`, with the icons in `icons/` and the bundle in `frozen/`.

    `python` runs the target system's Python, where that is not this machine's.
    """
    work = empty_folder(CACHE / "work" / name)
    model = Path(os.environ.get("MEMTRAY_MODEL_DIR") or CACHE / "model").absolute()
    run(native_program("memtray"), "model", model)
    run(native_program("python"), PACKAGING / "icons.py", work / "icons")
    arguments: list[str | Path] = ["-P", "-m", "PyInstaller", "--log-level", "WARN"]
    arguments += ["--workpath", work / "parts", "--distpath", work / "frozen"]
    arguments += [PACKAGING / "memtray.spec", "--", "--model", model, "--icons", work / "icons"]
    if python:
        python(*arguments)
    else:
        run(native_program("python"), *arguments)
    return work
