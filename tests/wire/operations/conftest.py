import subprocess
import sys

import pytest


class Service(subprocess.Popen):
    """service.py in a process."""

    def __init__(self, choices, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        module = "parlour.tests.wire.operations.service"
        script = f"from {module} import main; main(**{choices!r})"
        super().__init__([sys.executable, "-c", script], text=True, **pipes, **options)

    def expect(self, start):
        line = self.stdout.readline()
        assert line.startswith(start), line or self.stderr.read()
        return line.strip()

    def ready(self):
        self.expect("ready")
        return self

    def metrics_port(self):
        return int(self.ready().expect("Metrics: ").removesuffix("/metrics").rpartition(":")[2])

    def outcome(self):
        """The exit code, the rest of stdout, and stderr."""
        return self.wait(60), self.stdout.read(), self.stderr.read()


@pytest.fixture
def start(tmp_path):
    started = []

    def start(data_dir=tmp_path, preexec_fn=None, **choices):
        started.append(Service({"data_dir": str(data_dir), **choices}, preexec_fn=preexec_fn))
        return started[-1]

    yield start
    for service in started:
        with service:
            service.kill()
