"""Posts messages so that a repeat, after a failure or a restart, posts nothing new."""

import contextlib
import hashlib
import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Final

import discord

from .access import Access, Denied, Place
from .markup import pack
from .reading import history

NONCE_LIFE: Final = timedelta(seconds=60)
"""Discord promises only "a few minutes"."""


def is_old(id: int) -> bool:
    """Whether a nonce first used in answer to this message may have expired."""
    return discord.utils.utcnow() - discord.utils.snowflake_time(id) > NONCE_LIFE


async def post_once(
    access: Access,
    place: Place,
    lines: Iterable[str],
    *,
    cause: int,
    step: str,
    check: bool = False,
    settled: int = 0,
) -> list[discord.Message]:
    """Post the lines, as this `step` of what follows from the message `cause`, and return the messages.

    Nonces make a prompt repeat harmless. For a late one, or with `check`, the history is read first,
    but not the messages up to `settled`.
    """
    earlier: list[discord.Message] = []
    if check or is_old(cause):
        with contextlib.suppress(Denied):
            since = await history(access, place, max(cause, settled))
            earlier = [message for message in since if message.author.id == place.guild.me.id]
    posted = []
    permission = "send_messages_in_threads" if isinstance(place, discord.Thread) else "send_messages"
    for part, text in enumerate(pack(lines)):
        if found := next((message for message in earlier if _gist(message.content) == _gist(text)), None):
            earlier.remove(found)
            posted.append(found)
            continue
        nonce = hashlib.blake2s(f"{place.id} {cause} {step} {part}".encode(), digest_size=12).hexdigest()
        try:
            with access.needing(place, permission):
                posted.append(await place.send(text, nonce=nonce, suppress_embeds=True))
        except Denied as denied:
            if denied.code != 10008:  # This part was posted before, and has been deleted since.
                raise
    return posted


def _gist(text: str) -> str:
    # Discord may drop odd characters from a message, and trims its spaces.
    return re.sub(r"[^!-~]", "", text)
