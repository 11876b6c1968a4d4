"""The tray icon: one menu, on pystray, with a small adapter for each platform."""

import os
import sys

# Linux has its own backend here. pystray's would need a display just to be imported, and show no menu.
if sys.platform == "linux":
    os.environ["PYSTRAY_BACKEND"] = "dummy"
