"""What the seed's webhooks call: a server on loopback that answers as its path says."""

from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


@contextmanager
def endpoint() -> Iterator[str]:
    """Gives its host and port. `/410` answers with that status, `/slow` with 200 after 1.5 seconds,
    and `/silent` never answers."""
    closing = Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            if self.path == "/silent":
                closing.wait()
                return
            if self.path == "/slow":
                closing.wait(1.5)
            self.send_response(200 if self.path == "/slow" else int(self.path.removeprefix("/")))
            self.end_headers()
            self.wfile.write(b"As you asked")

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            closing.set()
            server.shutdown()
