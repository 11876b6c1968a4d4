"""Files that ship with memtray."""

from pathlib import Path

FOLDER = Path(__file__).parent
