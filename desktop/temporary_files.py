"""Keep libraries' temporary files in memtray's home. They hold unmasked uploads, and rows of the database."""

import sqlite3
import tempfile
from contextlib import closing, suppress

from core.places import Places
from core.store.files import make_private_folder


def keep_temporary_files_in(places: Places) -> None:
    """For the whole process: waitress's and Werkzeug's buffers, pystray's icon, and SQLite's sorts and journals.

    Call it before the database is opened. A home that cannot be written leaves the system's folder in use.
    """
    with suppress(OSError), closing(sqlite3.connect(":memory:")) as connection:
        folder = str(make_private_folder(places.temporary))
        with suppress(sqlite3.OperationalError):
            # SQLite reads its environment variables only once, when it is imported, and on Windows not at all.
            connection.execute("PRAGMA temp_store_directory = '{}'".format(folder.replace("'", "''")))
            tempfile.tempdir = folder
