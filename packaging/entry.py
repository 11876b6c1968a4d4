"""Where a bundle starts."""

import os
import sys

# PyInstaller points the loader at the bundle's libraries, which would break git, the browser and any other child.
if sys.platform == "linux":
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
elif sys.platform == "win32":
    import ctypes

    ctypes.windll.kernel32.SetDllDirectoryW(None)
    os.add_dll_directory(sys._MEIPASS)
# A memtray that this one starts must set itself up afresh.
for name in [name for name in os.environ if name.startswith("_PYI_")]:
    del os.environ[name]

from desktop.main import main  # noqa: E402

main()
