"""WebSocket as a wrapping of the XMLSocket byte stream, with no socket or greenlet of its own."""

import logging

from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import Protocol, Side

# websockets reports every connection at "info", and at "debug" every frame with its resume tokens.
QUIET = logging.getLogger("parlour.wire.web.websockets")
QUIET.setLevel(logging.WARNING)

_DATA = (Opcode.BINARY, Opcode.TEXT, Opcode.CONT)


class WebSocketFraming:
    """One connection's framing. Where messages begin and end means nothing: a NUL ends an element."""

    def __init__(self, handshake: bytes, max_frame: int) -> None:
        self._handshake = handshake
        # A message may hold several elements, and one that is just too long should get its `bad`.
        self._protocol = Protocol(Side.SERVER, max_size=2 * max_frame, logger=QUIET)
        self._farewell = b""

    def opening(self) -> bytes:
        """What to write first."""
        return self._handshake

    def receive(self, data: bytes) -> tuple[bytes, bytes, bool]:
        """For bytes from the socket: the stream in them, what to write back, and whether that was all."""
        protocol = self._protocol
        protocol.receive_data(data)
        frames = protocol.events_received()
        stream = b"".join(
            frame.data for frame in frames if isinstance(frame, Frame) and frame.opcode in _DATA
        )
        writes = [bytes(write) for write in protocol.data_to_send() if write]
        if protocol.close_sent is not None and writes:
            # Nothing may follow a close frame, and the stream before it may yet be answered.
            self._farewell = writes.pop()
        return stream, b"".join(writes), protocol.eof_sent

    def wrap(self, data: bytes) -> bytes:
        """Part of the stream as one message. It is binary, because Ruffle discards text."""
        return bytes(Frame(Opcode.BINARY, data).serialize(mask=False))

    def closing(self) -> bytes:
        """What to write last."""
        normal = Frame(Opcode.CLOSE, CloseCode.NORMAL_CLOSURE.to_bytes(2, "big"))
        return self._farewell or bytes(normal.serialize(mask=False))
