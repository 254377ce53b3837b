"""A snapshot of a supervision tree, for people who watch it."""

import itertools
import os
from typing import Any

import msgspec
import pykka

from ..actors import Exited, Message, Ref, Statistics, actor_statistics
from .base import BaseSupervisor
from .child import ChildInfo

PATIENCE = 3.0  # for another process


class TreeNode(Message, frozen=True, tag="parlour.tree_node"):
    """An actor and what it supervises. `count` is how many children it has, listed or not."""

    id: str
    kind: str
    name: str | None
    state: str
    mailbox: int
    handled: int
    restarts: int
    pid: int
    count: int = 0
    children: tuple["TreeNode", ...] = ()
    serial: int = 0  # with the pid, it tells apart actors that share an id
    statistics: Statistics | None = None  # of the whole process, on the root of a worker's subtree


class Describe(Message, frozen=True, tag="parlour.describe"):
    """Asks an actor whose class has `_has_subtree` for the `TreeNode` of what it runs in another process."""

    limit: int | None


def describe_tree(root: Ref[Any], limit: int | None = 100) -> TreeNode:
    """The tree under an actor of this process, with at most `limit` children listed for each supervisor."""
    return _describe(ChildInfo(actor_statistics(root).name or "root", root, 0), limit)


def _describe(info: ChildInfo, limit: int | None) -> TreeNode:
    actor = info.actor
    if actor is None:
        return TreeNode(_text(info.id), "", None, "not running", 0, 0, info.restarts, os.getpid())
    own, kind = actor_statistics(actor), actor.actor_class
    node = TreeNode(
        id=_text(info.id),
        kind=kind.__name__,
        name=own.name,
        state=_text(own.state),
        mailbox=own.mailbox,
        handled=own.handled,
        restarts=info.restarts,
        pid=os.getpid(),
        serial=actor.address.id,
    )
    if issubclass(kind, BaseSupervisor) and actor.is_alive():
        count, children = _children(actor, limit)
        return msgspec.structs.replace(
            node, count=count, children=tuple(_describe(c, limit) for c in children)
        )
    if getattr(kind, "_has_subtree", False):
        try:
            return msgspec.structs.replace(node, count=1, children=(actor.call(Describe(limit), PATIENCE),))
        except (Exited, pykka.Timeout):
            return msgspec.structs.replace(node, state="not answering")
    return node


def _children(supervisor: Any, limit: int | None) -> tuple[int, list[ChildInfo]]:
    """Read, not asked for: a supervisor answers nothing while it waits for a child to start or stop."""
    slots = supervisor._actor._slots()
    listed = list(itertools.islice(slots, limit))  # in one step, since this may be another thread
    return max(len(slots), len(listed)), [slot.info() for slot in listed]


def _text(label: object) -> str:
    """One label that cannot be encoded must not keep a worker's whole tree from travelling."""
    return str(label).encode(errors="backslashreplace").decode()
