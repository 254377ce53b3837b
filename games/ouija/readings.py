"""What a reading of the channel shows: the events that were missed, and how a vote stands."""

from msgspec.structs import replace

from ...actors import Step
from . import steps
from .events import Edited, Incoming, Posted, Removed, Reread
from .states import Closing, Disabled, Expiring, Idle, Rules, State, Stopped, Voting


def missed(state: State, event: Reread) -> list[Removed | Edited | Incoming]:
    """The events that would have brought the state to what the channel shows."""
    asked, posts = event.asked, {post.id: post for post in event.posts or ()}
    changes: list[Removed | Edited] = []
    if event.posts is not None and not isinstance(state, Idle | Disabled):
        for entry in steps.standing(state):
            if post := posts.get(entry.id):
                text = post.text if isinstance(post, Posted) else ""
                changes += [Edited(entry.id, text)] if text != entry.text else []
            elif asked.after < entry.id <= asked.upto:
                changes.append(Removed((entry.id,)))
    if asked.whole:
        posts |= {post.id: post for post in state.channel.backlog or ()}
    return [*changes, *(posts[id] for id in sorted(posts))]


def follows_vote(state: Stopped, event: Removed | Edited | Incoming) -> bool:
    """Whether this is a new message that came when the vote had passed or run out."""
    if isinstance(event, Removed | Edited) or state.channel.knows(event.id):
        return False
    if isinstance(state, Closing):
        return event.id > state.vote.goodbye.id
    return event.at is not None and state.vote.ends is not None and event.at > state.vote.ends


def settle(state: Voting | Expiring | Closing, event: Reread, rules: Rules) -> Step[State]:
    """Take the thumbs from a reading, but for those of people who have acted since, and decide."""
    vote, whole = state.vote, event.asked.whole
    if isinstance(state, Closing):
        return steps.finish(state) if whole else Step(state)
    if any(post.id == vote.goodbye.id for post in event.posts or ()):
        counted = [b for b in event.ballots if b.message == vote.goodbye.id and b.voter not in vote.touched]
        vote = replace(vote, ballots=(*counted, *(b for b in vote.ballots if b.voter in vote.touched)))
        state = replace(state, vote=vote)
    if whole and vote.count(up=True) >= rules.votes > vote.count(up=False):
        return steps.finish(state)
    if isinstance(state, Expiring):
        return steps.play_on(state, "vote_expired") if whole else Step(state)
    return steps.after([steps.NEXT_RECOUNT], steps.decide(state, rules))
