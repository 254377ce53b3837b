import pytest

from .standin import BotProcess, StandIn


@pytest.fixture(scope="package")
def shared(tmp_path_factory):
    """One running bot for the tests that need no restart. Each of them has a server to itself."""
    folder = tmp_path_factory.mktemp("discord")
    with StandIn() as discord, BotProcess(discord, folder) as bot:
        yield bot.start()


@pytest.fixture
def channel(shared):
    """A fresh #ouija that the shared bot can see."""
    before = len(shared.output)
    yield shared.discord.channel()
    assert "Traceback" not in shared.output[before:], shared.output[before:]


@pytest.fixture
def discord():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def bot(discord, tmp_path):
    """A bot of the test's own, not yet started."""
    with BotProcess(discord, tmp_path) as process:
        yield process
