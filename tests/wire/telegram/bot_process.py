"""The real `lowdie telegram`, in a process of its own, pointed at the stand-in."""

import itertools
import re
import signal
import subprocess

from parlour.tests.support import command, environment, wait_until

from .bot_api import TOKEN

WEBHOOK_URL = "https://bot.example/telegram"
_numbers = itertools.count()


class BotProcess:
    """Runs in `folder`, and keeps its data and output there. A `with` block starts and kills it."""

    def __init__(self, api, folder, *arguments, webhook=False, token=TOKEN, env=None):
        self.api = api
        self.folder = folder
        self.webhook = webhook
        self.arguments = ["--data-dir", str(folder / "data"), "--api-url", api.url]
        self.arguments += ["--send-rate", str(api.speed)] if api.speed != 1 else []
        self.arguments += ["--webhook-url", WEBHOOK_URL] if webhook else []
        self.arguments += arguments
        self.env = environment(PORT="0", no_proxy="127.0.0.1") | (env or {})
        if token:
            self.env["TELEGRAM_BOT_TOKEN"] = token
        self.log = folder / f"output-{next(_numbers)}.txt"
        self.process = self.port = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()
        print(self.output)  # Shown if the test fails.
        assert TOKEN.partition(":")[2] not in self.output

    @property
    def output(self):
        """All that it has printed and logged, over every start."""
        return self.log.read_text() if self.log.exists() else ""

    def launch(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [command("lowdie"), "telegram", *self.arguments],
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        return self

    def start(self):
        """Launch it, and wait until it says that it is up."""
        before = len(self.output)
        self.launch()

        def banner():
            assert self.process.poll() is None, self.output
            return re.search(r"Polling for updates|webhook on http://127.0.0.1:(\d+)\n", self.output[before:])

        found = wait_until(banner, 60)
        if self.webhook:
            self.port = int(found[1])
            with self.api.changed:
                self.api.backends.append(self.port)
            self.api.wait(lambda: self.api.webhook)
        return self

    def wait_for_log(self, text):
        wait_until(lambda: text in self.output, 60)

    def ended(self):
        """Wait for it to end by itself, and give its exit status."""
        try:
            return self.process.wait(60)
        finally:
            self.kill()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.ended()

    def kill(self):
        with self.api.changed:
            if self.port in self.api.backends:
                self.api.backends.remove(self.port)
        if self.process:
            self.process.kill()
            self.process.wait()

    def restart(self):
        self.kill()
        return self.start()
