"""Thespian, with a process for each actor.

Its queue base, because its TCP and UDP bases take pickles on every network interface.
"""

import os
from typing import NamedTuple

from thespian.actors import Actor, ActorSystem

from .common import BATCH, PATIENCE, check, main, rate


class Add(NamedTuple):
    number: int


class Stream(NamedTuple):
    count: int


class CountUp(NamedTuple):
    count: int


class Total(NamedTuple):
    total: int
    pid: int


class Adder(Actor):
    total = 0

    def receiveMessage(self, message, sender):
        if type(message) is Add:
            self.total += message.number
        elif message == "total":
            self.send(sender, Total(self.total, os.getpid()))
            self.total = 0
        elif type(message) is int:
            self.send(sender, message + 1)


class Driver(Actor):
    adder = None

    def receiveMessage(self, message, sender):
        if type(message) in (Stream, CountUp):
            self.adder = self.adder or self.createActor(Adder)
            self.asker, self.count, self.right = sender, message.count, 0
            if type(message) is Stream:
                self.send_batch()
            else:
                self.send(self.adder, 0)
        elif type(message) is Total:
            self.right += message.total == BATCH * (BATCH - 1) // 2 and message.pid != os.getpid()
            self.count -= BATCH
            if self.count:
                self.send_batch()
            else:
                self.send(self.asker, self.right * BATCH)
        elif type(message) is int:
            self.send(self.adder if message < self.count else self.asker, message)

    def send_batch(self):
        for number in range(BATCH):
            self.send(self.adder, Add(number))
        self.send(self.adder, "total")


def processes(messages, round_trips):
    system = ActorSystem("multiprocQueueBase")
    try:
        driver = system.createActor(Driver)
        return {
            "messages": rate(messages, lambda n: check(system.ask(driver, Stream(n), PATIENCE), n)),
            "calls": rate(round_trips, lambda n: check(system.ask(driver, CountUp(n), PATIENCE), n)),
        }
    finally:
        system.shutdown()


if __name__ == "__main__":
    main(processes)
