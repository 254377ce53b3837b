"""The rules of Ouija."""

import contextlib
import functools
import random
from collections.abc import Callable
from typing import Any, TypeVar

from msgspec.structs import replace

from ...actors import Refused, SetTimer, Step, Table
from . import readings, steps
from .characters import GOODBYE, read_entry
from .effects import Announced, Keep, Retract
from .events import (
    Ask,
    Behind,
    Cleared,
    Command,
    Configure,
    Disable,
    Edited,
    Enable,
    Gone,
    Incoming,
    Noticed,
    NoticeOver,
    Posted,
    Read,
    RecountDue,
    Removed,
    Reread,
    Start,
    Swept,
    TimeUp,
    Voted,
)
from .states import Closing, Disabled, Expiring, Idle, Live, Playing, Rules, State, Stopped, Voting

OUIJA = Table("ouija")
TABLES = [OUIJA]

QUIET = (Idle, Disabled)
STOPPED = (Voting, Expiring, Closing)
LIVE = (Playing, *STOPPED)
ANY = (Idle, *LIVE, Disabled)

S = TypeVar("S", bound=State)
E = TypeVar("E", bound=Incoming)


def once(rule: Callable[[S, E, Rules], Step[State]]) -> Callable[[S, E, Rules], Step[State]]:
    """Judge a message or command only once, and only after those that were missed before it."""

    @functools.wraps(rule)
    def guarded(state: S, event: E, rules: Rules) -> Step[State]:
        if state.channel.knows(event.id):
            raise Refused("this message has been judged already")
        if state.channel.backlog is None or isinstance(event, Ask):
            return rule(steps.remember(state, event.id), event, rules)
        # By the time it is judged, nobody will be waiting for a private answer.
        held: Any = replace(event, private=False) if isinstance(event, Command) else event
        return Step(steps.amend(state, backlog=(*state.channel.backlog, held)))

    return guarded


@OUIJA.row(QUIET, Start, to=Playing, stay=True)
@once
def start(state: Idle | Disabled, event: Start, rules: Rules) -> Step[State]:
    """Start a game. Where play is disabled, only a manager can."""
    if isinstance(state, Disabled) and not event.manager:
        return steps.answer(state, event, "is_disabled")
    question = event.question
    if event.draw:
        others = [other for other in rules.questions if other != state.channel.last_question]
        question = random.Random(event.id).choice(others or rules.questions)
    return steps.begin(state.channel, event.id, question)


@OUIJA.row(QUIET, Enable, to=Playing, stay=True)
@once
def enable(state: Idle | Disabled, event: Enable, rules: Rules) -> Step[State]:
    """Resume the paused game and check its letters, or start one."""
    if isinstance(state, Idle) or state.game is None:
        return steps.begin(state.channel, event.id, "")
    resumed = steps.amend(Playing(state.channel, state.game), floor=event.id)
    words = steps.say(state, "resumed", event.id, question=state.game.question)
    return steps.after([words], steps.read(resumed))


@OUIJA.row(LIVE, (Start, Enable))
@once
def already_running(state: Live, event: Start | Enable, rules: Rules) -> Step[State]:
    """Say that a game is under way."""
    return steps.answer(state, event, "running", question=state.game.question)


@OUIJA.row(ANY, Disable, to=Disabled, stay=True)
@once
def disable(state: State, event: Disable, rules: Rules) -> Step[State]:
    """Pause. A Goodbye is deleted and its vote dropped."""
    paused = Disabled(state.channel, None if isinstance(state, Idle) else state.game)
    step = steps.delete(paused, [state.vote.goodbye.id] if isinstance(state, Stopped) else [])
    return steps.after([*steps.STOP_TIMERS, steps.say(state, "disabled", event.id)], step)


