"""Read what a working folder's repository says of itself. Nothing here changes it, or reaches a remote."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from core.store.git_folders import git_folder

_PATIENCE_SECONDS = 3
_URL = re.compile(r"(?:[a-z][a-z0-9+.-]*://(?P<url_host>[^/]*)/|(?P<scp_host>[^/\\:]{2,}):)(?P<path>[^?#]*)", re.I)
_MOST_LOCAL_CLONES = 4


def root_of(folder: Path, home: Path) -> Path:
    """Return the top of the repository that holds the folder, or else the folder itself."""
    try:
        # A repository of dotfiles would make the whole home one project.
        return next((up for up in (folder, *folder.parents) if up != home and (up / ".git").exists()), folder)
    except (OSError, ValueError):
        return folder


def branch_of(root: Path) -> str | None:
    try:
        head = (git_folder(root) / "HEAD").read_text(encoding="utf-8").strip()
    except (OSError, ValueError):
        return None
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None


def config_stamp(root: Path) -> str:
    """Changes whenever the repository's remotes may have. Empty if there is no repository."""
    try:
        folder = git_folder(root)
        if (common := folder / "commondir").is_file():
            folder /= common.read_text(encoding="utf-8").strip()
        status = (folder / "config").stat()
    except (OSError, ValueError):
        return ""
    return f"{status.st_mtime_ns} {status.st_size}"


def remote_key(url: str) -> str | None:
    """Return `host/path`, the same for every way to write one remote, without credentials. None for a local path."""
    if not (found := _URL.match(re.sub(r"(?<=://).*@", "", url.strip(), count=1))):
        return None
    host = re.sub(r":\d*$", "", (found["url_host"] or found["scp_host"] or "").rpartition("@")[2])
    path = unquote(found["path"]).strip("/").removesuffix(".git").rstrip("/")
    return f"{host}/{path}".casefold() if host and path else None


def remote_of(root: Path, environ: Mapping[str, str]) -> str | None:
    """The key of `origin`, or else of the first remote. A clone of a folder has that folder's."""
    for _ in range(_MOST_LOCAL_CLONES):
        listed = _git(root, environ, "config", "--local", "--get-regexp", r"^remote\..*\.url$")
        urls = {name: url for name, _, url in (line.partition(" ") for line in listed.splitlines())}
        if not (url := urls.get("remote.origin.url") or next(iter(urls.values()), "")):
            break
        if key := remote_key(url):
            return key
        root /= url.removeprefix("file://")
    return None


def first_commit_of(root: Path, environ: Mapping[str, str]) -> str | None:
    return _git(root, environ, "rev-list", "--first-parent", "--max-parents=0", "HEAD").strip() or None


def _git(root: Path, environ: Mapping[str, str], *arguments: str) -> str:
    """The command's output, or nothing if it fails."""
    if not (program := shutil.which("git", path=environ.get("PATH"))):
        return ""
    # A caller's shell may name another repository.
    own = {name: value for name, value in environ.items() if not name.startswith("GIT_")}
    own |= {"GIT_NO_LAZY_FETCH": "1", "GIT_CEILING_DIRECTORIES": str(root.parent)}
    try:
        done = subprocess.run(
            [program, "-C", root, *arguments],
            env=own,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.decode(errors="replace")
