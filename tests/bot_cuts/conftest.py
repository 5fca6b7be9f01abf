import pytest

from tests.profiles.conftest import wait

__all__ = ["wait"]


@pytest.fixture
def reader(api, wait):
    return api("read")
