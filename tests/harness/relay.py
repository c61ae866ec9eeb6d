"""A relay on 127.0.0.1 to a test's own server, which hangs up at a chosen moment."""

import select
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

# Sees each piece before it is passed on, and whether it is the client's. True: hang up.
Cut = Callable[[bytes, bool], bool]


def after_bytes(limit: int, *, from_client: bool) -> Cut:
    passed = 0

    def cut(piece: bytes, is_clients: bool) -> bool:
        nonlocal passed
        passed += len(piece) if is_clients == from_client else 0
        return passed > limit

    return cut


@contextmanager
def relay(server_port: int, cut: Cut) -> Iterator[int]:
    """Gives its port."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            client = self.request
            with socket.create_connection(("127.0.0.1", server_port)) as server, suppress(OSError):
                while True:
                    for source in select.select([client, server], [], [])[0]:
                        piece = source.recv(65536)
                        if not piece or cut(piece, source is client):
                            return
                        (server if source is client else client).sendall(piece)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        listener.daemon_threads = True
        threading.Thread(target=listener.serve_forever, args=(0.02,)).start()
        try:
            yield listener.server_address[1]
        finally:
            listener.shutdown()
