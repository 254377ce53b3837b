"""What was done to a service, and what came of it."""

import collections
import dataclasses
import time


@dataclasses.dataclass
class Blow:
    """A kill that fell between two moments. `ports` are those of the clients whom it may cut off."""

    kind: str
    began: float
    ports: list
    ended: float = dataclasses.field(default_factory=time.monotonic)


class Ledger:
    def __init__(self):
        self.blows = []
        self.faults = []
        self.figures = collections.Counter()
        self.censuses = {}

    def between(self, began, ended, *kinds):
        """The blows that may have fallen in this time: all, or those of these kinds."""
        overlapping = (blow for blow in self.blows if blow.began <= ended and blow.ended >= began)
        return [blow for blow in overlapping if not kinds or blow.kind in kinds]

    def fault(self, promise, details):
        self.faults.append(f"{promise}: {details}")
