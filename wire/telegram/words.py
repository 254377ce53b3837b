"""What the bot says on Telegram alone."""

from typing import Final

from ...games.wording import N_, Catalogue

CATALOGUE = Catalogue(__file__)


def command(name: str, chat: int, bot_name: str) -> str:
    """A command as it is typed in this chat. In a group, a bare one may go to another bot instead."""
    return f"/{name}@{bot_name}" if chat < 0 else f"/{name}"


COMMANDS: Final = {
    "start": N_("Pick a game"),
    "help": N_("How to play"),
    "stats": N_("Your wins, losses and draws"),
    "language": N_("Change the language"),
    "resign": N_("Give up this game"),
    "stop": N_("Stop for now; your game is saved"),
}
STALE: Final = N_("That button is out of date. Use the latest ones, or send {start}.")
STRANGER: Final = N_("That is someone else's game. Send {start} for your own.")
ANONYMOUS: Final = N_("I can't tell who you are. To play, write as yourself, not as the group or a channel.")
REPLY: Final = N_("Reply to this message with your answer.")
PICK_SQUARE: Final = N_("Press a letter and then a square, or reply to this message.")
COME_BACK: Final = N_("Send {start} when you want to play again.")
