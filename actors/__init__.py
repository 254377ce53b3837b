"""Erlang-style actors: Pykka's verbs and OTP's, on one gevent scheduler per process."""

import atexit
from pathlib import Path

from . import storage
from .actor import Actor, Server, start_actor
from .at_exit import finish_work
from .clock import now, wall_time
from .data import Data, Message
from .durable import DurableMachine
from .effects import (
    CancelTimer,
    EventTimeout,
    Insert,
    Postpone,
    Reenter,
    Reply,
    Send,
    SetTimer,
    StateTimeout,
    Stop,
    UpdateTimer,
)
from .errors import (
    KILLED,
    NOCONNECTION,
    NOPROC,
    NORMAL,
    SHUTDOWN,
    CallingSelf,
    Conflict,
    Exited,
    Ignore,
    MailboxFull,
    NameTaken,
    NoRow,
    Reason,
    Refused,
    RemoteError,
    StartFailed,
    StoreError,
    StoreUnavailable,
    Unhandled,
    describe_reason,
    is_clean,
)
from .future import Future
from .groups import join, leave, members, publish
from .inspection import ActorStatistics, Statistics, actor_statistics, statistics
from .machine import Machine
from .names import call, cast, register, request, send, unregister, whereis
from .ref import Address, Ref
from .signals import Down, Exit, Monitor, demonitor, link, monitor, unlink
from .storage import Storage
from .store import Lease, Record, Result, Store, Write
from .table import Row, Step, Table
from .threads import offload
from .timers import Timer, send_after, sleep

__all__ = [
    "KILLED",
    "NOCONNECTION",
    "NOPROC",
    "NORMAL",
    "SHUTDOWN",
    "Actor",
    "ActorStatistics",
    "Address",
    "CallingSelf",
    "CancelTimer",
    "Conflict",
    "Data",
    "Down",
    "DurableMachine",
    "EventTimeout",
    "Exit",
    "Exited",
    "Future",
    "Ignore",
    "Insert",
    "Lease",
    "Machine",
    "MailboxFull",
    "Message",
    "Monitor",
    "NameTaken",
    "NoRow",
    "Postpone",
    "Reason",
    "Record",
    "Reenter",
    "Ref",
    "Refused",
    "RemoteError",
    "Reply",
    "Result",
    "Row",
    "Send",
    "Server",
    "SetTimer",
    "StartFailed",
    "StateTimeout",
    "Statistics",
    "Step",
    "Stop",
    "Storage",
    "Store",
    "StoreError",
    "StoreUnavailable",
    "Table",
    "Timer",
    "Unhandled",
    "UpdateTimer",
    "Write",
    "actor_statistics",
    "call",
    "cast",
    "demonitor",
    "describe_reason",
    "is_clean",
    "join",
    "leave",
    "link",
    "members",
    "monitor",
    "now",
    "offload",
    "publish",
    "register",
    "request",
    "send",
    "send_after",
    "sleep",
    "sqlite_store",
    "start_actor",
    "statistics",
    "storage",
    "unlink",
    "unregister",
    "wall_time",
    "whereis",
]

atexit.register(finish_work)


def sqlite_store(path: Path | str) -> Store:
    """The default store: an SQLite file, made with its folder on first use. Processes may share it."""
    from .sqlite import SqliteStore

    return SqliteStore(path)
