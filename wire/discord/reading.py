"""Reads what really stands in a channel, to make up for events that never came."""

import contextlib

import discord

from ...games.ouija import commands
from ...games.ouija.characters import GOODBYE, read_entry
from ...games.ouija.events import Ballot, Incoming, Read, Reread
from . import translate
from .access import Access, Denied, Place
from .settings import Settings


async def history(access: Access, place: Place, after: int) -> list[discord.Message]:
    """Every message above this id, oldest first."""
    with access.needing(place, "read_message_history"):
        return [message async for message in place.history(after=discord.Object(after), limit=None)]


async def read(access: Access, place: Place, asked: Read, settings: Settings) -> Reread:
    """Carry out a `Read`. Raises `Denied` where the history cannot be read."""
    messages = await history(access, place, asked.after)
    if not messages and asked.upto:
        # Without the permission the list is empty too, and our copy of the permissions may lag.
        # A request for a single message tells the two apart.
        with access.needing(place, "read_message_history"), contextlib.suppress(discord.NotFound):
            await place.fetch_message(asked.upto)
            raise Denied(50013)
    posts: list[Incoming] = []
    ballots: list[Ballot] = []
    for message in filter(translate.is_by_a_person, messages):
        manager = await _is_manager(access, place, message, settings)
        posts.append(
            translate.incoming(message, settings, manager=manager, playable=settings.plays_in(place))
        )
        if read_entry(message.content) == GOODBYE:
            ballots += await _ballots(access, place, message)
    return Reread(asked, tuple(posts), tuple(ballots))


async def _is_manager(access: Access, place: Place, message: discord.Message, settings: Settings) -> bool:
    # History does not carry an author's roles, so they are fetched where they matter.
    given = commands.split(message.content, settings.prefix)
    if given is None or given[0] not in (*commands.MANAGERS_ONLY, *commands.STARTS):
        return False
    with contextlib.suppress(Denied, discord.ClientException), access.asking(place.id, "members"):
        return place.permissions_for(await place.guild.fetch_member(message.author.id)).manage_channels
    return False


async def _ballots(access: Access, place: Place, message: discord.Message) -> list[Ballot]:
    ballots = []
    for reaction in message.reactions:
        kind = translate.thumb(reaction.emoji)
        if kind is None:
            continue
        normal = reaction.count - reaction.burst_count
        # Super reactions are listed apart. The bot's own thumb alone is not worth a request.
        for burst, count, ours in ((False, normal, reaction.me), (True, reaction.burst_count, False)):
            if count <= ours:
                continue
            listed = discord.ReactionType.burst if burst else discord.ReactionType.normal
            # A Goodbye that is deleted just now has no thumbs.
            with access.needing(place, "read_message_history"), contextlib.suppress(discord.NotFound):
                async for user in reaction.users(limit=count, type=listed):
                    if not user.bot:
                        ballots.append(translate.ballot(message.id, user.id, kind, burst=burst))
    return ballots
