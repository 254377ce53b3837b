"""Actors and aids that the library's tests share."""

import os
import subprocess
import sys
import textwrap

from parlour.actors import Actor, Future, Server
from parlour.actors.testing import wait_until_idle


class Puppet(Actor):
    """Calls each message that is a function, with itself, and notes any other along with its hooks."""

    def __init__(self, notes=None, trap_exits=False):
        super().__init__()
        self.notes = [] if notes is None else notes
        self.trap_exits = trap_exits

    def on_receive(self, message):
        if callable(message):
            return message(self)
        self.notes.append(message)
        return message

    def terminate(self, reason):
        self.notes.append(("terminate", reason))


class PuppetServer(Puppet, Server):
    pass


def raising(error):
    """A message on which a puppet raises."""

    def fail(_):
        raise error

    return fail


def hold(ref):
    """Block a puppet in a handler until the returned future is set."""
    gate = Future()
    ref.send(lambda _: gate.get())
    wait_until_idle()
    return gate


def reason_of(ref):
    return ref.ended().get(timeout=30)


def python(source, *args):
    return [sys.executable, "-c", textwrap.dedent(source), *map(str, args)]


def run_program(source, *args):
    """Run source code as a program of its own."""
    environment = {**os.environ, "PYTHONWARNINGS": "ignore::DeprecationWarning"}
    return subprocess.run(python(source, *args), capture_output=True, text=True, timeout=60, env=environment)


def output_of(source, *args):
    """The lines that a program prints. It must succeed, with nothing on stderr."""
    done = run_program(source, *args)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()
