"""Reading or copying the files that an import takes whole, instead of as a stream."""

import json
import re
from pathlib import Path
from typing import Any

from core import limits
from core.errors import UserError, too_large
from core.importers.job import Job
from core.importers.source import File
from core.store.encodings import decode
from core.store.files import append_lines, read_text, write_bytes
from core.text.secrets import mask_secrets

_READ_WHOLE_BYTES = 8 * limits.MARKDOWN_BYTES


def read_whole(file: File) -> str:
    """The text of a file that is read whole, in whatever encoding it was saved."""
    if file.size > _READ_WHOLE_BYTES:
        raise too_large(file.path, _READ_WHOLE_BYTES)
    with file.open() as stream:
        return re.sub("\r\n?", "\n", decode(stream.read(), file.path).text)


def parse_json(file: File) -> Any:
    try:
        return json.loads(read_whole(file))
    except (json.JSONDecodeError, RecursionError) as error:
        raise unreadable(file, error) from None


def unreadable(file: File, reason: object) -> UserError:
    return UserError(
        "{path} cannot be read: {reason}",
        "Correct it or export it again, then repeat the import; nothing is imported twice.",
        path=file.path,
        reason=str(reason).partition("\n")[0][:200],
    )


def place_markdown(job: Job, target: Path, text: str, own: str | None = None) -> None:
    """Write a new file, or add to an existing one the lines that it lacks. Nothing is ever overwritten.

    `own` is the text without memtray's lines and marks, if it has any. An undo leaves those to their facts.
    """
    text = mask_secrets(text)
    with job.library.lock("files"):
        is_new = not target.exists()
        lacking = lines_lacking(text, read_text(target))
        job.counts.update(["imported" if is_new or lacking else "duplicates"])
        for line in lacking[:10]:
            if not line.startswith(("#", "<!--", "---")):
                job.preview.show(line)
        if job.dry_run:
            return
        if job.added:
            written = (text if own is None else mask_secrets(own)).split("\n") if is_new else lacking
            job.added.add_lines(job.library, target, written, is_new)
        if is_new:
            write_bytes(target, text.encode())
        else:
            append_lines(target, lambda _: lacking)


def lines_lacking(text: str, present: str) -> list[str]:
    """The lines of `text` that are not in `present`; none if they would be only headings and comments."""
    known = {line.rstrip() for line in mask_secrets(present).split("\n")} | {""}
    lacking = [line for line in text.split("\n") if line.rstrip() not in known]
    return [] if all(line.startswith(("#", "<!--")) for line in lacking) else lacking
