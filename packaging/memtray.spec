# The one PyInstaller spec. `packaging/build` runs it in an environment where memtray is installed.
import argparse
import re
import runpy
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from core import __version__
from core.models.model_files import PREPARED

parser = argparse.ArgumentParser()
parser.add_argument("--model", type=Path, required=True)
parser.add_argument("--icons", type=Path, required=True)
given = parser.parse_args()
HERE = Path(SPECPATH)

OURS = ["assets", "core", "desktop", "webui"]
LEFT_OUT = [
    # Only for fetching and converting the encoder, which a bundle holds ready.
    *("huggingface_hub", "hf_xet", "onnx", "safetensors", "socksio"),
    # Parts of libraries that memtray never calls.
    *("jieba.analyse", "jieba.lac_small", "jieba.posseg", "Xlib", "gi", "onnxruntime.transformers"),
    *("PIL._avif", "PIL._webp", "PIL._imagingft", "PIL._imagingcms", "PIL._imagingtk", "PIL.ImageTk"),
    *("tkinter", "readline", "curses", "setuptools", "pkg_resources", "_distutils_hack", "pydoc_data", "PyInstaller"),
]
UNUSED_FILES = re.compile(
    r"jieba/(analyse|lac_small|posseg)/|onnxruntime/capi/libonnxruntime\.|babel/locale-data/(?!(root|en|zh|zh_Hans)\.)"
)
# These import large modules only to patch features that memtray does not use, which would slow every hook call.
UNUSED_HOOKS = ("pyi_rth_inspect", "pyi_rth_multiprocessing")

analysis = Analysis(
    [str(HERE / "entry.py")],
    # Operations, commands and hosts are found by listing their packages.
    hiddenimports=[module for package in OURS for module in collect_submodules(package)],
    datas=[file for package in OURS for file in collect_data_files(package)]
    + [(str(given.model / name), "assets/model") for name in PREPARED],
    excludes=LEFT_OUT,
    # Modules as separate files: an archive is read by offset, which an upgrade would spoil for a running MCP server.
    noarchive=True,
)


def used(files):
    return [file for file in files if not UNUSED_FILES.match(Path(file[0]).as_posix())]


scripts = [script for script in analysis.scripts if script[0] not in UNUSED_HOOKS]
binaries, datas = used(analysis.binaries), used(analysis.datas)
licence_files = runpy.run_path(str(HERE / "notices.py"))["licence_files"]
datas += [(f"licences/{name}", str(path), "DATA") for name, path in licence_files(binaries + datas)]


def program(name, console):
    icon = str(given.icons / "memtray.ico") if sys.platform == "win32" else None
    return EXE(PYZ(analysis.pure), scripts, name=name, console=console, icon=icon, exclude_binaries=True)


# Windows and macOS need one program for the terminal, hooks and MCP, and another that opens no terminal.
programs = [program("memtray", console=True)]
if sys.platform != "linux":
    programs.append(program("memtray-tray", console=False))
folder = COLLECT(*programs, binaries, datas, name="memtray")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="memtray.app",
        icon=str(given.icons / "memtray.icns"),
        bundle_identifier="app.memtray",
        version=__version__,
        info_plist={"CFBundleExecutable": "memtray-tray", "LSUIElement": True, "LSBackgroundOnly": False},
    )
