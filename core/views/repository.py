"""The workspace's own git repository."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from core.errors import UserError
from core.library import Library
from core.store.git_folders import git_folder
from core.text.secrets import mask_secrets

PATIENCE_SECONDS = 30.0
_OPTIONS = (
    "--literal-pathspecs",
    "--no-optional-locks",
    # Nobody is there to answer a passphrase prompt, and nothing may be left running.
    *("-c", "commit.gpgsign=false", "-c", "log.showSignature=false"),
    *("-c", "core.fsmonitor=false", "-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false"),
    *("-c", "core.quotePath=false", "-c", "i18n.commitEncoding=utf-8", "-c", "i18n.logOutputEncoding=utf-8"),
)
_STARTED, _EMAIL = "memtray.started", "memtray@localhost"
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG", "rebase-merge", "rebase-apply")


def git_program(library: Library) -> str | None:
    return shutil.which("git", path=library.environ.get("PATH"))


class Repository:
    def __init__(self, library: Library) -> None:
        self.library, self.root = library, library.workspace.resolve()

    @property
    def exists(self) -> bool:
        return (self.root / ".git").exists()

    @cached_property
    def folder(self) -> Path:
        return git_folder(self.root)

    def start(self) -> None:
        """Make the repository if there is none. Before its first commit, note whether it is memtray's own."""
        is_new = not self.exists
        if is_new:
            self.run("init", "--quiet")
        if is_new or not (self._setting(_STARTED) or self.head()):
            self.run("config", _STARTED, str(is_new).lower())

    def is_memtrays_own(self) -> bool:
        """Whether memtray started it, and it has no remote. If that was not noted, all commits must be memtray's."""
        if not (self.root / ".git").is_dir() or self.text("remote").strip():
            return False
        if started := self._setting(_STARTED):
            return started == "true"
        return set(self.text("log", "--branches", "--format=%ae").split()) == {_EMAIL}

    def _setting(self, name: str) -> str:
        return self.text("config", "--local", "--default=", "--get", name).strip()

    def is_midway(self) -> bool:
        """Whether the user is in a merge, a rebase or the like, or on no branch, where a commit would get lost."""
        on_branch = (self.folder / "HEAD").read_bytes().startswith(b"ref:")
        return not on_branch or any((self.folder / name).exists() for name in _UNFINISHED)

    def head(self) -> str | None:
        """The last commit, if there is one."""
        if not self.exists:
            return None
        return self.text("rev-list", "--max-count=1", "--ignore-missing", "HEAD").strip() or None

    def file_at(self, commit: str, path: str) -> bytes:
        """A file as it was then; empty if it was not there."""
        return self.run("show", f"{commit}:{path}") if self.run("ls-tree", commit, "--", path) else b""

    def inside(self, path: Path) -> str | None:
        """The path that git knows a file by, unless a link leads out of the workspace."""
        real = path.resolve()
        return real.relative_to(self.root).as_posix() if real.is_relative_to(self.root) else None

    def on_paths(self, paths: list[str], *arguments: str) -> None:
        listed = b"\0".join(map(os.fsencode, paths))
        self.run(*arguments, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listed, lists_paths=True)

    def text(self, *arguments: str) -> str:
        return self.run(*arguments).decode(errors="replace")

    def run(self, *arguments: str, stdin: bytes = b"", lists_paths: bool = False) -> bytes:
        # Otherwise GitPython refuses to be imported unless git is on this process's own PATH.
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
        import git

        running = git.Git(self.root).execute(
            [git_program(self.library), *_OPTIONS, *arguments],
            istream=subprocess.PIPE,
            as_process=True,
            env=self._environment(),
            start_new_session=True,
            # GitPython refuses --pathspec-from-file, as it could name any file. Ours is always standard input.
            allow_unsafe_options=lists_paths,
        )
        process = running.proc
        assert process
        try:
            output, errors = process.communicate(stdin, timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            _stop(process)
            raise UserError(
                "git did not finish in {seconds} seconds, so it was stopped.",
                "Look for a git hook in {path} that waits for something. The commit is made next time.",
                seconds=int(PATIENCE_SECONDS),
                path=self.folder,
            ) from None
        if process.returncode:
            said = mask_secrets((errors or output).decode(errors="replace").strip())
            raise UserError(
                "`git {command}` failed: {reason}",
                "Check the repository in {path} and its hooks. No memory is lost, and the commit is made next time.",
                command=arguments[0],
                reason=said.partition("\n")[0][:300] or process.returncode,
                path=self.root,
            )
        return bytes(output)

    def _environment(self) -> dict[str, str]:
        # Naming the repository keeps git from finding one above the workspace, or one that a caller's shell names.
        places = {"GIT_DIR": self.folder, "GIT_WORK_TREE": self.root, "GIT_INDEX_FILE": self.folder / "index"}
        signature = {"NAME": "memtray", "EMAIL": _EMAIL}
        signature["DATE"] = self.library.clock.iso(self.library.clock.now())
        return {
            **self.library.environ,
            **{name: str(path) for name, path in places.items()},
            **{f"GIT_{who}_{what}": value for who in ("AUTHOR", "COMMITTER") for what, value in signature.items()},
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_NO_LAZY_FETCH": "1",
        }


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """End git with its hooks, gently, so that it removes its lock files."""
    with suppress(OSError, subprocess.TimeoutExpired):
        if sys.platform == "win32":
            process.terminate()
        else:
            os.killpg(process.pid, signal.SIGTERM)
        process.wait(PATIENCE_SECONDS)
