"""Every test runs under a scratch HOME with a cleaned environment."""

import os
import random
import tempfile
import time
from contextlib import closing
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

from core.errors import UserError
from core.library import Library
from tests.support import PASSED_ON, Calls, FakeClock, Program, cache_folder

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would skip for a missing tool")


def pytest_configure(config):
    """Clean the environment before anything is collected, so that even a session fixture never sees the real HOME."""
    for name in [name for name in os.environ if not name.upper().startswith(PASSED_ON)]:
        del os.environ[name]
    home = tempfile.TemporaryDirectory(prefix="memtray-test-home-", ignore_cleanup_errors=True)
    config.add_cleanup(home.cleanup)
    os.environ.update(HOME=home.name, USERPROFILE=home.name, LANG="C.UTF-8")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def environ(tmp_path, monkeypatch):
    """This test's environment, with the encoder off."""
    home = tmp_path / "user"
    home.mkdir()
    scratch = {"HOME": home, "USERPROFILE": home, "MEMTRAY_HOME": tmp_path / "memtray", "MEMTRAY_SEMANTIC": "0"}
    # The real program runs the nightly job from 22:00, so for it the time is always about noon.
    scratch["TZ"] = f"UTC{time.gmtime().tm_hour - 12:+d}"
    for name, value in scratch.items():
        monkeypatch.setenv(name, str(value))
    return dict(os.environ)


@cache
def shared_encoders():
    """Loading the tokeniser for each test would take a third of a second."""
    from core.models.encoder import Encoder

    return cache(Encoder)


@pytest.fixture
def encoder_on(environ, monkeypatch):
    """Use the real encoder, which is fetched once and cached. Name this before `library`, `call` or `program`."""
    from core.models.model import Model

    monkeypatch.setattr("core.models.encoder.Encoder", shared_encoders())
    environ.update(MEMTRAY_SEMANTIC="1", MEMTRAY_MODEL_DIR=str(cache_folder() / "model"))
    with closing(Library(environ)) as preparing:
        try:
            preparing.part(Model).prepare(replace_outdated=True)
        except UserError as error:
            pytest.skip(f"needs the encoder: {error}")


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def library(environ, clock, request):
    if "encoder_on" in request.fixturenames:
        request.getfixturevalue("encoder_on")
    opened = Library(environ, clock=clock, chance=random.Random(0))
    yield opened
    opened.close()


@pytest.fixture
def call(library):
    return Calls(library)


@pytest.fixture
def program(environ, tmp_path):
    """The real `memtray` program."""
    with Program(environ, tmp_path) as installed:
        yield installed
