"""What stored Telegram chats cost in memory. Linux only: `python -m parlour.tests.bench.telegram_chats`."""

import contextlib
import io
import re
import tempfile
from pathlib import Path

from parlour.tests.wire.telegram.bot_api import BotApi
from parlour.tests.wire.telegram.bot_process import BotProcess
from parlour.tests.wire.telegram.people import Person
from parlour.tests.wire.telegram.stored_chats import store_chats


def resident_megabytes(chats):
    with tempfile.TemporaryDirectory() as folder, BotApi(500) as api:
        store_chats(api, Path(folder), chats)
        with BotProcess(api, Path(folder)) as bot:
            assert "You fired at A1" in Person(api, chats).say("A1")
            status = Path(f"/proc/{bot.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


if __name__ == "__main__":
    for chats in (1, 100_000):
        with contextlib.redirect_stdout(io.StringIO()):
            megabytes = resident_megabytes(chats)
        print(f"{chats:>7,} stored chats: {megabytes:.1f} MiB resident after one of them has moved")
