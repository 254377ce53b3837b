"""Hears Discord's events, and hands each to its channel's actor.

discord.py runs each handler as a task of its own. So that events keep their order, every handler routes
its event before its first `await`. The raw handlers are used, as the others need a cached message.
"""

import asyncio
import logging
import time
from datetime import UTC, datetime
from typing import Any, Final

import discord

from ...actors import Future, Message, Refused
from ...games.ouija.channel import DIRECTORY, OuijaChannel
from ...games.ouija.events import Behind, Cleared, Edited, Gone, Posted, Removed, Voted
from ...supervision import route
from . import lowdie, slash, translate
from .access import Access, Place
from .identifies import Identifies
from .pacing import Pacer
from .settings import INTENTS, KEYS, Settings
from .stage import Stage

log = logging.getLogger(__name__)

MISSED_SECONDS: Final = 600
"""Outside a game, a command that was missed is still obeyed for this long."""
RETRY_SECONDS: Final = 5


class Client(discord.Client):
    def __init__(self, settings: Settings, identifies: Identifies) -> None:
        super().__init__(
            intents=INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            guild_ready_timeout=0.5,
            http_trace=Pacer(strict=not settings.proxied).trace,
        )
        self.settings = settings
        self.identifies = identifies
        self.access = Access(self)
        self.stage = Stage(self.access, settings)
        self._watched: set[int] = set()  # Channels that may have a game, whatever they are called now.
        self._caught_up: set[int] = set()  # Those that have missed nothing that they do not know of.
        self._asking: set[asyncio.Task[None]] = set()

    async def setup_hook(self) -> None:
        keys = await asyncio.to_thread(OuijaChannel.stored_keys, KEYS)
        self._watched = {int(key.removeprefix(KEYS)) for key in keys}

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        await super().before_identify_hook(shard_id, initial=initial)
        if self.identifies.wait(time.time()):
            # discord.py gives a handshake only a minute, so the waiting is done before the next one.
            raise RuntimeError("Discord has ended too many sessions today")
        self.identifies.record(time.time())

    async def on_connect(self) -> None:
        # A new session, unlike a resumed one, replays nothing.
        self._caught_up.clear()

    async def on_guild_available(self, guild: discord.Guild) -> None:
        for channel in (*guild.channels, *guild.threads):
            self._catch_up(channel.id)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        self._permissions_changed(_ids(guild))

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        self._caught_up -= _ids(guild)

    async def on_ready(self) -> None:
        log.info("Connected to Discord as %s, in %d servers", self.user, len(self.guilds))
        for channel in self._watched - self._caught_up:
            self._catch_up(channel)

    async def on_message(self, message: discord.Message) -> None:
        channel, author = message.channel, message.author
        if message.guild is None or not translate.is_by_a_person(message):
            return
        manager = False
        if isinstance(author, discord.Member) and isinstance(channel, Place):
            orphan = isinstance(channel, discord.Thread) and channel.parent is None
            manager = not orphan and channel.permissions_for(author).manage_channels
        event = translate.incoming(
            message, self.settings, manager=manager, playable=self.settings.plays_in(channel)
        )
        await self._tell(channel.id, event, anywhere=not isinstance(event, Posted))

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if translate.is_by_a_person(event.message):
            await self._tell(event.channel_id, Edited(event.message_id, event.message.content))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._tell(event.channel_id, Removed((event.message_id,)))

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._tell(event.channel_id, Removed(tuple(event.message_ids)))

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        # A removal does not say who is a bot, but then a bot has no ballot to take back.
        is_bot = event.member.bot if event.member else self.user is not None and event.user_id == self.user.id
        if not is_bot and (kind := translate.thumb(event.emoji)):
            ballot = translate.ballot(event.message_id, event.user_id, kind, burst=event.burst)
            await self._tell(event.channel_id, Voted(ballot, withdrawn=event.event_type == "REACTION_REMOVE"))

    on_raw_reaction_remove = on_raw_reaction_add

    async def on_raw_reaction_clear(self, event: discord.RawReactionClearEvent) -> None:
        await self._tell(event.channel_id, Cleared(event.message_id))

    async def on_raw_reaction_clear_emoji(self, event: discord.RawReactionClearEmojiEvent) -> None:
        if kind := translate.thumb(event.emoji):
            await self._tell(event.channel_id, translate.cleared(event.message_id, kind))

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self._tell(channel.id, Gone())

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self._tell(event.thread_id, Gone())

    async def on_guild_channel_update(self, _: object, channel: discord.abc.GuildChannel) -> None:
        self._permissions_changed({channel.id, *(thread.id for thread in getattr(channel, "threads", ()))})

    async def on_thread_update(self, _: object, thread: discord.Thread) -> None:
        self._permissions_changed({thread.id})

    async def on_guild_role_update(self, _: object, role: discord.Role) -> None:
        if role in role.guild.me.roles:
            self._permissions_changed(_ids(role.guild))

    async def on_member_update(self, _: object, member: discord.Member) -> None:
        if member == member.guild.me:
            self._permissions_changed(_ids(member.guild))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        data: dict[str, Any] = dict(interaction.data or {})
        try:
            if data.get("name") == "ouija":
                await slash.ouija(interaction, data, self.settings, self.stage, self._request)
            elif data.get("name") == "lowdie":
                await lowdie.command(interaction, data)
            elif str(data.get("custom_id")).startswith(lowdie.PREFIX):
                await lowdie.control(interaction, data)
        except discord.HTTPException as error:
            # Too late, answered already, or an expired token: there is nobody left to tell.
            level = logging.INFO if error.code in (10062, 40060, 50027) else logging.WARNING
            log.log(level, "Could not answer an interaction: %s", error)

    def _permissions_changed(self, channels: set[int]) -> None:
        self.access.forget(channels)
        # No events come from a channel while the bot cannot see it.
        self._caught_up -= channels
        for channel in channels:
            self._catch_up(channel)

    def _catch_up(self, id: int) -> None:
        """Have a channel read what it missed, unless it has. This comes before any of its live events."""
        channel = self.get_channel(id)
        playable = self.settings.plays_in(channel)
        if id in self._caught_up or not (playable or id in self._watched):
            return
        self._caught_up.add(id)
        # Nothing was meant for the bot before its first run, or before it joined the server.
        me = channel.guild.me if isinstance(channel, Place) else None
        joined = me.joined_at.timestamp() if me and me.joined_at else 0
        moment = max(time.time() - MISSED_SECONDS, joined, *self.identifies.times[:1])
        since = discord.utils.time_snowflake(datetime.fromtimestamp(moment, UTC))
        newest = (getattr(channel, "last_message_id", None) or 0) if playable else 0
        if id in self._watched or newest > since:
            self._watched.add(id)
            task = asyncio.create_task(self._note(id, route(DIRECTORY, f"{KEYS}{id}", Behind(since, newest))))
            self._asking.add(task)
            task.add_done_callback(self._asking.discard)

    async def _note(self, id: int, behind: "Future[Any]") -> None:
        if not await self._taken(id, behind) and not self.settings.plays_in(self.get_channel(id)):
            self._watched.discard(id)  # It has no game, and none can start there.

    def _request(self, channel: int, event: Message) -> "Future[Any]":
        self._catch_up(channel)
        if self.settings.plays_in(self.get_channel(channel)):
            self._watched.add(channel)
        return route(DIRECTORY, f"{KEYS}{channel}", event)

    async def _tell(self, channel: int, event: Message, *, anywhere: bool = False) -> None:
        if anywhere or channel in self._watched or self.settings.plays_in(self.get_channel(channel)):
            await self._taken(channel, self._request(channel, event))

    async def _taken(self, channel: int, answer: "Future[Any]") -> bool:
        """False if the rules had no use for the event."""
        try:
            await answer
        except Refused:
            return False
        except Exception as error:
            log.warning("Channel %d missed an event, and will read its history: %s", channel, error)
            if channel in self._caught_up:
                self._caught_up.remove(channel)
                asyncio.get_running_loop().call_later(RETRY_SECONDS, self._catch_up, channel)
        return True


def _ids(guild: discord.Guild) -> set[int]:
    return {channel.id for channel in (*guild.channels, *guild.threads)}