@OUIJA.row(ANY, Configure)
@once
def configure(state: State, event: Configure, rules: Rules) -> Step[State]:
    """Change the language or the archive mode."""
    if event.language is not None:
        return steps.answer(steps.amend(state, language=event.language), event, "language_set")
    topic = "archive_on" if event.archive else "archive_off"
    return steps.answer(steps.amend(state, archive=bool(event.archive)), event, topic)


@OUIJA.row(ANY, Ask)
@once
def ask(state: State, event: Ask, rules: Rules) -> Step[State]:
    """Answer."""
    status = "voting" if isinstance(state, Stopped) else state.type
    return steps.answer(state, event, event.topic, status=status, archive=state.channel.archive)


@OUIJA.row(QUIET, Posted)
@once
def talk(state: Idle | Disabled, event: Posted, rules: Rules) -> Step[State]:
    """Leave it alone."""
    raise Refused("no game is under way")


@OUIJA.row(Playing, Posted, to=Voting, stay=True)
@once
def play(state: Playing, event: Posted, rules: Rules) -> Step[State]:
    """Keep a character, open a vote on a Goodbye, and delete anything else."""
    entry = None if event.extras else read_entry(event.text)
    if entry is None:
        return steps.refuse(state, event, "not_a_character")
    if entry != GOODBYE:
        return steps.add_letter(state, event)
    if not state.game.answer.strip():
        return steps.refuse(state, event, "too_early")
    if event.id < state.game.entries[-1].id:
        return steps.delete(state, [event.id])  # Heard of so late that play has gone past it.
    if steps.out_of_turn(state.game, event):
        return steps.refuse(state, event, "twice")
    return steps.open_vote(state, event, rules)


@OUIJA.row(STOPPED, Posted)
@once
def interrupt(state: Voting | Expiring | Closing, event: Posted, rules: Rules) -> Step[State]:
    """Delete it, unless it is a character from before the Goodbye."""
    goodbye = state.vote.goodbye
    if event.id < goodbye.id and not event.extras and read_entry(event.text) not in (None, GOODBYE):
        return steps.add_letter(state, event)
    return steps.refuse(state, event, "vote_first")


@OUIJA.row(LIVE, Removed, to=Playing, stay=True)
def removed(state: Live, event: Removed, rules: Rules) -> Step[State]:
    """Drop the entries. Without its Goodbye, or any letter, a vote is cancelled."""
    # A deletion can overtake the message itself, which must then not count.
    unheard = {id for id in event.ids if not state.channel.knows(id)}
    if not unheard and not any(entry.id in event.ids for entry in steps.standing(state)):
        raise Refused("no entry was deleted")
    return steps.drop(steps.amend(state, recent=tuple(sorted({*state.channel.recent, *unheard}))), event.ids)


@OUIJA.row(LIVE, Edited, to=Playing, stay=True)
def edited(state: Live, event: Edited, rules: Rules) -> Step[State]:
    """If the text has changed, delete the entry and drop it."""
    held = [post for post in state.channel.backlog or () if isinstance(post, Posted)]
    texts = {post.id: post.text for post in held} | {entry.id: entry.text for entry in steps.standing(state)}
    if texts.get(event.id, event.text) == event.text:
        raise Refused("no entry has changed")
    step = steps.delete(state, [event.id])
    return steps.after(step.effects, removed(step.state, Removed((event.id,)), rules))


@OUIJA.row(Voting, Voted, to=(Playing, Closing), stay=True)
def voted(state: Voting, event: Voted, rules: Rules) -> Step[State]:
    """Count the thumb, or take it back, and decide."""
    vote, ballot = state.vote, event.ballot
    if ballot.message != vote.goodbye.id:
        raise Refused("this is not the Goodbye")
    others = tuple(other for other in vote.ballots if other != ballot)
    ballots = others if event.withdrawn else (*others, ballot)
    vote = replace(vote, ballots=ballots, touched=tuple(sorted({*vote.touched, ballot.voter})))
    return steps.decide(replace(state, vote=vote), rules)


