"""Chats left under `memory/whatsapp/`, where a host's own search hands them to any group."""

import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from core.chats.folders import META, markdown_in
from core.chats.ids import WHATSAPP
from core.chats.profiles import start_chat
from core.importers.running import Imports
from core.importers.whatsapp_skill import SkillFolder, scope_of, skill_folders
from core.library import Library


def stray_folders(library: Library, workspace: Path) -> list[Path]:
    return [folder.path for folder in skill_folders(workspace / "memory" / WHATSAPP)]


def move_strays(library: Library, workspace: Path) -> int:
    """Import each chat, then take its folder out of the workspace. Return how many were moved."""
    root = workspace / "memory" / WHATSAPP
    folders = skill_folders(root)
    for folder in folders:
        scope = scope_of(folder)
        library.part(Imports).run(folder.path, None, None, dry_run=False, is_move=True)
        for path in (*markdown_in(folder.path), folder.path / META):
            path.unlink(missing_ok=True)
        _move_the_rest(library, folder, scope)
        for emptied in (folder.path, folder.path.parent, root):
            with suppress(OSError):
                emptied.rmdir()
    return len(folders)


def _move_the_rest(library: Library, folder: SkillFolder, scope: str) -> None:
    """What is not the skill's, such as a picture, goes along as it is."""
    for path in list(folder.path.iterdir()):
        home = start_chat(library, scope, folder.type).folder
        names = (home / (f"{number}-{path.name}" if number else path.name) for number in count())
        shutil.move(path, next(name for name in names if not name.exists()))
