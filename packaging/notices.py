"""Find the licence of everything in a bundle."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

_LICENCE_FILE = re.compile(r"(?i)(licen[cs]e|copying|notice|thirdpartynotices)(?!.*\.py[ci]?$)")


def licence_files(bundled: Iterable[tuple[str, str, str]]) -> Iterator[tuple[str, Path]]:
    """Given PyInstaller's list of what goes into a bundle, yield `(name inside licences/, source)`."""
    sources = {Path(name): Path(source) for name, source, _ in bundled}
    top_names = {name.parts[0].partition(".")[0] for name in sources}
    providers = metadata.packages_distributions()
    # PyInstaller's start-up code is in every bundle, though under no name of its own.
    for package in sorted({"pyinstaller", *(package for name in top_names for package in providers.get(name, ()))}):
        for file in metadata.files(package) or ():
            # METADATA names the author, licence and source even where a package ships no licence file.
            if _LICENCE_FILE.match(file.name) or file.name == "METADATA":
                yield f"{package}/{'-'.join(file.parts[1:])}", Path(file.locate())
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        yield from ((f"Python/{path.name}", path) for path in Path(folder).glob("LICENSE*.txt"))
    yield from _debian_licences(path for path in sources.values() if path.parts[1:2] in (("usr",), ("lib",)))
    yield from _conda_licences({path.name.lower() for path in sources.values() if path.suffix == ".dll"})
    yield "README.txt", Path(__file__).with_name("notices.txt")


def _debian_licences(libraries: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    if shutil.which("dpkg-query"):
        patterns = [f"*/{library.name}" for library in libraries]
        owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
        for name in sorted({line.split(":")[0] for line in owners.splitlines()}):
            if (path := Path("/usr/share/doc", name, "copyright")).exists():
                yield f"{name}/copyright", path


def _conda_licences(libraries: set[str]) -> Iterator[tuple[str, Path]]:
    for record in Path(sys.base_prefix, "conda-meta").glob("*.json"):
        package = json.loads(record.read_bytes())
        if package["name"] != "python" and any(Path(file).name.lower() in libraries for file in package["files"]):
            folder = Path(package["extracted_package_dir"], "info", "licenses").absolute()
            yield from ((f"{package['name']}/{path.name}", path) for path in folder.rglob("*") if path.is_file())