@OUIJA.row(Voting, Cleared)
def cleared(state: Voting, event: Cleared, rules: Rules) -> Step[State]:
    """Take those thumbs back."""
    vote = state.vote
    if event.message != vote.goodbye.id:
        raise Refused("this is not the Goodbye")
    lost = [b for b in vote.ballots if event.up is None or (b.up == event.up and b.variant in event.variants)]
    touched = tuple(sorted({*vote.touched, *(ballot.voter for ballot in lost)}))
    kept = tuple(ballot for ballot in vote.ballots if ballot not in lost)
    return Step(replace(state, vote=replace(vote, ballots=kept, touched=touched)))


@OUIJA.row(Voting, RecountDue)
def recount(state: Voting, event: RecountDue, rules: Rules) -> Step[State]:
    """Read the thumbs from the channel."""
    return steps.read(state, whole=False)


@OUIJA.row(Voting, TimeUp, to=Expiring)
def time_up(state: Voting, event: TimeUp, rules: Rules) -> Step[State]:
    """Read the channel for a last count."""
    return steps.last_reading(Expiring(state.channel, state.game, state.vote))


@OUIJA.row(ANY, Behind)
def behind(state: State, event: Behind, rules: Rules) -> Step[State]:
    """Read what was missed, and hold new messages until then."""
    waiting = steps.hold(state)
    if isinstance(waiting, Idle | Disabled):
        since = max(event.since, state.channel.newest)
        if event.newest <= since:
            raise Refused("nothing was missed")
        step: Step[State] = Step(waiting, [Read(since, 0, whole=True)])
    else:
        step = steps.read(waiting)
    return step if state.channel.backlog is None else Step(step.state)


@OUIJA.row(ANY, Reread, to=(Idle, Playing, Voting, Closing, Disabled), stay=True)
def reread(state: State, event: Reread, rules: Rules) -> Step[State]:
    """Apply missed deletions, edits, messages and thumbs. Announce the answer if the Goodbye has passed."""
    missed = readings.missed(state, event)
    if event.asked.whole:
        state = steps.amend(state, backlog=None)
    effects: list[Any] = []
    for each in missed:
        if event.asked.whole and isinstance(state, Stopped) and readings.follows_vote(state, each):
            over = Expiring(state.channel, state.game, state.vote) if isinstance(state, Voting) else state
            step = readings.settle(over, event, rules)
            state = step.state
            effects += step.effects
        with contextlib.suppress(Refused):
            step = OUIJA.step(state, each, rules)
            state = step.state
            effects += step.effects
    last = readings.settle(state, event, rules) if isinstance(state, Stopped) else Step(state)
    return steps.after(effects, last)


@OUIJA.row(ANY, Announced)
def announced(state: State, event: Announced, rules: Rules) -> Step[State]:
    """Have the result pinned or archived."""
    newest = max((state.channel.last_result, *event.ids))
    return Step(steps.amend(state, last_result=newest), [Keep(event.result, event.ids)])


@OUIJA.row(ANY, Swept)
def swept(state: State, event: Swept, rules: Rules) -> Step[State]:
    """Delete the next batch, if there is one."""
    done = set(event.ids)
    return steps.delete(steps.amend(state, doomed=()), [id for id in state.channel.doomed if id not in done])


@OUIJA.row(ANY, Noticed)
def noticed(state: State, event: Noticed, rules: Rules) -> Step[State]:
    """Set the notice's timer."""
    return Step(state, [SetTimer(f"notice {event.id}", steps.NOTICE_SECONDS, NoticeOver(event.id))])


@OUIJA.row(ANY, NoticeOver)
def notice_over(state: State, event: NoticeOver, rules: Rules) -> Step[State]:
    """Delete the notice."""
    return Step(state, [Retract(event.id)])


@OUIJA.row(ANY, Gone, to=Idle)
def gone(state: State, event: Gone, rules: Rules) -> Step[State]:
    """Drop the game."""
    return Step(Idle(replace(state.channel, backlog=None, doomed=())), steps.STOP_TIMERS)
