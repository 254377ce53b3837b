import pytest

from parlour.tests.supervision.workers import Cast


@pytest.fixture
def cast():
    return Cast()
