"""The actor that runs one conversation: one person, in one chat.

Put `conversations()` in your tree, after the store. Then, from any thread or actor:

    key = key_for("telegram", chat_id, user_id)
    answer = route(DIRECTORY, key, Heard(Open(), player=f"telegram:{user_id}")).get()

A conversation loads when it is spoken to and unloads when idle. `messages` has the whole interface.
"""

import secrets
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from ...actors import Data, DurableMachine, Future, Message, NoRow, Reply, Result, Step, storage, whereis
from ...supervision import Child, Directory, route
from ..wording import match_language
from .bot import Menu
from .commands import Scores
from .dialogue import Chat, Lowdie
from .messages import Act, Answer, Deliver, Heard, Open, Press, Relocate, Remember
from .module import Game
from .plugins import installed_games

DIRECTORY = "conversations"
_KIND = "lowdie:"


def key_for(*parts: object) -> str:
    """A conversation's key. Fewer parts give a prefix, for `storage.keys`, of the keys with more."""
    return _KIND + "".join(str(part).replace("%", "%25").replace(":", "%3A") + ":" for part in parts)


def conversations(games: Iterable[Game] | None = None, *, name: str = DIRECTORY) -> Child:
    """The directory of conversations, as a child for a supervisor. By default with every installed game."""
    lowdie = Lowdie(installed_games() if games is None else games)
    return Child(name, Directory, args=(Conversation, lowdie), name=name)


class Show(Data, frozen=True, tag="lowdie.show"):
    channel: str
    answer: Answer
    act: Act


class Adopt(Message, frozen=True, tag="lowdie.adopt"):
    """The second half of a `Relocate`: an effect of the old conversation, and an event for the new."""

    order: Relocate
    source: str
    chat: bytes


class Conversation(DurableMachine):
    state_type = Chat
    effect_type = Show | Adopt
    idle_seconds = 300

    def __init__(self, key: str, lowdie: Lowdie) -> None:
        super().__init__(key)
        self.lowdie = lowdie

    def initial(self) -> Chat:
        return Chat(seed=secrets.randbits(63))

    def input_id(self, event: Any) -> str | None:
        if isinstance(event, Adopt):
            return f"adopt:{event.source}"
        return event.id if isinstance(event, Heard) else None

    def step(self, state: Chat, event: Any) -> Step[Chat]:
        match event:
            case Heard():
                return self._hear(state, event)
            case Remember():
                return Step(_noting(state, event.notes))
            case Relocate():
                return self._leave(state, event)
            case Adopt():
                return self._adopt(state, event)
        raise NoRow(f"a conversation does not take {type(event).__name__}")

    def lane(self, effect: Show | Adopt) -> str:
        return effect.type

    def perform(self, effect_id: str, effect: Show | Adopt) -> "Future[Any]":
        if isinstance(effect, Adopt):
            return route(effect.order.directory, effect.order.key, effect)
        channel = whereis(effect.channel)
        if channel is None:
            away: Future[Any] = Future()
            away.set_exception((LookupError, LookupError(f"{effect.channel} is not running"), None))
            return away
        return channel.request(Deliver(effect_id, self.key, effect.answer, effect.act, self.state.notes))

    def describe_state(self) -> str:
        return str(getattr(self.state.bot, "game", "menu"))

    def _hear(self, old: Chat, heard: Heard) -> Step[Chat]:
        chat = replace(old, locale=match_language(heard.locale) or "en") if heard.locale else old
        # No screen has the move -1, so a conversation that has moved away finds everything stale.
        act = Press(-1, 0) if chat.moved_to else heard.act
        turn = self.lowdie.hear(chat, act, lambda: _scores(heard.player))
        if turn.answer.status == "stale":
            return Step(old, [Reply(turn.answer)])
        effects: list[Data] = [Reply(turn.answer)]
        if turn.finished:
            game, outcome = turn.finished
            effects.append(Result(f"{self.key}{turn.chat.move}", heard.player, _KIND + game, outcome))
        if heard.channel:
            effects.append(Show(heard.channel, turn.answer, heard.act))
        return Step(_noting(turn.chat, heard.notes), effects)

    def _leave(self, chat: Chat, order: Relocate) -> Step[Chat]:
        if chat.moved_to or order.key == self.key:
            return Step(chat)
        left = replace(chat, bot=Menu({}), moved_to=order.key)
        return Step(left, [Adopt(order, self.key, msgspec.json.encode(chat))])

    def _adopt(self, here: Chat, adopt: Adopt) -> Step[Chat]:
        came = msgspec.json.decode(adopt.chat, type=Chat)
        stays = came if isinstance(here.bot, Menu) and not here.bot.saved else here
        chat = replace(
            stays,
            bot=replace(stays.bot, saved=came.bot.saved | here.bot.saved),
            chosen_language=here.chosen_language or came.chosen_language,
            move=max(here.move, came.move) + 1,
        )
        turn = self.lowdie.hear(_noting(chat, adopt.order.notes), Open())
        if chat.stopped or not adopt.order.channel:
            return Step(replace(turn.chat, stopped=chat.stopped))
        return Step(turn.chat, [Show(adopt.order.channel, turn.answer, Open())])


def _noting(chat: Chat, notes: dict[str, str]) -> Chat:
    return replace(chat, notes={name: value for name, value in (chat.notes | notes).items() if value})


def _scores(player: str) -> Scores:
    tally = storage.tally(player)
    return {kind.removeprefix(_KIND): counts for kind, counts in tally.items() if kind.startswith(_KIND)}
