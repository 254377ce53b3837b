"""How long timers, sockets and other actors wait while one actor's mailbox never empties."""

import math
import socket
import subprocess
import sys
import time

import gevent.socket

from parlour.actors import Future, Server, now, send_after

from .common import PATIENCE, check, main
from .parlour_side import Successor

PERIOD = 0.01


class Flooded(Server):
    """Each message posts another, so the backlog stays at its first length."""

    handled = 0

    def on_receive(self, message):
        if message == "more":
            self.handled += 1
            self.actor_ref.send(message)
        elif message == "handled":
            return self.handled
        else:
            for _ in range(message):
                self.actor_ref.send("more")


class Echo(Server):
    def __init__(self, sock):
        super().__init__()
        self.sock = sock

    def on_start(self):
        self.spawn(self.echo, gevent.socket.socket(fileno=self.sock.detach()))

    def echo(self, sock):
        with sock:
            while data := sock.recv(16):
                sock.sendall(data)


class Sampler(Server):
    """Notes how late each timer is, and then how long a call takes."""

    def __init__(self, samples, finished):
        super().__init__()
        self.samples, self.finished = samples, finished
        self.late, self.calls = [], []

    def on_start(self):
        self.bystander = Successor.start_link()
        send_after(PERIOD, self.actor_ref, now() + PERIOD)

    def on_receive(self, due):
        start = now()
        check(self.bystander.call(1), 2)
        self.calls.append(now() - start)
        self.late.append(start - due)
        if len(self.late) < self.samples:
            send_after(PERIOD, self.actor_ref, now() + PERIOD)
        else:
            self.finished.set({"timer": p99(self.late), "call": p99(self.calls)})


def p99(seconds):
    return 1000 * sorted(seconds)[math.ceil(0.99 * len(seconds)) - 1]


def ping(descriptor, samples):
    """Runs in another process, where the flood cannot delay the stopwatch."""
    took = []
    with socket.socket(fileno=descriptor) as sock:
        sock.settimeout(PATIENCE)
        for _ in range(samples):
            time.sleep(PERIOD)
            start = time.perf_counter()
            sock.sendall(b"?")
            check(sock.recv(16), b"?")
            took.append(time.perf_counter() - start)
    return p99(took)


def flood(backlog, samples):
    flooded, (near, far) = Flooded.start_link(), socket.socketpair()
    flooded.call(backlog)
    start = time.perf_counter()
    Echo.start_link(near)
    Sampler.start_link(samples, finished := Future())
    pinger = [sys.executable, "-m", __spec__.name, "ping", str(far.fileno()), str(samples)]
    echo = float(subprocess.check_output(pinger, pass_fds=[far.fileno()], timeout=PATIENCE))
    figures = finished.get(timeout=PATIENCE)
    handled = flooded.call("handled", timeout=PATIENCE)
    flooded.kill()
    check(handled >= backlog, True)
    return figures | {"socket": echo, "messages": handled / (time.perf_counter() - start)}


if __name__ == "__main__":
    main(flood, ping)
