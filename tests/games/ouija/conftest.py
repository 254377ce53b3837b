import pytest

from .room import Room


@pytest.fixture
def room():
    return Room()
