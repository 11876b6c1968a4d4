"""Find, in strace's record of a program and its children, what left the machine or memtray's own folders."""

import ipaddress
import os
import re
from pathlib import PurePosixPath

_OPENS = ("open", "openat", "openat2")
_MAKES_FOLDER = ("mkdir", "mkdirat")
# These only read their first path.
_LINKS = ("link", "linkat", "symlink", "symlinkat")
_CHANGES = (
    *("creat", "truncate", "mknod", "mknodat", "rename", "renameat", "renameat2", "unlink", "unlinkat", "rmdir"),
    *("chmod", "fchmodat", *_MAKES_FOLDER, *_LINKS),
)
_SENDS = ("connect", "bind", "sendto", "sendmsg", "sendmmsg")
_CALL = re.compile(r"(\d+) +(\w+)\((.*)")
_PATH = re.compile(r'(?:<([^<>]*)>, )?"((?:[^"\\]|\\.)*)"')
_ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\)[^{}]*?(?:inet_addr\(|AF_INET6, )"([^"]+)"')
_DNS_PORT = "53"


def strace(record):
    """The start of a command line. `?` lets through a system call that this processor lacks."""
    calls = ",".join(f"?{name}" for name in (*_OPENS, *_CHANGES, *_SENDS, "chdir"))
    options = ["--follow-forks", "--seccomp-bpf", "--decode-fds=path", "--quiet=all", "--signal=none"]
    return ["strace", *options, f"--trace={calls}", "--output-append-mode", f"--output={record}"]


def calls_in(record):
    """Each call's process, name and arguments."""
    lines = record.read_text(errors="replace").splitlines()
    return [found.groups() for found in map(_CALL.match, lines) if found]


def calls_out(calls):
    """Attempts to reach or listen beyond loopback, and look-ups of names, which even a local resolver passes on."""
    return [
        f"{name}({arguments}"
        for _, name, arguments in calls
        if name in _SENDS and ("systemd/resolve" in arguments or any(map(_is_outside, _ADDRESS.findall(arguments))))
    ]


def _is_outside(port_and_address):
    port, address = port_and_address
    return port == _DNS_PORT or not ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback


def writes_outside(calls, folders, root=""):
    """Paths that were to be written, made or removed, other than in `folders`. `root` is that of a chroot."""
    allowed = [PurePosixPath(folder) for folder in (*folders, "/dev/null", "/dev/tty", "/proc")]
    parents = {parent for folder in allowed for parent in folder.parents}
    return sorted(
        {
            str(path)
            for name, path in _written(calls, root)
            if not (any(map(path.is_relative_to, allowed)) or (name in _MAKES_FOLDER and path in parents))
        }
    )


def _written(calls, root):
    working_folders = {}
    for process, name, arguments in calls:
        if named := re.match("AT_FDCWD<([^<>]*)>", arguments):
            working_folders[process] = named[1]
        here = working_folders.get(process, "unknown")
        paths = [os.path.normpath(PurePosixPath(folder or here, path)) for folder, path in _PATH.findall(arguments)]
        if name == "chdir":
            working_folders[process] = paths[0]
        elif name in _CHANGES or (name in _OPENS and re.search("O_WRONLY|O_RDWR|O_CREAT", arguments)):
            for path in paths[name in _LINKS :]:
                yield name, PurePosixPath(path.removeprefix(root))
