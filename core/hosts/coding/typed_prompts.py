"""Gemini CLI and Qwen Code record a scripted prompt as they do a typed one. Only typed ones enter their `logs.json`."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from core.store.files import read_bytes
from core.store.stamps import file_stamp

# The host may respell a file that the prompt names.
_FILE_OR_SPACE = re.compile(r"@(?>(?:\\ |\S)*)|\s")


def was_typed(log: Path, prompt: str) -> bool:
    return _key(prompt) in _keys_in(log, file_stamp(log))


@lru_cache(maxsize=1)
def _keys_in(log: Path, _stamp: str) -> frozenset[int]:
    with suppress(ValueError, TypeError, KeyError):
        return frozenset(_key(entry["message"]) for entry in json.loads(read_bytes(log)))
    return frozenset()


def _key(prompt: str) -> int:
    return hash(_FILE_OR_SPACE.sub("", prompt))
