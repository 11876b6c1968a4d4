"""Where memtray keeps things."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple


def user_home(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("USERPROFILE") or environ.get("HOME") or Path.home())


def home_folder(environ: Mapping[str, str]) -> Path:
    if named := environ.get("MEMTRAY_HOME"):
        return Path(named).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("memtray", appauthor=False)


class Places(NamedTuple):
    home: Path

    @property
    def database(self) -> Path:
        return self.home / "memory.db"

    @property
    def search_index(self) -> Path:
        return self.home / "index"

    @property
    def settings(self) -> Path:
        return self.home / "settings.toml"

    @property
    def synonyms(self) -> Path:
        return self.home / "associations_map.json"

    @property
    def app_info(self) -> Path:
        return self.home / "app.json"

    @property
    def browser_key(self) -> Path:
        return self.home / "browser.key"

    @property
    def transfers(self) -> Path:
        """For uploads, which are not masked. The app empties it at each start."""
        return self.cache / "transfers"

    @property
    def own_workspace(self) -> Path:
        return self.home / "workspace"

    @property
    def backups(self) -> Path:
        return self.home / "backups"

    @property
    def logs(self) -> Path:
        return self.home / "logs"

    @property
    def locks(self) -> Path:
        return self.home / "locks"

    @property
    def temporary(self) -> Path:
        return self.home / "temporary"

    @property
    def cache(self) -> Path:
        return self.home / "cache"
