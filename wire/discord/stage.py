"""Carries out Ouija's effects on Discord. An exception means "try again later"; anything else is final."""

import asyncio
import contextlib
import logging
from datetime import timedelta
from typing import Final

import discord

from ...games.ouija.channel import past_answers
from ...games.ouija.effects import Announce, Announced, Delete, Effect, Keep, OfferThumbs, Order, Retract, Say
from ...games.ouija.events import Gone, Noticed, Read, Reread, Swept
from ...games.wording import N_, Catalogue
from .access import GONE, Access, Denied, Place
from .markup import MarkdownVoice
from .posting import post_once
from .reading import read
from .settings import ARCHIVE, KEYS, Settings
from .translate import DOWN, UP

log = logging.getLogger(__name__)
CATALOGUE = Catalogue(__file__)

BULK_SIZE: Final = 100
BULK_AGE: Final = timedelta(days=13, hours=23)

CANNOT_DELETE = N_(
    "I cannot delete messages here, so stray ones will stay, but they do not count. I need the Manage "
    "Messages permission and, if this server demands two-factor authentication, an owner who uses it."
)
CANNOT_REACT = N_("I could not add the thumbs. React to the Goodbye with 👍 or 👎 yourselves.")
CANNOT_PIN = N_("I could not pin the answer: I need the Pin Messages permission here.")
PINS_FULL = N_("I could not pin the answer: this channel's pins are full. Unpin some, or use {archive}.")
NO_ARCHIVE = N_("I could not archive the answer: this server has no #ouija-archives channel.")
CANNOT_ARCHIVE = N_(
    "I could not archive the answer: I need the View Channel and Send Messages "
    "permissions in #ouija-archives."
)
BLOCKED = N_("The game is over, but Discord would not let me post the answer. AutoMod may have blocked it.")


class Stage:
    def __init__(self, access: Access, settings: Settings) -> None:
        self._access = access
        self._settings = settings
        self._voice = MarkdownVoice(settings.rules, settings.prefix, settings.channels)

    async def obey(self, order: Order) -> Announced | Gone | Noticed | Reread | Swept | None:
        """Carry out an effect, and return the event that answers it."""
        effect = order.effect
        try:
            place = await self._access.place(int(order.channel.removeprefix(KEYS)))
            return await self._carry_out(place, effect, order.settled)
        except Denied:
            if isinstance(effect, Read):
                return Reread(effect)
            return Swept(effect.ids) if isinstance(effect, Delete) else None
        except discord.HTTPException as error:
            if error.code in GONE:
                return Gone()
            raise

    async def lines(self, say: Say, channel: int, locale: str) -> list[str]:
        """The words for a `Say`. `locale` serves where the channel has chosen no language."""
        language = say.language or locale
        if say.topic == "history":
            return self._voice.history(await asyncio.to_thread(past_answers, f"{KEYS}{channel}"), language)
        return self._voice.say(say, language)

    async def _carry_out(
        self, place: Place, effect: Effect, settled: int
    ) -> Announced | Noticed | Reread | Swept | None:
        match effect:
            case Read():
                return await read(self._access, place, effect, self._settings)
            case Say():
                lines = await self.lines(effect, place.id, _locale(place))
                posted = await self._post(place, lines, effect.cause, effect.topic, settled=settled)
                return Noticed(posted[0].id) if effect.brief and posted else None
            case Delete():
                await self._delete(place, effect)
                return Swept(effect.ids)
            case Retract():
                with self._access.needing(place, "view_channel"):
                    await place.get_partial_message(effect.id).delete()
            case OfferThumbs():
                await self._offer_thumbs(place, effect)
            case Announce():
                return await self._announce(place, effect, settled)
            case Keep():
                await self._keep(place, effect)
        return None

    async def _post(
        self, place: Place, lines: list[str], cause: int, step: str, *, check: bool = False, settled: int = 0
    ) -> list[discord.Message]:
        try:
            return await post_once(
                self._access, place, lines, cause=cause, step=step, check=check, settled=settled
            )
        except Denied as denied:
            if self._access.is_news(place.id, "post"):
                log.warning(
                    "Cannot post in channel %d (Discord's code %d). Check the bot's permissions.",
                    place.id,
                    denied.code,
                )
            raise

    async def _explain(self, place: Place, problem: str, cause: int, language: str) -> None:
        _ = CATALOGUE.words(language or _locale(place))
        await self._post(place, [_(problem, archive=self._voice.command("enable_archive"))], cause, problem)

    async def _delete(self, place: Place, effect: Delete) -> None:
        oldest = discord.utils.time_snowflake(discord.utils.utcnow() - BULK_AGE)
        batches = [[id] for id in effect.ids if id <= oldest]
        batches += discord.utils.as_chunks((id for id in effect.ids if id > oldest), BULK_SIZE)
        while batches:
            batch = batches.pop()
            try:
                with self._access.needing(place, "manage_messages"):
                    await place.delete_messages([discord.Object(id) for id in batch])
            except Denied as denied:
                if denied.code in (50013, 60003):
                    if self._access.is_news(place.id, "delete"):
                        await self._explain(place, CANNOT_DELETE, effect.ids[0], effect.language)
                    return
                if len(batch) > 1 and denied.code in (50016, 50021, 50034, 50035):
                    batches += [[id] for id in batch]  # One bad id fails a whole batch.

    async def _offer_thumbs(self, place: Place, effect: OfferThumbs) -> None:
        try:
            with self._access.needing(place, "add_reactions", "read_message_history"):
                for emoji in (UP, DOWN):
                    await place.get_partial_message(effect.goodbye).add_reaction(emoji)
        except Denied as denied:
            if denied.code != 10008:
                await self._explain(place, CANNOT_REACT, effect.goodbye, effect.language)

    def _result(self, place: Place, result: Announce) -> list[str]:
        return self._voice.result(result.question, result.answer, result.language or _locale(place))

    async def _announce(self, place: Place, result: Announce, settled: int) -> Announced:
        lines = self._result(place, result)
        try:
            posted = await self._post(place, lines, result.goodbye, "result", check=True, settled=settled)
        except Denied:
            posted = []
            with contextlib.suppress(Denied):
                await self._explain(place, BLOCKED, result.goodbye, result.language)
        return Announced(result, tuple(message.id for message in posted))

    async def _keep(self, place: Place, effect: Keep) -> None:
        result = effect.result
        if result.archive:
            link = place.get_partial_message(effect.ids[0] if effect.ids else result.goodbye).jump_url
            problem = await self._archive(place.guild, [*self._result(place, result), link], result.goodbye)
        else:
            problem = await self._pin(place, effect.ids)
        if problem:
            await self._explain(place, problem, result.goodbye, result.language)

    async def _pin(self, place: Place, ids: tuple[int, ...]) -> str | None:
        try:
            for id in ids:
                with self._access.needing(place, "pin_messages"):
                    await place.get_partial_message(id).pin()
        except Denied as denied:
            return {30003: PINS_FULL, 10008: None}.get(denied.code, CANNOT_PIN)
        return None

    async def _archive(self, guild: discord.Guild, lines: list[str], goodbye: int) -> str | None:
        archive = discord.utils.get(guild.text_channels, name=ARCHIVE)
        if archive is None:
            return NO_ARCHIVE
        try:
            await self._post(archive, lines, goodbye, "archive", check=True)
        except Denied:
            return CANNOT_ARCHIVE
        except discord.NotFound:  # It is the archive that is gone, and not the game's channel.
            return NO_ARCHIVE
        return None


def _locale(place: Place) -> str:
    return str(place.guild.preferred_locale)
