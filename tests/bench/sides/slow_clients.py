"""Clients that would hold up a server that waited for them: `slow_clients PORT SENDERS DEAF`."""

import sys
import time

from parlour.tests.wire.cutiebomb.clients import Host, start_match
from parlour.wire.operations.descriptors import raise_descriptor_limit

TICKS = 100
ASIDE = b"<s>" + b"x" * 2000 + b"</s>"
"""Sent on every other tick to a player who never reads: 100 KB a second."""


def main(port, senders, deaf):
    host = Host(port)
    slow = [host.connect().log_in(f"slow-{n}", room=f"slow-{n}") for n in range(senders)]
    for client in slow:
        client.socket.sendall(b"<s a='")
    talkers = []
    for n in range(deaf):
        talker, other = host.players("Talker", "Deaf", room=f"deaf-{n}")
        start_match(talker, other)
        talkers.append(talker)
    print("ready", flush=True)
    while True:
        for tick in range(TICKS):
            for client in slow[tick::TICKS]:
                client.socket.sendall(b"x")
            for talker in talkers[tick % 2 :: 2]:
                talker.write(ASIDE)
            time.sleep(1 / TICKS)


if __name__ == "__main__":
    raise_descriptor_limit()
    main(*map(int, sys.argv[1:]))
