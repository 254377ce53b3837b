"""Clients that would hold up a server that waited for them: `slow_clients PORT SENDERS DEAF`."""

import select
import socket
import sys
import time

from parlour.tests.wire.cutiebomb.clients import PATIENCE, Client, start_match
from parlour.wire.operations.descriptors import raise_descriptor_limit

TICKS = 100
ASIDE = b"<s>" + b"x" * 4000 + b"</s>"
"""Sent on every other tick to a player who never reads: 200 KB a second."""


class Narrow(Client):
    """Has small segments and a small window. On loopback the kernel would otherwise hold 4 MB for it."""

    def __init__(self, port):
        self.socket, self.buffer = socket.socket(), b""
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(("127.0.0.1", port))


def main(port, senders, deaf):
    slow = [Client(port).log_in(f"slow-{n}", room=f"slow-{n}") for n in range(senders)]
    for client in slow:
        client.socket.sendall(b"<s a='")
    pairs = [
        [kind(port).log_in(kind.__name__, room=f"deaf-{n}") for kind in (Client, Narrow)] for n in range(deaf)
    ]
    for talker, other in pairs:
        start_match(talker, other)
    hang_ups = select.poll()
    talkers = {talker.socket.fileno(): talker for talker, _ in pairs}
    for descriptor in talkers:
        hang_ups.register(descriptor, select.POLLIN)
    print("ready", flush=True)
    while True:
        for tick in range(TICKS):
            for client in slow[tick::TICKS]:
                client.socket.sendall(b"x")
            for talker, _ in pairs[tick % 2 :: 2]:
                talker.write(ASIDE)
            for descriptor, _ in hang_ups.poll(0):
                talkers[descriptor].expect("disconnectUser")
                print("cut off", flush=True)
            time.sleep(1 / TICKS)


if __name__ == "__main__":
    raise_descriptor_limit()
    main(*map(int, sys.argv[1:]))
