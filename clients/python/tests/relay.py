"""A TCP relay in front of a proxy, which loses what a network can lose."""

import socket
import threading
from contextlib import suppress

import httpx

from servers import url


class Relay:
    def __init__(self, proxy: str) -> None:
        self._upstream = ("127.0.0.1", httpx.URL(proxy).port or 80)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets: list[socket.socket] = []
        self.url = url(self._listener.getsockname()[1])
        self.drops_next_reply = False
        """Hangs up once the proxy has answered, and so after the write took effect."""
        self.is_silent = False
        """Passes nothing on, and keeps the connections open."""
        self.requests = 0
        """How many have begun to arrive."""
        self._acceptor = threading.Thread(target=self._accept)
        self._acceptor.start()

    @property
    def connections(self) -> int:
        return len(self._sockets) // 2

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        _hang_up(*self._sockets)
        for one in [self._listener, *self._sockets]:
            one.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                proxy = socket.create_connection(self._upstream)
                self._sockets += [client, proxy]
                for direction in ((client, proxy, False), (proxy, client, True)):
                    threading.Thread(target=self._pass_on, args=direction, daemon=True).start()

    def _pass_on(self, source: socket.socket, sink: socket.socket, is_reply: bool) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                self.requests += data.count(b" HTTP/1.1\r\n")
                if is_reply and self.drops_next_reply:
                    self.drops_next_reply = False
                    break
                if not self.is_silent:
                    sink.sendall(data)
        _hang_up(source, sink)


def _hang_up(*sockets: socket.socket) -> None:
    for one in sockets:
        with suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
