"""Fetch and convert the encoder. This takes much memory, so it gets a process of its own."""

import hashlib
import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from core.models import model_files as files
from core.models.encoder import Encoder
from core.store.files import write_bytes


def run(folder: str) -> None:
    """The whole process. Whatever goes wrong, its last line of output says why."""
    # A plain download grows on disk as it goes, which is how progress is told.
    os.environ.update(HF_HUB_DISABLE_XET="1", HF_HUB_DISABLE_TELEMETRY="1")
    # Linux desktops write a SOCKS proxy as socks://, which the HTTP client refuses.
    proxies = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    os.environ.update({name: re.sub("^socks://", "socks5://", value) for name, value in proxies.items()})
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
        for name in files.OUTDATED:
            # Windows refuses while an older memtray still has the file open.
            with suppress(OSError):
                (folder / name).unlink()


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
    supplied = [folder / name for name in files.SHA256]
    if not all(path.is_file() for path in supplied):
        return [_download(name, folder / files.DOWNLOADS) for name in files.SHA256]
    for path in supplied:
        if not _is_genuine(path):
            raise ValueError(f"{path.name} is not that of {files.REPOSITORY}. Replace it, or remove it to download.")
    return supplied


def _download(name: str, into: Path) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        path = Path(hf_hub_download(files.REPOSITORY, name, revision=files.REVISION, local_dir=into, token=False))
    except Exception as error:
        reason = str(error.__cause__ or error)[:100]
        raise OSError(
            f"{name} could not be downloaded (HF_ENDPOINT names a mirror, ALL_PROXY a proxy): {reason}"
        ) from error
    if not _is_genuine(path):
        path.unlink()
        raise ValueError(f"The downloaded {name} has the wrong checksum.")
    return path


def _is_genuine(path: Path) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == files.SHA256[path.name]
