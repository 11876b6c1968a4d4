import sqlite3
import stat
import sys
from contextlib import closing

import pytest

from core.errors import UserError
from core.store.schema import MIGRATIONS, migrate


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def test_a_migration_is_preceded_by_a_backup(call, library, tmp_path):
    call.say("kept")
    (extra := tmp_path / "next.sql").write_text("ALTER TABLE messages ADD COLUMN mood TEXT;")
    migrate(library.places.database, library.places.backups, [*MIGRATIONS, extra])
    (backup,) = library.places.backups.glob("*.db")
    assert query(backup, "PRAGMA user_version") == [(len(MIGRATIONS),)]
    assert query(backup, "SELECT text FROM messages") == [("kept",)]
    assert query(library.places.database, "SELECT text, mood FROM messages") == [("kept", None)]


def test_a_failed_migration_changes_nothing(library, tmp_path):
    (extra := tmp_path / "next.sql").write_text("DROP TABLE messages; NONSENSE;")
    with pytest.raises(sqlite3.Error):
        migrate(library.places.database, library.places.backups, [*MIGRATIONS, extra])
    assert query(library.places.database, "SELECT count(*) FROM messages") == [(0,)]


def test_a_newer_store_is_refused_untouched(library):
    library.db.run("PRAGMA user_version = 999")
    library.close()
    before = library.places.database.read_bytes()
    with pytest.raises(UserError, match="newer memtray"):
        migrate(library.places.database, library.places.backups)
    assert library.places.database.read_bytes() == before


if sys.platform != "win32":

    def test_data_is_private_to_the_user(call, library):
        call.say("Remember that I drink oolong.", "save memory")
        home = library.places.home
        assert stat.S_IMODE(home.stat().st_mode) == 0o700
        assert [path for path in home.rglob("*") if path.is_file() and path.stat().st_mode & 0o077] == []
