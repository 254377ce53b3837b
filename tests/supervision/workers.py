"""Children that note their starts and stops."""

from parlour.actors import Ignore, whereis
from parlour.actors.testing import wait_until_idle
from parlour.supervision import Child
from parlour.tests.actors.helpers import PuppetServer, raising


class Cast:
    """Makes children, named as their ids, that share one list of notes."""

    def __init__(self):
        self.notes = []
        self.failing = {}  # how many more starts fail, by id
        self.ignored = set()

    def child(self, id_, **options):
        return Child(id_, Noting, (self, id_), name=id_, **options)

    def children(self, ids):
        return [self.child(id_) for id_ in ids]

    def take(self):
        """The notes since the last look: "+a" is a start, "-a" a cleanup and "!a" a failed start."""
        wait_until_idle()
        taken, self.notes = " ".join(self.notes), []
        return taken


class Noting(PuppetServer):
    def __init__(self, cast, id_):
        super().__init__()
        self.cast, self.id = cast, id_

    def on_start(self):
        if self.id in self.cast.ignored:
            raise Ignore
        if self.cast.failing.get(self.id):
            self.cast.failing[self.id] -= 1
            self.cast.notes.append(f"!{self.id}")
            raise OSError("cannot start")
        self.cast.notes.append(f"+{self.id}")

    def terminate(self, reason):
        self.cast.notes.append(f"-{self.id}")


def crash(name):
    whereis(name).send(raising(ValueError("boom")))
    wait_until_idle()
