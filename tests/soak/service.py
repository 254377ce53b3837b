"""One of our commands under test, with a line to the agent in each of its processes."""

import contextlib
import json
import os
import re
import signal
import socket
import sqlite3
import subprocess
import threading
from pathlib import Path

from parlour.tests.support import command

from . import system
from .system import wait_until

PATIENCE = 90


class Service:
    """`banner` is a pattern for the line by which it says that it is up."""

    def __init__(self, folder, arguments, banner, *, environment=None, workers=0):
        self.folder, self.data, self.banner, self.size = folder, folder / "data", banner, 1 + workers
        self.arguments = [command(arguments[0]), *arguments[1:], "--data-dir", str(self.data)]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PARLOUR_", "OUIJA_"))}
        path = [str(Path(__file__).with_name("inside")), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.environment = inherited | {
            "PYTHONPATH": os.pathsep.join(path),
            "SOAK_SOCKET": str(folder / "agents"),
            "TMPDIR": str(folder),
            "no_proxy": "127.0.0.1",
            **(environment or {}),
        }
        self.log, self.process, self._lines = [], None, {}

    def __enter__(self):
        self._door = socket.create_server(str(self.folder / "agents"), family=socket.AF_UNIX)
        self._door.settimeout(PATIENCE)
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.kill()  # Its workers die with it.
            self.process.wait()
        for pid in self.pids:
            self._hang_up(pid)
        self._door.close()
        (self.folder / "log").write_text("".join(self.log))

    @property
    def pids(self):
        """Oldest first."""
        return list(self._lines)

    @property
    def players_pids(self):
        """The processes that run the games."""
        return self.pids[1:] or self.pids

    def ask(self, pid, verb, *arguments):
        """Call a function of inside/agent.py in that process."""
        stream = self._lines[pid]
        with contextlib.suppress(ConnectionError):
            print(json.dumps([verb, arguments]), file=stream, flush=True)
            if answer := stream.readline():
                return json.loads(answer)
        raise AssertionError(f"process {pid} has ended by itself:\n{''.join(self.log[-15:])}")

    def sigkill(self, pid):
        """Kill one process, and give the ports of the clients that it held."""
        os.kill(pid, signal.SIGSTOP)  # So that it accepts nobody between the listing and its death.
        try:
            wait_until(lambda: system.state(pid) == "T")
            return system.peer_ports(pid)
        finally:
            os.kill(pid, signal.SIGKILL)

    def replace(self, pid):
        """Wait for a killed worker's successor, or start the command again as a service manager would."""
        self._hang_up(pid)
        if pid == self.process.pid:
            self.process.wait()
            self._start()
        else:
            successor = self._greet()
            wait_until(lambda: "HttpServer" in self.ask(successor, "kinds"), PATIENCE)

    def stop(self):
        """Give the exit status after Ctrl-C."""
        self.process.send_signal(signal.SIGINT)
        status = self.process.wait(PATIENCE)
        wait_until(lambda: all(system.state(pid) in ("", "Z") for pid in self.pids))
        return status

    def results(self):
        """Every stored result, oldest first, read without the product's help."""
        with contextlib.closing(sqlite3.connect(self.data / "parlour.db", timeout=30)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            rows = database.execute("SELECT owner, outcome, detail FROM results ORDER BY serial").fetchall()
        return [(owner, outcome, json.loads(detail)) for owner, outcome, detail in rows]

    def _start(self):
        before = len(self.log)
        self.process = subprocess.Popen(
            self.arguments,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,  # Not a file, which a limit on file size would silence.
            stderr=subprocess.STDOUT,
            text=True,
        )
        threading.Thread(target=self._listen, args=(self.process.stdout,), daemon=True).start()
        for _ in range(self.size):
            self._greet()

        def is_up():
            assert self.process.poll() is None, "".join(self.log[before:])
            return re.search(self.banner, "".join(self.log[before:]))

        self.greeting = wait_until(is_up, PATIENCE)

    def _listen(self, output):
        with output:
            for line in output:
                self.log.append(line)

    def _greet(self):
        with self._door.accept()[0] as line:
            line.settimeout(PATIENCE)
            stream = line.makefile("rw")
        pid = int(stream.readline())
        self._lines[pid] = stream
        return pid

    def _hang_up(self, pid):
        with contextlib.suppress(OSError):
            self._lines.pop(pid).close()
