import pytest

from core.models.model import Model


@pytest.fixture
def judge(encoder_on, library):
    return library.part(Model).judge
