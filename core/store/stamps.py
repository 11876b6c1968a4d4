"""Telling that a file has changed, without reading it."""

import os
from pathlib import Path


def file_stamp(file: Path | os.DirEntry[str]) -> str:
    """A text that changes whenever the file does, even if its modification time is put back; empty if it is missing."""
    try:
        status = file.stat()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {status.st_ino}"
