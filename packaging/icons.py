"""Write the app icon in every form that an installer needs: `python packaging/icons.py FOLDER`."""

import sys
from pathlib import Path

from desktop.tray.picture import draw_icon

folder = Path(sys.argv[1])
for size in (16, 24, 32, 48, 64, 128, 256, 512):
    apps = folder / "hicolor" / f"{size}x{size}" / "apps"
    apps.mkdir(parents=True, exist_ok=True)
    draw_icon(size).save(apps / "memtray.png", optimize=True)
draw_icon(256).save(folder / "memtray.ico")
draw_icon(1024).save(folder / "memtray.icns")
