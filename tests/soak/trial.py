"""The stages through which one service is put."""

import contextlib
import dataclasses
import random
import re
import resource
import time
import traceback

from . import census, system
from .cutiebomb import CutieBomb
from .ledger import Blow, Ledger
from .lowdie import Lowdie
from .ouija import Ouija

GAMES = {"cutiebomb": CutieBomb, "lowdie": Lowdie, "ouija": Ouija}
TICK = 0.05
SIGKILL_SPACING = 1.3  # The root's budget is 10 restarts in 10 s.
ALARMS = re.compile(
    r"Traceback|undone|Dropped|given up|giving up|ended with (?!killed|noconnection|.*start: killed)"
)
OUR_DOING = re.compile(r"'unreachable'|(?s:ended with .*Too many open files)")


@dataclasses.dataclass(frozen=True)
class Plan:
    """Times are in seconds. The seed fixes what is played and the order of blows, but not how they meet."""

    seed: int = 1
    places: int = 60  # Tables, chats or channels.
    workers: int = 3
    think: float = 0.3
    kills: int = 0
    kills_a_second: float = 25
    sigkills: int = 0
    shortage: float = 0
    mount: bool = False
    patience: float = 90
    settling: float = 90  # A browser's seat is kept for 60 s.


def run(game, plan, folder):
    """Give the ledger of one trial. The service's log and data stay in the folder."""
    ledger, began = Ledger(), time.monotonic()
    (folder / "data").mkdir(parents=True)
    with contextlib.ExitStack() as stack:
        if plan.mount:
            stack.enter_context(system.small_disk(folder / "data"))
        try:
            crowd = GAMES[game](plan, ledger)
            crowd.open(stack, folder)
            Trial(stack.enter_context(crowd)).run()
        except Exception:
            ledger.fault("broken", traceback.format_exc())
    ledger.figures["seconds"] = round(time.monotonic() - began)
    return ledger


class Trial:
    def __init__(self, crowd):
        self.crowd, self.service, self.plan, self.ledger = crowd, crowd.service, crowd.plan, crowd.ledger
        self.dice = random.Random(self.plan.seed)
        self._struck = time.monotonic()

    def run(self):
        self.crowd.play()
        self.crowd.rest()
        self.baseline = self.ledger.censuses["baseline"] = census.baseline(self.crowd)
        stages = {
            "actor kills": self.plan.kills and self.kill_actors,
            "SIGKILLs": self.plan.sigkills and self.kill_processes,
            "no descriptors": self.plan.shortage and self.run_out_of_descriptors,
            "no disk": self.plan.shortage and self.run_out_of_disk,
        }
        for name, stage in stages.items():
            if stage and not self.ledger.faults:
                stage()
                self.crowd.rest()
                if not self.ledger.faults:
                    self.ledger.censuses[name] = census.compare(self.crowd, self.baseline)
        self.audit()

    def audit(self):
        if status := self.service.stop():
            self.ledger.fault("unclean stop", f"exit status {status}")
        results = self.service.results()
        self.ledger.figures["results"] = len(results)
        self.crowd.audit(results)
        for record in re.split(r"\n(?=\S)", "".join(self.service.log)):
            if ALARMS.search(record) and not OUR_DOING.search(record):
                self.ledger.fault("crash of its own", record)

    def strike(self):
        """Wait a moment, and kill the actors that are due, in one process."""
        time.sleep(self.dice.uniform(0, 2 * TICK))
        began, victims = time.monotonic(), self.crowd.victims
        due = int(min(began - self._struck, 0.5) * self.plan.kills_a_second + self.dice.random())
        self._struck = self.crowd.last_struck = began
        kinds = self.dice.choices(list(victims), list(victims.values()), k=due)
        pid = self.dice.choice(self.service.players_pids)
        for kind, port, busy in self.service.ask(pid, "kill", kinds, self.dice.random()):
            self.ledger.blows.append(Blow(kind, began, [port]))
            self.ledger.figures.update(
                {"actor kills": 1, f"kills of {kind}": 1, "kills in mid-message": busy}
            )

    def strike_until(self, condition, seconds):
        deadline = time.monotonic() + seconds
        while not (condition() or self.ledger.faults):
            assert time.monotonic() < deadline, f"the stage is not over after {seconds:.0f} s"
            self.strike()

    def kill_actors(self):
        self.crowd.play()
        seconds = self.plan.patience + 10 * self.plan.kills / self.plan.kills_a_second
        self.strike_until(lambda: self.ledger.figures["actor kills"] >= self.plan.kills, seconds)

    def kill_processes(self):
        """Actors are killed meanwhile. The oldest worker is spared, so that what it leaks adds up."""
        self.crowd.play()
        figures = self.ledger.figures
        for _ in range(self.plan.sigkills):
            # Play must have got going again, or the kill would find nothing to lose.
            moves, earliest = figures["moves"], time.monotonic() + SIGKILL_SPACING
            self.strike_until(
                lambda m=moves, e=earliest: figures["moves"] >= m + 10 and time.monotonic() > e,
                2 * self.plan.patience,
            )
            if self.ledger.faults:
                return
            pids = self.service.players_pids
            pid, began = self.dice.choice(pids[1:] or pids), time.monotonic()
            self.ledger.blows.append(Blow("process", began, self.service.sigkill(pid)))
            figures["SIGKILLs"] += 1
            self.service.replace(pid)

    def run_out_of_descriptors(self):
        """Each process may have two more than it needs at rest."""
        limits = {
            pid: row["descriptors"] + 2 for pid, row in zip(self.service.pids, self.baseline, strict=True)
        }
        with system.limited(resource.RLIMIT_NOFILE, limits):
            self.crowd.play()
            self._endure(
                lambda: any(self.service.ask(pid, "is_starved") for pid in self.service.players_pids)
            )

    def run_out_of_disk(self):
        before = len(self.service.log)
        self.crowd.play()
        self.crowd.wait_for_moves(10)
        with system.full_disk(self.service.data, self.service.pids) as how:
            self._endure(lambda: any(re.search("disk.* is full", line) for line in self.service.log[before:]))
        self.ledger.figures[f"out of disk by {how}"] += 1

    def _endure(self, bites):
        """Wait until the shortage is felt, and then let it last. Actors are killed meanwhile."""
        self.strike_until(bites, self.plan.patience)
        end = time.monotonic() + self.plan.shortage
        self.strike_until(lambda: time.monotonic() > end, self.plan.patience)
