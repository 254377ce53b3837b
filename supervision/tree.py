"""A snapshot of a supervision tree, for people who watch it."""

import os
from typing import Any

import msgspec
import pykka

from ..actors import Exited, Message, Ref, Statistics, actor_statistics
from .base import BaseSupervisor, Command
from .child import ChildInfo

PATIENCE = 1.0  # for a supervisor that is busy starting or stopping a child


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
    """Asks an actor whose class has `has_subtree` for the `TreeNode` of what it runs in another process."""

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
    try:
        if issubclass(kind, BaseSupervisor):
            count, children = actor.call(Command("which_children", limit), PATIENCE)
            return msgspec.structs.replace(
                node, count=count, children=tuple(_describe(c, limit) for c in children)
            )
        if getattr(kind, "has_subtree", False):
            return msgspec.structs.replace(
                node, count=1, children=(actor.call(Describe(limit), 3 * PATIENCE),)
            )
    except (Exited, pykka.Timeout):
        return msgspec.structs.replace(node, state="not answering")
    return node


def _text(label: object) -> str:
    """One label that cannot be encoded must not keep a worker's whole tree from travelling."""
    return str(label).encode(errors="backslashreplace").decode()
