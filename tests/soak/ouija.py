"""Channels that spell answers with `parlour discord`. People go on posting while the bot is down."""

import collections
import string
import urllib.parse

from parlour.tests.wire.discord.playing import approve
from parlour.tests.wire.discord.standin import TOKEN, StandIn

from .crowd import Crowd
from .service import Service


class Ouija(Crowd):
    victims = {"OuijaChannel": 97, "Storage": 2.5, "Connection": 0.5}  # noqa: RUF012

    def open(self, stack, folder):
        discord = stack.enter_context(StandIn())
        self.pooled_port = urllib.parse.urlsplit(discord.api_url).port
        guild = discord.guild()
        self.channels = [guild.channel() for _ in range(self.plan.places)]
        self.answers = [[] for _ in self.channels]
        arguments = ["parlour", "discord", "--api-url", discord.api_url, "--gateway-url", discord.gateway_url]
        service = Service(folder, arguments, "Invite the bot", environment={"DISCORD_TOKEN": TOKEN})
        self.service = stack.enter_context(service)

    async def round(self, place, number, dice):
        channel = self.channels[place]
        channel.pin_limit += 1

        async def hear(fragment):
            said = await self.until(
                lambda: channel.said(fragment, ever=True)[number:],
                lambda: f"no {fragment!r} in channel {channel.id} after {channel.log[-12:]}",
            )
            return said[0]

        # A command from before the bot's very first session is not meant for it.
        await self.until(lambda: channel.world.gateway.identifies, lambda: "the bot never connected")
        await self.think(dice)
        channel.post("ann", "ouija!start")
        await hear("Post one character each")
        answer = "".join(dice.choices(string.ascii_uppercase, k=dice.randint(3, 9)))
        for turn, letter in enumerate(answer):
            await self.think(dice)
            channel.post(("ann", "bob")[turn % 2], letter)
        goodbye = channel.post("cat", "Goodbye")
        await hear("Goodbye?")
        await self.think(dice)
        approve(goodbye)
        result = await hear("Ouija says")
        self.answers[place].append(answer)
        if result.text != f"Ouija says **{answer}**":
            self.ledger.fault("letter lost or doubled", f"{answer} became {result.text!r}")
        self.ledger.figures["moves"] += len(answer)
        await self.until(lambda: result.pinned, lambda: f"{result} was never pinned")

    def audit(self, results):
        stored = collections.defaultdict(list)
        for owner, _, detail in results:
            stored[owner.rpartition(":")[2]].append(detail["answer"])
        for channel, answers in zip(self.channels, self.answers, strict=True):
            posted = [message.text.split("**")[1] for message in channel.said("Ouija says", ever=True)]
            found = [answer for key in stored if key.endswith(str(channel.id)) for answer in stored[key]]
            if not answers == posted == found:
                self.ledger.fault("result lost or doubled", f"{answers}: posted {posted}, stored {found}")
            if deleted := [message for message in channel.log if not message.stands]:
                self.ledger.fault("letter lost", f"the bot deleted {deleted}")
