"""A log that rotates and holds no secret."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

from core.store.files import make_private_folder
from core.text.secrets import mask_secrets


class _Masking(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return mask_secrets(super().format(record))


def start_logging(folder: Path) -> None:
    path = make_private_folder(folder) / "memtray.log"
    path.touch(mode=0o600)
    handler = RotatingFileHandler(path, maxBytes=2**20, backupCount=3, encoding="utf-8", delay=True)
    handler.setFormatter(_Masking("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
