"""What the benchmarks share."""

import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from core.library import Library
from core.models.model import Model
from tests.support import Calls, scratch_environ


@contextmanager
def scratch_memory(semantic=False, clock=None):
    """Calls to an empty library in a temporary home."""
    with tempfile.TemporaryDirectory() as home:
        environ = scratch_environ(Path(home)) | {"MEMTRAY_SEMANTIC": str(int(semantic))}
        with closing(Library(environ, clock=clock)) as library:
            if semantic:
                library.part(Model).prepare()
            yield Calls(library)


def cpu_seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started
