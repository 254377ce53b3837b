import signal
import subprocess
import sys

import pytest

from parlour.actors import (
    Exited,
    StartFailed,
    StoreError,
    call,
    members,
    monitor,
    storage,
    whereis,
)
from parlour.actors.remote import this_node
from parlour.actors.testing import kill_all
from parlour.supervision import RedisNode, Supervisor, locate, redis_store, route
from parlour.supervision.hosts.membership import PLACEMENT
from parlour.supervision.placement import Current
from parlour.tests.redis_server import RedisServer
from parlour.tests.supervision.cluster import cast
from parlour.tests.supervision.cluster.cast import Add, Note
from parlour.tests.support import need_program, wait_until

LEASE = 3.0


@pytest.fixture(autouse=True)
def this_process_is_alone_again_afterwards():
    yield
    kill_all()
    Current.placement = None
    PLACEMENT.held.clear()


@pytest.fixture
def start_node():
    processes = []

    def start(url, name):
        program = f"from {cast.__name__} import run_node; run_node({url!r}, {name!r}, {LEASE})"
        process = subprocess.Popen(
            [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        processes.append(process)
        assert process.stdout.readline() == b"ready\n"
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def join_here(url):
    return Supervisor.start_link(cast.redis_tree(url, None, LEASE))


def agent_on(node):
    return wait_until(lambda: whereis(f"agent@{node}"))


@pytest.mark.parametrize("name", ["a", "z"])  # before and after our own, which decides who opens
def test_nodes_exchange_messages_and_hear_when_one_leaves(redis_url, start_node, probe, name):
    other = start_node(redis_url, name)
    join_here(redis_url)
    agent = agent_on(name)
    assert agent.call(("echo", Note("hi", probe.ref))) == Note("hi", probe.ref)
    speaker = agent.call(("spawn",))
    probe.run(monitor, speaker)
    speaker.send(("last_words", probe.ref, 20_000))
    assert [probe.receive() for _ in range(20_000)] == list(range(20_000))
    assert probe.receive().reason == ("shutdown", "done")
    other.stdin.close()
    other.stdin = None
    assert other.wait(30) == 0
    wait_until(lambda: whereis(f"agent@{name}") is None)


def test_a_killed_nodes_keys_get_one_new_owner_with_their_state(redis_url, start_node, probe):
    doomed, _ = start_node(redis_url, "a"), start_node(redis_url, "b")
    join_here(redis_url)
    assert agent_on("a").call(("route", "counters", "c", Add("1"))) == 1
    assert agent_on("b").call(("route", "counters", "c", Add("2"))) == 2
    first = locate("counters", "c")
    assert first.address.node == "a"
    probe.run(monitor, first)
    doomed.kill()
    assert probe.receive().reason == "noconnection"
    theirs = agent_on("b").request(("locate", "counters", "c"))
    assert locate("counters", "c") is theirs.get(timeout=30)
    assert [route("counters", "c", Add(n)).get(timeout=30) for n in "23"] == [None, 3]
    assert storage.tally("all") == {("add", "done"): 3}


def test_a_node_paused_past_its_lease_cannot_write_when_it_wakes(redis_url, start_node, probe):
    sleeper = start_node(redis_url, "a")
    join_here(redis_url)
    old = agent_on("a").call(("locate", "rooms", "den"))
    old.call(("write_for_ever", "ledger"))
    wait_until(lambda: storage.load("ledger"))
    sleeper.send_signal(signal.SIGSTOP)
    new = locate("rooms", "den")
    assert new.is_local
    version = new.call(("write", "ledger", b"new owner"))
    sleeper.send_signal(signal.SIGCONT)
    assert wait_until(lambda: located_from("a", "den") is new)
    assert agent_on("a").call(("write", "other", b"it has rejoined")) == 1
    with pytest.raises(Exited, match="noproc"):
        old.call(("where",))
    record = storage.load("ledger")
    assert (record.version, record.data) == (version, b"new owner")


def located_from(node, key):
    try:
        return agent_on(node).call(("locate", "rooms", key), 30)
    except Exited:
        return None


@pytest.mark.parametrize("keeps_its_data", [True, False])
def test_while_redis_is_away_local_actors_go_on_and_nodes_rejoin(tmp_path, start_node, probe, keeps_its_data):
    server = RedisServer(tmp_path / "redis", *([] if keeps_its_data else ["--appendonly", "no"]))
    try:
        start_node(server.url, "a")
        join_here(server.url)
        agent = agent_on("a")
        agent.call(("join", "choir"))
        ours, theirs = locate("rooms", "ours"), agent.call(("locate", "rooms", "theirs"))
        probe.run(monitor, agent)
        server.stop()
        waiting = ours.request(("write", "result", b"won", True))
        assert probe.receive().reason == "noconnection"
        assert members("choir") == [] and not waiting.done()
        assert route("rooms", "ours", ("echo", 1)).get(timeout=30) == 1
        server.start()
        assert waiting.get(timeout=30) == 1
        wait_until(lambda: members("choir") == [agent])
        assert locate("rooms", "theirs") is theirs
        assert located_from("a", "ours") is ours
        assert probe.drain() == []  # reconnecting restores no monitor
    finally:
        server.stop()


def test_a_lost_batch_closes_the_connection_instead_of_leaving_a_gap(redis_server, start_node, probe):
    start_node(redis_server.url, "a")
    join_here(redis_server.url)
    agent = agent_on("a")
    probe.run(monitor, agent)
    with redis_server.client() as client:
        client.client_kill_filter(_type="pubsub")
    agent.send("lost while it is not subscribed")
    assert probe.receive().reason == "noconnection"
    wait_until(agent.is_alive)
    assert agent.call(("echo", 1)) == 1


def test_two_live_nodes_cannot_share_a_name(redis_server):
    with redis_server.client() as client:
        client.set(f"parlour:node:{this_node()[0]}", "1")
    with pytest.raises(StartFailed, match="Another live node is named"):
        RedisNode.start_link(redis_server.url, lease_seconds=0.3)


def test_passwords_and_tls_work_and_errors_never_show_the_password(tmp_path, start_node):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = [
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-subj",
        "/CN=test",
    ]
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([need_program("openssl"), *request, *names], check=True, capture_output=True)
    files = ["--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    trust = f"?ssl_ca_certs={certificate}"
    server = RedisServer(tmp_path / "redis", *files, scheme="rediss", password="sesame", query=trust)
    try:
        for url, cause in [
            (server.url.replace("sesame", "sesamf"), "Check the user and password"),
            (server.url.removesuffix(trust), "certificate verify failed"),
            ("localhost:sesame", "not a Redis URL"),
        ]:
            with pytest.raises(StoreError, match=cause) as error:
                redis_store(url).open()
            assert "sesam" not in str(error.value)
        start_node(server.url, "a")
        join_here(server.url)
        assert call(agent_on("a"), ("route", "counters", "c", Add("1"))) == 1
    finally:
        server.stop()


def test_a_newer_format_is_refused_and_left_alone(redis_server):
    with redis_server.client() as client:
        client.set("parlour:format", 2)
        with pytest.raises(StoreError, match="format 2, from a newer Parlour"):
            redis_store(redis_server.url).open()
        assert client.keys() == ["parlour:format"]
