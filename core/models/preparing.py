"""Fetch and convert the encoder. This takes much memory, so it gets a process of its own."""

import os
import shutil
import sys
from pathlib import Path

from filelock import FileLock

from core.models import model_files as files
from core.models.encoder import Encoder
from core.store.files import write_bytes


def run(folder: str) -> None:
    """The whole process. Whatever goes wrong, its last line of output says why."""
    # A plain download grows on disk as it goes, which is how progress is told.
    os.environ.update(HF_HUB_DISABLE_XET="1", HF_HUB_DISABLE_TELEMETRY="1")
    try:
        _prepare(Path(folder))
    except Exception as error:
        sys.exit(" ".join(str(error).split()) or repr(error))


def _prepare(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if _loads(folder):
            return
        for name, data in _prepared_files(folder).items():
            write_bytes(folder / name, data)
            (folder / name).chmod(0o644)
        shutil.rmtree(folder / files.DOWNLOADS, ignore_errors=True)
        Encoder(folder)


def _loads(folder: Path) -> bool:
    try:
        Encoder(folder)
    except Exception:
        return False
    return True


def _prepared_files(folder: Path) -> dict[str, bytes]:
    if files.is_prepared(files.BUNDLED):
        return {name: (files.BUNDLED / name).read_bytes() for name in files.PREPARED}
    from core.models.converting import convert

    tokenizer, weights = _published(folder)
    return {files.TOKENIZER: tokenizer.read_bytes()} | convert(weights)


def _published(folder: Path) -> list[Path]:
    """The model's own files: those that the user put in the folder, or else downloads."""
    names = (files.TOKENIZER, files.WEIGHTS)
    if all((folder / name).is_file() for name in names):
        return [folder / name for name in names]
    from huggingface_hub import hf_hub_download

    into = folder / files.DOWNLOADS
    return [Path(hf_hub_download(files.REPOSITORY, name, local_dir=into, token=False)) for name in names]
