"""An app's endpoint on loopback, which accepts every delivery and keeps it."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import SimpleQueue
from threading import Thread


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.deliveries.put((body, dict(self.headers)))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}/hooks/time"
        self.deliveries = SimpleQueue()

    @contextmanager
    def serving(self):
        with self:
            Thread(target=self.serve_forever).start()
            yield self
            self.shutdown()

    def take(self):
        """Waits for the next delivery, and gives its body and headers."""
        return self.deliveries.get(timeout=60)
