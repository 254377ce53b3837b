"""The moves that the table's rows are made of. All are pure."""

import bisect
from collections.abc import Iterable
from typing import Any, Final, TypeVar

from msgspec.structs import replace

from ...actors import CancelTimer, Reply, Result, SetTimer, Step
from .effects import Announce, Delete, OfferThumbs, Say
from .events import Command, Posted, Read, RecountDue, TimeUp
from .states import (
    Channel,
    Closing,
    Entry,
    Expiring,
    Game,
    Idle,
    Live,
    Playing,
    Rules,
    State,
    Stopped,
    Vote,
    Voting,
)

RECOUNT_SECONDS: Final = 15
NOTICE_SECONDS: Final = 8
QUIET_SECONDS: Final = 30
"""A kind of mistake is explained again only after this long without it."""
REMEMBERED: Final = 1000
"""How many messages late an event may be, and still be judged."""
STOP_TIMERS: Final = (CancelTimer("vote"), CancelTimer("recount"))
NEXT_RECOUNT: Final = SetTimer("recount", RECOUNT_SECONDS, RecountDue())

S = TypeVar("S", bound=State)


def amend(state: S, **changes: Any) -> S:
    """The same state, with these fields of its channel changed."""
    return replace(state, channel=replace(state.channel, **changes))


def after(effects: Iterable[Any], step: Step[S]) -> Step[S]:
    """The step, with these effects before its own."""
    return Step(step.state, (*effects, *step.effects))


def remember(state: S, id: int) -> S:
    """Note that a message has been judged."""
    recent = sorted({*state.channel.recent, id})
    excess = recent.index(id) - REMEMBERED
    floor = max(state.channel.floor, recent[excess]) if excess >= 0 else state.channel.floor
    return amend(state, floor=floor, recent=tuple(known for known in recent if known > floor))


def say(state: State, topic: str, cause: int, **details: Any) -> Say:
    """Something to say, in the channel's language."""
    return Say(topic, cause, state.channel.language, **details)


def answer(state: S, command: Command, topic: str, **details: Any) -> Step[S]:
    """Answer a command where it was given."""
    words = say(state, topic, command.id, aside=True, **details)
    return Step(state, [Reply(words) if command.private else words])


def begin(channel: Channel, cause: int, question: str) -> Step[Playing]:
    """A new game, to which nothing said before belongs."""
    channel = replace(channel, floor=max(channel.floor, cause), last_question=question, mistakes={})
    state = Playing(channel, Game(cause, question))
    return Step(state, [say(state, "started", cause, question=question)])


def delete(state: S, ids: Iterable[int]) -> Step[S]:
    """Have messages deleted: now, or with the next batch if one is under way."""
    waiting = state.channel.doomed
    doomed = tuple(dict.fromkeys((*waiting, *ids)))
    effects = [Delete(doomed, state.channel.language)] if doomed and not waiting else []
    return Step(amend(state, doomed=doomed), effects)


def refuse(state: S, post: Posted, mistake: str) -> Step[S]:
    """Delete a message, and say why unless that was said a moment ago."""
    last = state.channel.mistakes.get(mistake)
    step = delete(amend(state, mistakes={**state.channel.mistakes, mistake: post.at or 0}), [post.id])
    if last is not None and post.at is not None and post.at - last < QUIET_SECONDS:
        return step
    return Step(step.state, [*step.effects, say(state, mistake, post.id, brief=True)])


def out_of_turn(game: Game, post: Posted) -> bool:
    """Whether the post would stand next to its author's own entry. A late one has two neighbours."""
    place = bisect.bisect(game.entries, post.id, key=lambda entry: entry.id)
    return any(entry.author == post.author for entry in game.entries[max(place - 1, 0) : place + 1])


def add_letter(state: Live, post: Posted) -> Step[Live]:
    """Let a character stand, if it is its author's turn."""
    if out_of_turn(state.game, post):
        return refuse(state, post, "twice")
    entries = sorted((*state.game.entries, Entry(post.id, post.author, post.text)), key=lambda e: e.id)
    return Step(replace(state, game=replace(state.game, entries=tuple(entries))))


def standing(state: Live) -> tuple[Entry, ...]:
    """The entries, and the Goodbye if there is one."""
    return (*state.game.entries, state.vote.goodbye) if isinstance(state, Stopped) else state.game.entries


def drop(state: Live, ids: Iterable[int]) -> Step[Live]:
    """Take entries out. A vote cannot go on without its Goodbye, nor without a letter."""
    gone = set(ids)
    game = replace(state.game, entries=tuple(entry for entry in state.game.entries if entry.id not in gone))
    state = replace(state, game=game)
    if isinstance(state, Stopped) and (state.vote.goodbye.id in gone or not game.answer.strip()):
        return play_on(state, "vote_cancelled", standing=state.vote.goodbye.id not in gone)
    return Step(state)


def open_vote(state: Playing, post: Posted, rules: Rules) -> Step[Voting]:
    """Stop play for a Goodbye."""
    ends = None if post.at is None else post.at + rules.vote_seconds
    return Step(
        Voting(state.channel, state.game, Vote(Entry(post.id, post.author, post.text), ends)),
        [
            SetTimer("vote", rules.vote_seconds, TimeUp()),
            NEXT_RECOUNT,
            say(state, "vote_open", post.id),
            OfferThumbs(post.id, state.channel.language),
        ],
    )


def decide(state: Voting, rules: Rules) -> Step[Live]:
    """End the vote if either side has enough. Stored thumbs prove nothing until the channel has caught up."""
    if state.channel.backlog is not None:
        return Step(state)
    if state.vote.count(up=False) >= rules.votes:
        return play_on(state, "vote_lost")
    if state.vote.count(up=True) >= rules.votes:
        return last_reading(Closing(state.channel, state.game, state.vote))
    return Step(state)


def play_on(state: Stopped, why: str, *, standing: bool = True) -> Step[Playing]:
    """End the vote, delete the Goodbye if it still stands, and go back to spelling."""
    goodbye = state.vote.goodbye.id
    step = delete(Playing(state.channel, state.game), [goodbye] if standing else [])
    return Step(step.state, [*STOP_TIMERS, *step.effects, say(step.state, why, goodbye)])


def finish(state: Stopped) -> Step[Idle]:
    """Record the answer and announce it. The machine knows whose result it is."""
    channel, game = state.channel, state.game
    detail = {"format": 1, "question": game.question, "answer": game.answer}
    result = Result(str(game.id), "", "ouija", "answered", detail)
    announce = Announce(state.vote.goodbye.id, game.question, game.answer, channel.archive, channel.language)
    return Step(Idle(channel), [*STOP_TIMERS, result, announce])


def last_reading(state: Closing | Expiring) -> Step[Live]:
    """The vote is over. What is posted from now on waits to see how it ended."""
    return after(STOP_TIMERS, read(hold(state)))


def hold(state: S) -> S:
    """Keep new messages back until a whole reading has come."""
    return amend(state, backlog=state.channel.backlog or ())


def read(state: Live, *, whole: bool = True) -> Step[Live]:
    """Ask what really stands in the channel: since the game began, or from the Goodbye on."""
    since = state.game.id
    if isinstance(state, Stopped):
        state = replace(state, vote=replace(state.vote, touched=()))
        since = since if whole else state.vote.goodbye.id - 1
    return Step(state, [Read(since, max((entry.id for entry in standing(state)), default=0), whole)])
