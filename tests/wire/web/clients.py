"""The XMLSocket test client, over a WebSocket."""

from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame
from websockets.sync.client import connect

from parlour.tests.wire.cutiebomb.clients import PATIENCE, Client

HANDSHAKE = (
    b"GET /ws HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


def sent(opcode, data=b"", fin=True, mask=b"\1\2\3\4"):
    """A client's frame. websockets would choose a random mask, which a seeded test could not repeat."""
    plain = Frame(opcode, data, fin).serialize(mask=False)
    head = bytearray(plain[: len(plain) - len(data)])
    head[1] |= 0x80
    return bytes(head) + mask + bytes(byte ^ mask[index % 4] for index, byte in enumerate(data))


class _AsSocket:
    def __init__(self, websocket):
        self.sendall, self.close, self._receive = websocket.send, websocket.close, websocket.recv

    def recv(self, size):
        try:
            message = self._receive(PATIENCE)
        except ConnectionClosed:
            return b""
        assert isinstance(message, bytes), "Ruffle discards text messages"
        return message


class WebClient(Client):
    def __init__(self, url, **options):
        self.websocket = connect(url, open_timeout=PATIENCE, proxy=None, **options).__enter__()
        self.socket = _AsSocket(self.websocket)
        self.buffer = b""

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()
