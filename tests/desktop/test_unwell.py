"""Commands when the app hangs, or cannot run here."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor


def test_status_doctor_and_quit_give_up_on_a_hung_app(program):
    pid = program.start().process.pid
    os.kill(pid, signal.SIGSTOP)
    try:
        with ThreadPoolExecutor(3) as pool:
            runs = list(pool.map(lambda command: program.run(command, check=False), ("status", "doctor", "quit")))
    finally:
        os.kill(pid, signal.SIGCONT)
    assert all(run.returncode == 1 and "does not answer" in run.stderr and str(pid) in run.stderr for run in runs)


def test_an_sqlite_that_is_too_old_is_named(program, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sqlite3\nsqlite3.sqlite_version_info = (3, 31, 1)\n")
    for command in ("status", "serve"):
        refused = program.run(command, check=False, PYTHONPATH=str(tmp_path))
        assert refused.returncode == 1 and "needs SQLite" in refused.stderr and "3.31.1" in refused.stderr
    assert not (program.home / "memory.db").exists()
