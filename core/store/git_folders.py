"""Find a checkout's git files without running git."""

from pathlib import Path


def git_folder(root: Path) -> Path:
    """Where git keeps this checkout's own files, which for a worktree or a submodule is outside it."""
    if (pointer := root / ".git").is_file():
        return root / pointer.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
    return pointer
