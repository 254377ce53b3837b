"""Pykka's ThreadingActor: a thread for each actor."""

import pykka

from .common import PATIENCE, RING, check, main, rate, resident, start_and_stop


class Station(pykka.ThreadingActor):
    def __init__(self, finish):
        super().__init__()
        self.finish, self.next, self.seen = finish, None, 0

    def on_receive(self, message):
        if type(message) is int:
            self.seen += 1
            if message > 1:
                self.next.tell(message - 1)
            else:
                self.finish.pop().set()
        elif isinstance(message, pykka.ActorRef):
            self.next = message
        else:
            return self.seen


def ring(hops):
    finish = []
    stations = [Station.start(finish) for _ in range(RING)]
    for station, following in zip(stations, stations[1:] + stations[:1], strict=True):
        station.ask(following)

    def go_round(count):
        finish.append(done := pykka.ThreadingFuture())
        stations[0].tell(count)
        done.get(timeout=PATIENCE)

    found = rate(hops, go_round)
    check(sum(station.ask("seen") for station in stations), hops + hops // 10)
    return {"messages": found}


class Successor(pykka.ThreadingActor):
    def on_receive(self, number):
        return number + 1


class Caller(pykka.ThreadingActor):
    def __init__(self, server):
        super().__init__()
        self.server = server

    def on_receive(self, count):
        number = 0
        for _ in range(count):
            number = self.server.ask(number, timeout=5)
        return number


def calls(count):
    caller = Caller.start(Successor.start())
    return {"calls": rate(count, lambda count: check(caller.ask(count), count))}


def start_many(count):
    return [Successor.start() for _ in range(count)]


def start(count):
    def stop(servers):
        for server in servers:
            server.stop()
        check(any(server.is_alive() for server in servers), False)

    return start_and_stop(count, start_many, stop)


def memory(count):
    before = resident()
    servers = start_many(count)
    check(sum(server.ask(0) for server in servers), count)
    return {"bytes": (resident() - before) / count}


if __name__ == "__main__":
    try:
        main(ring, calls, start, memory)
    finally:
        pykka.ActorRegistry.stop_all()
