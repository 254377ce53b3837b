"""Erlang-style actors: Pykka's verbs and OTP's, on one gevent scheduler per process."""

from .data import Data, Message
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
from .errors import NoRow, Refused
from .table import Row, Step, Table

__all__ = [
    "CancelTimer",
    "Data",
    "EventTimeout",
    "Insert",
    "Message",
    "NoRow",
    "Postpone",
    "Reenter",
    "Refused",
    "Reply",
    "Row",
    "Send",
    "SetTimer",
    "StateTimeout",
    "Step",
    "Stop",
    "Table",
    "UpdateTimer",
]
