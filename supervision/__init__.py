"""Supervisors, worker processes and nodes, built on the public names of `parlour.actors`."""

from .base import delete_child, restart_child, start_child, terminate_child, which_children
from .child import Backoff, Child, ChildInfo
from .directory import Directory, locate, route
from .dynamic import DynamicSupervisor
from .errors import AlreadyPresent, AlreadyStarted, GaveUp, NoSuchChild
from .hosts.node import RedisNode, redis_store
from .processes.worker import Worker
from .supervisor import Supervisor
from .tree import TreeNode, describe_tree

__all__ = [
    "AlreadyPresent",
    "AlreadyStarted",
    "Backoff",
    "Child",
    "ChildInfo",
    "Directory",
    "DynamicSupervisor",
    "GaveUp",
    "NoSuchChild",
    "RedisNode",
    "Supervisor",
    "TreeNode",
    "Worker",
    "delete_child",
    "describe_tree",
    "locate",
    "redis_store",
    "restart_child",
    "route",
    "start_child",
    "terminate_child",
    "which_children",
]
