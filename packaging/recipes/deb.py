"""The Debian package."""

import gzip
import platform
import shutil
import sys
from email.utils import formatdate
from pathlib import Path

from recipes.bundle import freeze
from recipes.toolchain import PACKAGING, ROOT, VERSION, install_with_apt, output_of, product, run

_FILES = PACKAGING / "deb"
_MAINTAINER = "The memtray authors <memtray@example.org>"


def build() -> Path:
    if not shutil.which("dpkg-deb"):
        sys.exit("A .deb is built on Debian or Ubuntu.")
    install_with_apt("binutils")
    work = freeze("deb")
    tree = work / "tree"
    _lay_out(work, tree)
    architecture = output_of("dpkg", "--print-architecture")
    _write_control(tree, architecture)
    # Whatever the umask and the wheels say: everyone reads, and only the program and the scripts run.
    for path in (tree, *tree.rglob("*")):
        runs = path.is_dir() or path.name in ("memtray", "postrm")
        path.chmod(0o755 if runs and path.parent.name != "overrides" else 0o644)
    package = product(f"memtray_{VERSION}_{architecture}.deb")
    run("dpkg-deb", "--root-owner-group", "-Zgzip", "-z4", "--build", tree, package)
    return package


def _lay_out(work: Path, tree: Path) -> None:
    usr = tree / "usr"
    for folder in ("bin", "lib", "share/applications", "share/doc/memtray", "share/icons", "share/lintian/overrides"):
        (usr / folder).mkdir(parents=True)
    (work / "frozen" / "memtray").rename(usr / "lib" / "memtray")
    (usr / "bin" / "memtray").symlink_to("../lib/memtray/memtray")
    (work / "icons" / "hicolor").rename(usr / "share" / "icons" / "hicolor")
    shutil.copy(_FILES / "memtray.desktop", usr / "share" / "applications")
    shutil.copy(_FILES / "lintian-overrides", usr / "share" / "lintian" / "overrides" / "memtray")
    documents = usr / "share" / "doc" / "memtray"
    others = b"\nThe licences of the bundled libraries and encoder are in /usr/lib/memtray/_internal/licences.\n"
    (documents / "copyright").write_bytes((ROOT / "LICENSE").read_bytes() + others)
    entry = f"memtray ({VERSION}) stable; urgency=medium\n\n  * Release {VERSION}.\n\n -- {_MAINTAINER}  "
    (documents / "changelog.gz").write_bytes(gzip.compress(f"{entry}{formatdate(localtime=True)}\n".encode(), mtime=0))


def _write_control(tree: Path, architecture: str) -> None:
    control = (_FILES / "control").read_text(encoding="utf-8")
    fields = {"version": VERSION, "architecture": architecture, "maintainer": _MAINTAINER}
    # The bundle needs a C library at least as new as the one it was built against.
    fields |= {"libc": platform.libc_ver()[1], "size": output_of("du", "-sk", tree).split()[0]}
    (tree / "DEBIAN").mkdir()
    (tree / "DEBIAN" / "control").write_text(control.format(**fields), encoding="utf-8")
    shutil.copy(_FILES / "postrm", tree / "DEBIAN")
