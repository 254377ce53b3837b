import logging

import pytest

from parlour.actors.testing import kill_all

from .clients import Server
from .processes import Process


@pytest.fixture
def serve(clock, store):
    """Starts a server with the given options, on the manual clock."""
    servers = []

    def start(**options):
        servers.append(Server(**options))
        return servers[-1]

    yield start
    kill_all()
    for server in servers:
        server.close()


@pytest.fixture
def server(serve):
    return serve(max_rate=0)


@pytest.fixture(autouse=True)
def nothing_crashes_unnoticed(request, caplog):
    """A crash heals so well that a test could pass over it. Those that cause one ask for `crashes`."""
    yield
    if "crashes" not in request.fixturenames:
        assert [r.getMessage() for r in caplog.get_records("call") if r.levelno >= logging.ERROR] == []


@pytest.fixture
def crashes():
    """Lets a test crash actors."""


@pytest.fixture
def launch(tmp_path):
    """Starts the real command with the given options. Call `ready` on what it gives."""
    processes = []

    def start(*options):
        processes.append(Process(tmp_path / str(len(processes)), *options))
        return processes[-1]

    yield start
    for process in processes:
        process.close()
