"""The macOS disk image. Untested: it can be built only on a Mac."""

import platform
import sys
from pathlib import Path

from recipes.bundle import freeze
from recipes.toolchain import VERSION, empty_folder, product, run


def build() -> Path:
    if sys.platform != "darwin":
        sys.exit("The macOS app can be built only on a Mac.")
    work = freeze("macos")
    disk = empty_folder(work / "disk")
    (work / "frozen" / "memtray.app").rename(disk / "memtray.app")
    (disk / "Applications").symlink_to("/Applications")
    image = product(f"memtray-{VERSION}-{platform.machine()}.dmg")
    run("hdiutil", "create", "-volname", "memtray", "-srcfolder", disk, "-format", "ULFO", "-ov", image)
    return image
