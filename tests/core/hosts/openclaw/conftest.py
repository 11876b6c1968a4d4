import pytest

from tests.core.hosts.openclaw.stores import Stores


@pytest.fixture
def host(environ):
    return Stores(environ)
