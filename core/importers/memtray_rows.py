"""Read the records of a memtray export, of any version, into a scratch library of the present format."""

import json
import math
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import PurePosixPath
from typing import Any

import msgspec

from core.chats.ids import canonical_scope
from core.errors import UserError
from core.facts.records import every_fact
from core.facts.revisions import versions
from core.importers.job import Job
from core.importers.source import File
from core.importers.whole_files import unreadable
from core.jobs.backups.scratch import open_scratch, scratch_folder
from core.jobs.export import layout
from core.journal.gaps import EVERYWHERE
from core.journal.work import every_progress
from core.library import Library
from core.store.database import Database
from core.store.schema import MIGRATIONS, migrate
from core.store.tables import load_table

_LATEST_TIME = 32e9


@contextmanager
def exported_library(job: Job, files: Mapping[PurePosixPath, File], version: int) -> Iterator[Library]:
    with scratch_folder(job.library.places) as places:
        migrate(places.database, places.backups, MIGRATIONS[: layout.FORMATS[version]])
        with closing(Database(places.database)) as db:
            for table in layout.TABLES[version]:
                if (file := files.get(layout.table_file(table))) is None:
                    raise UserError(
                        "The export has no {path}.", "Import the whole export.", path=layout.table_file(table)
                    )
                with _reading(file):
                    load_table(db, table, _rows(job, table, file))
        with _reading(files[layout.table_file("facts")]):
            library = open_scratch(places, job.library.clock)
        with closing(library):
            with _reading(files[layout.table_file("facts")]):
                for fact in every_fact(library):
                    msgspec.convert(msgspec.to_builtins(versions(library, fact)[-1].fact), type(fact))
            with _reading(files.get(layout.table_file("sessions"), files[layout.table_file("facts")])):
                list(every_progress(library))
            yield library


@contextmanager
def _reading(file: File) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, msgspec.MsgspecError) as error:
        raise unreadable(file, error) from None


def _rows(job: Job, table: str, file: File) -> Iterator[dict[str, Any]]:
    decoder, scopes = msgspec.json.Decoder(dict[str, Any]), {None, EVERYWHERE}
    with job.reading(file) as stream:
        for row in (decoder.decode(line.removeprefix(BOM_UTF8)) for line in stream if line.strip()):
            if (scope := row.get("scope")) not in scopes and canonical_scope(str(scope)) != scope:
                raise ValueError(f"{scope} is not a scope")
            scopes.add(scope)
            if not all(0 <= (row.get(name) or 0) <= _LATEST_TIME for name in layout.TIME_COLUMNS):
                raise ValueError("a time is not in seconds since 1970")
            row |= {name: json.dumps(row[name], ensure_ascii=False) for name in layout.JSON_COLUMNS if name in row}
            # JSON has no infinity.
            yield row | ({"until": math.inf} if table == "forgotten" and row.get("until") is None else {})
