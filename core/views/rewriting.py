"""Take lines out of every commit of a repository, keeping its branches, tags, stashes, authors and dates."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from core.errors import UserError
from core.store.encodings import Decoded, decode
from core.views.repository import Repository

_STASHES = "refs/memtray/stash"
_FILE_IN_COMMIT = re.compile(rb"(?m)^(M \d{6} )([0-9a-f]{40,64})(?= )")
_BLOBS_AT_ONCE = 200


def markdown_blobs(repository: Repository) -> Iterator[tuple[str, Decoded]]:
    """The id and text of every version of every Markdown file that the repository holds."""
    listed = repository.text("rev-list", "--objects", "--all", "--reflog", "--indexed-objects").splitlines()
    ids = [line.partition(" ")[0] for line in listed if line.lower().endswith(".md")]
    for first in range(0, len(ids), _BLOBS_AT_ONCE):
        asked = "".join(f"{id}\n" for id in ids[first : first + _BLOBS_AT_ONCE])
        output, position = repository.run("cat-file", "--batch", stdin=asked.encode()), 0
        while position < len(output):
            start = output.index(b"\n", position) + 1
            id, kind, size = output[position:start].decode().split()
            position = start + int(size) + 1
            with suppress(UserError):
                if kind == "blob":
                    yield id, decode(output[start : position - 1])


def may_rewrite(repository: Repository) -> bool:
    """Only a repository of memtray's own, and only while nobody is in the middle of something in it."""
    return (
        repository.is_memtrays_own() and not repository.is_midway() and not (repository.folder / "worktrees").exists()
    )


def replace_blobs(repository: Repository, contents: Mapping[str, bytes]) -> None:
    """Give each of these blobs its new content everywhere, and drop the old ones. The files on disk are not touched."""
    written = ("hash-object", "-w", "--no-filters", "--stdin")
    new = {id.encode(): repository.run(*written, stdin=data).strip() for id, data in contents.items()}
    # All but the newest stash are only in the reflog, which has to go.
    stashes = [line.partition(" ")[::2] for line in repository.text("stash", "list", "--format=%H %gs").splitlines()]
    for number, (commit, _) in enumerate(stashes):
        repository.run("update-ref", f"{_STASHES}/{number}", commit)
    stream = repository.run("fast-export", "--all", "--no-data", "--signed-tags=strip", "--reencode=no")
    stream = _FILE_IN_COMMIT.sub(lambda found: found[1] + new.get(found[2], found[2]), stream)
    repository.run("fast-import", "--force", "--quiet", stdin=stream)
    staged = [entry.split(b" ", 2) for entry in repository.run("ls-files", "--stage", "-z").split(b"\0") if entry]
    restaged = b"".join(b"%s %s %s\0" % (mode, new[id], rest) for mode, id, rest in staged if id in new)
    repository.run("update-index", "-z", "--index-info", stdin=restaged)
    repository.run("stash", "clear")
    repository.run("reflog", "expire", "--expire=now", "--all")
    for number, (_, message) in reversed(list(enumerate(stashes))):
        repository.run("stash", "store", "--message", message, f"{_STASHES}/{number}")
        repository.run("update-ref", "-d", f"{_STASHES}/{number}")
    (repository.folder / "ORIG_HEAD").unlink(missing_ok=True)
    repository.run("gc", "--quiet", "--prune=now")
