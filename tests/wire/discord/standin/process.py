"""The real `parlour discord` process, pointed at a stand-in and at nothing else."""

import subprocess
from pathlib import Path

from parlour.tests import support
from parlour.tests.support import command, wait_until

from .world import TOKEN


class BotProcess:
    """Keeps its data and its output in `folder`, across any number of starts."""

    def __init__(self, discord, folder, *options, token=TOKEN, environment=None):
        self.discord, self.folder, self.options = discord, Path(folder), options
        self.environment = support.environment(DISCORD_TOKEN=token) | (environment or {})
        self.data_dir = self.folder / "data"
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()
        if self.process:
            print(self.output[-20_000:])  # pytest shows it if the test failed.

    @property
    def output(self):
        """Its standard output and error so far."""
        return (self.folder / "output").read_text(errors="replace")

    def launch(self):
        """Start it, and do not wait."""
        addresses = ["--api-url", self.discord.api_url, "--gateway-url", self.discord.gateway_url]
        with (self.folder / "output").open("ab") as output:
            self.process = subprocess.Popen(
                [command("parlour"), "discord", *addresses, "--data-dir", self.data_dir, *self.options],
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        return self

    def start(self):
        """Start it, and wait until it has identified."""
        identifies = self.discord.gateway.identifies
        before = len(identifies)
        self.launch()
        wait_until(lambda: len(identifies) > before or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self.output
        return self

    def kill(self):
        """SIGKILL."""
        if self.process:
            self.process.kill()
            self.process.wait()

    def stop(self):
        """SIGTERM. Returns the exit code."""
        self.process.terminate()
        return self.process.wait(60)
