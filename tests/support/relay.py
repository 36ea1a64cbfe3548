"""A loopback relay between a browser and a server, whose network can drop or go silent."""

import contextlib
import socket
import threading


class Relay:
    def __init__(self, server):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._target = "127.0.0.1", server.port
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._open, self._silent, self.up = [], set(), True
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if not self.up:
                    near.close()
                    continue
                far = socket.create_connection(self._target)
                self._open += [near, far]
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=pair, daemon=True).start()

    def _carry(self, source, sink):
        is_websocket = False
        with contextlib.suppress(OSError):
            while chunk := source.recv(2**16):
                is_websocket |= b"upgrade: websocket" in chunk[:2000].lower()
                if source not in self._silent:
                    sink.sendall(chunk)
                elif not is_websocket:
                    break
        if not (is_websocket and source in self._silent):
            self._close(source, sink)

    def _close(self, *sockets):
        for each in sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def forget_connections(self):
        """As after a sleep: a websocket looks open, but nothing gets through it."""
        self._silent.update(self._open)

    def drop(self):
        self.up = False
        self._close(*self._open)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.drop()
        self._listener.close()
