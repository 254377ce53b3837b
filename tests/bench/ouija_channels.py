"""Whole games in many channels at once, against the stand-in: python -m parlour.tests.bench.ouija_channels"""

import resource
import tempfile
import time

from parlour.tests.wire.discord.playing import play_at_once
from parlour.tests.wire.discord.standin import BotProcess, StandIn

CHANNELS = 1000


def main():
    with tempfile.TemporaryDirectory() as folder, StandIn() as discord, BotProcess(discord, folder) as bot:
        guilds = [discord.guild() for _ in range(10)]
        channels = [guilds[i % 10].channel() for i in range(CHANNELS)]
        bot.start()
        start = time.monotonic()
        play_at_once(channels)
        seconds = time.monotonic() - start
    right = sum(len(channel.said(f"Ouija says **{n:03}**")) == 1 for n, channel in enumerate(channels))
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{right} of {CHANNELS} right in {seconds:.1f} s, with {len(discord.calls)} requests")
    print(f"the bot used {used.ru_utime + used.ru_stime:.1f} s of CPU and {used.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
