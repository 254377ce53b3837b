"""Plain asyncio: a task and a queue for each actor, with no links, no timeouts and no thread safety."""

import asyncio

from .common import RING, check, main, rate, resident, start_and_stop

runner = asyncio.Runner()


def ring(hops):
    inboxes, seen = [asyncio.Queue() for _ in range(RING)], [0] * RING
    finish = asyncio.Queue()

    async def station(index):
        inbox, following = inboxes[index], inboxes[(index + 1) % RING]
        while True:
            count = await inbox.get()
            seen[index] += 1
            (following if count > 1 else finish).put_nowait(count - 1)

    async def go_round(count):
        inboxes[0].put_nowait(count)
        await finish.get()

    tasks = [runner.get_loop().create_task(station(index)) for index in range(RING)]
    found = rate(hops, lambda count: runner.run(go_round(count)))
    check((sum(seen), any(task.done() for task in tasks)), (hops + hops // 10, False))
    return {"messages": found}


class Successor:
    def __init__(self):
        self.inbox = asyncio.Queue()
        self.task = asyncio.create_task(self.serve())

    async def serve(self):
        while (request := await self.inbox.get()) is not None:
            request[1].set_result(request[0] + 1)
            del request

    def call(self, number):
        answer = asyncio.get_running_loop().create_future()
        self.inbox.put_nowait((number, answer))
        return answer


def calls(count):
    async def count_up(count):
        server, number = Successor(), 0
        for _ in range(count):
            number = await server.call(number)
        check(number, count)

    return {"calls": rate(count, lambda count: runner.run(count_up(count)))}


def start_many(count):
    servers = []

    async def start_all():
        servers.extend(Successor() for _ in range(count))
        await asyncio.sleep(0)  # Now each has run up to its first wait.

    runner.run(start_all())
    return servers


def start(count):
    async def stop(servers):
        for server in servers:
            server.inbox.put_nowait(None)
            await server.task

    return start_and_stop(count, start_many, lambda servers: runner.run(stop(servers)))


def memory(count):
    async def call_each(servers):
        check(sum([await server.call(0) for server in servers]), count)

    before = resident()
    servers = start_many(count)
    runner.run(call_each(servers))
    return {"bytes": (resident() - before) / count}


if __name__ == "__main__":
    with runner:
        main(ring, calls, start, memory)
