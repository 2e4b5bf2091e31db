"""A bad network on this machine: a proxy that can stall and drop its connections."""

import socket
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Event, Thread


class Relay(BaseRequestHandler):
    def handle(self):
        proxy = self.server
        with suppress(OSError), socket.create_connection(("127.0.0.1", proxy.target)) as upstream:
            proxy.sockets += [self.request, upstream]
            Thread(target=copy, args=(upstream, self.request, proxy.replies), daemon=True).start()
            copy(self.request, upstream, proxy.requests)


def copy(source, sink, flowing):
    with suppress(OSError):
        while data := source.recv(65536):
            flowing.wait()
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


class Proxy(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), Relay)
        self.target, self.sockets = target, []
        self.requests, self.replies = Event(), Event()
        self.requests.set()
        self.replies.set()
        self.address = f"http://127.0.0.1:{self.server_address[1]}"

    @contextmanager
    def stalled(self, direction):
        """Holds back the "requests" or the "replies"."""
        getattr(self, direction).clear()
        try:
            yield
        finally:
            getattr(self, direction).set()

    def drop(self):
        """What was held back is lost."""
        while self.sockets:
            with suppress(OSError):
                self.sockets.pop().shutdown(socket.SHUT_RDWR)


@contextmanager
def proxy_to(port):
    with Proxy(port) as proxy:
        Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
            proxy.drop()
