"""Runs the real `lowdie chat`, on pipes or in a pseudo-terminal."""

import contextlib
import os
import pty
import re
import select
import subprocess
import termios

from parlour.tests.support import command, environment

ESCAPES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")
DOWN, RIGHT, UP = "\x1b[B", "\x1b[C", "\x1b[A"


def arguments(folder, options):
    return [command("lowdie"), "chat", "--data-dir", str(folder), *options]


def piped(folder, text, *options, **env):
    """One whole run, with this as its input."""
    data = text.encode() if isinstance(text, str) else text
    run = subprocess.run(arguments(folder, options), input=data, capture_output=True, env=environment(**env))
    return subprocess.CompletedProcess(run.args, run.returncode, run.stdout.decode(), run.stderr.decode())


class Chat:
    def __init__(self, folder, *options, terminal=False, columns=80, **env):
        self.enter, self.raw, self._seen = "\r" if terminal else "\n", b"", 0
        if terminal:
            self._out, output = pty.openpty()
            termios.tcsetwinsize(output, (24, columns))
            keys, self._in = os.dup(output), os.dup(self._out)
        else:
            (self._out, output), (keys, self._in) = os.pipe(), os.pipe()
        self.process = subprocess.Popen(
            arguments(folder, options), stdin=keys, stdout=output, stderr=output, env=environment(**env)
        )
        os.close(keys)
        os.close(output)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._in)
        os.close(self._out)

    @property
    def text(self):
        return ESCAPES.sub("", self.raw.decode(errors="ignore")).replace("\r", "")

    def press(self, keys):
        os.write(self._in, keys.encode())

    def say(self, keys, *expected):
        self.press(keys + self.enter)
        return self.expect(*expected)

    def expect(self, *texts):
        """All that is new, up to and with the first of these texts."""
        while not (found := re.search("|".join(map(re.escape, texts)), new := self.text[self._seen :])):
            assert self._read(), f"ended without {texts}: {new}"
        self._seen += found.end()
        return new[: found.end()]

    def finish(self):
        """The exit status, and what was printed after the last thing expected."""
        while self._read():
            pass
        return self.process.wait(60), self.text[self._seen :]

    def _read(self):
        assert select.select([self._out], [], [], 60)[0], f"silent after: {self.text[-1000:]}"
        data = b""
        with contextlib.suppress(OSError):  # how Linux ends a pseudo-terminal
            data = os.read(self._out, 65536)
        self.raw += data
        return data
