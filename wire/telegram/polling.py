"""Long polling that confirms an update only once its outcome is stored."""

import asyncio
import logging
import warnings
from collections.abc import Callable
from typing import Any

import telegram
from telegram.error import Conflict, InvalidToken, RetryAfter, TelegramError

from .sender import seconds_to_wait

logger = logging.getLogger(__name__)

KINDS = ["message", "callback_query", "my_chat_member"]
POLL_SECONDS = 30
LAGGARD_SECONDS = 0.25
LONGEST_PAUSE = 30

# `get_updates` raises for a whole batch if it cannot parse one update, which would then never be confirmed.
warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'")


async def poll(bot: telegram.Bot, start: Callable[[dict[str, Any]], asyncio.Task[None]]) -> None:
    """Start each update once, in order. Its task ends when its outcome is stored.

    Telegram forgets everything below the offset, so the offset stops at the first unfinished update.
    Later ones are fetched and played meanwhile.
    """
    batch: dict[int, asyncio.Task[None]] = {}
    while True:
        updates = await _fetch(bot, _offset(batch))
        batch = {update["update_id"]: batch.get(update["update_id"]) or start(update) for update in updates}
        if batch:
            await asyncio.wait(batch.values(), timeout=LAGGARD_SECONDS)


def _offset(batch: dict[int, asyncio.Task[None]]) -> int | None:
    # With nothing to confirm there is no offset, since after a quiet week ids start anew, perhaps lower.
    offset = None
    for update_id, task in batch.items():
        if not task.done() or task.cancelled() or task.exception():
            return update_id
        offset = update_id + 1
    return offset


async def _fetch(bot: telegram.Bot, offset: int | None) -> list[dict[str, Any]]:
    asked = {"offset": offset, "timeout": POLL_SECONDS, "allowed_updates": KINDS}
    pause = 0.5
    webhook = False
    while True:
        try:
            if webhook:
                await bot.delete_webhook()
                webhook = False
            return list(await bot.do_api_request("getUpdates", asked, read_timeout=POLL_SECONDS + 10))
        except InvalidToken:
            raise
        except RetryAfter as error:
            pause = seconds_to_wait(error)
            logger.warning("Telegram asks the bot to wait %g s before it polls again", pause)
        except Conflict as error:
            webhook = "webhook" in error.message.lower()
            if webhook:
                logger.warning(
                    "This bot has a webhook; removing it in order to poll. Stop whatever serves it."
                )
            else:
                pause = max(pause, 5)
                logger.error("Another program is polling with this bot's token. Stop one of the two.")
        except TelegramError as error:
            logger.warning("Cannot fetch updates; trying again in %g s: %s", pause, error)
        await asyncio.sleep(pause)
        pause = min(2 * pause, LONGEST_PAUSE)
